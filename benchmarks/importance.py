"""Redraw the TSignal paper's Figure 6. Each protein goes to the fold that did not train on it."""

import argparse
import random
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure

from tsignal_plugin import Predictor
from tsignal_plugin.plot import COLOURS
from tsignal_plugin.reading.labelled import read_labelled
from tsignal_plugin.training.crossval import fold_folder
from tsignal_plugin.training.data import distinct

OFFSETS = range(-10, 11)
MOTIF = re.compile("RR.FLK")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path, help="a folder of `tsignal crossval`")
    parser.add_argument("data", type=Path)
    parser.add_argument("-o", "--output", type=Path, required=True)
    parser.add_argument("--most", type=int, default=200, help="proteins of each type")
    arguments = parser.parse_args()
    records = distinct(read_labelled([arguments.data]))
    random.Random(0).shuffle(records)
    models = {
        p: Predictor(fold_folder(arguments.folds, p), precision="fp32").model
        for p in {r.partition for r in records}
    }

    figure = Figure((8, 5.5), layout="constrained")
    top, bottom = figure.subplots(2)
    for kind, axes, track in (
        ("TAT", top, "type"),
        ("LIPO", bottom, "site"),
        ("SP", bottom, "site"),
    ):
        chosen = [
            r for r in records if r.kind == kind and (kind != "TAT" or MOTIF.search(r.sequence))
        ][: arguments.most]
        values = defaultdict(list)
        for r in chosen:
            origin = MOTIF.search(r.sequence).start() if kind == "TAT" else r.signal_length
            importance = models[r.partition].importance(
                r.sequence, r.organism, r.kind, r.signal_length
            )[track]
            for index, value in enumerate(importance):
                values[index - origin].append(value)
        means = np.array([np.mean(values[offset]) for offset in OFFSETS])
        axes.plot(
            OFFSETS, means, "o-", color=COLOURS[kind], label=f"{kind}, {len(chosen)} proteins"
        )
        axes.set(ylabel=f"importance for the {track}", xticks=OFFSETS)
        axes.legend(frameon=False)
        peaks = ", ".join(f"{OFFSETS[i]:+d} ({means[i]:.3f})" for i in means.argsort()[::-1][:4])
        print(f"{kind}, {len(chosen)} proteins: highest at {peaks}")
    top.set_xlabel("residues from the first arginine of RRxFLK")
    bottom.set_xlabel("residues from the first mature residue (a lipoprotein's cysteine)")
    figure.savefig(arguments.output, dpi=100)


if __name__ == "__main__":
    main()
