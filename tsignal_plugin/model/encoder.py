"""The protein language model: BERT and ESM checkpoints in one small implementation.

It exists beside transformers' own because that takes seconds to import and has no fused
projections. The tests hold the two equal.
"""

from collections.abc import Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.model.config import EncoderConfig


class Block(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.heads = config.heads
        self.norm_first = config.family == "esm"
        self.attention_norm = nn.LayerNorm(config.width, config.norm_eps)
        self.qkv = nn.Linear(config.width, 3 * config.width)
        self.out = nn.Linear(config.width, config.width)
        self.feed_forward_norm = nn.LayerNorm(config.width, config.norm_eps)
        self.up = nn.Linear(config.width, config.feed_forward)
        self.down = nn.Linear(config.feed_forward, config.width)

    def attend(self, x: Tensor, mask: Tensor | None, rotation: Tensor | None) -> Tensor:
        qkv = self.qkv(x).unflatten(-1, (3, self.heads, -1))  # batch, token, 3, head, channel
        qk, v = qkv[:, :, :2], qkv[:, :, 2]
        if rotation is not None:
            pairs = torch.view_as_complex(qk.float().unflatten(-1, (-1, 2)))
            qk = torch.view_as_real(pairs * rotation).flatten(-2).to(v.dtype)
        q, k = qk.permute(2, 0, 3, 1, 4)
        mixed = F.scaled_dot_product_attention(q, k, v.transpose(1, 2), mask)
        return self.out(mixed.transpose(1, 2).flatten(2))

    def forward(self, x: Tensor, mask: Tensor | None, rotation: Tensor | None) -> Tensor:
        if self.norm_first:
            x = x + self.attend(self.attention_norm(x), mask, rotation)
            return x + self.down(F.gelu(self.up(self.feed_forward_norm(x))))
        x = self.attention_norm(x + self.attend(x, mask, rotation))
        return self.feed_forward_norm(x + self.down(F.gelu(self.up(x))))


class Encoder(nn.Module):
    def __init__(self, config: EncoderConfig) -> None:
        super().__init__()
        self.config = config
        # Plain parameters: nn.Embedding's initialiser costs a second of imports when loading.
        self.tokens = nn.Parameter(torch.empty(config.vocabulary_size, config.width))
        if config.positions:
            self.positions = nn.Parameter(torch.empty(config.positions, config.width))
        self.norm = (
            nn.LayerNorm(config.width, config.norm_eps) if config.embedding_norm else nn.Identity()
        )
        self.blocks = nn.ModuleList(Block(config) for _ in range(max(config.read_layers)))

    def tokenise(self, sequences: Sequence[str]) -> Tensor:
        """Token numbers, (batch, longest + 2), with a start and an end token and then padding."""
        ids = self.config.token_ids
        unknown = ids["unknown"]
        tokens = np.full((len(sequences), max(map(len, sequences)) + 2), ids["pad"])
        for row, sequence in zip(tokens, sequences, strict=True):
            residues = (ids.get(residue, unknown) for residue in sequence)
            row[: len(sequence) + 2] = [ids["start"], *residues, ids["end"]]
        return torch.from_numpy(tokens).to(self.tokens.device)

    def embed(self, tokens: Tensor) -> Tensor:
        """The paper's E0: each token's vector before it has seen any other."""
        x = F.embedding(tokens, self.tokens)
        return x + self.positions[: tokens.shape[1]] if self.config.positions else x

    def rotation(self, length: int) -> Tensor:
        channels = self.config.width // self.config.heads
        rates = 10000 ** -(torch.arange(0, channels, 2, device=self.tokens.device) / channels)
        angles = torch.outer(torch.arange(length, device=rates.device), rates)
        turns = torch.polar(torch.ones_like(angles), angles)
        # Spelled out for every head, so that the product runs over contiguous memory.
        return turns[:, None, None].expand(-1, 2, self.config.heads, -1).contiguous()

    def contextualise(self, embedded: Tensor, tokens: Tensor) -> Tensor:
        """Each residue's state in the layers that are read: (batch, residue, layer, width)."""
        real = tokens != self.config.token_ids["pad"]
        mask = None if real.all() else real[:, None, None, :]
        rotation = None if self.config.positions else self.rotation(tokens.shape[1])
        x = self.norm(embedded)
        states = []
        for depth, block in enumerate(self.blocks, 1):
            x = block(x, mask, rotation)
            if depth in self.config.read_layers:
                states.append(F.layer_norm(x[:, 1:-1], x.shape[-1:]))
        return torch.stack(states, 2)

    def forward(self, sequences: Sequence[str]) -> Tensor:
        tokens = self.tokenise(sequences)
        return self.contextualise(self.embed(tokens), tokens)


def import_checkpoint(config: EncoderConfig, checkpoint: Mapping[str, Tensor]) -> dict[str, Tensor]:
    """Rename the weights of a transformers BERT or ESM model to those of `Encoder`."""
    source = {name.removeprefix(f"{config.family}."): value for name, value in checkpoint.items()}
    esm = config.family == "esm"
    weights = {"tokens": source["embeddings.word_embeddings.weight"] * config.embedding_scale}
    if config.positions:
        positions = source["embeddings.position_embeddings.weight"]
        if esm:  # which counts positions from just past its padding token
            positions = positions[config.token_ids["pad"] + 1 :]
        else:
            positions = positions + source["embeddings.token_type_embeddings.weight"][0]
        weights["positions"] = positions[: config.positions]

    def query_or_key(value: Tensor) -> Tensor:
        # ESM rotates channel i with channel i + half. Side by side, they are one complex number.
        if config.positions:
            return value
        return value.unflatten(0, (config.heads, 2, -1)).transpose(1, 2).flatten(0, 2)

    names = {
        "attention_norm": "attention.LayerNorm" if esm else "attention.output.LayerNorm",
        "out": "attention.output.dense",
        "feed_forward_norm": "LayerNorm" if esm else "output.LayerNorm",
        "up": "intermediate.dense",
        "down": "output.dense",
    }
    for part in ("weight", "bias"):
        if config.embedding_norm:
            weights[f"norm.{part}"] = source[
                f"embeddings.{'layer_norm' if esm else 'LayerNorm'}.{part}"
            ]
        for i in range(max(config.read_layers)):
            layer = f"encoder.layer.{i}"
            q, k, v = (
                source[f"{layer}.attention.self.{x}.{part}"] for x in ("query", "key", "value")
            )
            weights[f"blocks.{i}.qkv.{part}"] = torch.cat([query_or_key(q), query_or_key(k), v])
            for ours, theirs in names.items():
                weights[f"blocks.{i}.{ours}.{part}"] = source[f"{layer}.{theirs}.{part}"]
    return weights
