"""Score the folds of SignalP 3.0 models as its paper's Table 1 does: Sec/SPI against no peptide.

A site counts for every true peptide, whether or not the protein is called positive.
"""

import argparse
from collections import Counter
from pathlib import Path

from common import header, row

from tsignal_plugin import Predictor
from tsignal_plugin.labels import ORGANISMS
from tsignal_plugin.model.signalp3_nn import SignalP3NN, measures
from tsignal_plugin.reading.labelled import read_labelled
from tsignal_plugin.training.crossval import fold_folder
from tsignal_plugin.training.data import distinct
from tsignal_plugin.training.metrics import mcc


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("runs", nargs="+", type=Path, help="folders of `tsignal crossval`")
    arguments = parser.parse_args()
    records = [r for r in distinct(read_labelled([arguments.data])) if r.kind in ("SP", "OTHER")]
    groups = ORGANISMS[:4]
    header("Run", *(f"Sites, {g}" for g in groups), *(f"MCC, {g}" for g in groups))
    for run in arguments.runs:
        right: Counter[str] = Counter()
        calls, by_mean_s = (
            {group: Counter[tuple[bool, bool]]() for group in groups} for _ in range(2)
        )
        for partition in sorted({record.partition for record in records}):
            model = Predictor(fold_folder(run, partition)).model
            for group in groups:
                truth = {
                    r.sequence: r.signal_length
                    for r in records
                    if (r.partition, r.organism) == (partition, group)
                }
                for batch in model.batches(truth):
                    kinds, sites = model.score(batch, group, 0)
                    lengths = [truth[head] for head in batch]
                    right[group] += int((sites.argmax(1) + 1 == lengths).sum())
                    calls[group].update(
                        zip(map(bool, lengths), (kinds[:, 0] <= 0.5).tolist(), strict=True)
                    )
                    if isinstance(model, SignalP3NN):
                        above = (
                            measures(model.batch_tracks(batch, group))["Smean"]
                            >= model.config.decisions[group].cutoffs["Smean"]
                        )
                        by_mean_s[group].update(
                            zip(map(bool, lengths), above.tolist(), strict=True)
                        )
        shares = (
            f"{right[g] / (calls[g][True, True] + calls[g][True, False]):.1%}" for g in groups
        )
        row(run.name, *shares, *(mcc(calls[g]) for g in groups))
        if isinstance(model, SignalP3NN):
            row(f"{run.name}, by mean S", *[""] * len(groups), *(mcc(by_mean_s[g]) for g in groups))


if __name__ == "__main__":
    main()
