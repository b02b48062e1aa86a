"""The errors that a user can put right. The command prints them in one line."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from pydantic import ValidationError


class InputError(ValueError):
    """A file, sequence or setting that cannot be used."""


class ChoiceError(InputError):
    """A setting with a value that is not one of its choices."""

    def __init__(self, parameter: str, value: object, choices: Iterable[str]) -> None:
        self.parameter, self.value, self.choices = parameter, value, tuple(choices)
        super().__init__(f"unknown {parameter} {value!r}; choose from {', '.join(self.choices)}")

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        # So that it can cross from a worker process to its parent.
        return type(self), (self.parameter, self.value, self.choices)


class ModelError(InputError):
    """A model that is damaged, of a later format, or could not be fetched."""


def first_problem(error: "ValidationError") -> str:
    problem = error.errors()[0]
    return ": ".join(filter(None, [".".join(map(str, problem["loc"])), problem["msg"]]))
