"""Every setting of a training run."""

import tomllib
from collections.abc import Iterable
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt, ValidationError

from tsignal_plugin.errors import ChoiceError, InputError, first_problem
from tsignal_plugin.labels import WINDOW
from tsignal_plugin.model.config import DecoderConfig, Settings

RECIPES = Path(__file__).with_name("recipes")
Share = Annotated[float, Field(ge=0, le=1)]


class ScreenRecipe(Settings):
    width: PositiveInt = 48
    rounds: PositiveInt = 2
    epochs: PositiveInt = 8  # in each round
    asked: PositiveInt = 7000  # doubtful proteins that the model labels in each round
    validation: Share = 0.12  # of the unlabelled proteins
    keep: Share = 0.997  # of the model's calls among them


class Recipe(Settings):
    base: str  # a name in the registry, or a folder that transformers loads
    read_layers: tuple[PositiveInt, ...] | None = None
    frozen: bool = False
    decoder: DecoderConfig = DecoderConfig()
    decoders: PositiveInt = 1

    seed: int = 0
    epochs: PositiveInt = 4
    batch_size: PositiveInt = 16
    encoder_rate: PositiveFloat = 2e-4
    decoder_rate: PositiveFloat = 1e-3
    weight_decay: float = Field(0.05, ge=0)
    warm_up: Share = 0.05  # of the steps
    final_rate: Share = 0.15  # of the peak: reached when averaging starts, and then held
    averaged: Share = 0.25  # of the steps, the last: stochastic weight averaging
    averages_per_epoch: PositiveInt = 20

    validation: float = Field(0.1, gt=0, lt=1)
    data_share: Share = 1  # of the training records, for a learning curve
    mature_weight: Share = 0.1
    unknown: Share = 0.3  # of the examples, shown with no organism
    rare_repeats: PositiveInt = 3
    easy_pool: Share = 1  # of the easy negatives, which are used at all
    easy_per_epoch: NonNegativeInt = 600
    easy_weight: PositiveFloat = 2
    variants: Share = 0.12
    mutation: Share = 0.08
    crop: tuple[PositiveInt, PositiveInt] = (WINDOW, WINDOW)  # a batch's length is drawn from this

    taught: PositiveInt = 7000  # unlabelled proteins that a teacher labels
    taught_per_epoch: PositiveInt = 3500
    screen: ScreenRecipe | None = None


class NNRecipe(Settings):
    seed: int = 0
    hidden: PositiveInt = 4
    position: bool = True
    composition: bool = True
    steps: PositiveInt = 450  # for each group
    rate: PositiveFloat = 0.02
    weight_decay: float = Field(0.2, ge=0)
    borrow: PositiveFloat = 1200  # how many of a group's own records all the others weigh
    y_weight: float = Field(8, ge=0)  # of the loss for where Y is highest, in bacteria
    y_weight_eukarya: float = Field(0, ge=0)
    borrow_eukarya: PositiveFloat = 0.15  # the weight of a eukaryote among those others


class HMMRecipe(Settings):
    seed: int = 0
    rounds: PositiveInt = 8  # of Baum-Welch
    pseudocounts: PositiveFloat = 100  # from the model of all groups, in each distribution
    steps: NonNegativeInt = 80  # of conditional likelihood
    rate: PositiveFloat = 0.04
    stiffness: float = Field(3, ge=0)


AnyRecipe = Recipe | NNRecipe | HMMRecipe
METHODS: dict[str, type[AnyRecipe]] = {
    "tsignal": Recipe,
    "signalp3-nn": NNRecipe,
    "signalp3-hmm": HMMRecipe,
}


def load_recipe(name: str, overrides: Iterable[str] = ()) -> AnyRecipe:
    """A built-in recipe or a TOML file, changed by settings such as `decoder.layers=3`."""
    built_in = {path.stem: path for path in sorted(RECIPES.glob("*.toml"))}
    path = built_in.get(name, Path(name))
    if not path.is_file():
        raise ChoiceError("recipe", name, [*built_in, "or a TOML file"])
    try:
        settings = tomllib.loads(path.read_text("utf-8-sig"))
    except ValueError as error:
        raise InputError(f"{path}: not a TOML file: {error}") from error
    for override in overrides:
        key, _, text = override.partition("=")
        *tables, last = key.strip().split(".")
        table = settings
        for part in tables:
            table = table.setdefault(part, {})
        table[last] = _value(text)
    method = str(settings.pop("method", "tsignal"))
    if method not in METHODS:
        raise ChoiceError("method", method, METHODS)
    try:
        return METHODS[method].model_validate(settings)
    except ValidationError as error:
        raise InputError(f"recipe {name}: {first_problem(error)}") from error


def _value(text: str) -> Any:
    try:
        return tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        return text  # a word or a path, which the shell has stripped of its quotes
