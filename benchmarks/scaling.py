"""Time and peak memory for 100,000 and for a million distinct proteins.

They are the given proteins, each with one residue in ten replaced at random so that no N-terminus
repeats. With --inner, they are cut from inside those proteins, and few pass the screen.
"""

import argparse
import os
import random
import tempfile
from collections.abc import Iterator
from pathlib import Path

from common import TSIGNAL, header, row, timed, write_fasta

from tsignal_plugin.labels import AMINO_ACIDS, WINDOW
from tsignal_plugin.reading.formats import read_inputs


def distinct(sources: list[str], count: int, inner: bool) -> Iterator[str]:
    generator, seen = random.Random(0), set()
    while len(seen) < count:
        source = generator.choice(sources)
        source = source[generator.randrange(len(source) - WINDOW) * inner :]
        head = ["M", *source[1:WINDOW]]
        for position in generator.sample(range(1, WINDOW), WINDOW // 10):
            head[position] = generator.choice(AMINO_ACIDS)
        if (text := "".join(head)) not in seen:
            seen.add(text)
            yield text + source[WINDOW:]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteomes", nargs="+")
    parser.add_argument("--inner", action="store_true")
    parser.add_argument("--cores", type=int, default=2)
    arguments = parser.parse_args()
    sources = [p.sequence for p in read_inputs(arguments.proteomes) if len(p.sequence) > WINDOW]
    header("Proteins", "Seconds", "Peak MB")
    with tempfile.TemporaryDirectory() as folder:
        for count in (100_000, 1_000_000):
            path = write_fasta(
                Path(folder) / "proteins.faa", distinct(sources, count, arguments.inner)
            )
            seconds, megabytes, _ = timed(
                [TSIGNAL, "predict", path, "-o", os.devnull], arguments.cores
            )
            row(f"{count:,}", f"{seconds:.1f}", round(megabytes))


if __name__ == "__main__":
    main()
