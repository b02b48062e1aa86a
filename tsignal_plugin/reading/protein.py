"""A clean protein, with notes on whatever makes its call less certain."""

import re
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from string import digits
from typing import NamedTuple

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import WINDOW

MAX_RESIDUES = 1_000_000
TOO_LONG = f"is past the limit of {MAX_RESIDUES:,} residues"
NUCLEOTIDE_ADVICE = "is DNA or RNA, not protein; call genes first (with Prodigal, for example)"

FRAGMENT = "fragment: the N-terminus may be missing"
INTERNAL_STOP = "internal stop codon"
GAPS = "alignment gaps removed"
NUCLEOTIDE = "looks like DNA or RNA"

_NO_RESIDUE = re.compile(r"[^A-Za-z*.\-\s0-9]")
# Prodigal's two digits are the contig's edges, so on the reverse strand the second is the start.
_PARTIAL = re.compile(r"partial=1[01]\b|# -1 # \S*partial=01\b|type:(?:5prime_partial|internal)\b")
_IUPAC = re.compile(r"[ACGTUN][ACGTUNRYKMSWBDHV]{11,}")
_NOT_LAYOUT = str.maketrans("", "", digits)
_AS_X = str.maketrans("BZJUO*", "XXXXXX")


class Protein(NamedTuple):
    id: str
    header: str
    sequence: str
    notes: tuple[str, ...] = ()
    file: str | None = None

    @property
    def head(self) -> str:
        """What a model reads. It knows twenty residues, and X."""
        return self.sequence[:WINDOW].translate(_AS_X)


def looks_like_nucleotide(sequence: str) -> bool:
    if not _IUPAC.fullmatch(sequence):
        return False
    plain = sum(map(sequence.count, "ACGTUN"))
    return plain >= 0.9 * len(sequence) and sum(base in sequence for base in "ACGTU") >= 3


def check_characters(text: str, record: str) -> None:
    if wrong := _NO_RESIDUE.search(text):
        raise InputError(f"{record} holds {wrong[0]!r}, which is no residue")


def clean(
    name: str, header: str, text: str, file: str | None = None, partial: bool = False
) -> Protein:
    """`partial` marks the header as TransDecoder does, so that the fact survives as FASTA."""
    notes = []
    header += " type:5prime_partial" * partial
    where = f"{file}: record" if file else "record"
    if "\ufffd" in name:
        raise InputError(f"{where} {name}: the ID is not UTF-8 text; save the file as UTF-8")
    if not (text.isascii() and text.isalpha()):
        check_characters(text, f"{where} {name}")
        text = "".join(text.split()).translate(_NOT_LAYOUT).rstrip("*.")
        if "-" in text or "." in text:
            notes.append(GAPS)
            text = text.replace("-", "").replace(".", "").rstrip("*")
        if "*" in text:
            notes.append(INTERNAL_STOP)
    sequence = text.upper()
    if looks_like_nucleotide(sequence):
        notes.append(NUCLEOTIDE)
    elif sequence[:1] not in "M" or _PARTIAL.search(header):
        notes.insert(0, FRAGMENT)
    if len(sequence) > MAX_RESIDUES:
        raise InputError(f"{where} {name} {NUCLEOTIDE_ADVICE if NUCLEOTIDE in notes else TOO_LONG}")
    return Protein(name, header, sequence, tuple(notes), file)


def refuse_nucleotides(proteins: Iterable[Protein], source: str) -> Iterator[Protein]:
    """Judge the input by its first records: one Ala- and Gly-rich protein must not stop a run."""
    proteins = iter(proteins)
    first = list(islice(proteins, 20))
    suspects = sum(NUCLEOTIDE in protein.notes for protein in first)
    if suspects and 2 * suspects >= sum(bool(protein.sequence) for protein in first):
        raise InputError(f"{source}: this {NUCLEOTIDE_ADVICE}")
    yield from chain(first, proteins)
