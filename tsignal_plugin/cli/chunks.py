"""`tsignal split` and `merge`, for spreading one input over a cluster."""

import argparse
from pathlib import Path

from tsignal_plugin.cli.options import Commands
from tsignal_plugin.cli.results import add_outputs, write_results


def add_commands(commands: Commands) -> None:
    summary = "cut an input into FASTA chunks, and print how many"
    parser = commands.add_parser("split", help=summary, description=summary)
    parser.set_defaults(command=split)
    parser.add_argument("input", metavar="INPUT", help="any file that predict reads")
    parser.add_argument(
        "-o", "--output", required=True, type=Path, metavar="DIR", help="a new or empty folder"
    )
    parser.add_argument(
        "--size", type=int, default=100_000, metavar="N", help="proteins a chunk (default: 100000)"
    )

    summary = "join the chunks' predictions into the outputs of the whole input"
    parser = commands.add_parser("merge", help=summary, description=summary)
    parser.set_defaults(command=merge)
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="each chunk-N.faa, with the chunk-N.jsonl that predict wrote for it",
    )
    add_outputs(parser)


def split(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.chunks import write_chunks
    from tsignal_plugin.reading.formats import read_inputs

    print(write_chunks(read_inputs([arguments.input]), arguments.output, arguments.size))


def merge(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.chunks import list_chunks, read_chunks

    chunks = list_chunks(arguments.folder)
    write_results(
        arguments, [str(path) for pair in chunks for path in pair], lambda: read_chunks(chunks)
    )
