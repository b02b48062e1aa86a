"""What reduced precision and the screen change, against fp32 with no screen."""

import argparse
import random
from pathlib import Path

from common import evenly, header, row

from tsignal_plugin import Prediction, Predictor
from tsignal_plugin.labels import AMINO_ACIDS
from tsignal_plugin.reading.formats import read_inputs
from tsignal_plugin.reading.labelled import read_labelled


def point_mutants(data: Path, count: int) -> list[str]:
    generator = random.Random(0)
    mutants = []
    for record in generator.choices([r for r in read_labelled([data]) if r.signal_length], k=count):
        position = generator.randint(1, record.signal_length)  # in the peptide, or at +1
        residue = generator.choice(AMINO_ACIDS.replace(record.sequence[position], ""))
        mutants.append(record.sequence[:position] + residue + record.sequence[position + 1 :])
    return mutants


def call(prediction: Prediction) -> tuple[str, int | None]:
    return prediction.prediction, prediction.signal_length


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteomes", nargs="+")
    parser.add_argument("--labelled", type=Path, required=True, help="the source of known peptides")
    parser.add_argument("--model", default="default")
    parser.add_argument("--sample", type=int, default=10**9, help="proteins of the proteomes")
    parser.add_argument("--mutants", type=int, default=2000)
    arguments = parser.parse_args()
    exact, tuned = (
        Predictor(arguments.model, precision="fp32", screen=False),
        Predictor(arguments.model),
    )
    sets = {
        "proteomes": [
            p.head for p in evenly(list(read_inputs(arguments.proteomes)), arguments.sample)
        ],
        "point mutants": point_mutants(arguments.labelled, arguments.mutants),
    }
    header(
        "Set",
        "Proteins",
        "Positive in fp32",
        "Kept",
        "Lost to the screen",
        f"Changed by {tuned.run.precision}",
        "Largest change of a probability",
    )
    for name, heads in sets.items():
        settled = tuned.model.settle(heads, "unknown")
        pairs = list(zip(exact.predict(heads), tuned.predict(heads), heads, strict=True))
        positive = [(a, b, head) for a, b, head in pairs if a.signal_length]
        kept = sum(call(a) == call(b) for a, b, _ in positive) / len(positive)
        scored = [(a, b) for a, b, head in pairs if head not in settled]
        row(
            name,
            f"{len(heads):,}",
            f"{len(positive):,}",
            f"{kept:.2%}",
            sum(head in settled for *_, head in positive),
            sum(call(a) != call(b) for a, b in scored),
            max(
                abs(a.probabilities[kind] - p)
                for a, b in scored
                for kind, p in b.probabilities.items()
            ),
        )


if __name__ == "__main__":
    main()
