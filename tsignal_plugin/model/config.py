"""What a model folder's config.json holds."""

from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, model_validator

from tsignal_plugin.labels import Organism

FORMAT_VERSION: Literal[1] = 1


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class EncoderConfig(Settings):
    family: Literal["esm", "bert"]
    width: PositiveInt
    heads: PositiveInt
    feed_forward: PositiveInt
    read_layers: tuple[PositiveInt, ...] = Field(min_length=1)  # layers above these are dropped
    positions: int  # learnt position vectors; 0 means rotary positions
    embedding_norm: bool
    embedding_scale: float  # what the checkpoint's token vectors are multiplied by on import
    norm_eps: float
    vocabulary_size: PositiveInt
    token_ids: dict[str, int]  # residues, and start, end, pad and unknown


class DecoderConfig(Settings):
    width: PositiveInt = 128  # encoder states are projected to this, unless they have it already
    position_width: int = Field(64, ge=0, multiple_of=2)  # of the concatenated sinusoid
    layers: PositiveInt = 2
    heads: PositiveInt = 4
    feed_forward: PositiveInt = 384
    dropout: float = Field(0.1, ge=0, lt=1)
    channel_dropout: float = Field(0, ge=0, lt=1)  # of the encoder's channels, for a whole protein
    norm_first: bool = True
    convolution: int = Field(7, ge=0)  # width of a convolution over the residues; 0 for none
    aligned: bool = True  # add residue k's state to decoder input k
    organism: bool = True
    encoder_positions: bool = True  # give the sinusoid to the encoder's states too

    @model_validator(mode="after")
    def _heads_divide_width(self) -> Self:
        if (self.width + self.position_width) % self.heads:
            raise ValueError("heads must divide width + position_width")
        return self


class NetworkConfig(Settings):
    encoder: EncoderConfig
    base: str | None = None  # a frozen encoder's name in the registry; else its weights are stored
    decoder: DecoderConfig
    decoders: PositiveInt = 1  # trained side by side, and averaged


class Calibration(Settings):
    kind_temperature: PositiveFloat = 1
    peptide_bias: dict[Organism, float] = {}  # added to each peptide type's log probability
    site_temperature: PositiveFloat = 1


class ScreenConfig(Settings):
    width: PositiveInt = 48
    cutoff: float = Field(0, ge=0, le=1)  # a protein that scores lower is settled as OTHER
    scale: PositiveFloat = 1  # calibrates the probabilities of the proteins that are settled


class ModelConfig(Settings):
    format_version: Literal[1] = FORMAT_VERSION
    partitions: tuple[str, ...] = ()  # of the training data, so that a test can prove itself fair
    checksums: dict[str, str] = {}  # SHA-256 of each weights file


class TSignalConfig(ModelConfig):
    method: Literal["tsignal"] = "tsignal"
    networks: tuple[NetworkConfig, ...] = Field(min_length=1)  # averaged with equal weight
    calibration: Calibration = Calibration()
    screen: ScreenConfig | None = None


class Decision(Settings):
    cutoffs: dict[str, float]  # of each measure
    slope: float  # the log odds of a peptide, per unit of D above its cut-off


class SignalP3NNConfig(ModelConfig):
    method: Literal["signalp3-nn"] = "signalp3-nn"
    hidden: PositiveInt
    position: bool
    composition: bool
    decisions: dict[Organism, Decision] = {}
    site_power: PositiveFloat = 1  # a site's probability is in proportion to Y to this power


class SignalP3HMMConfig(ModelConfig):
    method: Literal["signalp3-hmm"] = "signalp3-hmm"


AnyConfig = Annotated[
    TSignalConfig | SignalP3NNConfig | SignalP3HMMConfig, Field(discriminator="method")
]
