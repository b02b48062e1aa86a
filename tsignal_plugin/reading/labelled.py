"""Labelled proteins in SignalP's three-line format."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import KINDS, ORGANISMS, WINDOW, Kind, Organism
from tsignal_plugin.reading.text import open_text

GROUPS: dict[str, Organism] = {
    "EUKARYA": "eukarya",
    "NEGATIVE": "gram-negative",
    "POSITIVE": "gram-positive",
    "ARCHAEA": "archaea",
    **{organism.upper(): organism for organism in ORGANISMS},
}
KIND_NAMES: dict[str, Kind] = {"NO_SP": "OTHER", **{kind: kind for kind in KINDS}}
PEPTIDE_LETTER = {"OTHER": "", "SP": "S", "LIPO": "L", "TAT": "T", "TATLIPO": "T", "PILIN": "P"}
TOPOLOGY_LETTERS = "IMO"


class Record(NamedTuple):
    id: str
    organism: Organism
    kind: Kind
    partition: str
    sequence: str
    labels: str

    @property
    def signal_length(self) -> int:
        return len(self.labels) - len(self.labels.lstrip("SLTP"))


def parse_record(header: str, sequence: str, labels: str) -> Record:
    fields = [field.strip() for field in header[1:].rsplit("|", 3)]
    if not header.startswith(">") or len(fields) != 4:
        raise ValueError("expected a header such as >P01308|EUKARYA|SP|0")
    name, group, kind, partition = fields
    for what, value, choices in (("group", group, GROUPS), ("type", kind, KIND_NAMES)):
        if value.upper() not in choices:
            raise ValueError(f"unknown {what} {value!r}; choose from {', '.join(choices)}")
    if not (sequence.isascii() and sequence.isalpha()) or len(sequence) != len(labels):
        raise ValueError(f"{name} needs one line of residues, then one line with a label for each")
    record = Record(
        name,
        GROUPS[group.upper()],
        KIND_NAMES[kind.upper()],
        partition,
        sequence.upper()[:WINDOW],
        labels.upper()[:WINDOW],
    )
    peptide, mature = record.labels[: record.signal_length], record.labels[record.signal_length :]
    if set(peptide) != set(PEPTIDE_LETTER[record.kind]) or not mature or mature.strip("IMO"):
        letter = PEPTIDE_LETTER[record.kind]
        start = f"a run of {letter}, then, within {WINDOW} residues, " if letter else ""
        raise ValueError(f"the labels of {name}, which is {kind}, must be {start}only I, M and O")
    if record.organism == "eukarya" and record.kind not in ("OTHER", "SP"):
        raise ValueError(f"{name} is eukaryotic, so its type must be SP or NO_SP")
    return record


def read_labelled(paths: Iterable[Path]) -> list[Record]:
    records = []
    for path in paths:
        with open_text(path) as file:
            lines = [(n, text) for n, line in enumerate(file, 1) if (text := line.strip())]
        while lines and not lines[0][1].startswith(">"):  # a title or comments
            del lines[0]
        if not lines:
            raise InputError(f"{path}: no records; each is a header, a sequence and its labels")
        for start in range(0, len(lines), 3):
            header, sequence, labels, *_ = [text for _, text in lines[start : start + 3]] + ["", ""]
            try:
                records.append(parse_record(header, sequence, labels))
            except ValueError as error:
                raise InputError(f"{path}, line {lines[start][0]}: {error}") from None
    return records
