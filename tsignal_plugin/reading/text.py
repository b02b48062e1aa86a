"""Open a file, a pipe or standard input as text, compressed or not."""

import lzma
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

import xopen

from tsignal_plugin.errors import InputError

STDIN = "-"
# Each decompressor has its own error for damaged data.
DAMAGE: tuple[type[Exception], ...] = (
    OSError,
    zlib.error,
    lzma.LZMAError,
    xopen.zstd.ZstdError,
    *(module.error for module in (xopen.isal_zlib, xopen.zlib_ng) if module),
)


def check_readable(path: str | Path) -> None:
    if path == STDIN:
        return
    if os.path.isdir(path):
        raise InputError(f"{path}: this is a folder; name the files in it")
    if not os.path.exists(path):
        raise InputError(f"{path}: no such file")


@contextmanager
def open_text(path: str | Path) -> Iterator[TextIO]:
    check_readable(path)
    try:
        # By descriptor, so that xopen goes by the contents and not by the name.
        descriptor = os.dup(0) if path == STDIN else os.open(path, os.O_RDONLY)
        with (
            open(descriptor, "rb") as raw,
            xopen.xopen(raw, "rt", threads=0, encoding="utf-8-sig", errors="replace") as text,
        ):
            yield text
    except EOFError as error:
        raise InputError(f"{path}: the compressed file is truncated") from error
    except DAMAGE as error:
        cause = getattr(error, "strerror", None) or f"the compressed file is damaged ({error})"
        raise InputError(f"{path}: {cause}") from error
