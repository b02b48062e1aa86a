"""Find doubtful annotations, as the authors of SignalP 3.0 did in their training data."""

import math
import re
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

from Bio.SeqUtils.IsoelectricPoint import IsoelectricPoint

from tsignal_plugin.labels import ORGANISMS, WINDOW, Organism
from tsignal_plugin.prediction import Prediction
from tsignal_plugin.predictor import Predictor
from tsignal_plugin.reading.annotations import Annotated
from tsignal_plugin.reading.protein import FRAGMENT, Protein, refuse_nucleotides

BACTERIA = ("gram-negative", "gram-positive")
# The residues that the paper allows at -1. Other groups get the longer, eukaryotic list.
BACTERIAL_MINUS_ONE, EUKARYOTIC_MINUS_ONE = "AGST", "ACGLPQST"
LOWEST_PI = 8  # of the main cluster of bacterial peptides, in the paper's Figure 1
CONVERTASE = re.compile(r"(?:[KR]R|KK|R..R)$")
LATER_STARTS = range(3, 50)  # indices at which a Met may be the true start
SURE = 0.95  # the probability that a later start's peptide must reach
MUCH_BETTER = math.log(20)  # in log odds


class Finding(NamedTuple):
    id: str
    check: str
    evidence: str
    suggestion: str


def _pi(peptide: str) -> float:
    return IsoelectricPoint(peptide).pi()


def _odds(prediction: Prediction) -> float:
    other = min(max(prediction.probabilities["OTHER"], 1e-6), 1 - 1e-6)
    return math.log((1 - other) / other)


def _cut(sequence: str, length: int) -> str:
    return f"after {sequence[length - 1]}{length}"


def _call(prediction: Prediction, sequence: str) -> str:
    if not prediction.signal_length:
        return f"no peptide (probability {prediction.probability:.3f})"
    return (
        f"{prediction.prediction} (probability {prediction.probability:.3f}), cut "
        f"{_cut(sequence, prediction.signal_length)} ({prediction.site_probability:.2f})"
    )


def _wrong_start(
    protein: Protein, organism: Organism, call: Prediction, later: dict[int, Prediction]
) -> Finding | None:
    sequence = protein.sequence
    for start, new in sorted(later.items(), key=lambda item: -_odds(item[1])):
        if not new.signal_length or new.probability < SURE:
            continue
        end = start + new.signal_length
        before, after = _pi(sequence[:end]), _pi(sequence[start:end])
        # A model can see through a false extension; the charge that the n-region needs cannot.
        restores_charge = (
            organism != "eukarya"
            and end == call.signal_length
            and before < 7
            and after >= LOWEST_PI
        )
        if restores_charge or (
            _odds(new) - _odds(call) >= MUCH_BETTER and call.probabilities["OTHER"] > 1 - SURE
        ):
            evidence = (
                f"as given: {_call(call, sequence)}; from Met {start + 1}: "
                f"{_call(new, sequence[start:])}; "
                f"the peptide's pI goes from {before:.2f} to {after:.2f}"
            )
            suggestion = f"start at Met {start + 1}, with a peptide of {new.signal_length} residues"
            return Finding(protein.id, "start-codon", evidence, suggestion)
    return None


def _doubts(entry: Annotated, organism: Organism, call: Prediction) -> Iterator[tuple[str, str]]:
    """Each check that the annotation fails, with its evidence."""
    sequence, length, predicted = entry.protein.sequence, entry.signal_length, call.signal_length
    if length and entry.kind in ("SP", "TAT"):  # both are cut by signal peptidase I
        usual = BACTERIAL_MINUS_ONE if organism in BACTERIA else EUKARYOTIC_MINUS_ONE
        if sequence[length - 1] not in usual:
            yield "rare-residue", f"the cut is {_cut(sequence, length)}; usual at -1 are {usual}"
        if (motif := CONVERTASE.search(sequence[:length])) and predicted and predicted < length:
            yield (
                "propeptide",
                f"the cut follows {motif[0]}, as a convertase's does; residues "
                f"{predicted + 1} to {length} may be a propeptide",
            )
    if (
        length
        and organism in BACTERIA
        and entry.kind != "PILIN"
        and (pi := _pi(sequence[:length])) < LOWEST_PI
    ):
        yield (
            "isoelectric-point",
            f"the peptide's pI is {pi:.2f}; in bacteria it is seldom under {LOWEST_PI}",
        )
    if entry.kind and (entry.kind != call.prediction or length not in (None, predicted)):
        annotated = "no peptide" if entry.kind == "OTHER" else entry.kind
        site = f", cut {_cut(sequence, length)}" if length else ""
        yield "disagreement", f"annotated: {annotated}{site}; predicted: {_call(call, sequence)}"


def _suggestion(entry: Annotated, call: Prediction) -> str:
    if not call.signal_length:
        return "remove the peptide, unless an experiment shows it"
    if (entry.kind, entry.signal_length) == (call.prediction, call.signal_length):
        return "keep it if the source holds: the model agrees with the annotation"
    return f"annotate as {call.prediction}, cut {_cut(entry.protein.sequence, call.signal_length)}"


def _audit_group(
    predictor: Predictor, organism: Organism, entries: list[Annotated]
) -> Iterator[list[Finding]]:
    def starts(protein: Protein) -> list[int]:
        later = [i for i in LATER_STARTS if protein.sequence[i : i + 1] == "M"]
        return [0] if FRAGMENT in protein.notes else [0, *later]

    versions = (
        e.protein._replace(sequence=e.protein.sequence[i : i + WINDOW])
        for e in entries
        for i in starts(e.protein)
    )
    predictions = iter([result.prediction for result in predictor.results(versions, organism)])
    for entry in entries:
        later = {start: next(predictions) for start in starts(entry.protein)}
        call = later.pop(0)
        start = _wrong_start(entry.protein, organism, call, later)
        suggestion = start.suggestion if start else _suggestion(entry, call)
        findings = [
            Finding(entry.protein.id, *doubt, suggestion)
            for doubt in _doubts(entry, organism, call)
        ]
        yield [start, *findings] if start else findings


def audit(predictor: Predictor, entries: Iterable[Annotated]) -> Iterator[list[Finding]]:
    """Each entry's findings, in order. One that names no organism gets the predictor's."""
    entries = iter(entries)
    while chunk := list(islice(entries, 2000)):
        next(refuse_nucleotides((entry.protein for entry in chunk), str(chunk[0].protein.file)))
        groups = [entry.organism or predictor.organism for entry in chunk]
        findings = {
            organism: _audit_group(
                predictor,
                organism,
                [e for e, g in zip(chunk, groups, strict=True) if g == organism],
            )
            for organism in ORGANISMS
        }
        yield from (next(findings[group]) for group in groups)
