"""The tables and plots of docs/accuracy.md, from the cross-validated calls in crossval/."""

import argparse
import csv
import random
from collections import defaultdict
from pathlib import Path

import numpy as np
from common import header, row
from matplotlib.figure import Figure

from tsignal_plugin.plot import BLUE, GREY, RED
from tsignal_plugin.reading.labelled import GROUPS, read_labelled
from tsignal_plugin.training import metrics

HERE = Path(__file__).parent
MODELS = ("accurate", "default", "signalp3-nn", "signalp3-hmm")
COLOURS = {"accurate": BLUE, "default": RED}
RIVAL = "SignalP 6.0"
RESAMPLES = 300
Key = tuple[str, str]  # type and group


def published(path: Path) -> dict[str, dict[Key, tuple[float, float]]]:
    """Each tool's F1, as a mean over the tolerances, and MCC1."""
    values: dict[tuple[str, Key], dict[str, float]] = defaultdict(dict)
    with path.open() as file:
        for r in csv.DictReader(file, delimiter="\t"):
            if r["evaluation"] == "benchmark":
                values[r["tool"], (r["type"], GROUPS[r["group"]])][r["metric"] + r["tolerance"]] = (
                    float(r["value"])
                )
    tools: dict[str, dict[Key, tuple[float, float]]] = defaultdict(dict)
    for (tool, key), v in values.items():
        sides = [
            (v.get(f"cs_precision{t}", np.nan), v.get(f"cs_recall{t}", np.nan))
            for t in metrics.TOLERANCES
        ]
        tools[tool][key] = float(np.mean([2 * p * r / (p + r or 1) for p, r in sides])), v["mcc1"]
    return tools


def by_cell(cells: list[metrics.Cell]) -> dict[Key, tuple[float, float]]:
    return {(c.kind, c.organism): (float(np.mean(c.f1)), c.mcc1) for c in cells}


def plot_cells(
    cells: list[metrics.Cell], ours: dict, draws: dict, others: dict, path: Path
) -> None:
    figure = Figure((10, 5.2), layout="constrained")
    keys = [(c.kind, c.organism) for c in cells]
    y = np.arange(len(keys))
    panels = figure.subplots(1, 2, sharey=True)
    for index, axes in enumerate(panels):
        rest = [
            (t[key][index], i)
            for name, t in others.items()
            for i, key in enumerate(keys)
            if key in t and name != RIVAL
        ]
        axes.plot(*zip(*rest, strict=True), "|", color=GREY, label="other published tools")
        axes.plot(
            [others[RIVAL][key][index] for key in keys],
            y,
            "D",
            color="black",
            markersize=5,
            label=RIVAL,
        )
        for shift, (model, colour) in zip((-0.22, 0.22), COLOURS.items(), strict=True):
            low, high = np.array(
                [
                    np.percentile([d[key][index] for d in draws[model] if key in d], [2.5, 97.5])
                    for key in keys
                ]
            ).T
            axes.hlines(y + shift, low, high, color=colour)
            axes.plot(
                [ours[model][key][index] for key in keys],
                y + shift,
                "o",
                color=colour,
                label=f"{model}, 95% interval",
            )
        axes.set(xlim=(0, 1.02), xlabel=("cleavage site F1", "MCC1")[index])
    panels[0].set_yticks(y, [f"{c.kind}, {c.organism} ({c.peptides})" for c in cells])
    panels[0].invert_yaxis()
    figure.legend(
        *panels[0].get_legend_handles_labels(), loc="outside upper center", ncols=4, frameon=False
    )
    figure.savefig(path, dpi=100)


def plot_reliability(pairs: dict[str, list[metrics.Pair]], path: Path) -> None:
    figure = Figure((8, 3.8), layout="constrained")
    for axes, what in zip(figure.subplots(1, 2), ("type", "site"), strict=True):
        axes.plot([0, 1], [0, 1], color=GREY, linewidth=1)
        for model, colour in COLOURS.items():
            said, right, count = np.array(
                metrics.reliability(metrics.confidences(pairs[model])[what])
            ).T
            axes.scatter(said, right, 4 * np.sqrt(count), colour, alpha=0.6, label=model)
        axes.set(xlabel=f"probability of the {what}", ylabel="share that is right")
    axes.legend(frameon=False, title="larger: more proteins")
    figure.savefig(path, dpi=100)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("benchmark", type=Path, help="its accessions")
    parser.add_argument("published", type=Path, help="a table of the published tools' scores")
    parser.add_argument("--plots", type=Path, default=HERE.parent / "docs" / "images")
    arguments = parser.parse_args()
    records, subset = read_labelled([arguments.data]), set(arguments.benchmark.read_text().split())
    pairs = {
        model: metrics.pair_with_table(records, HERE / "crossval" / f"{model}.tsv.gz")
        for model in MODELS
    }

    ours, draws = {}, {}
    header(
        "Model", "F1", "MCC1", "MCC2", "Mean MCC2, five types", "Calibration error: type", "site"
    )
    for model in MODELS:
        tested, generator = [p for p in pairs[model] if p.record.id in subset], random.Random(0)
        cells = metrics.cells(tested, metrics.BENCHMARK_KINDS)
        resampled = [
            metrics.cells(generator.choices(tested, k=len(tested)), metrics.BENCHMARK_KINDS)
            for _ in range(RESAMPLES * (model in COLOURS))
        ]
        ours[model], draws[model] = by_cell(cells), [by_cell(table) for table in resampled]
        if resampled:
            bounds = np.percentile(
                [metrics.weighted(table) for table in resampled], [2.5, 97.5], axis=0
            ).T
            scores = [
                f"{x:.4f} ({low:.3f} to {high:.3f})"
                for x, (low, high) in zip(metrics.weighted(cells), bounds, strict=True)
            ]
            five = np.mean([cell.mcc2 for cell in metrics.cells(pairs[model])])
            row(
                f"`{model}`",
                *scores,
                f"{five:.4f}",
                *map(metrics.calibration_error, metrics.confidences(pairs[model]).values()),
            )

    others = published(arguments.published)
    everyone = {f"`{model}`": table for model, table in ours.items()} | others
    for index, measure in enumerate(("F1", "MCC1")):
        header(measure, *(f"{c.kind} {c.organism.removeprefix('gram-')[:3]}." for c in cells))
        for name, table in everyone.items():
            values = [table.get((c.kind, c.organism), (np.nan, np.nan))[index] for c in cells]
            row(name, *(f"{x:.2f}" if x > 0 else "" for x in values))
    plot_cells(cells, ours, draws, others, arguments.plots / "accuracy.png")
    plot_reliability(pairs, arguments.plots / "reliability.png")


if __name__ == "__main__":
    main()
