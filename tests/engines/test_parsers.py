"""Parsers that others wrote read our files."""

import subprocess

import pytest
from support import AWKWARD_IDS, GOOD, KNOWN, fasta, mutants, rows

from tsignal_plugin.shims import __main__ as shims


@pytest.mark.parametrize(
    ("analysis", "line", "output", "model"),
    [
        (
            "signalp6",
            "signalp6 -ff F -od D -f none -org eukarya",
            "D/prediction_results.txt",
            "default",
        ),
        ("signalp5", "signalp5 -fasta F -org euk -prefix P", "P_summary.signalp5", "default"),
        ("signalp4", "signalp4 -t euk -f short F", None, "default"),
        ("signalp3_nn", "signalp3 -type euk -method nn -short F", None, "signalp3-nn"),
        ("signalp3_hmm", "signalp3 -type euk -method hmm -short F", None, "signalp3-hmm"),
        ("deepsig", "deepsig.py -f F -k euk -o OUT", "OUT", "default"),
    ],
)
def test_predector_recovers_our_sites(tsignal, here, engines, analysis, line, output, model):
    proteins = [*KNOWN.values(), *mutants(60, changes=8), "MK"]
    (here / "F").write_text(
        fasta((f"a_protein_with_a_long_name_{i} words", s) for i, s in enumerate(proteins))
    )
    table = rows(tsignal("predict", "F", "--organism", "euk", "--model", model).out)
    (here / "stdout").write_text(tsignal(*line.split(), entry=shims.main).out)
    predutils = engines / "parsers/bin/predutils"
    subprocess.run(
        [predutils, "r2js", analysis, output or "stdout", "F", "-o", "calls.json"], check=True
    )
    gff = subprocess.check_output([predutils, "gff", "calls.json"], text=True)
    features = [row.split("\t") for row in gff.splitlines() if not row.startswith("#")]
    sites = {row["id"]: row["signal_length"] for row in table if row["signal_length"]}
    assert 10 < len(sites) < len(table)
    assert {row[0]: row[4] for row in features if row[2] == "signal_peptide"} == sites


def test_genometools_finds_our_gff3_valid(tsignal, here):
    (here / "a b").write_text(
        fasta([*KNOWN.items(), *((name, GOOD[1:] + "*K") for name in AWKWARD_IDS * 2)])
    )
    assert tsignal("predict", "a b", "a b", "--gff3", "x.gff3", "--topology").code == 0
    assert "input is valid GFF3" in subprocess.check_output(
        ["gt", "gff3validator", "-typecheck", "so", "x.gff3"], text=True
    )
