"""The vocabulary of the field: organism groups, peptide types and residue labels."""

from typing import Literal, get_args

from tsignal_plugin.errors import ChoiceError

WINDOW = 70  # residues that a model reads: all that the training data holds
AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"

Organism = Literal["eukarya", "gram-negative", "gram-positive", "archaea", "unknown"]
ORGANISMS: tuple[Organism, ...] = get_args(Organism)
SIGNALP_SPELLINGS: dict[str, Organism] = {
    "euk": "eukarya",
    "gram-": "gram-negative",
    "gram+": "gram-positive",
    "arch": "archaea",
    "other": "unknown",
}

Kind = Literal["OTHER", "SP", "LIPO", "TAT", "TATLIPO", "PILIN"]
KINDS: tuple[Kind, ...] = get_args(Kind)
PEPTIDES = KINDS[1:]

# The decoder's eight labels: a residue is in one of five peptides, or in the mature protein.
Topology = Literal["inside", "membrane", "outside"]
TOPOLOGY: tuple[Topology, ...] = get_args(Topology)
LABELS = (*PEPTIDES, *TOPOLOGY)

# Kept here, where the command's help can read them without importing a library.
FORMATS = ("auto", "fasta", "genbank", "embl", "swiss")
DEVICES = ("auto", "cpu", "cuda")
PRECISIONS = ("auto", "fp32")
THRESHOLD = 0.5


def parse_organism(name: str) -> Organism:
    spellings = {str(organism): organism for organism in ORGANISMS} | SIGNALP_SPELLINGS
    try:
        return spellings[str(name).lower()]
    except KeyError:
        raise ChoiceError("organism", name, ORGANISMS) from None
