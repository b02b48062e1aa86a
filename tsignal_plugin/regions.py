"""Divide a predicted peptide into its regions.

The training data has no region labels, so these come from rules, not from a model. The h-region
is the stretch with the highest total hydrophobicity that leaves room for its neighbours.
"""

import re
from itertools import accumulate, groupby

from tsignal_plugin.labels import TOPOLOGY, Kind
from tsignal_plugin.model.interface import Tracks
from tsignal_plugin.prediction import Region, RegionName

# Kyte-Doolittle, rounded and adjusted: h-regions hold Trp, Gly, Ser and Thr, but no charge.
SCORES = {
    residue: score
    for residues, score in {"ILVF": 3, "MC": 2, "AW": 1, "GSTY": -1, "PNQH": -4, "DEKR": -8}.items()
    for residue in residues
}
MIN_H = 6
MIN_C = 3  # residues -3 to -1, which the peptidase reads
TAT_CONSENSUS = "SRRXFLK"


def _twin_arginine(peptide: str) -> int | None:
    """The index of the pair, RR or the rare KR, that best matches the consensus around it."""

    def likeness(index: int) -> int:
        window = f" {peptide}"[index : index + len(TAT_CONSENSUS)].replace("T", "S")
        return sum(a == b for a, b in zip(window, TAT_CONSENSUS, strict=False)) + 2 * (
            peptide[index] == "R"
        )

    pairs = [match.start() for match in re.finditer("(?=[RK]R)", peptide[: -MIN_H - MIN_C])]
    return max(reversed(pairs), key=likeness, default=None)


def peptide_regions(sequence: str, kind: Kind, length: int) -> tuple[Region, ...]:
    if kind == "PILIN" or length < MIN_C + 2:  # a pilin is cut before its hydrophobic stretch
        return ()
    lipoprotein = kind in ("LIPO", "TATLIPO")
    twin = _twin_arginine(sequence[:length]) if kind in ("TAT", "TATLIPO") else None
    first, last = (1 if twin is None else twin + 2), length - MIN_C
    shortest = min(MIN_H, last - first)
    totals = [0, *accumulate(SCORES.get(residue, 0) for residue in sequence[:last])]
    # A lipobox follows the h-region directly.
    ends = [last] if lipoprotein else range(first + shortest, last + 1)
    start = first
    best = None
    for end in ends:
        start = min(range(start, end - shortest + 1), key=totals.__getitem__)
        if best is None or totals[end] - totals[start] > totals[best[1]] - totals[best[0]]:
            best = start, end
    assert best
    start, end = best
    spans: list[tuple[RegionName, int, int]] = [
        ("n-region", 1, start),
        ("h-region", start + 1, end),
        ("lipobox" if lipoprotein else "c-region", end + 1, length),
    ]
    if lipoprotein and sequence[length] == "C":
        spans.append(("lipid-modified cysteine", length + 1, length + 1))
    if twin is not None:
        spans.append(("twin-arginine motif", twin + 1, twin + 2))
    return tuple(Region(name=name, start=start, end=end) for name, start, end in spans)


def topology_regions(tracks: Tracks, signal_length: int) -> tuple[Region, ...]:
    def label(index: int) -> RegionName:
        return max(TOPOLOGY, key=lambda name: tracks[name][index])

    runs = [
        (name, list(run))
        for name, run in groupby(range(signal_length, len(tracks["inside"])), label)
    ]
    return tuple(Region(name=name, start=run[0] + 1, end=run[-1] + 1) for name, run in runs)
