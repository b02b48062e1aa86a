"""Predict each partition with its fold of a `tsignal crossval` run, under other settings."""

import argparse
import tempfile
from pathlib import Path

from tsignal_plugin import Predictor
from tsignal_plugin.reading.labelled import read_labelled
from tsignal_plugin.registry import Registry
from tsignal_plugin.training.crossval import fold_folder, merge_calls, write_calls


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folds", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument(
        "-o", "--output", type=Path, required=True, help="a table for `tsignal evaluate`"
    )
    parser.add_argument("--unknown", action="store_true", help="hide each protein's organism")
    parser.add_argument("--exact", action="store_true", help="fp32 and no screen")
    parser.add_argument("--only", type=Path, help="a file of the accessions to predict")
    arguments = parser.parse_args()
    records = read_labelled([arguments.data])
    if arguments.only:
        wanted = set(arguments.only.read_text().split())
        records = [record for record in records if record.id in wanted]
    with tempfile.TemporaryDirectory() as folder:
        tables = {
            p: Path(folder) / f"{n}.tsv"
            for n, p in enumerate(sorted({r.partition for r in records}))
        }
        for partition, table in tables.items():
            model = fold_folder(arguments.folds, partition)
            predictor = Predictor(
                model, precision="fp32" if arguments.exact else "auto", screen=not arguments.exact
            )
            test = [record for record in records if record.partition == partition]
            write_calls(predictor, test, table, Registry().cache, arguments.unknown)
        merge_calls(list(tables.values()), arguments.output)


if __name__ == "__main__":
    main()
