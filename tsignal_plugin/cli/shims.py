"""`tsignal shims`."""

import argparse
import logging
import os
import shlex
import shutil
import sys
from pathlib import Path

from tsignal_plugin.cli.options import Commands
from tsignal_plugin.errors import InputError
from tsignal_plugin.files import whole_file

log = logging.getLogger(__name__)

NAMES = ("signalp6", "signalp", "signalp5", "signalp4", "signalp3", "deepsig", "deepsig.py")
OPENING = "#!/bin/sh\n# Written by `tsignal shims`. This runs tsignal, not SignalP or DeepSig.\n"


def add_commands(commands: Commands) -> None:
    summary = "write commands that stand in for SignalP and DeepSig"
    parser = commands.add_parser("shims", help=summary, description=f"Writes {', '.join(NAMES)}.")
    parser.set_defaults(command=write_shims)
    parser.add_argument("folder", type=Path, metavar="DIR", help="a folder for you to put on PATH")


def _is_ours(path: Path) -> bool:
    if path.is_symlink() or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(len(OPENING)) == OPENING.encode()


def write_shims(arguments: argparse.Namespace) -> None:
    folder: Path = arguments.folder
    try:
        for path in (folder / name for name in NAMES):
            if os.path.lexists(path) and not _is_ours(path):
                raise InputError(f"{path}: tsignal did not write this file; choose another folder")
        folder.mkdir(parents=True, exist_ok=True)
        for name in NAMES:
            # -P: a pipeline's working folder must not be searched for modules.
            command = shlex.join([sys.executable, "-P", "-m", "tsignal_plugin.shims", name])
            with whole_file(folder / name) as script:
                script.write_bytes(os.fsencode(f'{OPENING}exec {command} "$@"\n'))
                mode = script.stat().st_mode
                script.chmod(mode | (mode & 0o444) >> 2)  # whoever may read it may run it
    except OSError as error:
        raise InputError(f"{folder}: cannot write here: {error.strerror}") from error
    for other in filter(None, map(shutil.which, NAMES)):
        if not _is_ours(Path(other).resolve()):
            log.info("note: with this folder first on PATH, it will be used instead of %s", other)
    log.info(
        'wrote %s. To use them: export PATH=%s:"$PATH"',
        ", ".join(NAMES),
        shlex.quote(str(folder.resolve())),
    )
