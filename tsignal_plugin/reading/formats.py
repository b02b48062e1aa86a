"""Proteins from FASTA, GenBank, GenPept, EMBL and Swiss-Prot files, streamed."""

import io
import logging
import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import TextIO

from Bio import BiopythonWarning, SeqIO
from Bio.SeqFeature import AfterPosition, BeforePosition, SeqFeature
from Bio.SeqRecord import SeqRecord

from tsignal_plugin.errors import ChoiceError, InputError
from tsignal_plugin.labels import FORMATS
from tsignal_plugin.reading.protein import (
    MAX_RESIDUES,
    NUCLEOTIDE_ADVICE,
    TOO_LONG,
    Protein,
    check_characters,
    clean,
    looks_like_nucleotide,
    refuse_nucleotides,
)
from tsignal_plugin.reading.text import check_readable, open_text

log = logging.getLogger(__name__)

ACCEPTED = "tsignal reads protein FASTA, GenBank, GenPept, EMBL and Swiss-Prot, as UTF-8 text"
MAX_TEXT = 4 * MAX_RESIDUES  # a record's characters, with room for spaces, numbers and gaps
MAX_GENOME_TEXT = 500_000_000  # an annotated chromosome, which Biopython holds whole
FIRST_LINES = {
    "fasta": re.compile(r">"),
    "genbank": re.compile(r"LOCUS {3}"),
    "swiss": re.compile(r"ID {3}.*\d AA\."),
    "embl": re.compile(r"ID {3}.*\d BP\."),
}
OTHER_FORMATS = {
    "is FASTQ, not protein FASTA": re.compile(r"@\S.*\n[A-Za-z.]+\n\+"),
    "is not plain UTF-8 text (a spreadsheet, a word-processor file or UTF-16?)": re.compile(
        r"\{\\rtf|%PDF|(?s:.*\x00)"
    ),
}


class BoundedLines(io.TextIOBase):
    """Feeds Biopython's parsers, and stops at a record too large to hold in memory."""

    def __init__(self, file: TextIO, first: str, name: str, fasta: bool) -> None:
        self._lines = self._fasta(file, first, name) if fasta else self._entries(file, first, name)

    def __iter__(self) -> Iterator[str]:  # type: ignore[override]
        return self._lines

    def readline(self, size: int = -1) -> str:  # type: ignore[override]
        return next(self._lines, "")

    def read(self, size: int | None = -1) -> str:
        return "" if size == 0 else "".join(self._lines)

    @staticmethod
    def _fasta(file: TextIO, line: str, name: str) -> Iterator[str]:
        def record() -> str:
            return f"{name}: record {''.join(header[1:1000].split()[:1])}"

        header, size = line, 0
        while line:
            size += len(line)
            if size > MAX_TEXT:
                nucleotide = looks_like_nucleotide(line[:1000].strip().upper())
                raise InputError(f"{record()} {NUCLEOTIDE_ADVICE if nucleotide else TOO_LONG}")
            # A byte-order mark turns up here when files are joined with cat.
            line = line.lstrip("\ufeff \t\xa0")
            if line[:1] == ">":
                header, size = line, 0
                yield line
            elif line[:1] not in "#;":
                if not line.isascii():  # which Biopython cannot hold
                    check_characters(line, record())
                    line = "".join(line.split()) + "\n"
                yield line
            line = file.readline(MAX_TEXT + 1)

    @staticmethod
    def _entries(file: TextIO, line: str, name: str) -> Iterator[str]:
        genome = re.search(r"\d bp\b", line, re.IGNORECASE)
        size = 0
        while line:
            if text := line.lstrip("\ufeff").rstrip():
                size = 0 if text == "//" else size + len(line)
                if len(line) > MAX_TEXT or size > (MAX_GENOME_TEXT if genome else MAX_TEXT):
                    limit = f"is past the limit of {MAX_GENOME_TEXT:,} characters"
                    raise InputError(
                        f"{name}: an entry {limit if size > MAX_GENOME_TEXT else TOO_LONG}"
                    )
                yield text + "\n"
            line = file.readline(MAX_TEXT + 1)
        if size:
            raise InputError(f"{name}: the file is truncated: its last entry does not end in //")


def _first_record(file: TextIO, name: str) -> tuple[str, str] | None:
    """The format and the first line of the first record, past any title. None if all is blank."""
    leading = ""
    while len(leading) <= MAX_TEXT and (line := file.readline(MAX_TEXT + 1)):
        line = line.lstrip(" \t") or "\n"
        if len(leading) < 1000:
            for problem, pattern in OTHER_FORMATS.items():
                if pattern.match(leading + line):
                    raise InputError(f"{name}: this {problem}; {ACCEPTED}")
        for found, pattern in FIRST_LINES.items():
            if pattern.match(line):
                # Skipping this as a title would lose a protein whose header went missing.
                if re.search(r"^(?:[A-Z]{20,}|[a-z]{20,})\*?\s*$", leading, re.MULTILINE):
                    raise InputError(f"{name}: a sequence comes before the first '>' line")
                return found, line
        leading += line
    if leading.strip() or len(leading) > MAX_TEXT:
        raise InputError(f"{name}: this is not FASTA, as no line starts with '>'; {ACCEPTED}")
    return None


@contextmanager
def _parsing(name: str, found: str) -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore", category=BiopythonWarning):
            yield
    except InputError:
        raise
    except (ValueError, AssertionError, LookupError) as error:
        raise InputError(f"{name}: not a valid {found} file: {error}") from error


def read_entries(path: str | Path, format: str = "auto") -> Iterator[tuple[str, SeqRecord]]:
    """Each record as Biopython reads it, with the file's format."""
    if format not in FORMATS:
        raise ChoiceError("format", format, FORMATS)
    name = str(path)
    with open_text(path) as file:
        if not (start := _first_record(file, name)):
            return
        found, line = start
        if format not in ("auto", found):
            raise InputError(f"{name}: this is {found}, not {format}")
        lines = BoundedLines(file, line, name, fasta=found == "fasta")
        if found == "fasta":
            yield from ((found, record) for record in SeqIO.parse(lines, "fasta-pearson"))
            return
        records = SeqIO.parse(lines, found)
        while True:
            with _parsing(name, found):  # not around the yield: it changes the warning filters
                record = next(records, None)
            if record is None:
                return
            yield found, record


def _translation(cds: SeqFeature, entry: SeqRecord, partial: bool) -> str:
    if "translation" in cds.qualifiers:
        return str(cds.qualifiers["translation"][0])
    protein = str(cds.translate(entry.seq, cds=False))
    return protein if partial else "M" + protein[1:]  # GTG and TTG start with Met too


def _coding_sequences(entry: SeqRecord, file: str) -> Iterator[Protein]:
    for number, cds in enumerate((f for f in entry.features if f.type == "CDS"), 1):
        tags = cds.qualifiers
        if "translation" not in tags and tags.keys() & {"pseudo", "pseudogene"}:
            continue
        name = "_".join(
            (tags.get("protein_id") or tags.get("locus_tag") or [f"{entry.id}_{number}"])[0].split()
        )
        first = cds.location.parts[0] if cds.location else None
        partial = first is not None and (
            isinstance(first.end, AfterPosition)
            if first.strand == -1
            else isinstance(first.start, BeforePosition)
        )
        with _parsing(f"{file}: CDS {name}", "annotated"):
            sequence = _translation(cds, entry, partial)
        yield clean(name, " ".join([name, *tags.get("product", [])]), sequence, file, partial)


def from_seqrecord(record: SeqRecord, number: int, file: str | None = None) -> Protein:
    name = record.id if record.id and record.id != "<unknown id>" else str(number)
    header = "" if record.description == "<unknown description>" else record.description
    if header.split(None, 1)[:1] != [name]:
        header = f"{name} {header}".rstrip()
    if record.seq is None or not record.seq.defined:
        raise InputError(f"{file + ': ' if file else ''}record {name} does not hold its sequence")
    partial = any(
        f.type == "NON_TER" and f.location and f.location.start == 0 for f in record.features
    )
    return clean(name, header, str(record.seq), file, partial)


def entry_proteins(format: str, entry: SeqRecord, number: int, file: str) -> Iterable[Protein]:
    if format == "fasta" or entry.annotations.get("molecule_type") == "protein":
        return [from_seqrecord(entry, number, file)]
    return _coding_sequences(entry, file)


def _proteins(path: str | Path, format: str) -> Iterator[Protein]:
    file, number, count = str(path), 0, 0
    for number, (found, entry) in enumerate(read_entries(path, format), 1):
        for protein in entry_proteins(found, entry, number, file):
            count += 1
            yield protein
    if number and not count:
        raise InputError(f"{file}: this has no CDS features, so it {NUCLEOTIDE_ADVICE}")


def read_proteins(path: str | Path, format: str = "auto") -> Iterator[Protein]:
    return refuse_nucleotides(_proteins(path, format), str(path))


def read_inputs(names: Sequence[str], format: str = "auto") -> Iterator[Protein]:
    """Every input's proteins. What can be found wrong at once is, before a model is loaded."""

    def each() -> Iterator[Protein]:
        for name in names:
            proteins = read_proteins(name, format)
            if first := next(proteins, None):
                yield from chain([first], proteins)
            else:
                log.info("%s: no proteins", name)

    for name in names:
        check_readable(name)
    proteins = each()
    return chain(list(islice(proteins, 1)), proteins)
