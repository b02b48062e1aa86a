"""SignalP 4.1's command line and layouts, filled from the default model's probabilities."""

import math
import os
from collections.abc import Sequence
from itertools import tee
from typing import TYPE_CHECKING, Any, NamedTuple

from tsignal_plugin.labels import THRESHOLD, WINDOW
from tsignal_plugin.shims.common import Parser, any_peptide, cut, gff_row, load, mature_entry, motif

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Prediction

NETWORKS = "SignalP-noTM"  # parsers accept only this name or the other
SHORT_HEADING = (
    "# name                     Cmax  pos  Ymax  pos  Smax  pos  Smean   D     ?  "
    "Dmaxcut    Networks-used\n"
)
GFF_HEADING = (
    f"##gff-version 2\n##sequence-name\tsource\tfeature\tstart\tend\tscore\tN/A ?\n## {'-' * 59}\n"
)


class Measures(NamedTuple):
    length: int  # 0 for a protein with no peptide
    c: float
    y: float
    d: float  # and S, which is flat over the peptide
    cutoff: float


def _measures(prediction: "Prediction", shortest: int, cutoff: float) -> Measures:
    d, length = any_peptide(prediction), prediction.signal_length or 0
    c = d * (prediction.site_probability or 0)
    return Measures(length if length >= shortest else 0, c, math.sqrt(c * d), d, cutoff)


def _short(name: str, sequence: str, m: Measures) -> str:
    position = m.length + 1
    return (
        f"{name:<26} {m.c:.3f} {position:3d}  {m.y:.3f} {position:3d}  {m.d:.3f}   1  {m.d:.3f}   "
        f"{m.d:.3f} {'Y' if m.length else 'N'}  {m.cutoff:.3f}      {NETWORKS}\n"
    )


def _summary(name: str, sequence: str, m: Measures) -> str:
    k, answer = m.length, "YES" if m.length else "NO"
    site = f" Cleavage site between pos. {k} and {k + 1}: {motif(sequence, k)}" if k else ""
    span = f"1-{max(k, 1)}"
    return (
        "# Measure  Position  Value  Cutoff  signal peptide?\n"
        f"  max. C   {k + 1:3d}\t    {m.c:.3f}\n"
        f"  max. Y   {k + 1:3d}\t    {m.y:.3f}\n"
        f"  max. S     1\t    {m.d:.3f}\n"
        f"  mean S     {span:<4}   {m.d:.3f}\n"
        f"       D     {span:<4}   {m.d:.3f}    {m.cutoff:.3f}  {answer}\n"
        f"Name={name}\tSP='{answer}'{site} D={m.d:.3f} D-cutoff={m.cutoff:.3f} "
        f"Networks={NETWORKS}\n"
    )


def _parse(argv: Sequence[str]) -> Any:
    parser = Parser("SignalP 4.1", ["-V"], "signalp 4.1", prog="signalp")
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("-t", choices=["euk", "gram+", "gram-"], default="euk")
    parser.add_argument("-f", choices=["short", "summary"], default="short")
    parser.add_argument("-n", metavar="GFF", default=os.devnull)
    parser.add_argument("-m", metavar="MATURE", default=os.devnull)
    parser.add_argument("-c", type=int, default=WINDOW, help="residues to read")
    parser.add_argument("-M", type=int, default=0, help="the shortest peptide")
    parser.add_argument("-u", type=float, default=THRESHOLD, help="the threshold")
    for flag in ("-U", "-s", "-T", "-g", "-l"):
        parser.ignore(flag)
    for flag in ("-k", "-w", "-v"):
        parser.ignore(flag, action="store_true")
    return parser.parse_intermixed_args(argv)


def main(argv: Sequence[str]) -> None:
    arguments = _parse(argv)

    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.reading.formats import read_inputs

    inputs = arguments.files or ["-"]
    layout = _short if arguments.f == "short" else _summary
    with open_outputs(["-", arguments.n, arguments.m], inputs) as (table, gff, mature):
        whole, proteins = tee(read_inputs(inputs))
        predictor = load("SignalP 4.1", "default", arguments.t, threshold=arguments.u)
        table.write(
            f"# SignalP-4.1 {arguments.t} predictions\n" + SHORT_HEADING * (layout is _short)
        )
        gff.write(GFF_HEADING)
        for protein, result in zip(
            whole, predictor.results(cut(proteins, arguments.c)), strict=True
        ):
            m = _measures(result.prediction, arguments.M, arguments.u)
            table.write(layout(protein.id, protein.sequence, m))
            if m.length:
                gff.write(
                    gff_row(protein.id, "SignalP-4.1", "SIGNAL", 1, m.length, f"{m.d:.3f}", "YES")
                )
                chain = f" ; MatureChain: {m.length + 1}-{len(protein.sequence)}"
                mature.write(mature_entry(result._replace(protein=protein), chain))
