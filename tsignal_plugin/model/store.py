"""Model folders: a JSON config, safetensors weights in half precision, and a card."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

import torch
from pydantic import TypeAdapter, ValidationError
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from tsignal_plugin.errors import ModelError, first_problem
from tsignal_plugin.files import sha256, whole_file
from tsignal_plugin.model.config import (
    FORMAT_VERSION,
    AnyConfig,
    SignalP3HMMConfig,
    SignalP3NNConfig,
)
from tsignal_plugin.model.encoder import import_checkpoint
from tsignal_plugin.model.interface import Model
from tsignal_plugin.model.network import Network, TSignal
from tsignal_plugin.model.screen import Screen
from tsignal_plugin.model.signalp3_hmm import SignalP3HMM
from tsignal_plugin.model.signalp3_nn import SignalP3NN
from tsignal_plugin.registry import Registry

CONFIG = "config.json"
CARD = "README.md"


def _is_borrowed(part: nn.Module, name: str) -> bool:
    """A frozen base encoder is fetched from the registry, not stored."""
    return isinstance(part, Network) and bool(part.config.base) and name.startswith("encoder.")


def save_model(model: Model, folder: Path) -> None:
    contents = {
        f"{stem}.safetensors": save(
            {
                name: w.half().cpu()
                for name, w in part.state_dict().items()
                if not _is_borrowed(part, name)
            }
        )
        for stem, part in model.parts().items()
    }
    checksums = {name: hashlib.sha256(data).hexdigest() for name, data in contents.items()}
    config = model.config.model_copy(update={"checksums": checksums})
    contents[CONFIG] = (
        config.model_dump_json(indent=2).encode() + b"\n"
    )  # last: it commits the rest
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in contents.items():
        with whole_file(folder / name) as temporary:
            temporary.write_bytes(data)


def read_config(path: Path) -> AnyConfig:
    try:
        settings = json.loads(path.read_bytes())
        version = settings["format_version"]
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise ModelError(f"{path}: not the config of a tsignal model ({error})") from error
    if version != FORMAT_VERSION:
        raise ModelError(
            f"{path}: the model has format {version} and this tsignal reads {FORMAT_VERSION}; "
            "upgrade tsignal"
        )
    try:
        return TypeAdapter(AnyConfig).validate_python(settings)
    except ValidationError as error:
        raise ModelError(f"{path}: damaged config: {first_problem(error)}") from error


def _build(config: AnyConfig) -> Model:
    if isinstance(config, SignalP3NNConfig):
        return SignalP3NN(config)
    if isinstance(config, SignalP3HMMConfig):
        return SignalP3HMM(config)
    with torch.device("meta"):  # random weights would only be thrown away
        networks = [Network(settings) for settings in config.networks]
    return TSignal(config, networks, Screen(config.screen) if config.screen else None)


def load_model(files: Mapping[str, Path], registry: Registry) -> Model:
    """The model whose files `Registry.locate` gave, on the CPU in fp32."""
    config = read_config(files[CONFIG])
    with torch.random.fork_rng(devices=[]):  # loading leaves the caller's random numbers alone
        model = _build(config)
    for stem, part in model.parts().items():
        name = f"{stem}.safetensors"
        path = files.get(name, files[CONFIG].with_name(name))
        weights = {}
        if isinstance(part, Network) and part.config.base:
            checkpoint = load_file(registry.fetch(part.config.base)["model.safetensors"])
            weights = {
                f"encoder.{key}": w
                for key, w in import_checkpoint(part.config.encoder, checkpoint).items()
            }
        try:
            if sha256(path) != config.checksums.get(name):
                raise ModelError(f"{path}: damaged weights (wrong SHA-256); install them again")
            weights |= load_file(path)
            part.load_state_dict({key: w.float() for key, w in weights.items()}, assign=True)
        except (OSError, SafetensorError, RuntimeError) as error:
            raise ModelError(f"{path}: cannot load the weights: {error}") from error
        part.requires_grad_(False)
    return model
