"""Why a protein got its call: its tracks, each residue's importance, and a picture of both."""

import io
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path
from typing import Any

from tsignal_plugin.errors import ChoiceError, InputError
from tsignal_plugin.files import whole_file
from tsignal_plugin.labels import WINDOW
from tsignal_plugin.model.interface import Tracks
from tsignal_plugin.prediction import Prediction, Run
from tsignal_plugin.predictor import MIN_RESIDUES, Predictor
from tsignal_plugin.reading.protein import Protein
from tsignal_plugin.reading.records import Records, as_proteins

IMAGE_FORMATS = ("png", "svg", "pdf", "eps")


@dataclass(frozen=True)
class Explanation:
    prediction: Prediction
    run: Run
    sequence: str
    """The residues that the model read."""
    tracks: Tracks = field(repr=False)
    importance: Tracks = field(repr=False)
    """For the `type`, and for the `site` if there is one. Empty for the SignalP 3.0 models."""

    def image(self, format: str = "png") -> bytes:
        from tsignal_plugin.plot import draw

        if format not in IMAGE_FORMATS:
            raise ChoiceError("image format", format, IMAGE_FORMATS)
        buffer = io.BytesIO()
        draw(self).savefig(buffer, format=format, dpi=110)
        return buffer.getvalue()

    def save(self, path: str | Path) -> None:
        """Write the picture in the format that the name's extension gives."""
        image = self.image(Path(path).suffix.lstrip(".").lower())
        with whole_file(Path(path)) as temporary:
            temporary.write_bytes(image)

    def table(self) -> str:
        columns = self.tracks | {f"{name}_importance": x for name, x in self.importance.items()}
        rows = [["position", "residue", *columns]] + [
            [str(index + 1), residue, *(f"{values[index]:.4f}" for values in columns.values())]
            for index, residue in enumerate(self.sequence)
        ]
        return "".join("\t".join(row) + "\n" for row in rows)

    def _repr_png_(self) -> bytes:
        return self.image()


def explain_protein(predictor: Predictor, protein: Protein) -> Explanation:
    ((_, prediction, tracks),) = predictor.results([protein], tracks=True)
    if tracks is None:
        raise InputError(f"{protein.id} has under {MIN_RESIDUES} residues, so no model read it")
    importance = predictor.model.importance(
        protein.head, predictor.organism, prediction.prediction, prediction.signal_length
    )
    return Explanation(prediction, predictor.run, protein.sequence[:WINDOW], tracks, importance)


def explain(record: Records, organism: str = "unknown", **settings: Any) -> Explanation:
    """Explain the call of one protein. A notebook shows the result as a picture."""
    proteins = list(islice(as_proteins(record), 2))
    if len(proteins) != 1:
        raise InputError("explain takes exactly one protein")
    return explain_protein(Predictor(organism=organism, **settings), proteins[0])
