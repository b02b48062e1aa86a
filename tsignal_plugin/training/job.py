"""What a training run is given, and the folder that it owns."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from tsignal_plugin.errors import InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.registry import Registry
from tsignal_plugin.training.data import Unlabelled
from tsignal_plugin.training.recipe import AnyRecipe


@dataclass(frozen=True)
class Job:
    recipe: AnyRecipe
    records: list[Record]
    unlabelled: list[Unlabelled]
    teacher: str | None
    join: str | None
    folder: Path
    registry: Registry
    device: str
    save_every: float

    @property
    def state(self) -> Path:
        """What only resuming needs. The model is whole without it."""
        return self.folder / "state"


def claim_folder(job: Job) -> None:
    """Refuse to overwrite someone's files, or to resume a different run."""
    settings = job.recipe.model_dump_json(exclude={"screen"})
    taught = (job.teacher, job.unlabelled) if job.teacher else None
    fingerprint = hashlib.sha256(repr((settings, job.records, taught)).encode()).hexdigest()
    marker = job.state / "fingerprint"
    if marker.exists():
        if marker.read_text() != fingerprint:
            raise InputError(
                f"{job.folder}: this holds a run with other data or settings; choose another folder"
            )
    elif job.folder.exists() and (job.folder.is_file() or {*job.folder.iterdir()} - {job.state}):
        raise InputError(f"{job.folder}: this is neither an empty folder nor a run to resume")
    job.state.mkdir(parents=True, exist_ok=True)
    with whole_file(marker) as temporary:
        temporary.write_text(fingerprint)
