"""A tiny convolutional network that settles the proteins which plainly have no peptide."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.labels import KINDS, ORGANISMS, WINDOW, Organism
from tsignal_plugin.model.config import ScreenConfig
from tsignal_plugin.model.decoder import PAD, number_residues

CHANNELS = 16  # per residue
STRIDE = 2
SPAN = 8  # residues under the first layer


class Screen(nn.Module):
    def __init__(self, config: ScreenConfig) -> None:
        super().__init__()
        width = config.width
        self.residues = nn.Parameter(torch.randn(PAD + 1, CHANNELS))
        self.positions = nn.Parameter(torch.zeros(WINDOW // STRIDE, width))
        self.organisms = nn.Parameter(torch.zeros(len(ORGANISMS), width))
        self.first = nn.Linear(SPAN * CHANNELS, width)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in range(4))
        self.hidden = nn.Linear(2 * width, width)
        self.output = nn.Linear(width, len(KINDS))

    def forward(self, residues: Tensor, organisms: Tensor) -> Tensor:
        """Log probabilities (batch, KINDS) from residue numbers (batch, WINDOW)."""
        # The convolutions are products over shifted copies, which keeps channels contiguous.
        margin = (SPAN - STRIDE) // 2
        x = F.embedding(F.pad(residues, (margin, margin), value=PAD), self.residues)
        x = self.first(x.flatten(1).unfold(1, SPAN * CHANNELS, STRIDE * CHANNELS))
        organism = self.organisms[organisms]
        x = F.relu(x + self.positions + organism[:, None])  # batch, WINDOW / STRIDE, width
        for layer, gap in zip(self.layers, (1, 3, 1, 3), strict=True):
            wide = F.pad(x, (0, 0, gap, gap))
            x = x + F.relu(layer(torch.cat([wide[:, : -2 * gap], x, wide[:, 2 * gap :]], -1)))
            if x.shape[1] == WINDOW // STRIDE and gap == 3:
                x = torch.maximum(x[:, :-1:2], x[:, 1::2])
        pooled = self.hidden(torch.cat([x.amax(1), x.mean(1)], -1))
        return self.output(F.relu(pooled + organism)).log_softmax(-1)

    @torch.inference_mode()
    def probabilities(self, sequences: Sequence[str], organism: Organism) -> Tensor:
        organisms = torch.tensor([ORGANISMS.index(organism)])
        parts = number_residues(sequences, WINDOW).split(128)  # small enough to stay in the cache
        kinds = torch.cat([self(part, organisms) for part in parts]).exp()
        if organism == "eukarya":
            kinds[:, 1], kinds[:, 2:] = kinds[:, 1:].sum(1), 0
        return kinds
