"""Open a run's output files together: all of them appear, whole, or none does."""

import os
import stat
import sys
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from xopen import xopen

from tsignal_plugin.errors import InputError
from tsignal_plugin.files import is_stream, whole_file

STDOUT = "-"
COMPRESSIONS = {".gz": "gz", ".bz2": "bz2", ".xz": "xz", ".zst": "zst"}


def _identity(name: str, descriptor: int) -> object:
    """Equal for two names of one file, whether by a link or by redirection."""
    try:
        status = os.fstat(descriptor) if name == STDOUT else os.stat(name)
    except OSError:
        return os.path.realpath(name)
    # A terminal or /dev/null can serve any number of times.
    return object() if stat.S_ISCHR(status.st_mode) else (status.st_dev, status.st_ino)


def _check(outputs: Sequence[str], inputs: Sequence[str]) -> None:
    if outputs.count(STDOUT) > 1:
        raise InputError("only one output can go to standard output; give the table a file with -o")
    taken = {
        _identity(name, 0): "an input"
        for name in inputs
        if name != STDOUT or os.path.isfile("/dev/stdin")
    }
    for name in outputs:
        identity = _identity(name, 1)
        if identity in taken:
            raise InputError(f"{name}: this output is also {taken[identity]}")
        taken[identity] = "another output"
        if name != STDOUT and os.path.exists(name) and not os.access(name, os.W_OK):
            raise InputError(f"{name}: cannot write this output: the file is read-only")


@contextmanager
def open_outputs(outputs: Sequence[str], inputs: Sequence[str]) -> Iterator[list[TextIO]]:
    _check(outputs, inputs)
    # Every file is flushed and closed before the first takes its final name.
    with ExitStack() as renames, ExitStack() as handles:
        files: list[TextIO] = []
        for name in outputs:
            if name == STDOUT:
                files.append(sys.stdout)
                continue
            path = Path(name)
            try:
                # Appending: /dev/stdout may stand for a file that the shell opened with >>.
                mode = "ab" if is_stream(path) else "wb"
                raw = handles.enter_context(open(renames.enter_context(whole_file(path)), mode))
            except OSError as error:
                raise InputError(f"{name}: cannot write this output: {error.strerror}") from error
            text = xopen(
                raw,
                "wt",
                threads=0,
                format=COMPRESSIONS.get(path.suffix),
                errors="surrogateescape",
                newline="\n",
            )
            files.append(handles.enter_context(text))
        yield files
        sys.stdout.flush()
