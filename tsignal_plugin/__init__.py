"""Find signal peptides in proteins: whether there is one, its type, and where it is cut."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from tsignal_plugin.errors import ChoiceError, InputError, ModelError

if TYPE_CHECKING:
    from tsignal_plugin.explanation import Explanation, explain
    from tsignal_plugin.prediction import Prediction, Region, Site
    from tsignal_plugin.predictor import Predictor, predict

__version__ = "0.1.0"
__all__ = [
    "ChoiceError",
    "Explanation",
    "InputError",
    "ModelError",
    "Prediction",
    "Predictor",
    "Region",
    "Site",
    "explain",
    "predict",
]

# Imported on first use, so that `tsignal --help` does not wait for them.
_HOMES = {
    "Explanation": "explanation",
    "explain": "explanation",
    "Prediction": "prediction",
    "Region": "prediction",
    "Site": "prediction",
    "Predictor": "predictor",
    "predict": "predictor",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
