"""SignalP 5.0's command line and files."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tsignal_plugin.labels import Kind
from tsignal_plugin.shims.common import (
    FileNames,
    Parser,
    load,
    mature_entry,
    motif,
    peptide_row,
    save_plot,
    timestamp,
)

# It has no class for Tat lipoproteins or pilins, so each joins the class of its pathway.
CLASSES: dict[str, tuple[Kind, ...]] = {
    "SP(Sec/SPI)": ("SP", "PILIN"),
    "TAT(Tat/SPI)": ("TAT", "TATLIPO"),
    "LIPO(Sec/SPII)": ("LIPO",),
    "OTHER": ("OTHER",),
}
SWITCHES = ("gff3", "mature", "stdout", "verbose")


def _parse(argv: Sequence[str]) -> Any:
    parser = Parser(
        "SignalP 5.0", ["-version"], "SignalP version 5.0b Linux x86_64", prog="signalp"
    )
    parser.add_argument("-fasta", required=True)
    parser.add_argument("-org", choices=["euk", "gram+", "gram-", "arch"], default="euk")
    parser.add_argument("-format", choices=["short", "long"], default="short")
    parser.add_argument("-plot", choices=["png", "eps", "none"], default="png")
    parser.add_argument("-prefix")
    for switch in SWITCHES:
        parser.add_argument(
            f"-{switch}",
            nargs="?",
            const=True,
            type=lambda text: text.lower() in ("1", "t", "true"),
        )
    parser.ignore("-batch", type=int)
    parser.ignore("-tmp")
    # Go's flags take one dash or two.
    return parser.parse_args(
        [word[1:] if word.startswith("--") and word != "--help" else word for word in argv]
    )


def main(argv: Sequence[str]) -> None:
    arguments = _parse(argv)

    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.reading.formats import read_inputs

    prefix = arguments.prefix or Path(arguments.fasta).stem
    paths = [
        "-" if arguments.stdout else f"{prefix}_summary.signalp5",
        f"{prefix}.gff3" if arguments.gff3 else os.devnull,
        f"{prefix}_mature.fasta" if arguments.mature else os.devnull,
    ]
    columns = [
        name for name in CLASSES if arguments.org != "euk" or name.startswith(("SP", "OTHER"))
    ]
    plots = arguments.format == "long" and arguments.plot != "none"
    with open_outputs(paths, [arguments.fasta]) as (table, gff, mature):
        proteins = read_inputs([arguments.fasta])
        predictor = load("SignalP 5.0", "default", arguments.org)
        print(f"# SignalP-5.0\tOrganism: {arguments.org}\tTimestamp: {timestamp()}", file=table)
        print("# ID", "Prediction", *columns, "CS Position", sep="\t", file=table)
        print("##gff-version 3", file=gff)
        names = FileNames()
        for result in predictor.results(proteins, tracks=plots):
            p, k = result.prediction, result.prediction.signal_length
            called = next(name for name, kinds in CLASSES.items() if p.prediction in kinds)
            sums = {name: sum(p.probabilities[kind] for kind in CLASSES[name]) for name in columns}
            site = ""
            if k:
                site = (
                    f"CS pos: {k}-{k + 1}. {motif(result.protein.sequence, k)}. Pr: "
                    f"{p.site_probability:.4f}"
                )
                gff.write(peptide_row(p, "SignalP-5.0", sums[called]))
                mature.write(mature_entry(result))
            print(p.id, called, *(f"{x:.6f}" for x in sums.values()), site, sep="\t", file=table)
            if plots:
                save_plot(
                    result,
                    predictor.run,
                    Path(f"{prefix}_{names.stem(p.id)}_plot.{arguments.plot}"),
                )
