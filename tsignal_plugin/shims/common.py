"""What the stand-ins share. Version probes must be quick, so libraries are imported late."""

import argparse
import logging
import re
import sys
import time
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from tsignal_plugin import __version__
from tsignal_plugin.errors import InputError

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Prediction, Result, Run
    from tsignal_plugin.predictor import Predictor
    from tsignal_plugin.reading.protein import Protein

log = logging.getLogger(__name__)

NOTICE = f"This is tsignal {__version__} standing in for {{}}; cite tsignal for these results."


class Parser(argparse.ArgumentParser):
    def __init__(
        self, original: str, version_flags: Sequence[str], version: str, **more: Any
    ) -> None:
        super().__init__(description=NOTICE.format(original), **more)

        class Version(argparse.Action):
            def __call__(self, *_: object, **__: object) -> NoReturn:
                # Flushed first: Prokka reads the first number of both streams as the version.
                print(version, flush=True)
                log.info(NOTICE.format(original))
                sys.exit(0)

        self.add_argument(*version_flags, action=Version, nargs=0, help="print the version")

    def error(self, message: str) -> NoReturn:
        self.print_usage(sys.stderr)
        raise InputError(message)

    def ignore(self, *flags: str, **how: Any) -> None:
        self.add_argument(*flags, help="accepted, and has no effect", **how)


def load(
    original: str, model: str | Path, organism: str, threads: int | None = None, **settings: Any
) -> "Predictor":
    from tsignal_plugin.predictor import Predictor

    predictor = Predictor(
        model, organism=organism, threads=threads if threads and threads > 0 else None, **settings
    )
    log.info("%s\n%s", NOTICE.format(original), predictor.run)
    return predictor


def timestamp() -> str:
    return time.strftime("%Y%m%d%H%M%S")


def any_peptide(prediction: "Prediction") -> float:
    return max(0, 1 - prediction.probabilities["OTHER"])


def motif(sequence: str, length: int) -> str:
    """The residues around the cut, as in AVA-AP."""
    return f"{sequence[max(0, length - 3) : length]}-{sequence[length : length + 2]}"


def gff_row(
    name: str, source: str, feature: str, start: int, end: int, score: str = ".", last: str = "."
) -> str:
    return f"{name}\t{source}\t{feature}\t{start}\t{end}\t{score}\t.\t.\t{last}\n"


def peptide_row(prediction: "Prediction", source: str, probability: float) -> str:
    """The GFF row of SignalP 5 and 6."""
    from tsignal_plugin.writers import feature_type

    kind = prediction.prediction
    note = "Note=TAT" if "TAT" in kind else "Note=Pilin" if kind == "PILIN" else "."
    return gff_row(
        prediction.id,
        source,
        feature_type(prediction),
        1,
        prediction.signal_length or 0,
        f"{probability:.6f}",
        note,
    )


def mature_entry(result: "Result", comment: str = "") -> str:
    mature = result.protein.sequence[result.prediction.signal_length :]
    return f">{result.protein.id}{comment}\n{mature}\n"


class FileNames:
    """A safe, short and distinct stem for each protein's own files."""

    def __init__(self) -> None:
        self.taken: set[str] = set()

    def stem(self, name: str) -> str:
        stem = re.sub("[^A-Za-z0-9]", "_", name)[:150]
        if stem.lower() in self.taken:  # some file systems ignore case
            stem += f".{len(self.taken) + 1}"  # its row; no plain stem has a dot
        self.taken.add(stem.lower())
        return stem


def save_plot(result: "Result", run: "Run", path: Path) -> bool:
    from tsignal_plugin.explanation import Explanation

    if result.tracks:
        Explanation(result.prediction, run, result.protein.head, result.tracks, {}).save(path)
    return bool(result.tracks)


def cut(proteins: Iterable["Protein"], residues: int) -> Iterator["Protein"]:
    """Only the first residues of each; 0 keeps them all."""
    return (p._replace(sequence=p.sequence[: residues if residues > 0 else None]) for p in proteins)
