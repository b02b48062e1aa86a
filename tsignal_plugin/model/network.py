"""TSignal: encoders with their decoders, averaged and calibrated."""

import math
from collections.abc import Callable, Sequence
from typing import cast

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.labels import KINDS, LABELS, ORGANISMS, PEPTIDES, WINDOW, Kind, Organism
from tsignal_plugin.model.config import Calibration, NetworkConfig, TSignalConfig
from tsignal_plugin.model.decoder import BOS, MATURE, Decoder, Memory, number_residues
from tsignal_plugin.model.encoder import Encoder
from tsignal_plugin.model.interface import Model, Scores, Tracks
from tsignal_plugin.model.precision import choose_device, fastest_precision, reduced
from tsignal_plugin.model.screen import Screen

Encode = Callable[[Sequence[str]], Tensor]

# Rounding moves log odds by less than this. A closer call is made again in fp32.
CLOSE = 0.15


class Network(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        self.config = config
        self.encoder = Encoder(config.encoder)
        width = config.encoder.width * len(config.encoder.read_layers)
        decoders = nn.ModuleList(Decoder(config.decoder, width) for _ in range(config.decoders))
        self.decoders = cast(Sequence[Decoder], decoders)


def calibrate_kinds(kinds: Tensor, calibration: Calibration, organism: Organism) -> Tensor:
    logits = kinds / calibration.kind_temperature
    logits[:, 1:] += calibration.peptide_bias.get(organism, 0)
    if organism == "eukarya":
        logits[:, KINDS.index("SP") + 1 :] = -torch.inf
    return logits.log_softmax(-1)


class Reading:
    """A batch as every decoder of a model knows it. Each method averages over them."""

    def __init__(
        self,
        networks: Sequence[Network],
        states: Sequence[Tensor],
        sequences: Sequence[str],
        organism: Organism,
    ) -> None:
        self.device = states[0].device
        residues = number_residues(sequences).to(self.device)
        organisms = torch.full((len(sequences),), ORGANISMS.index(organism), device=self.device)
        self.members = [
            (
                decoder,
                decoder.remember(x, residues, organisms),
                len(networks) * len(network.decoders),
            )
            for network, x in zip(networks, states, strict=True)
            for decoder in network.decoders
        ]

    def _average(self, vote: Callable[[Decoder, Memory], Tensor]) -> Tensor:
        votes = [vote(decoder, memory) - math.log(n) for decoder, memory, n in self.members]
        return torch.stack(votes).logsumexp(0)

    def kinds(self) -> Tensor:
        return self._average(Decoder.kinds)

    def sites(self, rows: Tensor, peptides: Tensor) -> Tensor:
        return self._average(lambda decoder, memory: decoder.sites(memory.select(rows), peptides))

    def labels(self, previous: Tensor) -> Tensor:
        return self._average(lambda decoder, memory: decoder(memory, previous))

    def topology(self, peptide: int, signal_length: int, length: int) -> Tensor:
        """Probabilities (residue, TOPOLOGY) along the likeliest labels after one protein's cut.

        This is step-by-step decoding. As labels come in long runs, it guesses that the last
        goes on, and needs a new pass only from where the decoder disagrees.
        """
        labels = torch.full((length,), peptide, device=self.device)
        known = signal_length
        while True:
            previous = F.pad(labels[:-1], (1, 0), value=BOS)
            steps = self.labels(previous[None])[0, :, MATURE].softmax(-1)
            best = steps.argmax(-1) + MATURE.start
            wrong = torch.nonzero(best[known:] != labels[known:])
            if not len(wrong):
                return steps
            known += int(wrong[0]) + 1
            labels[known - 1 :] = best[known - 1]


class TSignal(Model):
    track_names = (*LABELS, "site")

    def __init__(
        self, config: TSignalConfig, networks: Sequence[Network], screen: Screen | None = None
    ) -> None:
        self.config: TSignalConfig = config
        self.networks = [network.eval().requires_grad_(False) for network in networks]
        self.screen = screen
        self.exact: list[Encode] = [network.encoder for network in networks]
        self.fast = list(self.exact)

    def parts(self) -> dict[str, nn.Module]:
        parts: dict[str, nn.Module] = {f"network-{i}": x for i, x in enumerate(self.networks)}
        return parts | ({"screen": self.screen} if self.screen else {})

    def prepare(self, device: str, precision: str) -> None:
        place = choose_device(device)
        self.device = place.type
        self.precision = fastest_precision(place) if precision == "auto" else precision
        self.fast = [
            reduced(network.to(place).encoder, self.precision) for network in self.networks
        ]
        if self.device == "cuda":
            self.batch_size = 1024

    def settle(self, heads: Sequence[str], organism: Organism) -> dict[str, NDArray[np.float32]]:
        if not (self.screen and self.config.screen and heads):
            return {}
        kinds = self.screen.probabilities(heads, organism).numpy()
        clear = kinds[:, 1:].sum(1) < self.config.screen.cutoff
        kinds[:, 1:] *= self.config.screen.scale
        kinds[:, 0] = 1 - kinds[:, 1:].sum(1)
        return {heads[i]: kinds[i] for i in np.flatnonzero(clear).tolist()}

    def score(self, heads: Sequence[str], organism: Organism, threshold: float) -> Scores:
        try:
            scores = self._score(self.fast, heads, organism, threshold)
            if self.precision != "fp32" and len(
                close := np.flatnonzero(_is_close(scores, threshold))
            ):
                again = self._score(
                    self.exact, [heads[i] for i in close.tolist()], organism, threshold
                )
                scores.kinds[close], scores.sites[close] = again
            return scores
        except torch.OutOfMemoryError:
            if len(heads) == 1:
                raise
        # Past the handler, whose traceback would hold on to the failed batch's memory.
        half = self.batch_size = (len(heads) + 1) // 2
        parts = [self.score(part, organism, threshold) for part in (heads[:half], heads[half:])]
        return Scores(*map(np.concatenate, zip(*parts, strict=True)))

    def read(self, encoders: Sequence[Encode], heads: Sequence[str], organism: Organism) -> Reading:
        return Reading(self.networks, [encode(heads) for encode in encoders], heads, organism)

    def kinds(self, reading: Reading, organism: Organism) -> Tensor:
        return calibrate_kinds(reading.kinds(), self.config.calibration, organism)

    def sites(self, reading: Reading, rows: Tensor, peptides: Tensor) -> Tensor:
        """Log probabilities. The last column is a peptide that runs off the end."""
        return (
            reading.sites(rows, peptides) / self.config.calibration.site_temperature
        ).log_softmax(-1)

    @torch.inference_mode()
    def _score(
        self, encoders: list[Encode], heads: Sequence[str], organism: Organism, threshold: float
    ) -> Scores:
        reading = self.read(encoders, heads, organism)
        kinds = self.kinds(reading, organism).exp()
        sites = kinds.new_zeros(len(heads), WINDOW)
        called = torch.nonzero(1 - kinds[:, 0] >= threshold)[:, 0]
        if len(called):
            ends = self.sites(reading, called, kinds[called, 1:].argmax(-1)).exp()
            sites[called, : ends.shape[1] - 1] = ends[:, :-1]  # a cut needs a residue after it
        return Scores(kinds.cpu().numpy(), sites.cpu().numpy())

    @torch.inference_mode()
    def tracks(self, head: str, organism: Organism, signal_length: int | None) -> Tracks:
        reading = self.read(self.fast, [head], organism)
        kinds = self.kinds(reading, organism)[0].exp()[1:]
        peptides = torch.arange(len(PEPTIDES), device=reading.device)
        ends = self.sites(reading, torch.zeros_like(peptides), peptides).exp() * kinds[:, None]
        inside_peptide = ends.flip(1).cumsum(1).flip(1)  # peptide, residue
        topology = reading.topology(int(kinds.argmax()), signal_length or 0, len(head)).T
        labels = torch.cat([inside_peptide, topology * (1 - inside_peptide.sum(0)).clamp(min=1e-9)])
        return dict(zip(LABELS, labels.cpu().numpy(), strict=True)) | {
            "site": ends.sum(0).cpu().numpy()
        }

    @torch.enable_grad()
    def importance(
        self, head: str, organism: Organism, kind: Kind, signal_length: int | None
    ) -> Tracks:
        """The size of the gradient at each residue's E0, as in section 3.3 of the paper.

        It is taken of the log odds, which point the same way as the probability but do not
        vanish for a sure call. Each track sums to 1.
        """
        encoders = [network.encoder for network in self.networks]
        tokens = [encoder.tokenise([head]) for encoder in encoders]
        embedded = [e.embed(t).requires_grad_() for e, t in zip(encoders, tokens, strict=True)]
        states = [e.contextualise(x, t) for e, x, t in zip(encoders, embedded, tokens, strict=True)]
        reading = Reading(self.networks, states, [head], organism)
        choices = {"type": (reading.kinds()[0], KINDS.index(kind))}
        if signal_length:
            peptide = torch.tensor([PEPTIDES.index(kind)], device=reading.device)
            choices["site"] = (
                reading.sites(torch.zeros_like(peptide), peptide)[0],
                signal_length - 1,
            )
        tracks = {}
        for name, (options, chosen) in choices.items():
            odds = options[chosen] - torch.cat([options[:chosen], options[chosen + 1 :]]).logsumexp(
                0
            )
            gradients = torch.autograd.grad(odds, embedded, retain_graph=True)
            sizes = [F.normalize(g[0, 1:-1].abs().sum(-1), p=1, dim=0) for g in gradients]
            tracks[name] = torch.stack(sizes).mean(0).cpu().numpy()
        return tracks


def _is_close(scores: Scores, threshold: float) -> NDArray[np.bool_]:
    def tied(probabilities: NDArray[np.float32]) -> NDArray[np.bool_]:
        second, first = np.sort(probabilities)[:, -2:].T
        return second * np.exp(CLOSE) > first

    other = scores.kinds[:, 0]
    odds, cut = (1 - other) * (1 - threshold), other * threshold
    # The odds of a peptide are steeper in the encoder's states than those between two sites.
    marginal = np.minimum(odds, cut) * np.exp(2 * CLOSE) > np.maximum(odds, cut)
    return marginal | ((odds >= cut) & (tied(scores.kinds[:, 1:]) | tied(scores.sites)))
