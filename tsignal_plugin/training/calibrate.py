"""Fit a model's temperatures on validation records, and score it there."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn import functional as F

from tsignal_plugin.labels import KINDS, ORGANISMS, THRESHOLD, WINDOW
from tsignal_plugin.model.config import Calibration
from tsignal_plugin.model.network import Reading, TSignal, calibrate_kinds
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.metrics import Pair, cells, weighted

NEVER = -1e4  # a log probability that, unlike -inf, has a gradient


def fit_logistic(values: Tensor, truth: Tensor) -> tuple[float, float]:
    """The slope, and the value at which `truth` is as likely as not."""
    line = torch.tensor([1.0, 0.0], requires_grad=True)
    optimiser = torch.optim.LBFGS([line], max_iter=100, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        loss = F.binary_cross_entropy_with_logits(
            line[0] * values + line[1], truth, reduction="sum"
        )
        loss = loss + 1e-3 * line[0] ** 2  # finite even where the classes do not overlap
        loss.backward()
        return loss

    optimiser.step(objective)
    slope, intercept = line.tolist()
    return round(slope, 3), round(-intercept / slope, 3)


class Outputs(NamedTuple):
    """Uncalibrated log probabilities, a row per record."""

    kinds: Tensor
    kinds_if_unknown: Tensor
    sites: Tensor  # given the true type, or the likeliest where there is none


@torch.no_grad()
def raw_outputs(model: TSignal, records: Sequence[Record]) -> Outputs:
    kinds, unknown = torch.zeros(2, len(records), len(KINDS))
    sites = torch.full((len(records), WINDOW), NEVER)
    for organism in ORGANISMS:
        rows = {r.sequence: i for i, r in enumerate(records) if r.organism == organism}
        for batch in model.batches(rows):
            where = [rows[sequence] for sequence in batch]
            states = [encode(batch) for encode in model.fast]
            unknown[where] = Reading(model.networks, states, batch, "unknown").kinds().cpu()
            reading = Reading(model.networks, states, batch, organism)
            kinds[where] = reading.kinds().cpu()
            true = torch.tensor([KINDS.index(records[i].kind) - 1 for i in where])
            peptides = torch.where(true < 0, kinds[where, 1:].argmax(-1), true).to(reading.device)
            every = torch.arange(len(batch), device=reading.device)
            sites[where, : len(batch[0])] = reading.sites(every, peptides).cpu()
    return Outputs(kinds, unknown, sites)


def calibrate(model: TSignal, records: Sequence[Record], weights: Sequence[float]) -> str:
    """Set the model's calibration, and return its scores on these records in words.

    A weight says how many records of the full data one stands for. The bias for each group
    undoes the training's sampling, which shows few of the easy negatives.
    """
    outputs = raw_outputs(model, records)
    weight = torch.tensor(weights)
    kind = torch.tensor([KINDS.index(record.kind) for record in records])
    site = torch.tensor([record.signal_length - 1 for record in records])
    group = torch.tensor([ORGANISMS.index(record.organism) for record in records])
    is_peptide = torch.arange(len(KINDS)) > 0
    log_temperatures = torch.zeros(2, requires_grad=True)
    biases = torch.zeros(len(ORGANISMS), requires_grad=True)

    def kind_loss(raw: Tensor, bias: Tensor) -> Tensor:
        logits = raw / log_temperatures[0].exp() + bias[..., None] * is_peptide
        return weight @ F.cross_entropy(logits, kind, reduction="none")

    def site_loss() -> Tensor:
        logits = outputs.sites / log_temperatures[1].exp()
        return F.cross_entropy(logits, site, ignore_index=-1, reduction="sum")

    optimiser = torch.optim.LBFGS(
        [log_temperatures, biases], max_iter=100, line_search_fn="strong_wolfe"
    )

    def objective() -> Tensor:
        optimiser.zero_grad()
        known = kind_loss(outputs.kinds, biases[group])
        unknown = kind_loss(outputs.kinds_if_unknown, biases[ORGANISMS.index("unknown")])
        # A Gaussian prior: a small group has too few errors to be fitted freely.
        prior = biases.square().sum() + 2 * log_temperatures.square().sum()
        total = (known + unknown) / 2 + site_loss() + prior
        total.backward()
        return total

    optimiser.step(objective)
    kind_temperature, site_temperature = (round(x, 4) for x in log_temperatures.exp().tolist())
    calibration = Calibration(
        kind_temperature=kind_temperature,
        site_temperature=site_temperature,
        peptide_bias={
            name: round(x, 4) for name, x in zip(ORGANISMS, biases.tolist(), strict=True)
        },
    )
    model.config = model.config.model_copy(update={"calibration": calibration})

    pairs = []
    for record, raw, sites in zip(records, outputs.kinds, outputs.sites, strict=True):
        kinds = calibrate_kinds(raw[None], calibration, record.organism)[0].exp()
        called = KINDS[1 + int(kinds[1:].argmax())] if 1 - kinds[0] >= THRESHOLD else "OTHER"
        pairs.append(Pair(record, called, int(sites.argmax()) + 1))
    with torch.no_grad():
        kind_nats = kind_loss(outputs.kinds, biases[group]) / weight.sum()
        site_nats = site_loss() / (site >= 0).sum()
    return f"{weighted(cells(pairs))}; log loss: type {kind_nats:.4f} site {site_nats:.4f}"
