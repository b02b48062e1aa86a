"""Where each model's files come from, and the cache that holds the downloaded ones."""

import hashlib
import json
import logging
import os
import sys
from importlib.resources import files as package_files
from pathlib import Path
from typing import Annotated, Literal, Self

from platformdirs import user_cache_path
from pydantic import BaseModel, ConfigDict, Field, ValidationError, model_validator

from tsignal_plugin.errors import ChoiceError, ModelError, first_problem
from tsignal_plugin.files import sha256, whole_file

log = logging.getLogger(__name__)

# Names become paths in the cache, so they cannot hold a separator or start with a dot.
Name = Annotated[str, Field(pattern=r"^\w[\w.+-]*$")]


class Source(BaseModel):
    model_config = ConfigDict(extra="forbid")

    size: int
    sha256: str = Field(pattern="^[0-9a-f]{64}$")
    path: Path | None = None  # relative to the registry file
    url: str | None = Field(None, pattern="^https?://")

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if (self.path is None) == (self.url is None):
            raise ValueError("give either path or url")
        return self


class Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    role: Literal["model", "encoder"] = "model"
    description: str = ""
    needs: list[Name] = []  # encoders that the model's config names as its base
    files: dict[Name, Source]


class RegistryFile(BaseModel):
    format_version: Literal[1]
    models: dict[Name, Entry]


def read_registry(path: Path) -> dict[str, Entry]:
    try:
        entries = RegistryFile.model_validate_json(path.read_text("utf-8-sig")).models
    except ValidationError as error:
        raise ModelError(f"{path}: not a registry file: {first_problem(error)}") from error
    except (OSError, UnicodeError) as error:
        raise ModelError(f"{path}: cannot read the registry file: {error}") from error
    for entry in entries.values():
        for source in entry.files.values():
            if source.path:
                source.path = path.parent / source.path
    return entries


def register(path: Path, name: str, folder: Path, description: str) -> None:
    """Add a model folder to a registry file, which is made if there is none."""
    try:
        networks = json.loads((folder / "config.json").read_bytes()).get("networks", [])
        text = path.read_text("utf-8-sig") if path.exists() else '{"format_version":1,"models":{}}'
        registry = RegistryFile.model_validate_json(text)
        # Weights that another model has already are listed again, not stored again.
        known = {
            source.sha256: source
            for other, entry in registry.models.items()
            for source in entry.files.values()
            if other != name
        }
        files = {}
        for file in [folder / "config.json", *sorted(folder.glob("*.safetensors"))]:
            relative = Path(os.path.relpath(file.resolve(), path.parent.resolve()))
            source = Source(size=file.stat().st_size, sha256=sha256(file), path=relative)
            files[file.name] = known.get(source.sha256, source)
        needs = sorted({network["base"] for network in networks if network["base"]})
        entry = Entry(description=description, needs=needs, files=files)
        registry = RegistryFile(format_version=1, models=registry.models | {name: entry})
        with whole_file(path) as temporary:
            temporary.write_text(
                registry.model_dump_json(indent=2, exclude_defaults=True) + "\n", "utf-8"
            )
    except (OSError, ValueError) as error:
        cause = first_problem(error) if isinstance(error, ValidationError) else error
        raise ModelError(f"cannot add {folder} to {path} as {name!r}: {cause}") from error


class Registry:
    """The built-in models, and those of a site's own registry file, which take precedence."""

    def __init__(self, cache: str | Path | None = None, site: str | Path | None = None) -> None:
        cache = cache or os.environ.get("TSIGNAL_CACHE")
        self.cache = Path(cache).expanduser() if cache else user_cache_path("tsignal")
        self.entries = read_registry(
            Path(str(package_files("tsignal_plugin.weights") / "registry.json"))
        )
        self.site = site or os.environ.get("TSIGNAL_REGISTRY")
        if self.site:
            self.entries |= read_registry(Path(self.site).expanduser())

    def entry(self, name: str) -> Entry:
        if name not in self.entries:
            raise ChoiceError("model", name, self.entries)
        return self.entries[name]

    def with_needs(self, *names: str) -> list[str]:
        return [part for name in names for part in (*self.entry(name).needs, name)]

    def folder(self, name: str) -> Path:
        # Keyed on the contents, so that releases with different weights can share a cache.
        hashes = sorted(source.sha256 for source in self.entry(name).files.values())
        return self.cache / f"{name}-{hashlib.sha256(''.join(hashes).encode()).hexdigest()[:12]}"

    def paths(self, name: str) -> dict[str, Path]:
        sources = self.entry(name).files
        return {file: source.path or self.folder(name) / file for file, source in sources.items()}

    def is_present(self, name: str) -> bool:
        return all(p.is_file() for part in self.with_needs(name) for p in self.paths(part).values())

    def state(self, name: str, file: str) -> Literal["ok", "missing", "damaged"]:
        path = self.paths(name)[file]
        if not path.is_file():
            return "missing"
        return "ok" if sha256(path) == self.entry(name).files[file].sha256 else "damaged"

    def fetch(self, name: str) -> dict[str, Path]:
        """The checked files of an entry, downloaded if need be."""
        paths = self.paths(name)
        for file, source in self.entry(name).files.items():
            state = self.state(name, file)
            if state == "ok":
                continue
            if source.url is None:
                raise ModelError(f"{paths[file]}: {state} model file; install it again")
            self._download(name, file, source.url)
        return paths

    def locate(self, model: str | Path) -> dict[str, Path]:
        """The files of a model given by name or as a folder. A name wins over a folder."""
        models = [name for name, entry in self.entries.items() if entry.role == "model"]
        if isinstance(model, str) and model in models:
            return self.fetch(model)
        config = Path(model).expanduser() / "config.json"
        if not config.is_file():
            raise ChoiceError("model", str(model), [*models, "or a folder with a config.json"])
        return {config.name: config}

    def _download(self, name: str, file: str, url: str) -> None:
        import pooch
        from filelock import FileLock

        source, folder = self.entry(name).files[file], self.folder(name)
        pooch.get_logger().setLevel(logging.WARNING)
        try:
            folder.mkdir(parents=True, exist_ok=True)
            # Pooch has no lock. The system releases this one if its holder is killed.
            with FileLock(folder / ".lock"):
                if self.state(name, file) == "ok":
                    return
                for leftover in {*folder.glob("tmp*")} - {*self.paths(name).values()}:
                    leftover.unlink()  # of a killed download
                log.warning("downloading %s (%.1f MB) to %s", url, source.size / 1e6, folder)
                bar = source.size > 1e6 and sys.stderr.isatty()
                downloader = pooch.HTTPDownloader(progressbar=bar, chunk_size=1 << 20, timeout=60)
                pooch.retrieve(url, source.sha256, file, folder, downloader=downloader)
                # Pooch leaves mode 0600. The folder's mode shows what the umask allows.
                (folder / file).chmod(folder.stat().st_mode & 0o666)
        except ValueError as error:
            raise ModelError(f"{url}: the download does not have the registry's SHA-256") from error
        except OSError as error:  # which includes every error of requests
            raise ModelError(
                f"cannot download {url} to {folder / file} "
                f"({error.strerror or type(error).__name__}). Where there is a network, run "
                "`tsignal models fetch "
                f"{name} --cache DIR`; copy DIR here, and give it as --cache or TSIGNAL_CACHE"
            ) from error
