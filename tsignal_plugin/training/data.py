"""Unlabelled proteins, and the splits of the labelled ones."""

import csv
import hashlib
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tsignal_plugin.errors import InputError
from tsignal_plugin.labels import WINDOW, Organism
from tsignal_plugin.reading.labelled import GROUPS, Record
from tsignal_plugin.reading.text import open_text


class Unlabelled(NamedTuple):
    organism: Organism
    sequence: str


def read_unlabelled(path: Path) -> list[Unlabelled]:
    with open_text(path) as file:
        try:
            return [
                Unlabelled(GROUPS[row["group"].upper()], row["sequence"].strip().upper()[:WINDOW])
                for row in csv.DictReader(file, delimiter="\t", restval="")
            ]
        except KeyError as error:
            raise InputError(
                f"{path}: expected tab-separated columns `group` ({', '.join(GROUPS)}) and "
                f"`sequence`; stopped at {error}"
            ) from None


def distinct(records: Iterable[Record]) -> list[Record]:
    """The first record of each sequence."""
    first: dict[str, Record] = {}
    for record in records:
        first.setdefault(record.sequence, record)
    return list(first.values())


def lot(sequence: str, purpose: str) -> float:
    """A number in [0, 1) that is the same in every run, whatever the seed or the fold."""
    return int.from_bytes(hashlib.sha256(f"{purpose} {sequence}".encode()).digest()[:4]) / 2**32


def family_lots(records: Sequence[Record]) -> list[float]:
    """A lot for each record, which its close homologues share, for choosing validation data.

    With a relative in the training set a protein is easy, and probabilities fitted on such
    proteins would be too sure of new families.
    """
    owners: dict[str, list[int]] = defaultdict(list)
    founders: list[str] = []
    for index, record in enumerate(records):
        sequence = record.sequence
        words = {sequence[i : i + 5] for i in range(len(sequence) - 4)}
        words = {word for word in words if len(set(word)) > 2}  # LLLAL joins strangers
        shared = Counter(other for word in words for other in owners[word])
        nearest = max(shared, key=lambda other: (shared[other], -other), default=-1)
        founders.append(founders[nearest] if shared[nearest] >= 4 else sequence)
        for word in words:
            owners[word].append(index)
    return [lot(founder, "validation") for founder in founders]


def split_validation(records: Sequence[Record], share: float) -> tuple[list[Record], list[Record]]:
    held = [drawn < share for drawn in family_lots(records)]
    training = [record for record, out in zip(records, held, strict=True) if not out]
    return training, [record for record, out in zip(records, held, strict=True) if out]
