import os
from typing import NamedTuple

import pytest
from hypothesis import settings

from tsignal_plugin import Predictor
from tsignal_plugin.cli import main

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")
os.environ.pop("TSIGNAL_REGISTRY", None)


class Outcome(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def predictor():
    return Predictor(device="cpu")


@pytest.fixture
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def tsignal(capsys, here):
    """Run the command in this process, in an empty folder."""

    def run(*arguments, entry=main):
        capsys.readouterr()
        try:
            code = entry([str(argument) for argument in arguments])
        except SystemExit as stop:
            code = stop.code
        return Outcome(code, *capsys.readouterr())

    return run
