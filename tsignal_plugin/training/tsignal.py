"""Train TSignal: label with a teacher, fit, calibrate, and add the screen."""

import logging
from pathlib import Path

import numpy as np
import torch

from tsignal_plugin.errors import ChoiceError, InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.model.config import NetworkConfig, TSignalConfig
from tsignal_plugin.model.interface import Scores
from tsignal_plugin.model.network import Encode, Network, TSignal
from tsignal_plugin.model.precision import choose_device
from tsignal_plugin.model.store import CONFIG, load_model
from tsignal_plugin.training.base import load_base
from tsignal_plugin.training.calibrate import calibrate
from tsignal_plugin.training.data import distinct, lot, split_validation
from tsignal_plugin.training.enrich import enriched, is_easy
from tsignal_plugin.training.examples import Curriculum, Example, from_teacher, in_pool
from tsignal_plugin.training.features import FeatureCache
from tsignal_plugin.training.fit import fit
from tsignal_plugin.training.job import Job, claim_folder
from tsignal_plugin.training.recipe import Recipe
from tsignal_plugin.training.screen import add_screen
from tsignal_plugin.training.teach import label, use_feature_cache

log = logging.getLogger(__name__)


def _load(job: Job, name: str) -> TSignal:
    model = load_model(job.registry.locate(name), job.registry)
    if not isinstance(model, TSignal):
        raise InputError(f"{name}: only a TSignal model can teach or be joined")
    return model


def _taught(job: Job, recipe: Recipe) -> list[Example]:
    if not job.teacher:
        return []
    proteins = enriched(job.unlabelled, recipe.taught)
    path = job.state / "taught.npz"
    if not path.exists():
        log.info("labelling %d proteins with %s", len(proteins), job.teacher)
        teacher = _load(job, job.teacher)
        teacher.prepare(job.device, "auto")
        teacher.exact = teacher.fast  # soft targets gain nothing from settling close calls
        use_feature_cache(teacher, (protein.sequence for protein in proteins), job.registry.cache)
        scores = label(teacher, proteins, threshold=0.02)
        with whole_file(path) as temporary, temporary.open("wb") as file:
            np.savez(file, *scores)
    scores = Scores(*np.load(path).values())
    examples = [from_teacher(*row) for row in zip(proteins, *scores, strict=True)]
    return sorted(examples, key=lambda example: lot(example.sequence, "order"))


def _new_network(job: Job, recipe: Recipe) -> Network:
    registry = job.registry
    named = recipe.base in registry.entries
    if not named and not Path(recipe.base).is_dir():
        encoders = [name for name, entry in registry.entries.items() if entry.role == "encoder"]
        raise ChoiceError("base", recipe.base, [*encoders, "or a folder that transformers loads"])
    folder = registry.fetch(recipe.base)[CONFIG].parent if named else Path(recipe.base)
    encoder = load_base(folder, recipe.read_layers)
    # Only a registry can promise to find a frozen encoder again. Any other is stored.
    base = recipe.base if named and recipe.frozen else None
    torch.manual_seed(recipe.seed)
    network = Network(
        NetworkConfig(
            encoder=encoder.config, base=base, decoder=recipe.decoder, decoders=recipe.decoders
        )
    )
    network.encoder = encoder
    for decoder in network.decoders:
        decoder.initialise()
    return network.to(choose_device(job.device))


def train_tsignal(job: Job, recipe: Recipe) -> tuple[TSignal, str]:
    """The model, and its validation scores in words."""
    if job.teacher and not job.unlabelled:
        raise InputError("a teacher needs proteins to label: give --unlabelled")
    training, validation = split_validation(distinct(job.records), recipe.validation)
    training = [record for record in training if lot(record.sequence, "share") < recipe.data_share]
    if not (training and validation):
        raise InputError(
            f"{len(job.records)} records are too few to split into training and validation"
        )
    partner = _load(job, job.join) if job.join else None
    network = _new_network(job, recipe)
    claim_folder(job)

    curriculum = Curriculum(training, _taught(job, recipe), recipe)
    checked = [record for record in validation if in_pool(record, recipe)]
    encode: Encode = network.encoder
    if recipe.frozen:
        encode = features = FeatureCache(network.encoder, job.registry.cache)
        features.add(curriculum.sequences() + [record.sequence for record in checked])
    fit(network, encode, curriculum, job.state / "checkpoint.pt", job.save_every)

    networks = [network, *(partner.networks if partner else [])]
    config = TSignalConfig(
        networks=tuple(member.config for member in networks),
        screen=partner.config.screen if partner else None,
    )
    model = TSignal(config, networks, partner.screen if partner else None)
    model.prepare(job.device, "fp32")
    if recipe.frozen:
        model.fast[0] = encode
    weights = [1 / recipe.easy_pool if is_easy(record) else 1.0 for record in checked]
    scores = calibrate(model, checked, weights)
    if recipe.screen and job.unlabelled and not partner:
        model.prepare(job.device, "auto")
        add_screen(
            model,
            training,
            validation,
            job.unlabelled,
            curriculum.taught,
            recipe.screen,
            recipe.seed,
            job.state,
        )
    return model, scores
