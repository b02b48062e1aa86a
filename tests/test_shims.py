"""The command lines and version probes of the pipelines that call SignalP and DeepSig."""

import json
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
from support import AWKWARD_IDS, GOOD, LPP, OMPA, PILIN, TORA, TRXA, fasta

from tsignal_plugin.cli import main
from tsignal_plugin.registry import Registry
from tsignal_plugin.shims import __main__ as shims


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    path = tmp_path_factory.mktemp("bin")
    assert main(["shims", str(path)]) == 0
    return path


@pytest.fixture
def shim(tsignal, here):
    (here / "F").write_text(fasta([("p1 with words", OMPA + "*"), ("p2", TRXA)]))

    def run(line, output=None):
        code, out, err = tsignal(*shlex.split(line), entry=shims.main)
        assert code == 0, err
        assert "This is tsignal" in err and "model " in err
        assert not (output and out) or " -n " in line
        lines = (Path(output).read_text() if output else out).splitlines()
        assert all(lines)
        return [line for line in lines if not line.startswith("#")]

    return run


NUMBER = r"[01]\.\d+"
SIX = rf"p1\tSP\t{NUMBER}\t{NUMBER}\tCS pos: 21-22\. Pr: {NUMBER}"
FIVE = rf"p1\tSP\(Sec/SPI\)\t(?:{NUMBER}\t){{%d}}CS pos: 21-22\. AQA-AP\. Pr: {NUMBER}"
FOUR = (
    rf"p1 +{NUMBER}  22  {NUMBER}  22  {NUMBER} +\d+  {NUMBER}   {NUMBER} Y  0\.500      "
    r"SignalP-noTM"
)
NN = rf"p1 +{NUMBER}  22 [YN]  {NUMBER}  22 Y  {NUMBER} +\d+ Y  {NUMBER} Y  {NUMBER} Y"
HMM = rf"p1  S  {NUMBER}  22 [YN]  {NUMBER} Y  "
TABLE = "D/prediction_results.txt"
# The consumer, its command line, the file that it reads, and the first row there.
LINES = [
    (
        "funannotate",
        "signalp6 --output_dir D -org euk --mode fast -format txt -fasta F --write_procs 64",
        TABLE,
        SIX,
    ),
    ("funannotate", "signalp -stdout -org euk -format short -fasta F", None, FIVE % 2),
    ("funannotate", "signalp -t euk -f short F", None, FOUR),
    (
        "funannotate2",
        "signalp6 --fastafile F --output_dir D --organism eukarya --format none --mode fast "
        "--bsize 9 --write_procs 0",
        TABLE,
        SIX,
    ),
    (
        "Trinotate",
        "signalp6 --fastafile F --output_dir D --format none --organism euk --mode fast",
        "D/output.gff3",
        rf"p1\tSignalP-6.0\tsignal_peptide\t1\t21\t{NUMBER}\t\.\t\.\t\.",
    ),
    (
        "Trinotate",
        "signalp -f short -n OUT F",
        "OUT",
        rf"p1\tSignalP-4.1\tSIGNAL\t1\t21\t{NUMBER}\t\.\t\.\tYES",
    ),
    ("predector", "signalp3 -type euk -method nn -short F", None, NN),
    ("predector", "signalp3 -type euk -method hmm -short F", None, HMM),
    ("predector", "signalp4 -t euk -f short F", None, FOUR),
    (
        "predector",
        "signalp5 -org euk -format short -tmp T -fasta F -prefix P",
        "P_summary.signalp5",
        FIVE % 2,
    ),
    (
        "predector",
        "signalp6 --fastafile F --output_dir D --format none --organism eukarya --mode fast "
        "--bsize 32 --write_procs 1",
        TABLE,
        SIX,
    ),
    ("predector", "deepsig.py -f F -k euk -o OUT", "OUT", rf"p1\tSignalPeptide\t{NUMBER}\t21"),
    ("Prokka", "signalp -t gram- -f short -m hmm F", None, HMM),
    ("Prokka", "signalp -t gram+ -f short F", None, FOUR),
    (
        "Prokka",
        "signalp -tmp . -prefix ./signalp -org gram- -format short -fasta F",
        "signalp_summary.signalp5",
        FIVE % 4,
    ),
    ("pico_galaxy", "signalp -short -t euk F", None, rf"{NN}\t{HMM}"),
    (
        "Bakta",
        "deepsig --fasta F --organism gramn --outf OUT --outfmt gff3 --threads 200",
        "OUT",
        rf"p1\tDeepSig\tSignal peptide\t1\t21\t{NUMBER}\t\.\t\.\tevidence=ECO:0000256",
    ),
    ("Go flags", "signalp --fasta=F --mature -verbose=false", "F_mature.fasta", ">p1"),
]


@pytest.mark.parametrize(("consumer", "line", "output", "first"), LINES, ids=[x[1] for x in LINES])
def test_command_lines(shim, consumer, line, output, first):
    assert re.fullmatch(first, shim(line, output)[0]), consumer


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("signalp6 --version", "SignalP 6.0 Signal peptide prediction tool 6.0h"),
        ("signalp -V", "signalp 4.1"),
        ("signalp4 -V", "signalp 4.1"),
        ("signalp -version", "SignalP version 5.0b Linux x86_64"),
        ("signalp5 -version", "SignalP version 5.0b Linux x86_64"),
        ("signalp3 -v", "3.0b, Dec 2005"),
        ("deepsig --version", "1.2.5"),
    ],
)
def test_version_probes(folder, line, expected):
    name, flag = line.split()
    assert subprocess.check_output([folder / name, flag], text=True) == expected + "\n"
    both = subprocess.check_output([folder / name, flag], text=True, stderr=subprocess.STDOUT)
    assert both.startswith(f"{expected}\nThis is tsignal")


def test_other_probes(folder):
    with subprocess.Popen([folder / "signalp6"], stdin=subprocess.PIPE) as bare:
        assert bare.wait(60) == 2
    assert subprocess.check_output([folder / "signalp6", "-h"], text=True).startswith(
        "usage: SignalP 6.0 Signal peptide prediction tool [-h] --fastafile FASTAFILE"
    )
    assert subprocess.check_output([folder / "signalp", "-v"], stdin=subprocess.DEVNULL).startswith(
        b"# SignalP-4.1"
    )
    assert all(os.access(folder / name, os.X_OK) for name in shims.COMMANDS)


def test_a_real_signalp_is_never_overwritten(tsignal, here):
    assert tsignal("shims", "bin").code == tsignal("shims", "bin").code == 0
    (here / "bin/signalp").write_text("real")
    (here / "bin/signalp6").unlink()
    assert tsignal("shims", "bin").code == 2
    assert (here / "bin/signalp").read_text() == "real" and not (here / "bin/signalp6").exists()
    assert not Path(sys.executable).with_name("signalp6").exists()


EVERY = [
    ("signalp6 -ff F -od D -f none -tt 999", TABLE),
    ("signalp5 -fasta F", "F_summary.signalp5"),
    ("signalp4 F", None),
    ("signalp3 -t euk -short F", None),
    ("signalp -f short F", None),
    ("deepsig.py -f F -k euk -o OUT", "OUT"),
    ("deepsig -f F -k euk -o OUT", "OUT"),
]


@pytest.mark.parametrize(("line", "output"), EVERY)
def test_no_limit_at_ten_thousand(shim, here, line, output):
    (here / "F").write_text(fasta(enumerate([GOOD] * 9999 + ["", "MK"])))
    names = [row.split()[0] for row in shim(line, output) if "Signal peptide" not in row]
    assert names == [str(number) for number in range(10_001)]


@pytest.mark.parametrize("text", ["", fasta([("a", TRXA)])])
def test_every_file_is_written_with_no_peptide(shim, here, text):
    (here / "F").write_text(text)
    assert shim("signalp6 -ff F -od D -f none", "D/output.gff3") == []
    assert len(os.listdir("D")) == 5
    assert json.loads(Path("D/output.json").read_text())["INFO"]["size"] == bool(text)
    shim("signalp5 -fasta F -gff3 -mature -prefix P")
    shim("signalp4 -n 4.gff -m 4.faa F")
    assert {"P_summary.signalp5", "P.gff3", "P_mature.fasta", "4.gff", "4.faa"} <= set(os.listdir())


def test_the_folder_of_signalp6(shim, here):
    proteins = [("lipo", LPP), ("tat", TORA), ("pilin", PILIN), ("none", TRXA)]
    (here / "F").write_text(fasta(proteins + [(name, GOOD) for name in [*AWKWARD_IDS, "a_b"]]))
    gff = [row.split("\t") for row in shim("signalp6 -ff F -od D", "D/output.gff3")]
    entries = json.loads(Path("D/output.json").read_text())["SEQUENCES"]
    assert len(entries) == len({entry["Plot_txt"] for entry in entries.values()}) == 14
    # InterProScan's rules.
    assert {len(row) for row in gff} == {9}
    pathways = [re.search(r"\((.*)\)", entries[row[0]]["Prediction"])[1] for row in gff]
    assert pathways == ["Sec/SPII", "Tat/SPI", "Sec/SPIII"] + ["Sec/SPI"] * 10
    assert [row[8] for row in gff[:3]] == [".", "Note=TAT", "Note=Pilin"]

    regions = [
        row.split("\t")[2:5] for row in Path("D/region_output.gff3").read_text().splitlines()[1:4]
    ]
    assert (regions[1][0], regions[1][2], regions[2]) == (
        "h-region",
        "20",
        ["lipid-modified cysteine", "21", "21"],
    )
    table = [
        row.split("\t") for row in Path(entries["tat"]["Plot_txt"]).read_text().splitlines()[2:]
    ]
    assert re.fullmatch("N{10}RRN*H+C+O{31}", "".join(row[2] for row in table))
    assert all(
        len(row) == 21 and sum(map(float, row[3:])) == pytest.approx(1, abs=1e-4) for row in table
    )


def test_plots_and_the_summary_layout(shim):
    shim("signalp6 -ff F -od D -f all")
    assert len(list(Path("D").glob("output_p?_plot.*"))) == 6
    summary = shim("signalp -t euk -f summary -c 70 -T . F")
    assert re.fullmatch(rf" +D +1-21 +{NUMBER} +0\.500 +YES", summary[4])
    assert summary[5].startswith("Name=p1\tSP='YES' Cleavage site between pos. 21 and 22: AQA-AP")


def test_slow_modes_use_accurate_only_where_it_is(tsignal, shim, monkeypatch):
    monkeypatch.setenv("TSIGNAL_CACHE", "empty")
    line = ["signalp6", "-ff", "F", "-od", "D", "-m", "slow-sequential"]
    assert "model default" in tsignal(*line, entry=shims.main).err
    entry = Registry().entry("signalp3-nn").model_dump(mode="json")
    Path("site.json").write_text(json.dumps({"format_version": 1, "models": {"accurate": entry}}))
    monkeypatch.setenv("TSIGNAL_REGISTRY", "site.json")
    assert "model accurate" in tsignal(*line, entry=shims.main).err
