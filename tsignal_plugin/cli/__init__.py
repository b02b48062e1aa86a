"""The `tsignal` command. Each subcommand imports what it needs only once it runs."""

import argparse
import ctypes
import io
import logging
import os
import signal
import sys
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NoReturn

from tsignal_plugin import __version__
from tsignal_plugin.cli import audit, chunks, explain, models, predict, shims, train
from tsignal_plugin.errors import InputError

log = logging.getLogger("tsignal_plugin")


class Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message} (see `{self.prog} --help`)")


def main(argv: Sequence[str] | None = None) -> int:
    parser = Parser(prog="tsignal", description="Find signal peptides in proteins.")
    parser.add_argument("--version", action="version", version=f"tsignal {__version__}")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for module in (predict, explain, audit, chunks, models, train, shims):
        module.add_commands(commands)

    def command() -> None:
        arguments = parser.parse_args(argv)
        arguments.command(arguments)

    return exit_code(command)


def exit_code(command: Callable[[], None]) -> int:
    """Run a command with its messages on stderr, and turn what can go wrong into one line."""
    handler = logging.StreamHandler(sys.stderr)
    log.addHandler(handler)
    log.setLevel(logging.INFO)
    try:
        command()
        sys.stdout.flush()
    except BrokenPipeError:  # `| head`
        return 128 + signal.SIGPIPE
    except (InputError, OSError) as error:
        log.error("tsignal: error: %s", " ".join(str(error).splitlines()))
        return 2 if isinstance(error, InputError) else 1
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    finally:
        log.removeHandler(handler)
    return 0


def _keep_freed_memory() -> None:
    """Left alone, glibc frees each batch to the system, and page faults take a fifth of a run."""
    trim_threshold, mmap_threshold = -1, -3  # from malloc.h
    if sys.platform == "linux" and (mallopt := getattr(ctypes.CDLL(None), "mallopt", None)):
        mallopt(mmap_threshold, 32 << 20)
        mallopt(trim_threshold, 256 << 20)


def run(entry: Callable[[], int] = main) -> NoReturn:
    """What only a process of our own may do."""
    os.environ["OPENBLAS_NUM_THREADS"] = (
        "1"  # or numpy starts a thread for each of the host's cores
    )
    _keep_freed_memory()
    # As an exception, so that unfinished outputs are removed.
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="surrogateescape", write_through=False)
    code = entry()
    with suppress(OSError):  # the rows before an error; a failure to write is already reported
        sys.stdout.flush()
    os._exit(code)  # torch takes half a second to unload
