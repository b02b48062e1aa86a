"""`tsignal train`, `crossval` and `evaluate`."""

import argparse
from pathlib import Path
from typing import TYPE_CHECKING

from tsignal_plugin.cli.options import Commands, add_hardware, add_registry

if TYPE_CHECKING:
    from tsignal_plugin.training.job import Job

DATA_HELP = "labelled proteins in three-line format"


def add_commands(commands: Commands) -> None:
    for name, command, summary in (
        ("train", train, "train a model; run it again to resume"),
        ("crossval", crossval, "train a model without each partition, and predict that partition"),
    ):
        parser = commands.add_parser(name, help=summary, description=summary.capitalize())
        parser.set_defaults(command=command)
        parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=DATA_HELP)
        parser.add_argument("-o", "--output", required=True, type=Path, metavar="DIR")
        parser.add_argument(
            "--recipe",
            default="default",
            metavar="NAME|FILE",
            help="a built-in recipe, or a TOML file",
        )
        parser.add_argument(
            "--set",
            action="append",
            default=[],
            metavar="KEY=VALUE",
            help="change one setting, such as seed=1",
        )
        parser.add_argument(
            "--unlabelled",
            type=Path,
            metavar="TABLE",
            help="N-termini for the teacher and the screen",
        )
        parser.add_argument(
            "--teacher",
            metavar="NAME|DIR",
            help="distil this model (in crossval, a crossval folder)",
        )
        parser.add_argument(
            "--join",
            metavar="NAME|DIR",
            help="average with this model and use its screen (likewise)",
        )
        parser.add_argument(
            "--save-every", type=float, default=120, metavar="SECONDS", help="default: 120"
        )
        if command is crossval:
            parser.add_argument(
                "--partitions", nargs="+", metavar="P", help="only these, to run folds side by side"
            )
            parser.add_argument(
                "--no-test",
                action="store_true",
                help="train and validate, but leave the test partitions unseen",
            )
        add_hardware(parser)
        add_registry(parser)

    summary = "score predictions against labelled proteins"
    parser = commands.add_parser("evaluate", help=summary, description=summary.capitalize())
    parser.set_defaults(command=evaluate)
    parser.add_argument("table", type=Path, metavar="TABLE", help="from predict or crossval")
    parser.add_argument("data", nargs="+", type=Path, metavar="DATA", help=DATA_HELP)
    parser.add_argument(
        "--benchmark", type=Path, metavar="FILE", help="accessions of a subset to score too"
    )
    parser.add_argument("--partitions", nargs="+", metavar="P", help="score only these")


def _job(arguments: argparse.Namespace) -> "Job":
    import torch

    from tsignal_plugin.reading.labelled import read_labelled
    from tsignal_plugin.registry import Registry
    from tsignal_plugin.threads import count_threads
    from tsignal_plugin.training.data import read_unlabelled
    from tsignal_plugin.training.job import Job
    from tsignal_plugin.training.recipe import load_recipe

    torch.set_num_threads(count_threads(arguments.threads))
    return Job(
        recipe=load_recipe(arguments.recipe, arguments.set),
        records=read_labelled(arguments.data),
        unlabelled=read_unlabelled(arguments.unlabelled) if arguments.unlabelled else [],
        teacher=arguments.teacher,
        join=arguments.join,
        folder=arguments.output,
        registry=Registry(arguments.cache, arguments.registry),
        device=arguments.device,
        save_every=arguments.save_every,
    )


def train(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.training.run import train

    train(_job(arguments))


def crossval(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.training.crossval import crossval

    crossval(_job(arguments), arguments.partitions, not arguments.no_test)


def evaluate(arguments: argparse.Namespace) -> None:
    from tsignal_plugin.reading.labelled import read_labelled
    from tsignal_plugin.reading.text import open_text
    from tsignal_plugin.training.metrics import pair_with_table, report

    records = read_labelled(arguments.data)
    if arguments.partitions:
        records = [record for record in records if record.partition in arguments.partitions]
    benchmark = None
    if arguments.benchmark:
        with open_text(arguments.benchmark) as file:
            benchmark = set(file.read().split())
    print(report(pair_with_table(records, arguments.table), benchmark))
