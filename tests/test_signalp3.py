"""SignalP 3.0's two predictors, and the regions of every model's calls."""

import itertools
import math

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from support import GOOD, LPP, OMPA, RESIDUES, TORA, TRXA

from tsignal_plugin import InputError, Predictor
from tsignal_plugin.labels import ORGANISMS
from tsignal_plugin.model.decoder import number_residues
from tsignal_plugin.model.hmm import HMM, State
from tsignal_plugin.model.signalp3_nn import measures, y_score
from tsignal_plugin.regions import peptide_regions


def test_posteriors_against_enumeration():
    torch.manual_seed(0)
    states = [
        State("a", "x", ["a", "b"], first=True, last=False),
        State("b", "y", ["b", "c", "a"]),
        State("c", "x", ["c"], first=True),
    ]
    hmm = HMM(states).requires_grad_(False)
    for weight in hmm.parameters():
        weight.normal_()
    transitions, emissions = (x.exp().numpy() for x in hmm.log_probabilities())
    sequence, expected = "MKXLA", np.zeros((5, 3))
    for path in itertools.product(range(3), repeat=5):
        chance = math.prod(transitions[a, b] for a, b in itertools.pairwise((-1, *path))) * (
            path[-1] != 0
        )
        for state, residue in zip(path, sequence, strict=True):
            chance *= 1 if residue == "X" else emissions[int(state == 1), RESIDUES.index(residue)]
        expected[range(5), path] += chance
    beside_a_longer_one = hmm.posteriors(number_residues([sequence, "MKLAAAAA"]))[0, :5]
    assert beside_a_longer_one.numpy() == pytest.approx(expected / expected[0].sum(), abs=1e-6)


def test_y_and_d_against_worked_values():
    c, s = np.float32([0, 0.1, 0.2, 0.9, 0.1]), np.float32([1, 0.8, 0.6, 0.2, 0])
    y, reversed_y = y_score(torch.from_numpy(c), torch.tensor(np.stack([s, s[::-1]])), 2).numpy()
    # The falls in S: 1 - 0.9, 1 - 0.7, 0.9 - 0.4, 0.7 - 0.1 and 0.4 - 0.
    assert y == pytest.approx(np.sqrt([0, 0.03, 0.1, 0.54, 0.04]))
    found = measures({"C": c, "S": s, "Y": y})
    assert (found["Smean"], found["D"]) == pytest.approx((0.8, (math.sqrt(0.54) + 0.8) / 2))
    assert not reversed_y.any()


@pytest.mark.parametrize("model", ["signalp3-nn", "signalp3-hmm"])
def test_the_models_that_ship(model):
    predictor = Predictor(model)
    assert predictor.predict(GOOD, "eukarya")[0].signal_length == 24
    for organism in ORGANISMS:
        secreted, soluble, *others = predictor.predict(
            [OMPA, TRXA, LPP, TORA, "M" + "X" * 11], organism
        )
        assert (secreted.signal_length, soluble.prediction) == (21, "OTHER")
        assert all(
            p.probabilities["SP"] + p.probabilities["OTHER"] == pytest.approx(1) for p in others
        )
    with pytest.raises(InputError, match="topology"):
        Predictor(model, topology=True)


def parts(sequence, kind, length):
    return {r.name: sequence[r.start - 1 : r.end] for r in peptide_regions(sequence, kind, length)}


def test_regions_of_known_peptides():
    assert parts(OMPA, "SP", 21) == {
        "n-region": "MKKT",
        "h-region": "AIAIAVALAGFATV",
        "c-region": "AQA",
    }
    lipoprotein = parts(LPP, "LIPO", 20)
    assert (lipoprotein["lipobox"], lipoprotein["lipid-modified cysteine"]) == ("LAG", "C")
    motif = peptide_regions(TORA, "TAT", 39)[-1]
    assert (motif.name, motif.start, motif.end) == ("twin-arginine motif", 11, 12)


@given(
    st.text(RESIDUES + "RRRRX", min_size=6, max_size=70),
    st.sampled_from(["SP", "LIPO", "TAT", "TATLIPO"]),
    st.data(),
)
def test_three_regions_tile_any_peptide(sequence, kind, data):
    length = data.draw(st.integers(5, len(sequence) - 1))
    pieces = list(parts(sequence, kind, length).values())[:3]
    assert all(pieces) and "".join(pieces) == sequence[:length]
