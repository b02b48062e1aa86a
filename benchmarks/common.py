"""What the benchmark scripts share."""

import os
import subprocess
import sys
import time
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from tsignal_plugin.labels import Organism, parse_organism
from tsignal_plugin.reading.formats import read_inputs
from tsignal_plugin.reading.protein import Protein

TSIGNAL = str(Path(sys.executable).with_name("tsignal"))
# Tuning that a shell may carry, and that users do not have.
UNSET = ("OMP_", "MALLOC_", "OPENBLAS_", "SLURM_", "PYTHONDONTWRITEBYTECODE")


class Timing(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def timed(command: Sequence[object], cores: int) -> Timing:
    """Run a command on the first `cores` cores. GNU time reports its own peak memory."""
    allowed = ",".join(map(str, sorted(os.sched_getaffinity(0))[:cores]))
    environment = {k: v for k, v in os.environ.items() if not k.startswith(UNSET)}
    words = ["taskset", "-c", allowed, "/usr/bin/time", "-f", "%M", *map(str, command)]
    start = time.perf_counter()
    done = subprocess.run(words, env=environment, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(done.stderr)
    return Timing(seconds, int(done.stderr.split()[-1]) / 1000, done.stdout)


def write_fasta(path: Path, sequences: Iterable[str]) -> Path:
    with path.open("w") as file:
        file.writelines(f">p{number}\n{sequence}\n" for number, sequence in enumerate(sequences))
    return path


def evenly(items: Sequence[Protein], count: int) -> list[Protein]:
    count = min(count, len(items))
    return [items[index * len(items) // count] for index in range(count)]


def read_proteomes(arguments: Sequence[str]) -> Iterable[tuple[str, Organism, list[Protein]]]:
    """From arguments such as gram-negative=ecoli.faa."""
    for argument in arguments:
        organism, _, path = argument.partition("=")
        yield Path(path).name.split(".")[0], parse_organism(organism), list(read_inputs([path]))


def row(*cells: object) -> None:
    print(
        "|",
        " | ".join(f"{c:.3f}" if isinstance(c, float) else str(c) for c in cells),
        "|",
        flush=True,
    )


def header(*cells: str) -> None:
    print()
    row(*cells)
    row(*["---"] * len(cells))
