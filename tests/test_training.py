"""`tsignal train`, `crossval` and `evaluate`, on a toy grammar of signal peptides."""

import gzip
import json
import math
import random
import subprocess

import numpy as np
import pytest
import torch
from safetensors.torch import load_file
from support import RESIDUES, TSIGNAL, rows
from tiny import save_encoder

from tsignal_plugin import InputError, predict
from tsignal_plugin.files import sha256
from tsignal_plugin.reading.labelled import Record, read_labelled
from tsignal_plugin.training import metrics
from tsignal_plugin.training.data import Unlabelled, split_validation
from tsignal_plugin.training.examples import ANY_MATURE, from_teacher

RECIPE = """
base = "{base}"
epochs = 6
encoder_rate = 2e-3
decoder_rate = 6e-3
validation = 0.2
taught = 30
[decoder]
width = 24
position_width = 8
layers = 1
feed_forward = 32
[screen]
width = 8
epochs = 2
asked = 20
validation = 0.5
"""


def toy_records(count, seed=0):
    generator = random.Random(seed)
    for number in range(count):
        peptide = (
            "MK" + "".join(generator.choices("LVF", k=generator.randint(6, 12))) + "AQA"
            if number % 2
            else ""
        )
        mature = "".join(generator.choices("DEKRSTNGP", k=28 - len(peptide)))
        group = ("EUKARYA", "NEGATIVE")[number // 2 % 2]
        header = f"p{number}|{group}|{'SP' if peptide else 'NO_SP'}|{number % 3}"
        yield header, "M" + (peptide + mature)[1:], "S" * len(peptide) + "O" * len(mature)


@pytest.fixture(scope="module")
def toy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("toy")
    save_encoder(folder / "bert", "bert")
    (folder / "recipe.toml").write_text(RECIPE.format(base=folder / "bert"))
    (folder / "data").write_text(
        "".join(">{}\r\n{}\r\n{}\r\n".format(*r) for r in toy_records(300))
    )
    (folder / "pool").write_text(
        "group\tsequence\n" + "".join(f"NEGATIVE\t{r[1]}\n" for r in toy_records(400, 1))
    )
    return folder


def options(toy, *more):
    return [
        toy / "data",
        "--recipe",
        toy / "recipe.toml",
        "--device",
        "cpu",
        "--threads",
        "1",
        *more,
    ]


@pytest.fixture(autouse=True)
def keep_threads():
    before = torch.get_num_threads()
    yield
    torch.set_num_threads(before)


def test_a_killed_run_resumes_to_the_same_weights(tsignal, here, toy):
    assert tsignal("train", *options(toy, "-o", "whole")).code == 0
    command = [TSIGNAL, "train", *options(toy, "-o", "killed", "--save-every", "0")]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        # Late enough that the weight average has begun.
        for line in process.stderr:
            words = line.replace(",", "").split()
            if words[0] == "step" and int(words[1]) > 0.8 * int(words[3]):
                process.kill()
                break
    assert not (here / "killed" / "config.json").exists()
    assert "resuming at step" in tsignal("train", *options(toy, "-o", "killed")).err
    assert sha256(here / "killed/network-0.safetensors") == sha256(
        here / "whole/network-0.safetensors"
    )

    state = torch.load("whole/state/checkpoint.pt", weights_only=True)
    name = "decoders.0.output.weight"
    assert state["averaged"] > 1 and not state["average"][name].equal(state["weights"][name])
    assert load_file("whole/network-0.safetensors")[name].equal(state["average"][name].half())
    assert (
        "other data or settings"
        in tsignal("train", *options(toy, "-o", "whole", "--set", "seed=1")).err
    )


def test_crossval_with_a_teacher_a_screen_and_a_join(tsignal, here, toy):
    files = {
        p.name: {"size": p.stat().st_size, "sha256": sha256(p), "path": str(p)}
        for p in (toy / "bert").iterdir()
    }
    (here / "site.json").write_text(
        json.dumps({"format_version": 1, "models": {"tiny": {"role": "encoder", "files": files}}})
    )
    site = ["--registry", "site.json", "--cache", "cache"]
    frozen = options(
        toy,
        *site,
        "-o",
        "frozen",
        "--set",
        "base=tiny",
        "--set",
        "frozen=true",
        "--set",
        "decoders=2",
    )
    assert tsignal("crossval", *frozen, "--no-test").code == 0
    assert not list(here.glob("frozen/**/calls.tsv.gz"))
    assert not any(
        name.startswith("encoder") for name in load_file("frozen/fold-0/network-0.safetensors")
    )
    student = options(
        toy, *site, "-o", "student", "--teacher", "frozen", "--unlabelled", toy / "pool"
    )
    assert tsignal("crossval", *student).code == 0
    assert tsignal("crossval", *frozen, "--join", "student").code == 0

    config = json.loads((here / "frozen/fold-0/config.json").read_text())
    assert (len(config["networks"]), config["partitions"], bool(config["screen"])) == (
        2,
        ["1", "2"],
        True,
    )
    for model in ("student", "frozen"):
        with gzip.open(f"{model}/calls.tsv.gz", "rt") as file:
            assert len(rows(file.read())) == 300
        summary = tsignal("evaluate", f"{model}/calls.tsv.gz", toy / "data").out.split(
            "whole set: F1 "
        )[1]
        assert float(summary.split()[0]) > 0.9

    (here / "frozen/fold-1/config.json").replace("frozen/fold-0/config.json")
    assert "trained on partition 0, the test" in tsignal("crossval", *student).err


@pytest.mark.parametrize(("recipe", "steps"), [("signalp3-nn", 40), ("signalp3-hmm", 2)])
def test_signalp3_learns(tsignal, here, toy, recipe, steps):
    assert (
        tsignal(
            "train", toy / "data", "--recipe", recipe, "--set", f"steps={steps}", "-o", "model"
        ).code
        == 0
    )
    test = list(toy_records(40, seed=2))
    predictions = predict([sequence for _, sequence, _ in test], "eukarya", model=here / "model")
    assert (
        sum(
            (p.signal_length or 0) == r[2].count("S")
            for p, r in zip(predictions, test, strict=True)
        )
        >= 36
    )


def test_a_folder_with_other_files_is_left_alone(tsignal, here, toy):
    (here / "config.json").write_text("mine")
    assert "neither an empty folder" in tsignal("train", *options(toy, "-o", ".")).err
    assert (
        "decoder.size" in tsignal("train", *options(toy, "-o", "x", "--set", "decoder.size=1")).err
    )


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (">a\nMKL\nIII\n", "line 1: expected a header"),
        (">a|PLANT|SP|0\nMKL\nSSO\n", "unknown group 'PLANT'"),
        (">a|EUKARYA|SP|0\nMKL\nSSO\n>b|EUKARYA|SP|0\nMKL\n", "line 4: b needs one line"),
        (">a|NEGATIVE|LIPO|0\nMKL\nSSO\n", "a run of L"),
        (">a|EUKARYA|NO_SP|0\nMKL\nISI\n", "only I, M and O"),
    ],
)
def test_bad_labels_name_their_line(tmp_path, text, message):
    (tmp_path / "data").write_text(text)
    with pytest.raises(InputError, match=message):
        read_labelled([tmp_path / "data"])


def test_homologues_stay_on_one_side_of_the_validation_split():
    generator, records = random.Random(0), []
    for family in range(60):
        founder = "".join(generator.choices(RESIDUES, k=70))
        records += [
            Record(str(family), "eukarya", "OTHER", "0", founder[: 70 - i], "") for i in range(4)
        ]
    training, validation = ({r.id for r in side} for side in split_validation(records, 0.3))
    assert training and validation and not training & validation


def test_the_targets_of_a_teacher():
    kinds, sites = np.float32([0.2, 0, 0.8, 0, 0, 0]), np.float32([0, 0.25, 0.75, 0])
    targets = from_teacher(Unlabelled("archaea", "MKLC"), kinds, sites).targets
    assert targets[:, 1] == pytest.approx([0.8, 0.8, 0.6, 0])
    assert targets[:, ANY_MATURE] == pytest.approx([0.2, 0, 0.2, 0.6])


def test_scores_against_worked_values():
    def pair(true, site, called, called_site):
        return metrics.Pair(
            Record("", "gram-negative", true, "0", "", "S" * site + "O"), called, called_site
        )

    pairs = [
        pair("SP", 20, "SP", 20),
        pair("SP", 20, "SP", 22),
        pair("SP", 20, "OTHER", 0),
        pair("LIPO", 18, "SP", 18),
    ]
    sp, lipo = metrics.cells(pairs + [pair("OTHER", 0, "OTHER", 0)] * 4)
    assert sp.precision == sp.recall == sp.f1 == pytest.approx((1 / 3, 1 / 3, 2 / 3, 2 / 3))
    assert (sp.mcc1, sp.mcc2) == pytest.approx((8 / math.sqrt(2 * 3 * 4 * 5), 7 / 15))
    assert metrics.weighted([sp, lipo]).f1 == pytest.approx(0.5 * 3 / 4)
    assert metrics.calibration_error(
        [(0.95, True), (0.95, False), (0.6, True), (1, True)]
    ) == pytest.approx((0.9 + 0.4) / 4)
