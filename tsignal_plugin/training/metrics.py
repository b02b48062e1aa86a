"""The scores of the TSignal and SignalP 6.0 papers, and the calibration error."""

import csv
import math
from collections import Counter
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import KINDS, ORGANISMS, PEPTIDES, Kind, Organism
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.reading.text import open_text

TOLERANCES = (0, 1, 2, 3)
BENCHMARK_KINDS: tuple[Kind, ...] = ("SP", "LIPO", "TAT")  # all that other tools have scores for
BINS = 10


class Pair(NamedTuple):
    record: Record
    kind: str
    signal_length: int
    probability: float = math.nan
    site_probability: float = math.nan


class Cell(NamedTuple):
    """One type of peptide in one group. The last three have a figure for each tolerance."""

    kind: Kind
    organism: Organism
    peptides: int
    mcc1: float  # against proteins with no peptide
    mcc2: float  # against those and the other types
    precision: tuple[float, ...]
    recall: tuple[float, ...]
    f1: tuple[float, ...]


class Summary(NamedTuple):
    f1: float
    mcc1: float
    mcc2: float

    def __str__(self) -> str:
        return f"F1 {self.f1:.4f} MCC1 {self.mcc1:.4f} MCC2 {self.mcc2:.4f}"


def pair_with_table(records: Sequence[Record], table: Path) -> list[Pair]:
    with open_text(table) as file:
        reader = csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE, restval="")
        if not {"id", "prediction", "signal_length"} <= set(reader.fieldnames or ()):
            raise InputError(f"{table}: expected tab-separated id, prediction and signal_length")
        rows = {row["id"]: row for row in reader}
    # A FASTA made from three-line records may have kept their whole headers.
    rows = {name.rsplit("|", 3)[0]: row for name, row in rows.items()} | rows
    pairs = []
    for record in records:
        if not (row := rows.get(record.id)):
            raise InputError(f"{table}: no prediction for {record.id}")
        try:
            if row["prediction"] not in KINDS:
                raise ValueError(f"unknown type {row['prediction']!r}")
            sure = (float(row.get(name) or "nan") for name in ("probability", "site_probability"))
            pairs.append(Pair(record, row["prediction"], int(row["signal_length"] or 0), *sure))
        except ValueError as error:
            raise InputError(f"{table}: the row of {record.id}: {error}") from error
    return pairs


def mcc(outcomes: Counter[tuple[bool, bool]]) -> float:
    """From the counts of each (true, predicted)."""
    tp, fn, fp, tn = (outcomes[t, p] for t in (True, False) for p in (True, False))
    scale = math.sqrt((tp + fp) * (tp + fn) * (tn + fp) * (tn + fn))
    return (tp * tn - fp * fn) / scale if scale else 0


def cells(pairs: Sequence[Pair], kinds: Sequence[Kind] = PEPTIDES) -> list[Cell]:
    """A cell for each type and group of which there is a true peptide."""
    confusion = Counter((p.record.organism, p.record.kind, p.kind) for p in pairs)
    misses = Counter(
        (p.record.organism, p.kind, abs(p.signal_length - p.record.signal_length))
        for p in pairs
        if p.kind == p.record.kind != "OTHER"
    )
    result = []
    for kind in kinds:
        for organism in ORGANISMS:
            against_all: Counter[tuple[bool, bool]] = Counter()
            against_none: Counter[tuple[bool, bool]] = Counter()
            for (group, true, called), count in confusion.items():
                if group == organism:
                    against_all[true == kind, called == kind] += count
                    against_none[true == kind, called == kind] += count * (true in (kind, "OTHER"))
            peptides = against_all[True, True] + against_all[True, False]
            calls = against_all[True, True] + against_all[False, True]
            if not peptides:
                continue
            hits = [sum(misses[organism, kind, d] for d in range(t + 1)) for t in TOLERANCES]
            precision = tuple(n / max(calls, 1) for n in hits)
            recall = tuple(n / peptides for n in hits)
            f1 = tuple(2 * n / (peptides + calls) for n in hits)
            result.append(
                Cell(
                    kind,
                    organism,
                    peptides,
                    mcc(against_none),
                    mcc(against_all),
                    precision,
                    recall,
                    f1,
                )
            )
    return result


def weighted(table: Sequence[Cell]) -> Summary:
    """Means weighted by the number of peptides. MCC2 leaves out eukaryotes, which have one type."""

    def mean(values: list[tuple[float, int]]) -> float:
        return sum(value * n for value, n in values) / (sum(n for _, n in values) or math.nan)

    return Summary(
        mean([(sum(cell.f1) / len(cell.f1), cell.peptides) for cell in table]),
        mean([(cell.mcc1, cell.peptides) for cell in table]),
        mean([(cell.mcc2, cell.peptides) for cell in table if cell.organism != "eukarya"]),
    )


def confidences(pairs: Sequence[Pair]) -> dict[str, list[tuple[float, bool]]]:
    """(probability, was it right) for the type, on proteins with a peptide or a call, and for
    the site, on calls of the right type: a site's probability is given the type."""
    relevant = [p for p in pairs if p.kind != "OTHER" or p.record.kind != "OTHER"]
    return {
        "type": [(p.probability, p.kind == p.record.kind) for p in relevant],
        "site": [
            (p.site_probability, p.signal_length == p.record.signal_length)
            for p in relevant
            if p.kind == p.record.kind
        ],
    }


def reliability(outcomes: Sequence[tuple[float, bool]]) -> list[tuple[float, float, int]]:
    """Mean probability, share right and count, in each bin of probability that holds any."""
    probability, right = np.array(outcomes, float).reshape(-1, 2).T
    bins = np.minimum(np.floor(probability * BINS), BINS - 1)
    members = [bins == index for index in range(BINS) if (bins == index).any()]
    return [(probability[m].mean(), right[m].mean(), int(m.sum())) for m in members]


def calibration_error(outcomes: Sequence[tuple[float, bool]]) -> float:
    bins = reliability(outcomes)
    return sum(abs(said - right) * n for said, right, n in bins) / (
        sum(b[2] for b in bins) or math.nan
    )


def report(pairs: Sequence[Pair], benchmark: Collection[str] | None = None) -> str:
    whole = cells(pairs)
    if not whole:
        raise InputError("there is no signal peptide among the records to score")
    sets = {"whole": whole}
    if benchmark is not None:
        sets["benchmark"] = cells([p for p in pairs if p.record.id in benchmark], BENCHMARK_KINDS)
    measures = [f"{name}_{t}" for name in ("precision", "recall", "f1") for t in TOLERANCES]
    lines = ["\t".join(["set", "type", "group", "peptides", "mcc1", "mcc2", *measures])]
    for name, table in sets.items():
        for c in table:
            figures = (f"{x:.3f}" for x in (c.mcc1, c.mcc2, *c.precision, *c.recall, *c.f1))
            lines.append("\t".join([name, c.kind, c.organism, str(c.peptides), *figures]))
    errors = (f"{name} {calibration_error(x):.4f}" for name, x in confidences(pairs).items())
    lines += [
        "",
        f"calibration error: {' '.join(errors)}",
        f"whole set: {weighted(whole)}",
        f"whole set: mean MCC2 over {len(whole)} cells {np.mean([c.mcc2 for c in whole]):.4f}",
    ]
    if benchmark is not None:
        lines.append(f"benchmark: {weighted(sets['benchmark'])}")
    return "\n".join(lines)
