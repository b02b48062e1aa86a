"""`predict` and `Predictor`, with the weights that ship."""

import doctest
import itertools
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import pydantic
import pytest
import torch
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from support import ATPF, EXAMPLE, GOOD, KNOWN, LPP, OMPA, PILIN, RESIDUES, TORA, TRXA, mutants

import tsignal_plugin.predictor
from tsignal_plugin import ChoiceError, InputError, Predictor, predict
from tsignal_plugin.labels import ORGANISMS
from tsignal_plugin.predictor import NEEDS_MATURE, TOO_SHORT


def calls(predictions):
    return [(p.prediction, p.signal_length) for p in predictions]


def assert_close(these, those, tolerance):
    assert calls(these) == calls(those)
    for a, b in zip(these, those, strict=True):
        assert a.probabilities == pytest.approx(b.probabilities, abs=tolerance)


def test_the_docstring():
    assert doctest.testmod(tsignal_plugin.predictor) == (0, 1)


@pytest.mark.parametrize("organism", ["gram-negative", "unknown"])
def test_known_proteins(predictor, organism):
    assert calls(predictor.predict([OMPA, LPP, TORA, PILIN, TRXA, ATPF], organism)) == [
        ("SP", 21), ("LIPO", 20), ("TAT", 39), ("PILIN", 6), ("OTHER", None), ("OTHER", None),
    ]  # fmt: skip


@pytest.mark.parametrize(
    ("records", "ids"),
    [
        (GOOD, ["1"]),
        (Seq(GOOD), ["1"]),
        (SeqRecord(Seq(GOOD)), ["1"]),
        (SeqRecord(Seq(GOOD), "ins"), ["ins"]),
        ([GOOD, Seq(GOOD), GOOD.lower(), GOOD + "."], ["1", "2", "3", "4"]),
        ({"a": GOOD, "b c": SeqRecord(Seq(GOOD), "other")}, ["a", "b c"]),
        ([], []),
    ],
)
def test_forms_of_records(predictor, records, ids):
    assert [(p.id, p.signal_length) for p in predictor.predict(records)] == [(i, 24) for i in ids]


def test_a_path_is_a_file(predictor):
    expected = predictor.predict(SeqIO.parse(EXAMPLE, "fasta"))
    assert [p.id for p in expected] == list(KNOWN)
    assert predictor.predict(EXAMPLE) == predictor.predict(str(EXAMPLE)) == expected
    for name in ("x.faa", "PROTEOME.FASTA", ["x.faa"]):
        with pytest.raises(InputError, match="no such file"):
            predictor.predict(name)


def test_predictions_are_frozen_and_travel(predictor):
    (p,) = predictor.predict(GOOD)
    with pytest.raises(pydantic.ValidationError):
        p.signal_length = 3
    assert pickle.loads(pickle.dumps(p)) == p


def test_organism_spellings(predictor):
    for alias, name in [("EUK", "eukarya"), ("gram-", "gram-negative"), ("Other", "unknown")]:
        assert predictor.predict(LPP, alias) == predictor.predict(LPP, name)
    with pytest.raises(ChoiceError, match="gram-negative, gram-positive") as error:
        predict(GOOD, "plant")
    assert pickle.loads(pickle.dumps(error.value)).choices == ORGANISMS


def test_eukarya_gets_only_sp_or_other(predictor):
    for p in predictor.predict([LPP, TORA, PILIN, TRXA], "eukarya"):
        assert p.probabilities["SP"] + p.probabilities["OTHER"] == pytest.approx(1, abs=1e-5)


def test_odd_residues_and_long_proteins(predictor):
    odd = [GOOD[:39] + residue + GOOD[40:] for residue in "BZJXUO*"]
    assert set(calls(predictor.predict([*odd, GOOD + "A" * 35_000]))) == {("SP", 24)}


def test_short_proteins(predictor):
    *tiny, peptide = predictor.predict(["M", "MKK", "", GOOD[:24]])
    assert {(p.prediction, p.note) for p in tiny} == {("OTHER", TOO_SHORT)}
    assert (peptide.signal_length or 0) < 24
    assert peptide.note == NEEDS_MATURE


ARCHAEAL = (
    "MKIKEFLKTKKGASGIGTLIVFIAMVLVAAVAASVLINTSGFLQQKASTTGKESTEQVASGLLLNGITGS"  # UniProt Q9C4R3
)
BORDERLINE = "MAFRLFAGITGRQLLAGGAALGGTGLAGSLIQTESERLQATEAQVQFHTSSIHPTPVGFSPWQIRNDYPT"


@given(
    st.sampled_from([*KNOWN.values(), ARCHAEAL, BORDERLINE]),
    st.integers(0, 70),
    st.text(RESIDUES + "X", max_size=40),
    st.sampled_from(ORGANISMS),
)
def test_type_and_site_always_agree(predictor, start, length, rest, organism):
    sequence = "M" + start[1:length] + rest
    for p, protein in zip(
        predictor.predict([sequence, start], organism), [sequence, start], strict=True
    ):
        assert sum(p.probabilities.values()) == pytest.approx(1, abs=1e-4)
        assert p.probability == p.probabilities[p.prediction]
        if p.prediction == "OTHER":
            assert (p.signal_length, p.site_probability, p.regions) == (None, None, ())
            continue
        assert 1 <= p.signal_length < len(protein)
        sites = [p.site_probability, *(site.probability for site in p.alternative_sites)]
        assert sites == sorted(sites, reverse=True)
        assert sum(sites) <= 1 + 1e-5


def test_order_batches_and_threads_do_not_matter(predictor, monkeypatch):
    proteins = dict(enumerate(mutants(90)))
    expected = predictor.predict(proteins)
    shuffled = random.Random(0).sample(list(proteins), len(proteins))
    other = Predictor(threads=1, device="cpu")
    other.model.batch_size = 1
    monkeypatch.setattr(tsignal_plugin.predictor, "CHUNK", 7)
    again = sorted(other.predict({i: proteins[i] for i in shuffled}), key=lambda p: int(p.id))
    assert_close(again, expected, 0.02)


def test_the_tuned_path_agrees_with_plain_fp32(predictor):
    proteins = mutants(150, seed=1)
    exact = Predictor(precision="fp32", screen=False, device="cpu")
    assert_close(predictor.predict(proteins), exact.predict(proteins), 0.08)


def test_threshold_trades_recall_for_precision():
    proteins = mutants(60, changes=9)
    counts = []
    for threshold in (0.02, 0.5, 0.999):
        predictions = predict(proteins, threshold=threshold)
        assert all(
            (p.prediction != "OTHER") == (1 - p.probabilities["OTHER"] >= threshold)
            for p in predictions
        )
        counts.append(sum(p.prediction != "OTHER" for p in predictions))
    assert counts[0] > counts[1] > counts[2]
    with pytest.raises(InputError, match="threshold"):
        Predictor(threshold=50)


@pytest.mark.parametrize(
    ("settings", "screened"),
    [
        ({}, True),
        ({"screen": False}, False),
        ({"threshold": 0.1}, False),
        ({"topology": True}, False),
    ],
)
def test_what_reaches_the_full_model(settings, screened):
    predictor, seen = Predictor(**settings), []
    score = predictor.model.score
    predictor.model.score = lambda heads, *rest: seen.extend(heads) or score(heads, *rest)
    assert len(predictor.predict([OMPA, TRXA, OMPA + "AAA"] * 700)) == 2100
    assert seen == [OMPA[:70]] + [TRXA[:70]] * (not screened)


def test_streaming_reads_only_a_little_ahead(predictor):
    source = (TRXA for _ in range(10**6))
    assert len(list(itertools.islice(predictor.stream(source), 5))) == 5
    assert sum(1 for _ in source) > 900_000


def test_threads_can_share_a_predictor(predictor):
    before = torch.get_num_threads()
    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(predictor.predict, [EXAMPLE] * 3)) == [predictor.predict(EXAMPLE)] * 3
    assert torch.get_num_threads() == before


def test_topology_tells_an_anchor_from_a_soluble_protein():
    anchored, soluble, secreted = predict([ATPF, TRXA, OMPA], "gram-", topology=True)
    assert "membrane" in [region.name for region in anchored.topology]
    assert [(r.name, r.start, r.end) for r in soluble.topology] == [("inside", 1, 70)]
    assert [(r.name, r.start, r.end) for r in secreted.topology] == [("outside", 22, 70)]


def test_a_batch_is_halved_when_memory_runs_out():
    predictor = Predictor(precision="fp32", device="cpu")
    proteins = mutants(40)
    expected = predictor.predict(proteins)
    encode = predictor.model.fast[0]

    def small_memory(heads):
        if len(heads) > 3:
            raise torch.OutOfMemoryError
        return encode(heads)

    predictor.model.fast[0] = small_memory
    assert_close(predictor.predict(proteins), expected, 1e-4)


@pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")
def test_cuda_agrees_with_the_cpu():
    proteins = mutants(2000)
    gpu = Predictor(device="cuda")
    assert (gpu.run.device, gpu.run.precision) == ("cuda", "fp16")
    assert_close(gpu.predict(proteins), predict(proteins, device="cpu", precision="fp32"), 0.02)
