"""The TSignal paper's experiments, and our departures from it: one change to a recipe at a time.

Each run leaves out partition 0 and is scored on validation data, so no test partition is used.
"""

import argparse
import re
import subprocess
from pathlib import Path

from common import TSIGNAL, header, row

EXPERIMENTS = {
    "baseline": [],
    "frozen": ["frozen=true"],
    "no-organism": ["decoder.organism=false"],
    "no-positions": ["decoder.encoder_positions=false"],
    "data-25": ["data_share=0.25"],
    "data-50": ["data_share=0.5"],
    "data-75": ["data_share=0.75"],
    "not-aligned": ["decoder.aligned=false"],
    "not-aligned-no-positions": ["decoder.aligned=false", "decoder.encoder_positions=false"],
    "no-convolution": ["decoder.convolution=0"],
    "post-norm": ["decoder.norm_first=false"],
    "equal-label-weights": ["mature_weight=1"],
    "no-augmentation": ["variants=0", "mutation=0"],
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data")
    parser.add_argument(
        "names", nargs="*", metavar="NAME", help=f"default: all of {', '.join(EXPERIMENTS)}"
    )
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument(
        "--set", action="append", default=[], metavar="KEY=VALUE", help="for every run"
    )
    arguments = parser.parse_intermixed_args()
    header("Experiment", "F1", "MCC1", "MCC2", "Log loss: type", "site")
    for name in arguments.names or EXPERIMENTS:
        folder = arguments.output / name
        settings = [f"--set={setting}" for setting in (*arguments.set, *EXPERIMENTS[name])]
        command = [
            TSIGNAL,
            "crossval",
            arguments.data,
            "-o",
            folder,
            "--partitions",
            "0",
            "--no-test",
        ]
        log = subprocess.run([*command, *settings], stderr=subprocess.PIPE, text=True).stderr
        if not (scores := re.search("^validation: (.*)", log, re.MULTILINE)):
            raise SystemExit(log)
        row(name, *map(float, re.findall(r"\d+\.\d+", scores[1])))


if __name__ == "__main__":
    main()
