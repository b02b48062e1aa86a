"""A frozen encoder's states, computed once and kept on disk for every later run."""

import hashlib
from collections.abc import Iterable, Sequence
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import load_file, save
from torch import Tensor
from torch.nn.utils.rnn import pad_sequence
from tqdm import tqdm

from tsignal_plugin.files import whole_file
from tsignal_plugin.model.encoder import Encoder
from tsignal_plugin.model.precision import fastest_precision, reduced

SHARD = 256  # sequences a file: under a minute's work
BATCH = 8


class FeatureCache:
    def __init__(self, encoder: Encoder, cache: Path) -> None:
        self.device = encoder.tokens.device
        self.encoder = encoder
        self.layers = [str(layer) for layer in encoder.config.read_layers]
        # The first block's weights identify the checkpoint, however many layers are kept.
        weight = encoder.get_parameter("blocks.0.qkv.weight").detach().cpu().numpy()
        key = hashlib.sha256(weight.tobytes()).hexdigest()
        self.folder = cache / "features" / key[:16]
        self.folder.mkdir(parents=True, exist_ok=True)
        self.states: dict[str, list[Tensor]] = {}

    def add(self, sequences: Iterable[str]) -> None:
        """Make these sequences available, encoding those that no run has yet."""
        for path in sorted(self.folder.glob("*.safetensors")):
            self._open(path)
        missing = sorted(set(sequences) - self.states.keys(), key=lambda s: (len(s), s))
        if not missing:
            return
        fast = reduced(self.encoder, fastest_precision(self.device))
        for start in tqdm(range(0, len(missing), SHARD), "encoding", unit="shard", disable=None):
            self._open(self._encode(fast, missing[start : start + SHARD]))

    @torch.no_grad()
    def _encode(self, encoder: Encoder, shard: list[str]) -> Path:
        rows = []
        for start in range(0, len(shard), BATCH):
            batch = shard[start : start + BATCH]
            rows += [x[: len(s)] for s, x in zip(batch, encoder(batch).half().cpu(), strict=True)]
        layers = (x.contiguous() for x in torch.cat(rows).unbind(1))
        name = hashlib.sha256(" ".join(self.layers + shard).encode()).hexdigest()[:16]
        path = self.folder / f"{name}.safetensors"
        tensors = dict(zip(self.layers, layers, strict=True))
        with whole_file(path) as temporary:
            temporary.write_bytes(save(tensors, {"sequences": " ".join(shard)}))
        return path

    def _open(self, path: Path) -> None:
        with safe_open(path, "pt") as file:
            sequences = file.metadata()["sequences"].split()
            if not set(self.layers) <= set(file.keys()) or self.states.keys() >= set(sequences):
                return
        tensors = load_file(path)  # mapped, not read
        pieces = [tensors[layer].split([len(s) for s in sequences]) for layer in self.layers]
        for sequence, *layers in zip(sequences, *pieces, strict=True):
            self.states[sequence] = layers

    def __call__(self, sequences: Sequence[str]) -> Tensor:
        """What the encoder gives for them."""
        rows = [torch.stack(self.states[sequence], 1) for sequence in sequences]
        return pad_sequence(rows, batch_first=True).to(self.device).float()
