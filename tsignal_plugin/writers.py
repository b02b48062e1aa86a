"""The output formats. Each writer takes results one at a time."""

import json
import re
from abc import ABC, abstractmethod
from collections import Counter
from typing import TextIO
from urllib.parse import quote

from tsignal_plugin import __version__
from tsignal_plugin.labels import KINDS
from tsignal_plugin.prediction import Prediction, Result, Run
from tsignal_plugin.reading.protein import FRAGMENT, Protein

COLUMNS = ("id", "prediction", "probability", "signal_length", "site_probability", *KINDS, "note")
# Sequence Ontology terms.
FEATURES = {
    "n-region": "n_terminal_region",
    "h-region": "central_hydrophobic_region_of_signal_peptide",
    "c-region": "c_terminal_region",
    "twin-arginine motif": "polypeptide_motif",
    "lipobox": "polypeptide_motif",
    "lipid-modified cysteine": "post_translationally_modified_region",
    "inside": "cytoplasmic_polypeptide_region",
    "membrane": "transmembrane_polypeptide_region",
    "outside": "non_cytoplasmic_polypeptide_region",
}


def escape(text: str, reserved: str = "") -> str:
    """Percent-encode what would break a line or a field."""
    return re.sub(f"[\\x00-\\x1f\\x7f{reserved}]", lambda match: quote(match[0], safe=""), text)


def gff_seqid(name: str) -> str:
    return quote(name, safe=".:^*$@!+_?-|").replace("~", "%7E")


def feature_type(prediction: Prediction) -> str:
    return "lipoprotein_signal_peptide" if "LIPO" in prediction.prediction else "signal_peptide"


def table_row(prediction: Prediction) -> str:
    p = prediction
    site = f"{p.signal_length}\t{p.site_probability:.4f}" if p.signal_length else "\t"
    kinds = "\t".join([f"{value:.4f}" for value in p.probabilities.values()])
    return f"{p.id}\t{p.prediction}\t{p.probability:.4f}\t{site}\t{kinds}\t{p.note}"


class Writer(ABC):
    def __init__(self, file: TextIO, run: Run | None, several_inputs: bool) -> None:
        """`run` is None only for the merged chunks of an empty input, which do not record it."""
        self.file, self.several_inputs = file, several_inputs
        self.run = run.model_dump() if run else None
        self.provenance = str(run or f"tsignal {__version__}")
        self.count = 0
        file.write(self.start())

    def name(self, protein: Protein) -> str:
        """IDs repeat across files, so with several the file's name goes first."""
        if not self.several_inputs:
            return protein.id
        return escape(str(protein.file), r"\s") + "|" + protein.id

    def start(self) -> str:
        return ""

    def write(self, result: Result) -> None:
        self.count += 1
        self.file.write(self.format(result.protein, result.prediction))

    @abstractmethod
    def format(self, protein: Protein, prediction: Prediction) -> str: ...

    def end(self) -> str:
        return ""


class Table(Writer):
    def start(self) -> str:
        return "\t".join(COLUMNS) + ("\tfile\n" if self.several_inputs else "\n")

    def format(self, protein: Protein, prediction: Prediction) -> str:
        end = f"\t{escape(str(protein.file))}\n" if self.several_inputs else "\n"
        return table_row(prediction) + end


class JsonLines(Writer):
    def format(self, protein: Protein, prediction: Prediction) -> str:
        fields = prediction.model_dump() | {"file": protein.file, "run": self.run}
        return json.dumps(fields, ensure_ascii=False) + "\n"


class Counts(Writer):
    def start(self) -> str:
        self.kinds = Counter[str](dict.fromkeys(KINDS, 0))
        self.fragments = 0
        return ""

    def format(self, protein: Protein, prediction: Prediction) -> str:
        self.kinds[prediction.prediction] += 1
        self.fragments += FRAGMENT in protein.notes
        return ""

    def end(self) -> str:
        return (
            json.dumps({"counts": self.kinds, "fragments": self.fragments, "run": self.run}) + "\n"
        )

    def __str__(self) -> str:
        kinds = ", ".join(f"{count} {kind}" for kind, count in self.kinds.items())
        return f"{self.count} proteins: {kinds}; {self.fragments} noted as fragments"


class Gff3(Writer):
    def start(self) -> str:
        return f"##gff-version 3\n# {escape(self.provenance)}\n"

    def format(self, protein: Protein, prediction: Prediction) -> str:
        p = prediction
        if not (p.signal_length or p.topology):
            return ""
        seqid = gff_seqid(self.name(protein))
        peptide = f"peptide{self.count}"  # by row, as the proteins' own IDs may repeat

        def line(kind: str, start: int, end: int, score: str, **tags: str) -> str:
            pairs = ";".join(f"{k}={escape(v, '%;=&,')}" for k, v in tags.items() if v)
            return f"{seqid}\ttsignal\t{kind}\t{start}\t{end}\t{score}\t.\t.\t{pairs}\n"

        lines = []
        if p.signal_length:
            site = f"{p.site_probability:.4f}"
            tags = {"ID": peptide, "Name": p.prediction, "site_probability": site, "Note": p.note}
            lines.append(line(feature_type(p), 1, p.signal_length, f"{p.probability:.4f}", **tags))
        for region in (*p.regions, *p.topology):
            # The ontology has these as parts of a signal_peptide, but not of a lipoprotein's.
            part = region.name.endswith("-region") and feature_type(p) == "signal_peptide"
            parent = peptide if part else ""
            lines.append(
                line(
                    FEATURES[region.name],
                    region.start,
                    region.end,
                    ".",
                    Name=region.name,
                    Parent=parent,
                )
            )
        return "".join(lines)


class Fasta(Writer):
    """Only the proteins with a peptide."""

    @abstractmethod
    def part(self, sequence: str, signal_length: int) -> str: ...

    def format(self, protein: Protein, prediction: Prediction) -> str:
        if not prediction.signal_length:
            return ""
        header = self.name(protein) + protein.header.removeprefix(protein.id)
        return f">{header}\n{self.part(protein.sequence, prediction.signal_length)}\n"


class Mature(Fasta):
    def part(self, sequence: str, signal_length: int) -> str:
        return sequence[signal_length:]


class Peptides(Fasta):
    def part(self, sequence: str, signal_length: int) -> str:
        return sequence[:signal_length]
