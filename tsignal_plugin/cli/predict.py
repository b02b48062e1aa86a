"""`tsignal predict`."""

import argparse
from collections.abc import Iterator
from typing import TYPE_CHECKING

from tsignal_plugin.cli.options import Commands, add_predictor, load_predictor
from tsignal_plugin.cli.results import add_outputs, write_results
from tsignal_plugin.labels import FORMATS, parse_organism

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Result, Run


def add_commands(commands: Commands) -> None:
    summary = "find signal peptides, their types and their cleavage sites"
    parser = commands.add_parser("predict", help=summary, description=summary.capitalize())
    parser.set_defaults(command=predict)
    parser.add_argument(
        "inputs",
        nargs="+",
        metavar="INPUT",
        help="FASTA, GenBank, EMBL or Swiss-Prot, compressed or not; - is standard input",
    )
    parser.add_argument("--format", choices=FORMATS, default="auto", help="refuse any other input")
    add_predictor(parser)
    parser.add_argument(
        "--topology",
        action="store_true",
        help="add inside, membrane and outside to the GFF3 and JSON (slower)",
    )
    add_outputs(parser)


def predict(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.reading.formats import read_inputs

    def start() -> tuple["Run", Iterator["Result"]]:
        proteins = read_inputs(arguments.inputs, arguments.format)
        predictor = load_predictor(arguments, arguments.topology)
        return predictor.run, predictor.results(proteins)

    parse_organism(arguments.organism)
    write_results(arguments, arguments.inputs, start, several=len(arguments.inputs) > 1)
