"""SignalP 3.0's neural networks (Bendtsen et al. 2004), and its C, S, Y and D scores."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.labels import AMINO_ACIDS, ORGANISMS, WINDOW, Organism
from tsignal_plugin.model.config import SignalP3NNConfig
from tsignal_plugin.model.decoder import PAD, number_residues
from tsignal_plugin.model.interface import Model, Scores, Tracks, secretory_scores

# Residues before and after the one that is scored. For C, that is the first mature residue.
C_WINDOWS: dict[Organism, tuple[int, int]] = {
    "eukarya": (20, 3),
    "gram-negative": (11, 2),
    "gram-positive": (21, 1),
}
S_WINDOWS: dict[Organism, tuple[int, int]] = {
    "eukarya": (13, 13),
    "gram-negative": (9, 9),
    "gram-positive": (9, 9),
}
SLOPE_SPANS = dict.fromkeys(ORGANISMS, 15) | {"gram-positive": 22}  # the paper's d
MEMBERS = 5  # networks of each kind, trained on different parts of the data
MEASURES = ("Cmax", "Ymax", "Smax", "Smean", "D")
POSITION_CENTRES = torch.arange(0, WINDOW + 1, 10)


class WindowNetworks(nn.Module):
    """MEMBERS feed-forward networks over one sliding window."""

    def __init__(
        self, window: tuple[int, int], hidden: int, position: bool, composition: bool
    ) -> None:
        super().__init__()
        self.window = window
        units = MEMBERS * hidden
        self.residues = nn.Conv1d(len(AMINO_ACIDS) + 1, units, sum(window) + 1)
        self.position = nn.Linear(len(POSITION_CENTRES), units, bias=False) if position else None
        self.composition = nn.Linear(len(AMINO_ACIDS), units, bias=False) if composition else None
        self.output = nn.Conv1d(units, MEMBERS, 1, groups=MEMBERS)

    def forward(self, residues: Tensor) -> Tensor:
        """Logits (batch, member, residue)."""
        # Twenty units a residue, and one for a place off the end. X turns on none.
        units = F.one_hot(F.pad(residues, self.window, value=PAD), PAD + 1).float()
        units = units[..., [*range(len(AMINO_ACIDS)), PAD]].mT
        x = self.residues(units)
        if self.position:
            distance = torch.arange(residues.shape[1])[:, None] - POSITION_CENTRES
            x = x + self.position((1 - distance.abs() / 10).clamp(min=0)).T
        if self.composition:
            shares = F.normalize(units[:, :-1].sum(-1), p=1)
            x = (
                x
                + self.composition(len(AMINO_ACIDS) * shares.sub(1 / len(AMINO_ACIDS)) / 4)[
                    ..., None
                ]
            )
        return self.output(x.tanh())


def y_score(c: Tensor, s: Tensor, span: int, floor: float = 0) -> Tensor:
    """High where C is and S falls. Past either end, S keeps its value at that end."""
    means = F.avg_pool1d(F.pad(s, (span, span - 1), "replicate"), span, 1)
    fall = means[..., :-span] - means[..., span:]
    return (c.clamp(min=floor) * fall.clamp(min=floor)).sqrt()


def measures(tracks: Tracks) -> Tracks:
    """MEASURES, of one protein or of a batch."""
    y, s = tracks["Y"], tracks["S"]
    length = y[..., 1:].argmax(-1) + 1
    mean = (s * (np.arange(s.shape[-1]) < length[..., None])).sum(-1) / length
    best = y[..., 1:].max(-1)
    return dict(
        zip(MEASURES, (tracks["C"].max(-1), best, s.max(-1), mean, (best + mean) / 2), strict=True)
    )


class SignalP3NN(Model):
    track_names = ("C", "S", "Y")
    batch_size = 128

    def __init__(self, config: SignalP3NNConfig) -> None:
        self.config: SignalP3NNConfig = config
        self.cleavage = nn.ModuleDict(
            {
                group: WindowNetworks(window, config.hidden, config.position, False)
                for group, window in C_WINDOWS.items()
            }
        )
        self.signal = nn.ModuleDict(
            {
                group: WindowNetworks(window, config.hidden, config.position, config.composition)
                for group, window in S_WINDOWS.items()
            }
        )

    def parts(self) -> dict[str, nn.Module]:
        return {"cleavage": self.cleavage, "signal": self.signal}

    @torch.inference_mode()
    def batch_tracks(
        self, heads: Sequence[str], organism: Organism, members: slice = slice(None)
    ) -> Tracks:
        """Archaea and `unknown` have no networks of their own, and get the mean of all."""
        groups = [organism] if organism in C_WINDOWS else list(C_WINDOWS)
        residues = number_residues(heads)
        c, s = (
            torch.cat([networks[group](residues)[:, members] for group in groups], 1)
            .sigmoid()
            .mean(1)
            for networks in (self.cleavage, self.signal)
        )
        return {"C": c.numpy(), "S": s.numpy(), "Y": y_score(c, s, SLOPE_SPANS[organism]).numpy()}

    def score(self, heads: Sequence[str], organism: Organism, threshold: float) -> Scores:
        tracks, decision = self.batch_tracks(heads, organism), self.config.decisions[organism]
        odds = decision.slope * (measures(tracks)["D"] - decision.cutoffs["D"])
        sharpened = torch.from_numpy(self.config.site_power * np.log(tracks["Y"][:, 1:] + 1e-6))
        return secretory_scores(
            torch.from_numpy(odds).sigmoid().numpy(), sharpened.softmax(-1).numpy()
        )

    def tracks(self, head: str, organism: Organism, signal_length: int | None) -> Tracks:
        return {name: values[0] for name, values in self.batch_tracks([head], organism).items()}
