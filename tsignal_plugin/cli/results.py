"""The outputs that `predict` and `merge` both write."""

import argparse
import logging
import os
from collections.abc import Callable, Iterable, Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Result, Run

log = logging.getLogger(__name__)


def add_outputs(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("outputs (a name that ends in .gz is compressed)")
    group.add_argument(
        "-o", "--output", default="-", metavar="TABLE", help="default: standard output"
    )
    group.add_argument("--gff3", metavar="FILE", help="the peptides and their regions")
    group.add_argument("--jsonl", metavar="FILE", help="JSON Lines: every field of every protein")
    group.add_argument(
        "--mature", metavar="FILE", help="FASTA: the proteins with a peptide, without it"
    )
    group.add_argument("--peptides", metavar="FILE", help="FASTA: the peptides alone")
    group.add_argument("--report", metavar="FILE", help="one self-contained HTML page")
    group.add_argument("--counts", metavar="FILE", help="JSON: the number of proteins of each type")


def write_results(
    arguments: argparse.Namespace,
    inputs: Sequence[str],
    start: Callable[[], tuple["Run | None", Iterable["Result"]]],
    several: bool = False,
) -> None:
    """`start` is called once the outputs are known to be writable."""
    from tqdm import tqdm

    from tsignal_plugin import writers
    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.report import Report

    formats: list[tuple[str | None, type[writers.Writer]]] = [
        (arguments.output, writers.Table),
        (arguments.gff3, writers.Gff3),
        (arguments.jsonl, writers.JsonLines),
        (arguments.mature, writers.Mature),
        (arguments.peptides, writers.Peptides),
        (arguments.report, Report),
        (arguments.counts or os.devnull, writers.Counts),
    ]
    wanted = {writer: name for name, writer in formats if name is not None}
    with open_outputs(list(wanted.values()), inputs) as files:
        run, results = start()
        outputs = [writer(file, run, several) for writer, file in zip(wanted, files, strict=True)]
        # No bar where it would be drawn between the rows of the table.
        for result in tqdm(
            results, unit=" proteins", disable=files[0].isatty() or None, leave=False
        ):
            for output in outputs:
                output.write(result)
        for output in outputs:
            output.file.write(output.end())
    log.info("%s", outputs[-1])
