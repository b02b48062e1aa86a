"""Files that appear whole or not at all."""

import hashlib
import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def is_stream(path: Path) -> bool:
    """Whether `path` is a device, a pipe or an open descriptor, which cannot be replaced."""
    if str(path).startswith(("/dev/fd/", "/dev/std", "/proc/self/fd/")):
        return True
    return path.exists() and not path.is_file()


@contextmanager
def whole_file(path: Path) -> Iterator[Path]:
    """Yield a path to write to. It takes the place of `path` if the block ends without error."""
    if is_stream(path):
        yield path
        return
    target = Path(os.path.realpath(path))  # through a symbolic link
    temporary = target.with_name(f".tsignal-{secrets.token_hex(6)}.part")
    try:
        temporary.touch(exist_ok=False)  # follows the umask, which tempfile does not
        if target.exists():
            shutil.copymode(target, temporary)
        yield temporary
        temporary.replace(target)
    finally:
        temporary.unlink(missing_ok=True)
