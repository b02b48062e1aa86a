"""`tsignal explain`."""

import argparse
from itertools import islice
from pathlib import Path

from tsignal_plugin.cli.options import Commands, add_predictor, load_predictor
from tsignal_plugin.errors import ChoiceError, InputError


def add_commands(commands: Commands) -> None:
    summary = "show why one protein got its call"
    parser = commands.add_parser("explain", help=summary, description=summary.capitalize())
    parser.set_defaults(command=explain)
    parser.add_argument("input", metavar="INPUT", help="any file that predict reads")
    parser.add_argument("--id", help="the protein, if the file holds several")
    parser.add_argument("--plot", metavar="FILE", help="a picture: .png, .svg, .pdf or .eps")
    parser.add_argument(
        "-o",
        "--output",
        default="-",
        metavar="TABLE",
        help="a row per residue (default: standard output)",
    )
    add_predictor(parser)


def explain(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.explanation import IMAGE_FORMATS, explain_protein
    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.reading.formats import read_proteins

    plots = [arguments.plot] if arguments.plot else []
    formats = [Path(name).suffix.lstrip(".").lower() for name in plots]
    if formats and formats[0] not in IMAGE_FORMATS:
        raise ChoiceError("image format", formats[0], IMAGE_FORMATS)
    with open_outputs([arguments.output, *plots], [arguments.input]) as (table, *pictures):
        wanted = (p for p in read_proteins(arguments.input) if arguments.id in (None, p.id))
        proteins = list(islice(wanted, 2))
        if len(proteins) != 1:
            problem = "several proteins" if proteins else "no protein"
            advice = (
                f" with the ID {arguments.id}"
                if arguments.id
                else "; name one with --id" * bool(proteins)
            )
            raise InputError(f"{arguments.input}: {problem}{advice}")
        explanation = explain_protein(load_predictor(arguments), proteins[0])
        table.write(explanation.table())
        for picture, format in zip(pictures, formats, strict=True):
            picture.buffer.write(explanation.image(format))
