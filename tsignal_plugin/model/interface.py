"""What every model offers to `Predictor`."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from torch import nn

from tsignal_plugin.labels import KINDS, WINDOW, Kind, Organism
from tsignal_plugin.model.config import ModelConfig
from tsignal_plugin.model.precision import choose_device

Tracks = dict[str, NDArray[np.float32]]  # a value for each residue, by name


class Scores(NamedTuple):
    kinds: NDArray[np.float32]  # protein, KINDS
    # protein, WINDOW: the chance that the likeliest type of peptide, if it is there, ends at
    # each residue. It may be left zero for a protein under the threshold.
    sites: NDArray[np.float32]


def secretory_scores(peptide: NDArray[np.float32], sites: NDArray[np.float32]) -> Scores:
    """For a model that knows only SP and OTHER."""
    kinds = np.zeros((len(peptide), len(KINDS)), np.float32)
    kinds[:, 0], kinds[:, KINDS.index("SP")] = 1 - peptide, peptide
    return Scores(kinds, np.pad(sites, [(0, 0), (0, WINDOW - sites.shape[1])]))


class Model(ABC):
    """A head is a protein's first WINDOW residues, or all of a shorter one."""

    config: ModelConfig
    device = "cpu"
    precision = "fp32"
    batch_size = 12
    track_names: tuple[str, ...]

    @abstractmethod
    def parts(self) -> dict[str, nn.Module]:
        """The weights, by the name of the file that holds them."""

    def prepare(self, device: str, precision: str) -> None:
        """Settle on one of DEVICES and PRECISIONS. A tiny model stays on the CPU, in fp32."""
        if device == "cuda":
            choose_device(device)  # a missing GPU is an error all the same

    @abstractmethod
    def score(self, heads: Sequence[str], organism: Organism, threshold: float) -> Scores:
        """Probabilities for one of `batches`. Several threads may call this at once."""

    @abstractmethod
    def tracks(self, head: str, organism: Organism, signal_length: int | None) -> Tracks:
        """What lies behind a call, residue by residue."""

    def importance(
        self, head: str, organism: Organism, kind: Kind, signal_length: int | None
    ) -> Tracks:
        """How much each residue bears on the `type` and on the `site`, if the model can say."""
        return {}

    def settle(self, heads: Sequence[str], organism: Organism) -> dict[str, NDArray[np.float32]]:
        """Type probabilities of the heads that plainly have no peptide, found cheaply."""
        return {}

    def batches(self, heads: Iterable[str]) -> Iterator[list[str]]:
        """Heads of one length: no work goes on padding, and no neighbour changes a result."""
        by_length = defaultdict(list)
        for head in heads:
            by_length[len(head)].append(head)
        size = self.batch_size
        for same in by_length.values():
            yield from (same[start : start + size] for start in range(0, len(same), size))
