"""TSignal's decoder, which translates a protein's encoded residues into labels."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.labels import AMINO_ACIDS, LABELS, ORGANISMS, PEPTIDES
from tsignal_plugin.model.config import DecoderConfig

BOS = len(LABELS)
MATURE = slice(len(PEPTIDES), len(LABELS))
UNKNOWN_RESIDUE = len(AMINO_ACIDS)
PAD = UNKNOWN_RESIDUE + 1
_NUMBERS = np.full(256, UNKNOWN_RESIDUE)
_NUMBERS[[0, *AMINO_ACIDS.encode()]] = [PAD, *range(len(AMINO_ACIDS))]


def number_residues(sequences: Sequence[str], length: int | None = None) -> Tensor:
    """(batch, residue), padded with PAD to `length` or to the longest."""
    letters = np.array(sequences, dtype=f"S{length or max(map(len, sequences))}")
    return torch.from_numpy(_NUMBERS[letters.view(np.uint8).reshape(len(sequences), -1)])


def sinusoid(positions: Tensor, width: int) -> Tensor:
    rates = 10000 ** -(torch.arange(0, width, 2, device=positions.device) / width)
    angles = torch.outer(positions, rates)
    return torch.stack([angles.sin(), angles.cos()], -1).flatten(1)


class Memory(NamedTuple):
    """All that the decoder needs to know of a batch, computed once for any number of passes."""

    aligned: Tensor  # batch, residue, width
    one_hot: Tensor  # batch, residue, 21
    visible: Tensor  # batch, 1 + residue: the organism, then the residues that are not padding
    keys_values: Tensor  # batch, 1 + residue, layer, 2 * (width + position width)

    def select(self, rows: Tensor) -> "Memory":
        return Memory(*(part[rows] for part in self))


class Layer(nn.Module):
    def __init__(self, config: DecoderConfig) -> None:
        super().__init__()
        width = config.width + config.position_width
        self.heads, self.norm_first = config.heads, config.norm_first
        self.qkv, self.self_out = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.query, self.cross_out = nn.Linear(width, width), nn.Linear(width, width)
        self.up = nn.Linear(width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, width)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.dropout = nn.Dropout(config.dropout)

    def attend(self, q: Tensor, k: Tensor, v: Tensor, mask: Tensor | None) -> Tensor:
        q, k, v = (x.unflatten(-1, (self.heads, -1)).transpose(1, 2) for x in (q, k, v))
        mixed = F.scaled_dot_product_attention(q, k, v, mask, is_causal=mask is None)
        return mixed.transpose(1, 2).flatten(2)

    def forward(self, x: Tensor, keys_values: Tensor, visible: Tensor) -> Tensor:
        def attend_to_labels(x: Tensor) -> Tensor:
            q, k, v = self.qkv(x).chunk(3, -1)
            return self.self_out(self.attend(q, k, v, None))

        def attend_to_residues(x: Tensor) -> Tensor:
            k, v = keys_values.chunk(2, -1)
            return self.cross_out(self.attend(self.query(x), k, v, visible[:, None, None]))

        def feed_forward(x: Tensor) -> Tensor:
            return self.down(F.relu(self.up(x)))

        parts = (attend_to_labels, attend_to_residues, feed_forward)
        for norm, part in zip(self.norms, parts, strict=True):
            if self.norm_first:
                x = x + self.dropout(part(norm(x)))
            else:
                x = norm(x + self.dropout(part(x)))
        return x


class Decoder(nn.Module):
    def __init__(self, config: DecoderConfig, encoder_width: int) -> None:
        super().__init__()
        self.config = config
        width, full_width = config.width, config.width + config.position_width
        self.project = nn.Identity() if encoder_width == width else nn.Linear(encoder_width, width)
        if config.convolution:
            self.residues = nn.Linear(UNKNOWN_RESIDUE + 1, width, bias=False)
            self.convolution = nn.Conv1d(width, width, config.convolution, padding="same")
        self.organisms = nn.Parameter(torch.empty(len(ORGANISMS), width))
        self.labels = nn.Parameter(torch.empty(BOS + 1, width))
        self.keys_values = nn.Linear(full_width, config.layers * 2 * full_width)
        self.layers = nn.ModuleList(Layer(config) for _ in range(config.layers))
        self.norm = nn.LayerNorm(full_width) if config.norm_first else nn.Identity()
        self.output = nn.Linear(full_width + UNKNOWN_RESIDUE + 1, len(LABELS))

    def initialise(self) -> None:
        for weight in self.parameters():
            if weight.dim() > 1:
                nn.init.xavier_uniform_(weight)
        for vectors in (self.organisms, self.labels):
            nn.init.normal_(vectors, std=0.5)

    def with_positions(self, x: Tensor, first: int, scale: float = 1) -> Tensor:
        positions = torch.arange(first, first + x.shape[1], device=x.device)
        wave = scale * sinusoid(positions, self.config.position_width)
        return torch.cat([x, wave.expand(len(x), -1, -1)], -1)

    def remember(self, states: Tensor, residues: Tensor, organisms: Tensor) -> Memory:
        config = self.config
        real = residues != PAD
        one_hot = F.one_hot(residues, PAD + 1)[..., :PAD].float()
        x = states.flatten(2)  # batch, residue, encoder width
        if self.training and config.channel_dropout:
            x = x * F.dropout(torch.ones_like(x[:, :1]), config.channel_dropout)
        x = self.project(x)
        if config.convolution:
            x = (x + self.residues(one_hot)) * real[..., None]
            x = F.layer_norm(x + F.gelu(self.convolution(x.mT)).mT, x.shape[-1:])
        organism = self.organisms[organisms, None] * config.organism
        # The organism takes position 0, so that padding cannot move it.
        everything = self.with_positions(torch.cat([organism, x], 1), 0, config.encoder_positions)
        return Memory(
            aligned=(x + organism) * config.aligned,
            one_hot=one_hot,
            visible=F.pad(real, (1, 0), value=True),
            keys_values=self.keys_values(everything).unflatten(-1, (config.layers, -1)),
        )

    def forward(self, memory: Memory, previous: Tensor) -> Tensor:
        """Log probabilities (batch, step, label) of each label, given those before it."""
        steps = previous.shape[1]
        x = F.embedding(previous, self.labels) + memory.aligned[:, :steps]
        x = self.with_positions(x, 1)
        for layer, keys_values in zip(self.layers, memory.keys_values.unbind(2), strict=True):
            x = layer(x, keys_values, memory.visible)
        return self.output(torch.cat([self.norm(x), memory.one_hot[:, :steps]], -1)).log_softmax(-1)

    def kinds(self, memory: Memory) -> Tensor:
        """Log probabilities (batch, KINDS). The first residue's label is the type."""
        start = torch.full((len(memory.visible), 1), BOS, device=memory.visible.device)
        first = self(memory, start)[:, 0]
        return torch.cat([first[:, MATURE].logsumexp(-1, True), first[:, : len(PEPTIDES)]], -1)

    def sites(self, memory: Memory, peptides: Tensor) -> Tensor:
        """Log probabilities (batch, residue) that a peptide of the given type ends at a residue.

        Every label before the cut is the type's own, so one pass over BOS, T, T... holds every
        step that a step-by-step decoder could take. The last column is the chance that the
        peptide runs to the last residue or beyond. The batch must have no padding.
        """
        previous = peptides[:, None].repeat(1, memory.one_hot.shape[1])
        previous[:, 0] = BOS
        steps = self(memory, previous)[:, 1:]
        own = steps.gather(-1, previous[:, 1:, None])[..., 0]
        odds = steps[..., MATURE].logsumexp(-1) - own
        survival = F.pad(F.logsigmoid(-odds).cumsum(1), (1, 0))
        return survival + F.pad(F.logsigmoid(odds), (0, 1))
