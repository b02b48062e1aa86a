"""Train SignalP 3.0's hidden Markov model: Baum-Welch, then conditional likelihood."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor

from tsignal_plugin.labels import AMINO_ACIDS, WINDOW
from tsignal_plugin.model.config import SignalP3HMMConfig
from tsignal_plugin.model.decoder import number_residues
from tsignal_plugin.model.hmm import HMM
from tsignal_plugin.model.signalp3_hmm import GROUPS, TRACK_STATES, SignalP3HMM, in_states
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.data import lot
from tsignal_plugin.training.enrich import HYDROPATHY, is_easy
from tsignal_plugin.training.recipe import HMMRecipe

BATCH = 128
EASY_SHARE = 0.1
SHORTEST = 10  # the peptide that the layout allows: Met, six of h, three of c
# The states that a residue may be in. A record's labels never say which region it is in.
ALLOWED = torch.stack(
    [TRACK_STATES["S"], in_states("mature"), in_states("anchor"), in_states("other")]
)


class Labelled(NamedTuple):
    residues: Tensor
    branches: Tensor  # record, residue: a row of ALLOWED
    weights: Tensor


def _labelled(records: Sequence[Record]) -> Labelled:
    def branches(record: Record) -> list[int]:
        if record.signal_length:
            return [0] * record.signal_length + [1] * (WINDOW - record.signal_length)
        return [2 if "M" in record.labels else 3] * WINDOW

    records = [
        record
        for record in records
        if not 0 < record.signal_length < SHORTEST
        and (not is_easy(record) or lot(record.sequence, "easy") < EASY_SHARE)
    ]
    return Labelled(
        number_residues([record.sequence for record in records], WINDOW),
        torch.tensor([branches(record) for record in records]),
        torch.tensor([1 / EASY_SHARE if is_easy(record) else 1 for record in records]),
    )


def _with_labels(emitted: Tensor, branches: Tensor) -> Tensor:
    return emitted.masked_fill(~ALLOWED[branches], -torch.inf)


def _baum_welch(hmm: HMM, data: Labelled, prior: list[Tensor], rounds: int) -> None:
    for _ in range(rounds):
        transitions, emissions = (x.detach().requires_grad_() for x in hmm.log_probabilities())
        for residues, branches, weights in zip(*(x.split(4 * BATCH) for x in data), strict=True):
            emitted = _with_labels(hmm.emit(emissions, residues), branches)
            (hmm.log_likelihood(transitions, emitted, residues) * weights).sum().backward()
        for weight, used, pseudocounts in zip(
            hmm.parameters(), (transitions, emissions), prior, strict=True
        ):
            assert used.grad is not None
            weight.data = (used.grad + pseudocounts + 1e-4).log()


def _discriminate(hmm: HMM, data: Labelled, recipe: HMMRecipe) -> None:
    """Raise the probability of the labels given the sequence, staying near the generative fit."""
    start = [weight.detach().clone() for weight in hmm.parameters()]
    optimiser = torch.optim.Adam(hmm.parameters())
    for step in range(recipe.steps):
        optimiser.param_groups[0]["lr"] = recipe.rate * (1 - step / recipe.steps)
        rows = torch.randperm(len(data.weights))[:BATCH]
        residues, branches, weights = (x[rows] for x in data)
        transitions, emissions = hmm.log_probabilities()
        emitted = hmm.emit(emissions, residues)
        both = torch.cat([emitted, _with_labels(emitted, branches)])
        free, labelled = hmm.log_likelihood(transitions, both, residues.repeat(2, 1)).chunk(2)
        moved = sum(
            (now - then).square().sum() for now, then in zip(hmm.parameters(), start, strict=True)
        )
        (
            ((free - labelled) * weights).mean() + recipe.stiffness * moved / len(data.weights)
        ).backward()
        optimiser.step()
        optimiser.zero_grad()


def train_hmm(records: Sequence[Record], recipe: HMMRecipe) -> SignalP3HMM:
    torch.manual_seed(recipe.seed)
    model = SignalP3HMM(SignalP3HMMConfig())
    pooled, everything = model.groups["unknown"], _labelled(records)
    # A nudge, so that the h-region takes the hydrophobic stretch and not some other part.
    for name in ("h", "helix"):
        pooled.emissions.data[pooled.emission_names.index(name)] = 0.4 * torch.tensor(
            [HYDROPATHY[r] for r in AMINO_ACIDS]
        )
    _baum_welch(pooled, everything, [torch.tensor(0.5)] * 2, recipe.rounds)
    prior = [recipe.pseudocounts * x.detach().exp() for x in pooled.log_probabilities()]
    for group in GROUPS[:-1]:
        hmm = model.groups[group]
        hmm.load_state_dict(pooled.state_dict())
        if own := [record for record in records if record.organism == group]:
            data = _labelled(own)
            _baum_welch(hmm, data, prior, recipe.rounds // 2)
            _discriminate(hmm, data, recipe)
    _discriminate(pooled, everything, recipe)
    return model
