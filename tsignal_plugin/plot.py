"""The picture of one protein's call."""

from typing import TYPE_CHECKING

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from tsignal_plugin.prediction import Prediction

if TYPE_CHECKING:
    from tsignal_plugin.explanation import Explanation

# Okabe and Ito's colours, which stay apart with every common colour blindness.
ORANGE, SKY, GREEN, YELLOW = "#E69F00", "#56B4E9", "#009E73", "#F0E442"
BLUE, RED, PINK, GREY = "#0072B2", "#D55E00", "#CC79A7", "#888888"
COLOURS = {
    **{"SP": RED, "LIPO": GREEN, "TAT": BLUE, "TATLIPO": PINK, "PILIN": ORANGE},
    **{"inside": GREY, "membrane": "black", "outside": SKY, "site": "black"},
    **{"C": RED, "S": GREEN, "Y": BLUE, "anchor": GREY, "type": BLUE},
    **{"n-region": SKY, "h-region": ORANGE, "c-region": PINK, "lipobox": PINK},
    **{"twin-arginine motif": BLUE, "lipid-modified cysteine": GREEN},
}
VISIBLE = 0.02  # a track that stays under this would only crowd the legend


def _title(p: Prediction) -> str:
    name = p.id if len(p.id) <= 50 else p.id[:49] + "…"
    call = f"{name}: {p.prediction} ({p.probability:.3f})"
    if p.signal_length:
        call += f", cut after residue {p.signal_length} ({p.site_probability:.3f})"
    return f"{call}\n{p.note}" if p.note else call


def _sequence(axes: Axes, sequence: str, prediction: Prediction) -> None:
    for position, residue in enumerate(sequence, 1):
        axes.text(position, 0.72, residue, ha="center", va="center", family="monospace")
    for region in prediction.regions:
        motif = region.name in ("twin-arginine motif", "lipid-modified cysteine")
        box = (region.start - 0.5, region.end - region.start + 1)
        # A motif lies within or beside the regions, so it marks its letters instead.
        axes.broken_barh(
            [box],
            (0.5, 0.48) if motif else (0.05, 0.38),
            color=COLOURS[region.name],
            alpha=0.45,
            linewidth=0,
        )
        if not motif:
            name = region.name.removesuffix("-region")
            axes.text(box[0] + box[1] / 2, 0.23, name, ha="center", va="center", size=8)
    axes.set_ylim(0, 1)
    axes.set_axis_off()


def draw(explanation: "Explanation") -> Figure:
    prediction, length = explanation.prediction, len(explanation.sequence)
    heights = [3, 0.7, *([1.5] if explanation.importance else [])]
    figure = Figure((11, 0.8 * sum(heights) + 1.1), layout="constrained")
    panels = figure.subplots(len(heights), sharex=True, height_ratios=heights)
    x = np.arange(1, length + 1)
    top = panels[0]
    for name, values in explanation.tracks.items():
        if name == "site":  # drawn on the bond after the residue
            top.bar(x + 0.5, values, 0.35, color=COLOURS[name], label="cleavage site")
        elif name == "C":
            top.bar(x, values, 0.35, color=COLOURS[name], label=name)
        elif values.max() >= VISIBLE or name in ("S", "Y"):
            top.plot(x, values, color=COLOURS[name], label=name)
    top.set(
        ylim=(0, 1.03),
        xlim=(0.3, length + 0.7),
        ylabel="score" if "Y" in explanation.tracks else "probability",
    )
    top.set_title(_title(prediction), parse_math=False, loc="left")
    top.tick_params(labelbottom=True)
    _sequence(panels[1], explanation.sequence, prediction)
    for shift, (name, values) in zip((-0.2, 0.2), explanation.importance.items(), strict=False):
        panels[2].bar(
            x + shift, values, 0.4, color=RED if name == "site" else BLUE, label=f"for the {name}"
        )
        panels[2].set(ylabel="importance", xlabel="residue")
    for axes in (top, *panels[2:]):
        axes.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False)
        axes.spines[["top", "right"]].set_visible(False)
    if prediction.signal_length:
        for axes in panels[1:]:
            axes.axvline(prediction.signal_length + 0.5, color="black", linestyle=":")
    figure.supxlabel(str(explanation.run), size=7, color=GREY, parse_math=False)
    return figure
