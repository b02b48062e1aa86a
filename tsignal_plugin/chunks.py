"""Cut an input into chunks, and put their predictions together again."""

import json
import re
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path

from tsignal_plugin.errors import InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.prediction import Prediction, Result, Run
from tsignal_plugin.reading.formats import read_proteins
from tsignal_plugin.reading.protein import GAPS, Protein
from tsignal_plugin.reading.text import check_readable, open_text

NAME = re.compile(r"chunk-(\d+)\.faa")


def write_chunks(proteins: Iterator[Protein], folder: Path, size: int) -> int:
    """Write chunk-1.faa and on, at least one, and return how many. They appear all or none."""
    if size < 1:
        raise InputError(f"size must be at least 1, not {size}")
    if folder.exists() and (folder.is_file() or any(folder.iterdir())):
        raise InputError(f"{folder}: this is not an empty folder")
    folder.mkdir(parents=True, exist_ok=True)
    paths: list[Path] = []
    with ExitStack() as renames:
        while (first := list(islice(proteins, 1))) or not paths:
            paths.append(folder / f"chunk-{len(paths) + 1}.faa")
            with renames.enter_context(whole_file(paths[-1])).open("w", encoding="utf-8") as file:
                for protein in chain(first, islice(proteins, size - 1)):
                    # One gap is kept, so that reading the chunk gives the same note.
                    file.write(
                        f">{protein.header}\n{'-' * (GAPS in protein.notes)}{protein.sequence}\n"
                    )
    return len(paths)


def list_chunks(folder: Path) -> list[tuple[Path, Path]]:
    """Each chunk and its predictions, in order."""
    numbers = [int(match[1]) for path in folder.glob("*") if (match := NAME.fullmatch(path.name))]
    stems = (folder / f"chunk-{number}" for number in range(1, max(numbers, default=1) + 1))
    chunks = [(stem.with_suffix(".faa"), stem.with_suffix(".jsonl")) for stem in stems]
    for path in chain(*chunks):
        check_readable(path)
    return chunks


def _results(fasta: Path, calls: Path) -> Iterator[tuple[Run, Result]]:
    with open_text(calls) as lines:
        try:
            for protein, line in zip(read_proteins(fasta), lines, strict=True):
                fields = json.loads(line)
                if fields["id"] != protein.id:
                    raise ValueError(f"{fields['id']} stands in the place of {protein.id}")
                yield Run(**fields["run"]), Result(protein, Prediction(**fields))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(
                f"{calls}: these are not the predictions of {fasta} ({error})"
            ) from error


def read_chunks(chunks: list[tuple[Path, Path]]) -> tuple[Run | None, Iterator[Result]]:
    """The run of the first chunk, if it has any protein, and every result."""
    rows = chain.from_iterable(_results(*pair) for pair in chunks)
    first = list(islice(rows, 1))

    def results() -> Iterator[Result]:
        for run, result in chain(first, rows):
            # Nodes may differ in hardware, but not in what was asked of them.
            for name in ("model_hash", "organism", "threshold"):
                if getattr(run, name) != getattr(first[0][0], name):
                    raise InputError(
                        f"{result.protein.file}: predicted with another {name} than the first chunk"
                    )
            yield result

    return (first[0][0] if first else None), results()
