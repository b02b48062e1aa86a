"""Proteins together with what a curator said of their signal peptides."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from Bio.SeqFeature import ExactPosition
from Bio.SeqRecord import SeqRecord

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import Kind, Organism
from tsignal_plugin.reading.formats import entry_proteins, from_seqrecord, read_entries
from tsignal_plugin.reading.labelled import GROUPS, parse_record
from tsignal_plugin.reading.protein import Protein, clean

THREE_LINE = re.compile(rf".*\|\s*({'|'.join(GROUPS)})\s*\|[^|]+\|[^|]+", re.IGNORECASE)
# The phyla with one membrane, under their older and newer names.
GRAM_POSITIVE = {
    *("Firmicutes", "Bacillota", "Actinobacteria", "Actinomycetota"),
    *("Tenericutes", "Mycoplasmatota", "Thermotogae", "Thermotogota"),
}
DOMAINS: dict[str, Organism] = {
    "Eukaryota": "eukarya",
    "Archaea": "archaea",
    "Bacteria": "gram-negative",
}


class Annotated(NamedTuple):
    protein: Protein
    organism: Organism | None = None
    kind: Kind | None = None  # None: the file does not say
    signal_length: int | None = None  # None also where the site is marked as uncertain


def _from_swissprot(entry: SeqRecord, protein: Protein) -> Annotated:
    lineage = set(entry.annotations.get("taxonomy", ()))  # type: ignore[arg-type]
    organism = next((group for domain, group in DOMAINS.items() if domain in lineage), None)
    if lineage & GRAM_POSITIVE:
        organism = "gram-positive"
    # A feature with a `ref` belongs to another isoform.
    features = [f for f in entry.features if f.location is not None and not f.location.ref]
    signal = next((f for f in features if f.type == "SIGNAL"), None)
    if signal is None:
        # Swiss-Prot files a pilin's leader as a propeptide, before a methylated residue.
        leader = next(
            (f for f in features if f.type == "PROPEP" and "eader" in str(f.qualifiers)), None
        )
        if leader is None or organism == "eukarya":
            return Annotated(protein, organism, "OTHER")
        signal = leader
    end = signal.location.end
    length = int(end) if type(end) is ExactPosition and end < len(protein.sequence) else None
    lipid = organism != "eukarya" and any(
        f.type == "LIPID" and type(f.location.start) is ExactPosition and f.location.start == length
        for f in features
    )
    kind: Kind = "LIPO" if lipid else "SP"
    if "tat-type" in str(signal.qualifiers).lower():
        kind = "TATLIPO" if lipid else "TAT"
    return Annotated(protein, organism, "PILIN" if signal.type == "PROPEP" else kind, length)


def _from_three_lines(entry: SeqRecord, file: str) -> Annotated:
    text = str(entry.seq)  # the FASTA reader has joined the residues and their labels
    try:
        record = parse_record(
            f">{entry.description}", text[: len(text) // 2], text[len(text) // 2 :]
        )
    except ValueError as error:
        raise InputError(f"{file}: {error}") from None
    protein = clean(record.id, record.id, text[: len(text) // 2], file)
    return Annotated(protein, record.organism, record.kind, record.signal_length or None)


def read_annotated(path: str | Path) -> Iterator[Annotated]:
    file = str(path)
    for number, (found, entry) in enumerate(read_entries(path), 1):
        if found == "swiss":
            yield _from_swissprot(entry, from_seqrecord(entry, number, file))
        elif found == "fasta" and THREE_LINE.fullmatch(entry.description):
            yield _from_three_lines(entry, file)
        else:
            yield from map(Annotated, entry_proteins(found, entry, number, file))
