"""Train SignalP 3.0's networks, and fit their cut-offs."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F

from tsignal_plugin.labels import ORGANISMS, WINDOW, Organism
from tsignal_plugin.model.config import Decision, SignalP3NNConfig
from tsignal_plugin.model.decoder import PAD, number_residues
from tsignal_plugin.model.signalp3_nn import (
    C_WINDOWS,
    MEASURES,
    MEMBERS,
    SLOPE_SPANS,
    SignalP3NN,
    measures,
    y_score,
)
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.calibrate import fit_logistic
from tsignal_plugin.training.data import family_lots
from tsignal_plugin.training.enrich import is_easy
from tsignal_plugin.training.recipe import NNRecipe

BATCH = 64
MATURE_SPAN = 30  # residues after the cut on which S is trained to be low
Y_POWER = 3
FEW = 20  # with fewer peptides, a group borrows the cut-offs of `unknown`


def _fit_group(
    model: SignalP3NN, group: Organism, records: Sequence[Record], part: Tensor, recipe: NNRecipe
) -> None:
    residues = number_residues([record.sequence for record in records], WINDOW)
    site = torch.tensor([record.signal_length for record in records])[:, None]
    position = torch.arange(WINDOW)
    c_target, s_target = ((position == site) & (site > 0)).float(), (position < site).float()
    real = residues != PAD
    s_weight = real & ((site == 0) | (position < site + MATURE_SPAN))
    # C is there to rank the sites of a peptide; S is what tells proteins apart.
    c_weight = real * torch.where(site > 0, 1 + 4 * c_target, 0.2)
    member = part[:, None] != torch.arange(MEMBERS)
    # The bacterial sets are small, so every group also learns a little from the others.
    own = torch.tensor([record.organism == group for record in records])
    chance = torch.tensor([0.25 if is_easy(record) else 1 for record in records])
    if group != "eukarya":  # whose peptides are less like a bacterium's than another bacterium's
        chance[[record.organism == "eukarya" for record in records]] *= recipe.borrow_eukarya
    chance[~own] *= recipe.borrow / chance[~own].sum()

    y_weight = recipe.y_weight_eukarya if group == "eukarya" else recipe.y_weight
    cleavage, signal = model.cleavage[group], model.signal[group]
    weights = [*cleavage.parameters(), *signal.parameters()]
    optimiser = torch.optim.AdamW(weights, weight_decay=recipe.weight_decay, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, recipe.rate, recipe.steps + 20, pct_start=0.1
    )
    for rows in torch.multinomial(chance, BATCH * recipe.steps, replacement=True).split(BATCH):
        c, s, members = cleavage(residues[rows]), signal(residues[rows]), member[rows, :, None]
        loss = sum(
            F.binary_cross_entropy_with_logits(
                logits, target[rows, None].expand_as(logits), weight[rows, None] * members
            )
            for logits, target, weight in ((c, c_target, c_weight), (s, s_target, s_weight))
        )
        # From few peptides, C and S alone do not learn to put the highest Y at the cut.
        y = y_score(c.sigmoid(), s.sigmoid(), SLOPE_SPANS[group], floor=1e-4)
        at_cut = (Y_POWER * y.log()).log_softmax(-1) * c_target[rows, None] * members
        (loss - y_weight * at_cut.mean()).backward()
        optimiser.step()
        optimiser.zero_grad()
        schedule.step()


def _validate(
    model: SignalP3NN, organism: Organism, records: Sequence[Record], part: Tensor
) -> tuple[Decision, list[tuple[Tensor, int]]]:
    """Each record is scored by the one network in five that has not seen its family."""
    values: dict[str, list[float]] = {name: [] for name in MEASURES}
    truth, sites = [], []
    for index in range(MEMBERS):
        held = {
            r.sequence: r
            for r, p in zip(records, part.tolist(), strict=True)
            if p == index and organism in (r.organism, "unknown")
        }
        for batch in model.batches(head for head in held if len(head) > 1):
            tracks = model.batch_tracks(batch, organism, slice(index, index + 1))
            for name, column in measures(tracks).items():
                values[name] += column.tolist()
            lengths = [held[head].signal_length for head in batch]
            truth += [float(length > 0) for length in lengths]
            sites += [
                (torch.from_numpy(np.log(y[1:] + 1e-6)), n - 1)
                for y, n in zip(tracks["Y"], lengths, strict=True)
                if n
            ]
    lines = {
        name: fit_logistic(torch.tensor(column), torch.tensor(truth))
        for name, column in values.items()
    }
    return Decision(
        slope=lines["D"][0], cutoffs={name: line[1] for name, line in lines.items()}
    ), sites


def train_nn(records: Sequence[Record], recipe: NNRecipe) -> SignalP3NN:
    torch.manual_seed(recipe.seed)
    config = SignalP3NNConfig(
        hidden=recipe.hidden, position=recipe.position, composition=recipe.composition
    )
    model = SignalP3NN(config)
    part = (torch.tensor(family_lots(records)) * MEMBERS).long()
    for group in C_WINDOWS:
        _fit_group(model, group, records, part, recipe)

    pooled, sites = _validate(model, "unknown", records, part)
    decisions = dict.fromkeys(ORGANISMS, pooled)
    for group in ORGANISMS[:-1]:
        if sum(record.organism == group and record.kind == "SP" for record in records) >= FEW:
            decisions[group] = _validate(model, group, records, part)[0]
    powers = torch.arange(1, 12, 0.25)
    fit = sum((powers[:, None] * y).log_softmax(-1)[:, site] for y, site in sites)
    model.config = config.model_copy(
        update={"decisions": decisions, "site_power": float(powers[torch.as_tensor(fit).argmax()])}
    )
    return model
