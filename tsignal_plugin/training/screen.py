"""Distil a model into its screen, and choose how much the screen may settle."""

import hashlib
import logging
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import numpy as np
import torch
from safetensors.torch import load_file, save
from torch import Tensor

from tsignal_plugin.errors import InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.labels import KINDS, ORGANISMS, PEPTIDES, WINDOW
from tsignal_plugin.model.config import ScreenConfig
from tsignal_plugin.model.decoder import PAD, UNKNOWN_RESIDUE, number_residues
from tsignal_plugin.model.network import TSignal
from tsignal_plugin.model.screen import Screen
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.data import Unlabelled, lot
from tsignal_plugin.training.enrich import is_easy
from tsignal_plugin.training.examples import ANY_MATURE, Example, vary
from tsignal_plugin.training.recipe import ScreenRecipe
from tsignal_plugin.training.teach import label

log = logging.getLogger(__name__)

BATCH = 128
PLAIN, SURE = 0.002, 0.8  # between these, the screen is in doubt and the model is asked
# The cut-off protects near misses too, so that a model which joins this one can share it.
NEARLY_CALLED = 0.3
MAX_CUTOFF = 0.1


class Lessons(NamedTuple):
    residues: Tensor
    organisms: Tensor
    kinds: Tensor  # the probabilities to learn


def _inputs(proteins: Sequence[Record | Unlabelled | Example]) -> tuple[Tensor, Tensor]:
    residues = number_residues([protein.sequence for protein in proteins], WINDOW)
    return residues, torch.tensor([ORGANISMS.index(protein.organism) for protein in proteins])


@torch.no_grad()
def _predict(screen: Screen, proteins: Sequence[Unlabelled]) -> Tensor:
    parts = zip(*(x.split(BATCH) for x in _inputs(proteins)), strict=True)
    return torch.cat([screen(*part) for part in parts]).exp()


def _ask(model: TSignal, proteins: Sequence[Unlabelled]) -> Tensor:
    return torch.from_numpy(label(model, proteins, threshold=2).kinds)  # never reached: no sites


def _fit(screen: Screen, parts: Sequence[Lessons], epochs: int) -> None:
    lessons = Lessons(*map(torch.cat, zip(*parts, strict=True)))
    count = len(lessons.kinds)
    optimiser = torch.optim.AdamW(screen.parameters(), weight_decay=0.05, fused=True)
    steps = epochs * -(-count // BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 6e-3, steps + 20, pct_start=0.1)
    for _ in range(epochs):
        for rows in torch.randperm(count).split(BATCH):
            residues, organisms, kinds = (x[rows] for x in lessons)
            # Masked and mutated residues keep it from leaning on any one.
            noise = torch.randint_like(residues, UNKNOWN_RESIDUE + 1)
            changed = (torch.rand(residues.shape) < 0.015) & (residues != PAD)
            hidden = torch.rand(len(rows)) < 0.4
            guess = screen(
                residues.where(~changed, noise),
                organisms.masked_fill(hidden, ORGANISMS.index("unknown")),
            )
            # Missing a peptide costs a wrong call; passing on a plain protein, only time.
            weights = kinds * torch.tensor([1.0] + [2.0] * len(PEPTIDES))
            (-(weights * guess).sum(1).mean()).backward()
            torch.nn.utils.clip_grad_norm_(screen.parameters(), 1.0)
            optimiser.step()
            optimiser.zero_grad()
            schedule.step()


def _distil(
    model: TSignal, known: list[Lessons], pool: list[Unlabelled], recipe: ScreenRecipe
) -> Screen:
    screen = Screen(ScreenConfig(width=recipe.width))
    _fit(screen, known, recipe.epochs)
    guesses = _predict(screen, pool)
    score = 1 - guesses[:, 0]
    doubtful = torch.nonzero((score > PLAIN) & (score < SURE))[:, 0]
    # Its mistakes are likelier the higher it scores, but they matter more the lower.
    order = (torch.rand(len(doubtful)) / score[doubtful].clamp(max=0.1).sqrt()).argsort()
    asked = doubtful[order[: recipe.asked]]
    guesses[score <= PLAIN] = torch.eye(len(KINDS))[0]
    guesses[asked] = _ask(model, [pool[i] for i in asked.tolist()])
    plain = torch.nonzero(score <= PLAIN)[: 4 * recipe.asked, 0]
    rows = torch.cat([asked, asked, plain, torch.nonzero(score >= SURE)[:, 0]])
    _fit(screen, [*known, Lessons(*(x[rows] for x in (*_inputs(pool), guesses)))], recipe.epochs)
    return screen


def _choose_cutoff(
    model: TSignal, screen: Screen, proteins: list[Unlabelled], recipe: ScreenRecipe
) -> ScreenConfig:
    """The highest cut-off that keeps `recipe.keep` of the model's calls on these proteins."""
    score = (1 - _predict(screen, proteins)[:, 0]).numpy()
    # The model scores all of those near any likely cut-off, and a weighted sample of the rest.
    chance = np.select([score < PLAIN / 2, score > MAX_CUTOFF], [0.02, 0.1], 1)
    rows = np.flatnonzero(np.array([lot(p.sequence, "cut-off") for p in proteins]) < chance)
    rows = rows[score[rows].argsort()]
    truth = 1 - _ask(model, [proteins[i] for i in rows])[:, 0].numpy()
    calls = (truth >= NEARLY_CALLED) / chance[rows]
    too_many = calls.cumsum() > (1 - recipe.keep) * calls.sum()
    cutoff = min(float(score[rows][too_many][0]), MAX_CUTOFF) if too_many.any() else 0
    settled = score[rows] < cutoff
    scale = (
        (truth / chance[rows])[settled].sum() / score[score < cutoff].sum() if settled.any() else 1
    )
    log.info(
        "the screen settles %.1f%% of validation proteins, under %.4f",
        100 * np.mean(score < cutoff),
        cutoff,
    )
    return ScreenConfig(
        width=recipe.width,
        cutoff=cutoff,
        scale=float(np.clip(scale, 0.01, 0.4 / max(cutoff, 0.01))),
    )


def add_screen(
    model: TSignal,
    training: Sequence[Record],
    validation: Sequence[Record],
    unlabelled: Sequence[Unlabelled],
    taught: Sequence[Example],
    recipe: ScreenRecipe,
    seed: int,
    state: Path,
) -> None:
    torch.manual_seed(seed)
    random = Random(seed)
    seen = {example.sequence for example in taught}
    proteins = [
        protein._replace(organism="unknown") if lot(protein.sequence, "group") < 0.5 else protein
        for protein in sorted(unlabelled, key=lambda protein: lot(protein.sequence, "order"))
        if protein.sequence not in seen
    ]
    held = [protein for protein in proteins if lot(protein.sequence, "screen") < recipe.validation]
    pool = [protein for protein in proteins if lot(protein.sequence, "screen") >= recipe.validation]
    if not (held and pool):
        raise InputError("too few unlabelled proteins are left to train a screen")

    key = hashlib.sha256(
        repr((recipe.width, recipe.epochs, recipe.asked, pool)).encode()
    ).hexdigest()
    path = state / f"screen-{key[:12]}.safetensors"
    if not path.exists():
        records = [*training, *(vary(record, random) for record in training if not is_easy(record))]
        kinds = torch.eye(len(KINDS))[[KINDS.index(record.kind) for record in records]]
        known = [Lessons(*_inputs(records), kinds)]
        if taught:
            first = np.array([e.targets[0, [ANY_MATURE, *range(len(PEPTIDES))]] for e in taught])
            known.append(Lessons(*_inputs(taught), torch.from_numpy(first)))
        weights = _distil(model, known, pool, recipe).half().state_dict()
        with whole_file(path) as temporary:
            temporary.write_bytes(save(weights))
    screen = Screen(ScreenConfig(width=recipe.width))
    screen.load_state_dict(load_file(path))
    held += [Unlabelled(record.organism, record.sequence) for record in validation]
    config = _choose_cutoff(model, screen, held, recipe)
    model.screen, model.config = screen, model.config.model_copy(update={"screen": config})
