"""What is predicted for one protein."""

from typing import TYPE_CHECKING, Literal, NamedTuple

from pydantic import BaseModel, ConfigDict

from tsignal_plugin.labels import Kind, Organism

if TYPE_CHECKING:
    from tsignal_plugin.model.interface import Tracks
    from tsignal_plugin.reading.protein import Protein

RegionName = Literal[
    "n-region",
    "h-region",
    "c-region",
    "twin-arginine motif",
    "lipobox",
    "lipid-modified cysteine",
    "inside",
    "membrane",
    "outside",
]


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Site(Frozen):
    signal_length: int
    probability: float


class Region(Frozen):
    """Positions count from 1, and include both ends."""

    name: RegionName
    start: int
    end: int


class Prediction(Frozen):
    id: str
    prediction: Kind
    probability: float
    """Of the predicted type."""
    signal_length: int | None = None
    """Residues before the cut: the mature protein is `sequence[signal_length:]`."""
    site_probability: float | None = None
    """Of this exact cut, given the type."""
    probabilities: dict[Kind, float]
    note: str = ""
    """What makes this call need care; several notes are joined by '; '."""
    alternative_sites: tuple[Site, ...] = ()
    """The runner-up cuts, likeliest first."""
    regions: tuple[Region, ...] = ()
    topology: tuple[Region, ...] = ()
    """Inside, membrane and outside, from the cut to residue 70. Only on request."""


class Result(NamedTuple):
    """What the writers take."""

    protein: "Protein"
    prediction: Prediction
    tracks: "Tracks | None" = None


class Run(Frozen):
    """What to cite, and what to match in order to get the same predictions."""

    version: str
    model: str
    model_hash: str
    organism: Organism
    precision: str
    device: str
    threshold: float

    def __str__(self) -> str:
        return (
            f"tsignal {self.version}, model {self.model} ({self.model_hash}), organism "
            f"{self.organism}, precision {self.precision}, device {self.device}, threshold "
            f"{self.threshold:g}"
        )
