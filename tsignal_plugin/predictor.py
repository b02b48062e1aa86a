"""From proteins to predictions: the one path that the API, the command and the wrappers share."""

from collections import OrderedDict, deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future
from contextlib import closing, contextmanager
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray

from tsignal_plugin import __version__
from tsignal_plugin.errors import ChoiceError, InputError
from tsignal_plugin.files import sha256
from tsignal_plugin.labels import (
    DEVICES,
    KINDS,
    PRECISIONS,
    THRESHOLD,
    TOPOLOGY,
    Organism,
    parse_organism,
)
from tsignal_plugin.model.interface import Tracks
from tsignal_plugin.model.store import CONFIG, load_model
from tsignal_plugin.prediction import Prediction, Result, Run, Site
from tsignal_plugin.reading.protein import Protein
from tsignal_plugin.reading.records import Records, as_proteins
from tsignal_plugin.regions import peptide_regions, topology_regions
from tsignal_plugin.registry import Registry
from tsignal_plugin.threads import Crew, count_threads

MIN_RESIDUES = 10
MIN_MATURE = 6  # with fewer after it, a cut may only be the best of those left
SHORT = 30  # a protein this short may be a peptide and nothing else
TOO_SHORT = "too short for a signal peptide"
NEEDS_MATURE = "short: mature residues are needed after the cut to place it"
RUNNERS_UP = 3

CHUNK = 1024  # proteins read at a time, at least
CHUNK_RESIDUES = 5_000_000  # so that a run of giant proteins cannot fill the memory
REMEMBERED = 50_000  # distinct N-termini whose calls are kept for their repeats


class Call:
    """The fields of a `Prediction` that depend on the N-terminus alone, once they are known."""

    __slots__ = ("details", "kinds", "tracks")

    def __init__(self) -> None:
        self.kinds: list[float] = [1.0] + [0.0] * (len(KINDS) - 1)
        self.details: dict[str, Any] | None = None  # None for a plain OTHER
        self.tracks: Tracks | None = None


class Chunk(NamedTuple):
    proteins: list[Protein]
    calls: list[Call]
    jobs: list[Future[None]]


@contextmanager
def _one_thread_per_product() -> Iterator[None]:
    # The products are small: a batch per thread scales far better than threads within one.
    before = torch.get_num_threads()
    torch.set_num_threads(1)
    try:
        yield
    finally:
        torch.set_num_threads(before)


class Predictor:
    """A loaded model. Several threads may use one at once.

    `model` is a name in the registry or a folder. A protein is called positive when its
    probability of having any peptide reaches `threshold`. `topology` adds the labels after the
    cut. `cache` and `registry` stand in for TSIGNAL_CACHE and TSIGNAL_REGISTRY.
    """

    def __init__(
        self,
        model: str | Path = "default",
        *,
        organism: str = "unknown",
        threshold: float = THRESHOLD,
        device: str = "auto",
        precision: str = "auto",
        threads: int | None = None,
        screen: bool = True,
        topology: bool = False,
        cache: str | Path | None = None,
        registry: str | Path | None = None,
    ) -> None:
        self.organism = parse_organism(organism)
        for name, value, choices in (
            ("device", device, DEVICES),
            ("precision", precision, PRECISIONS),
        ):
            if value not in choices:
                raise ChoiceError(name, value, choices)
        if not 0 < threshold <= 1:
            raise InputError(f"threshold must be above 0 and at most 1, not {threshold}")
        self.threshold, self.screen, self.topology = threshold, screen, topology
        self.threads = count_threads(threads)
        known = Registry(cache, registry)
        files = known.locate(model)
        with _one_thread_per_product():
            self.model = load_model(files, known)
            self.model.prepare(device, precision)
        if topology and not set(TOPOLOGY) <= set(self.model.track_names):
            raise InputError(f"model {model} does not predict topology")
        self.run = Run(
            version=__version__,
            model=str(model),
            model_hash=sha256(files[CONFIG])[:12],  # which holds the hash of every other file
            organism=self.organism,
            precision=self.model.precision,
            device=self.model.device,
            threshold=threshold,
        )

    def predict(self, records: Records, organism: str | None = None) -> list[Prediction]:
        return list(self.stream(records, organism))

    def stream(self, records: Records, organism: str | None = None) -> Iterator[Prediction]:
        """A prediction per record, in order, in bounded memory."""
        group = parse_organism(organism or self.organism)
        return (result.prediction for result in self.results(as_proteins(records), group))

    def results(
        self, proteins: Iterable[Protein], organism: Organism | None = None, tracks: bool = False
    ) -> Iterator[Result]:
        """As `stream`, for the writers, which need each protein and perhaps its tracks too."""
        organism = organism or self.organism
        remembered: OrderedDict[str, Call] = OrderedDict()
        pending: deque[Chunk] = deque()
        with _one_thread_per_product(), closing(Crew(self.threads)) as crew:
            for chunk in self._chunks(iter(proteins)):
                pending.append(self._start(chunk, organism, tracks, remembered, crew))
                if len(pending) > 2:  # the next chunks keep the crew busy meanwhile
                    yield from _finish(pending.popleft(), crew)
            while pending:
                yield from _finish(pending.popleft(), crew)

    def _chunks(self, proteins: Iterator[Protein]) -> Iterator[list[Protein]]:
        size = max(CHUNK, 4 * self.threads * self.model.batch_size)
        while True:
            chunk, residues = [], 0
            for protein in islice(proteins, size):
                chunk.append(protein)
                if (residues := residues + len(protein.sequence)) > CHUNK_RESIDUES:
                    break
            if not chunk:
                return
            yield chunk

    def _start(
        self,
        proteins: list[Protein],
        organism: Organism,
        tracks: bool,
        remembered: OrderedDict[str, Call],
        crew: Crew,
    ) -> Chunk:
        per_residue = tracks or self.topology
        calls, new = [], {}
        for protein in proteins:
            head = protein.head
            if head in remembered:
                remembered.move_to_end(head)
            else:
                remembered[head] = Call()
                if len(head) >= MIN_RESIDUES:
                    new[head] = remembered[head]
            calls.append(remembered[head])
        while len(remembered) > (CHUNK if tracks else REMEMBERED):
            remembered.popitem(last=False)
        # The screen's cut-offs were chosen for the default threshold.
        if self.screen and self.threshold >= THRESHOLD and not per_residue:
            for head, kinds in self.model.settle(list(new), organism).items():
                new.pop(head).kinds = kinds.tolist()
        jobs = [
            crew.submit(partial(self._call, {head: new[head] for head in batch}, organism, tracks))
            for batch in self.model.batches(new)
        ]
        return Chunk(proteins, calls, jobs)

    def _call(self, calls: dict[str, Call], organism: Organism, keep_tracks: bool) -> None:
        scores = self.model.score(list(calls), organism, self.threshold)
        for (head, call), kinds, sites in zip(calls.items(), *scores, strict=True):
            call.kinds = kinds.tolist()
            details = _peptide(head, kinds, sites) if 1 - kinds[0] >= self.threshold else {}
            if keep_tracks or self.topology:
                tracks = self.model.tracks(head, organism, details.get("signal_length"))
                call.tracks = tracks if keep_tracks else None
                if self.topology:
                    details["topology"] = topology_regions(tracks, details.get("signal_length", 0))
            call.details = details or None


def _peptide(head: str, kinds: NDArray[np.float32], sites: NDArray[np.float32]) -> dict[str, Any]:
    kind = KINDS[1 + int(kinds[1:].argmax())]
    best, *others = (-sites[: len(head) - 1]).argsort(kind="stable")[: 1 + RUNNERS_UP].tolist()
    return {
        "prediction": kind,
        "signal_length": best + 1,
        "site_probability": float(sites[best]),
        "alternative_sites": tuple(
            Site(signal_length=i + 1, probability=sites[i]) for i in others if sites[i] > 0
        ),
        "regions": peptide_regions(head, kind, best + 1),
    }


def _finish(chunk: Chunk, crew: Crew) -> Iterator[Result]:
    for job in chunk.jobs:
        crew.wait(job)
    for protein, call in zip(chunk.proteins, chunk.calls, strict=True):
        fields: dict[str, Any] = {"prediction": "OTHER", **(call.details or {})}
        notes, length = protein.notes, len(protein.sequence)
        if length < MIN_RESIDUES:
            notes += (TOO_SHORT,)
        elif length < SHORT or length - fields.get("signal_length", 0) < MIN_MATURE:
            notes += (NEEDS_MATURE,)
        probabilities = dict(zip(KINDS, call.kinds, strict=True))
        prediction = Prediction(
            id=protein.id,
            probability=probabilities[fields["prediction"]],
            probabilities=probabilities,
            note="; ".join(notes),
            **fields,
        )
        yield Result(protein, prediction, call.tracks)


def predict(records: Records, organism: str = "unknown", **settings: Any) -> list[Prediction]:
    """One `Prediction` for each record, in order. `settings` are those of `Predictor`.

    >>> predict("MALWMRLLPLLALLALWGPDPAAAFVNQHLCGSHLVEALYLVCGERGFFYTPKT")[0].signal_length
    24
    """
    return Predictor(organism=organism, **settings).predict(records)
