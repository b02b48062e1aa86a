"""What the scripts of `tsignal shims` run: `python -m tsignal_plugin.shims NAME ARGUMENT...`."""

import sys
from collections.abc import Callable, Sequence
from itertools import pairwise

from tsignal_plugin.cli import exit_code, run
from tsignal_plugin.shims import deepsig, signalp3, signalp4, signalp5, signalp6


def signalp(argv: Sequence[str]) -> None:
    """Three versions share this name, and only their flags tell them apart."""
    flags = {word.lstrip("-").partition("=")[0] for word in argv if word.startswith("-")}
    method = any(flag == "-m" and value in signalp3.METHODS for flag, value in pairwise(argv))
    if flags & {"short", "type", "method", "trunc"} or method:
        signalp3.main(argv)
    elif flags & {"fasta", "org", "format", "version"}:
        signalp5.main(argv)
    else:
        signalp4.main(argv)


COMMANDS: dict[str, Callable[[Sequence[str]], None]] = {
    "signalp6": signalp6.main,
    "signalp5": signalp5.main,
    "signalp4": signalp4.main,
    "signalp3": signalp3.main,
    "signalp": signalp,
    "deepsig": deepsig.main,
    "deepsig.py": lambda argv: deepsig.main(argv, four_columns=True),
}


def main(argv: Sequence[str]) -> int:
    return exit_code(lambda: COMMANDS[argv[0]](argv[1:]))


if __name__ == "__main__":
    run(lambda: main(sys.argv[1:]))
