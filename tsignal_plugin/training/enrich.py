"""Tell the proteins worth spending compute on from the rest, without any label.

These rules only choose what a model is shown in training. None takes part in a prediction.
"""

import re
from collections.abc import Sequence

import numpy as np
from Bio.SeqUtils.ProtParamData import kd

from tsignal_plugin.reading.labelled import Record
from tsignal_plugin.training.data import Unlabelled, lot

# Kyte and Doolittle's scale, less strict with the residues that h-regions tolerate.
HYDROPATHY = {**kd, "W": 2.0, "G": 0.5, "S": 0.0, "T": 0.0, "Y": 0.0}
CORE = 12
TWIN_ARGININE = re.compile(r"RR.[FGAVMLI][LITMVF]")
GROUP_SHARES = {"eukarya": 0.42, "gram-negative": 0.27, "gram-positive": 0.15, "archaea": 0.16}
STRATUM_SHARES = {"likely": 0.72, "twin-arginine": 0.08, "near miss": 0.15, "plain": 0.05}


def hydrophobic_core(sequence: str) -> float:
    """The mean hydropathy of the most hydrophobic stretch that could be an h-region."""
    values = [HYDROPATHY.get(residue, 0) for residue in sequence]
    return float(np.convolve(values, np.ones(CORE) / CORE, "valid").max())


def is_easy(record: Record) -> bool:
    """A soluble eukaryotic protein with no hydrophobic start: most of the data, teaching little."""
    return (
        (record.organism, record.kind) == ("eukarya", "OTHER")
        and "M" not in record.labels
        and hydrophobic_core(record.sequence[:40]) < 1.6
    )


def _stratum(sequence: str) -> str:
    core = hydrophobic_core(sequence[:40])
    if core > 1.3 and TWIN_ARGININE.search(sequence[:35]):
        return "twin-arginine"
    # A second helix marks a polytopic protein, and those are seldom cleaved.
    if (
        hydrophobic_core(sequence[:24]) > 1.9
        and core > 1.9
        and (len(sequence) < 50 or hydrophobic_core(sequence[34:]) < 2)
    ):
        return "likely"
    return "near miss" if core > 1.5 else "plain"


def enriched(pool: Sequence[Unlabelled], count: int) -> list[Unlabelled]:
    """`count` proteins, mostly likely peptides and near misses. A larger count only adds more."""
    seen: dict[tuple[str, str], int] = {}
    ranked = []
    for protein in sorted(pool, key=lambda protein: lot(protein.sequence, "distil")):
        stratum = _stratum(protein.sequence)
        if (protein.organism, stratum) == ("eukarya", "twin-arginine"):
            stratum = "near miss"
        rank = seen[protein.organism, stratum] = seen.get((protein.organism, stratum), 0) + 1
        share = GROUP_SHARES.get(protein.organism, 0.25) * STRATUM_SHARES[stratum]
        ranked.append((rank / share, protein))
    return [protein for _, protein in sorted(ranked)[:count]]
