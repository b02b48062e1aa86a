"""Options that several commands share."""

import argparse
import logging
from typing import TYPE_CHECKING, Any, TypeAlias

from tsignal_plugin.labels import DEVICES, ORGANISMS, PRECISIONS, THRESHOLD

if TYPE_CHECKING:
    from tsignal_plugin.predictor import Predictor

Commands: TypeAlias = "argparse._SubParsersAction[Any]"


def add_registry(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("where models are")
    group.add_argument(
        "--cache",
        metavar="DIR",
        help="folder for downloads (default: $TSIGNAL_CACHE, else the user's cache)",
    )
    group.add_argument(
        "--registry", metavar="FILE", help="a site's own registry (default: $TSIGNAL_REGISTRY)"
    )


def add_hardware(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--device", choices=DEVICES, default="auto", help="default: auto")
    parser.add_argument(
        "--threads", type=int, metavar="N", help="default: the cores granted to this job"
    )


def add_predictor(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--organism", default="unknown", help=f"{', '.join(ORGANISMS)} (default: unknown)"
    )
    parser.add_argument(
        "--model", default="default", metavar="NAME|DIR", help="see `tsignal models list`"
    )
    parser.add_argument(
        "--threshold",
        type=float,
        default=THRESHOLD,
        metavar="P",
        help="call a peptide from this probability up; higher is more precise (default: "
        f"{THRESHOLD})",
    )
    parser.add_argument(
        "--precision",
        choices=PRECISIONS,
        default="auto",
        help="auto is the fastest that the hardware has",
    )
    parser.add_argument(
        "--no-screen", action="store_true", help="give every protein to the full model"
    )
    add_hardware(parser)
    add_registry(parser)


def load_predictor(arguments: argparse.Namespace, topology: bool = False) -> "Predictor":
    from tsignal_plugin.predictor import Predictor

    shared = ("organism", "threshold", "precision", "device", "threads", "cache", "registry")
    settings = {name: getattr(arguments, name) for name in shared}
    predictor = Predictor(
        arguments.model, screen=not arguments.no_screen, topology=topology, **settings
    )
    logging.getLogger(__name__).info("%s", predictor.run)
    return predictor
