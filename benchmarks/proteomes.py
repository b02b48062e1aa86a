"""Counts by type for whole proteomes, what `unknown` changes, and false calls on fragments."""

import argparse
import random
from collections import Counter

from common import header, read_proteomes, row

from tsignal_plugin import Predictor
from tsignal_plugin.labels import PEPTIDES, WINDOW

FRAGMENTS = 300  # from each proteome


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteomes", nargs="+", metavar="ORGANISM=FASTA")
    parser.add_argument("--model", default="default")
    parser.add_argument(
        "--against", metavar="MODEL", help="also give the agreement with this model"
    )
    arguments = parser.parse_args()
    predictor = Predictor(arguments.model)
    other = Predictor(arguments.against) if arguments.against else None
    generator, fragments = random.Random(0), []
    header(
        "Proteome",
        "Proteins",
        *PEPTIDES,
        "Kept as `unknown`",
        "Not SP as `unknown`",
        *["Agreement"] * bool(other),
    )
    for name, organism, proteins in read_proteomes(arguments.proteomes):
        heads = [protein.head for protein in proteins]
        known = predictor.predict(heads, organism)
        counts = Counter(p.prediction for p in known)
        cells: list[object] = ["", ""]
        if organism == "eukarya":
            unknown = predictor.predict(heads)
            kept = sum(
                a.prediction == b.prediction == "SP" for a, b in zip(known, unknown, strict=True)
            )
            calls = [p.prediction for p in unknown if p.signal_length]
            cells = [f"{kept / counts['SP']:.1%}", f"{1 - calls.count('SP') / len(calls):.1%}"]
        if other:  # on type and site, where either model makes a call
            pairs = [
                (a, b)
                for a, b in zip(known, other.predict(heads, organism), strict=True)
                if a.signal_length or b.signal_length
            ]
            same = sum(
                (a.prediction, a.signal_length) == (b.prediction, b.signal_length) for a, b in pairs
            )
            cells.append(f"{same / len(pairs):.1%}")
        row(name, f"{len(heads):,}", *(counts[kind] for kind in PEPTIDES), *cells)
        for protein in generator.choices(
            [p for p in proteins if len(p.sequence) > 3 * WINDOW], k=FRAGMENTS
        ):
            start = generator.randint(WINDOW, len(protein.sequence) - WINDOW)
            fragments.append(protein.sequence[start : start + WINDOW])

    header("Fragments from inside proteins", "Number", "Called positive")
    for name, heads in {
        "as cut": fragments,
        "starting with Met": ["M" + f[1:] for f in fragments],
    }.items():
        row(
            name,
            f"{len(heads):,}",
            f"{sum(bool(p.signal_length) for p in predictor.predict(heads)) / len(heads):.1%}",
        )


if __name__ == "__main__":
    main()
