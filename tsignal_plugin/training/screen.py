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
from tsignal_plugin.labels import KINDS, ORGANISMS, PEPTIDES, THRESHOLD, WINDOW
from tsignal_plugin.model.config import ScreenConfig
from tsignal_plugin.model.decoder import PAD, UNKNOWN_RESIDUE, number_residues
from tsignal_plugin.model.network import TSignal
from tsignal_plugin.model.screen import Screen
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.calibrate import fit_logistic
from tsignal_plugin.training.data import Unlabelled, lot
from tsignal_plugin.training.enrich import is_easy
from tsignal_plugin.training.examples import ANY_MATURE, Example, vary
from tsignal_plugin.training.recipe import ScreenRecipe
from tsignal_plugin.training.teach import label

log = logging.getLogger(__name__)

BATCH = 128
PLAIN, SURE = 0.005, 0.9  # beyond these, the screen needs no second opinion
MAX_CUTOFF = 0.25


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
    """In each round the model labels what the screen is least sure of, and the screen learns on."""
    screen = Screen(ScreenConfig(width=recipe.width))
    _fit(screen, known, (recipe.epochs + 1) // 2)
    inputs = _inputs(pool)
    answers, asked = torch.zeros(len(pool), len(KINDS)), torch.zeros(len(pool), dtype=torch.bool)
    for _ in range(recipe.rounds):
        guesses = _predict(screen, pool)
        score = 1 - guesses[:, 0]
        doubt = (score * (1 - score) * ~asked).clamp(min=1e-12)
        new = torch.multinomial(doubt, min(recipe.asked, len(pool)))
        answers[new], asked[new] = _ask(model, [pool[i] for i in new.tolist()]), True
        # The clear cases keep its own answer, so that it does not forget them.
        plain = torch.nonzero(~asked & (score < PLAIN))[:, 0]
        guesses[plain] = torch.eye(len(KINDS))[0]
        clear = [
            plain[torch.randperm(len(plain))[: 2 * recipe.asked]],
            torch.nonzero(~asked & (score > SURE))[:, 0],
        ]
        rows = torch.cat([torch.nonzero(asked)[:, 0].repeat(2), *clear])
        targets = torch.where(asked[:, None], answers, guesses)
        _fit(screen, [*known, Lessons(*(x[rows] for x in (*inputs, targets)))], recipe.epochs)
    return screen


def _choose_cutoff(
    model: TSignal, screen: Screen, proteins: list[Unlabelled], recipe: ScreenRecipe
) -> ScreenConfig:
    """The highest cut-off that is expected to keep `recipe.keep` of the model's calls.

    The calls that a good cut-off loses are too few to count. So a logistic curve is fitted to
    the model's answers in the lower tail, and the losses are read off that.
    """
    score = (1 - _predict(screen, proteins)[:, 0]).clamp(1e-7, 1 - 1e-7).sort()
    low = score.values < THRESHOLD
    chance = torch.where(low, (score.values / PLAIN / 4).clamp(0.01, 1), 0.1)
    rows = torch.nonzero(torch.rand(len(chance)) < chance)[:, 0]
    truth = 1 - _ask(model, [proteins[i] for i in score.indices[rows].tolist()])[:, 0]
    called, tail, weights = (truth >= THRESHOLD).float(), low[rows], 1 / chance[rows]
    if not (called[tail].any() and called[~tail].any()):
        log.info("too few calls to choose a cut-off from: the screen settles nothing")
        return ScreenConfig(width=recipe.width)
    odds = score.values.logit()
    slope, middle = fit_logistic(odds[rows][tail], called[tail])
    lost = (slope * (odds - middle)).sigmoid().cumsum(0)
    allowed = int((lost <= (1 - recipe.keep) * (weights @ called)).sum())
    cutoff = min(float(score.values[min(allowed, len(lost) - 1)]), MAX_CUTOFF)
    settled = score.values[rows] < cutoff
    scale = (weights * truth)[settled].sum() / (weights * score.values[rows])[settled].sum()
    log.info(
        "the screen settles %.1f%% of validation proteins",
        100 * (score.values < cutoff).float().mean(),
    )
    # A settled protein must stay under the threshold.
    return ScreenConfig(
        width=recipe.width,
        cutoff=cutoff,
        scale=float(scale.nan_to_num(1).clamp(0.01, 0.45 / cutoff)),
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
        repr((recipe.width, recipe.epochs, recipe.rounds, recipe.asked, pool)).encode()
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
    torch.manual_seed(seed)  # as it would be after a resume
    held += [Unlabelled(record.organism, record.sequence) for record in validation]
    config = _choose_cutoff(model, screen, held, recipe)
    model.screen, model.config = screen, model.config.model_copy(update={"screen": config})
