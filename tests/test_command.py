"""`tsignal predict`, `split` and `merge`: their outputs, their errors and how they stop."""

import gzip
import json
import os
import resource
import signal
import stat
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest
from Bio import SeqIO
from support import AWKWARD_IDS, EXAMPLE, GOOD, KNOWN, TRXA, TSIGNAL, fasta, rows

from tsignal_plugin import threads

OUTPUTS = {
    "-o": "tsv",
    "--gff3": "gff3",
    "--mature": "faa",
    "--peptides": "sp",
    "--report": "html",
    "--counts": "json",
}


def every_output(stem):
    return [word for flag, suffix in OUTPUTS.items() for word in (flag, f"{stem}.{suffix}")]


def test_the_table(tsignal):
    code, out, err = tsignal("predict", EXAMPLE)
    assert code == 0
    assert out.split("\n")[0] == (
        "id\tprediction\tprobability\tsignal_length\tsite_probability\tOTHER\tSP\tLIPO\tTAT\tTATLIPO\tPILIN\tnote"
    )
    assert [row["id"] for row in rows(out)] == list(KNOWN)
    assert [row["signal_length"] for row in rows(out)] == ["24", "21", "20", "39", "6", "", ""]
    assert "model default (" in err and "organism unknown, precision" in err
    assert "7 proteins: 2 OTHER, 2 SP, 1 LIPO, 1 TAT, 0 TATLIPO, 1 PILIN" in err


def test_the_outputs_agree(tsignal, here):
    proteins = {**KNOWN, "long": GOOD + "A" * 35_000, "fragment": GOOD[1:]}
    (here / "in").write_text(fasta(proteins.items()))
    outcome = tsignal("predict", "in", *every_output("x"), "--jsonl", "x.jsonl.gz")
    assert "1 noted as fragments" in outcome.err
    sites = {
        r["id"]: int(r["signal_length"])
        for r in rows((here / "x.tsv").read_text())
        if r["signal_length"]
    }
    mature, peptides = (SeqIO.to_dict(SeqIO.parse(name, "fasta")) for name in ("x.faa", "x.sp"))
    assert {name: len(record) for name, record in peptides.items()} == sites
    assert all(peptides[name].seq + mature[name].seq == proteins[name] for name in sites)
    gff = [line.split("\t") for line in (here / "x.gff3").read_text().splitlines()[2:]]
    assert {row[0]: int(row[4]) for row in gff if row[8].startswith("ID=")} == sites
    assert any("Note=fragment" in row[8] for row in gff)
    with gzip.open("x.jsonl.gz", "rt") as file:
        lines = [json.loads(line) for line in file]
    assert {line["id"]: line["signal_length"] for line in lines if line["signal_length"]} == sites
    assert lines[0]["run"]["model_hash"] in outcome.err


def test_ids_stay_text(tsignal, here):
    (here / "in").write_text(fasta((name, GOOD) for name in AWKWARD_IDS * 2))
    out = tsignal("predict", "in", "--gff3", "x.gff3").out
    assert [row["id"] for row in rows(out)] == AWKWARD_IDS * 2
    assert "\n%3Cb%3Ex%3C%2Fb%3E\t" in (here / "x.gff3").read_text()
    assert {path.name for path in here.iterdir()} == {"in", "x.gff3"}


def test_several_inputs_are_kept_apart(tsignal, here):
    for name in ("bin 1", "bin2"):
        (here / name).write_text(fasta([("p", GOOD)]))
    (here / "empty").touch()
    _, out, err = tsignal("predict", "bin 1", "empty", "bin2", "--mature", "m.faa")
    assert [(row["id"], row["file"]) for row in rows(out)] == [("p", "bin 1"), ("p", "bin2")]
    assert [record.id for record in SeqIO.parse("m.faa", "fasta")] == ["bin%201|p", "bin2|p"]
    assert "empty: no proteins" in err


def test_an_empty_file_gives_the_header(tsignal, here):
    (here / "in").touch()
    code, out, err = tsignal("predict", "in")
    assert (code, out.count("\n"), "no proteins" in err) == (0, 1, True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "missing: no such file"),
        (["in", "."], "folder"),
        (["in", "--organism", "plant"], "eukarya, gram-negative"),
        (["in", "--model", "best"], "default"),
        (["in", "--model", "esm2-8m"], "unknown model"),
        (["in", "--format", "bam"], "genbank"),
        (["in", "--format", "embl"], "fasta, not embl"),
        (["in", "--device", "tpu"], "cuda"),
        (["in", "--threads", "0"], "at least 1"),
        (["in", "-o", "./in"], "also an input"),
        (["in", "--mature", "link"], "also an input"),
        (["in", "-o", "a", "--gff3", "./a"], "another output"),
        (["in", "--gff3", "-"], "standard output"),
        (["in", "--gff3", "a", "-o", "nowhere/x"], "cannot write"),
        (["in", "-o", "."], "cannot write"),
    ],
)
def test_errors_are_one_line(tsignal, here, arguments, message):
    (here / "in").write_text(fasta([("a", GOOD)]))
    (here / "link").symlink_to("in")
    code, out, err = tsignal("predict", *arguments)
    assert (code, out, err.count("\n")) == (2, "", 1)
    assert message in err
    assert sorted(os.listdir()) == ["in", "link"]


def test_a_late_error_leaves_the_earlier_output(tsignal, here):
    (here / "in").write_text(fasta([("a", GOOD)] * 5000 + [("last", "MK@")]))
    (here / "x.tsv").write_text("earlier")
    code, _, err = tsignal("predict", "in", *every_output("x"))
    assert code == 2 and "record last holds '@'" in err
    assert sorted(os.listdir()) == ["in", "x.tsv"]
    assert (here / "x.tsv").read_text() == "earlier"


def test_links_pipes_and_the_umask(tsignal, here):
    (here / "link").symlink_to("target")
    os.mkfifo("pipe")
    before = os.umask(0o027)
    try:
        with ThreadPoolExecutor() as pool:
            piped = pool.submit((here / "pipe").read_text)
            outcome = tsignal(
                "predict",
                EXAMPLE,
                "-o",
                "link",
                "--gff3",
                "pipe",
                "--jsonl",
                os.devnull,
                "--mature",
                os.devnull,
            )
    finally:
        os.umask(before)
    assert outcome.code == 0 and piped.result().startswith("##gff-version 3")
    assert (here / "link").is_symlink() and (here / "pipe").is_fifo()
    assert stat.S_IMODE((here / "target").stat().st_mode) == 0o640


def test_standard_input_a_pipe_and_no_home(here):
    command = f'"{TSIGNAL}" predict - <(cat "{EXAMPLE}")'
    environment = {"PATH": os.environ["PATH"], "HOME": "/nonexistent", "LC_ALL": "C"}
    text = gzip.compress(fasta([("µ", GOOD)]).encode())
    done = subprocess.run(
        ["bash", "-c", command], input=text, capture_output=True, env=environment, check=True
    )
    assert [row["id"] for row in rows(done.stdout.decode())] == ["µ", *KNOWN]


def test_head_gives_a_quiet_exit(here):
    (here / "in").write_text(fasta([("a", GOOD)] * 10_001))
    done = subprocess.run(
        f'"{TSIGNAL}" predict in | head -1', shell=True, capture_output=True, text=True
    )
    assert done.stdout.startswith("id\t") and done.stderr.count("\n") == 1


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_a_signal_leaves_the_earlier_output(here, number):
    (here / "out").write_text("earlier")
    with subprocess.Popen(
        [TSIGNAL, "predict", "-", "-o", "out"],
        stdin=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(
            signal.SIGINT, signal.SIG_DFL
        ),  # a background shell ignores it
    ) as process:
        process.stdin.write(fasta([("a", TRXA)] * 6000))
        process.stdin.flush()
        while not any(path.stat().st_size for path in here.glob(".tsignal-*")):
            assert process.poll() is None
            time.sleep(0.05)
        process.send_signal(number)
        assert process.wait() == 128 + number
        assert "Traceback" not in process.stderr.read()
    assert os.listdir() == ["out"] and (here / "out").read_text() == "earlier"


def test_a_full_disk_leaves_the_earlier_output(here):
    (here / "out").write_text("earlier")
    done = subprocess.run(
        [TSIGNAL, "predict", EXAMPLE, "-o", "out", "--report", "large"],
        capture_output=True,
        text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000)),
    )
    assert done.returncode == 1 and "Traceback" not in done.stderr
    assert os.listdir() == ["out"] and (here / "out").read_text() == "earlier"


def test_cuda_that_is_hidden_is_an_error():
    done = subprocess.run(
        [TSIGNAL, "predict", EXAMPLE, "--device", "cuda"],
        env=os.environ | {"CUDA_VISIBLE_DEVICES": ""},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 2 and "no GPU was found" in done.stderr


@pytest.mark.parametrize(
    ("arguments", "unwanted"),
    [
        (["--help"], "torch"),
        (["--version"], "numpy"),
        (["predict", EXAMPLE], "tsignal_plugin.training"),
    ],
)
def test_imports(arguments, unwanted):
    command = [sys.executable, "-X", "importtime", "-m", "tsignal_plugin", *arguments]
    imports = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    assert "tsignal_plugin.cli" in imports
    assert unwanted not in imports and " transformers" not in imports


def test_no_more_threads_than_granted(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(16), raising=False)
    monkeypatch.setattr(threads, "CGROUPS", tmp_path)
    for name in threads.GRANTS:
        monkeypatch.delenv(name, raising=False)
    (tmp_path / "cpu.max").write_text("max 100000\n")
    assert threads.count_threads(None) == threads.count_threads(99) == 16
    (tmp_path / "cpu.max").write_text("750000 100000\n")
    assert threads.count_threads(None) == 8
    monkeypatch.setenv("SLURM_CPUS_PER_TASK", "4")
    assert threads.count_threads(None) == 4
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (threads.count_threads(None), threads.count_threads(3)) == (1, 3)


def test_split_and_merge_give_the_outputs_of_the_whole(tsignal, here):
    odd = [("gaps", "-" + GOOD), ("none", ""), ("stop", GOOD + "*K"), ("a partial=10", GOOD)]
    (here / "in").write_text(fasta([*enumerate([GOOD, TRXA] * 9), *odd]))
    assert tsignal("split", "in", "-o", "parts", "--size", 2).out == "11\n"
    assert "not an empty folder" in tsignal("split", "in", "-o", "parts").err
    for n in range(1, 12):
        assert "no such file" in tsignal("merge", "parts").err
        tsignal(
            "predict",
            f"parts/chunk-{n}.faa",
            "--jsonl",
            f"parts/chunk-{n}.jsonl",
            "--model",
            "signalp3-hmm",
        )
    tsignal("merge", "parts", *every_output("merged"))
    tsignal("predict", "in", *every_output("whole"), "--model", "signalp3-hmm")
    for suffix in OUTPUTS.values():
        assert (here / f"merged.{suffix}").read_text() == (here / f"whole.{suffix}").read_text()

    tsignal("predict", "parts/chunk-2.faa", "--jsonl", "parts/chunk-2.jsonl")
    assert "another model_hash" in tsignal("merge", "parts").err
    (here / "parts/chunk-2.jsonl").write_text("")
    assert "not the predictions" in tsignal("merge", "parts").err
