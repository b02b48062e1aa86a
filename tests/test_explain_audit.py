"""`explain` and `audit`."""

import xml.etree.ElementTree as ET

import pytest
from support import EXAMPLE, GOOD, LPP, OMPA, TORA, TRXA, fasta, rows, swissprot

from tsignal_plugin import InputError, explain
from tsignal_plugin.labels import LABELS

# The cases of Bendtsen et al. 2004.
SFMA = "MESINEIEGIYMKLRFISSALAAALFAATGSYAAVVDGGTIHFEGELVNAACSVNTDSADQVVTLGQYRT"
CLUS = "MKTLLLLMGLLLSWESGWAISDKELQEMST"


def test_an_explanation(predictor):
    explanation = explain(LPP, "gram-negative")
    assert explanation.prediction == predictor.predict(LPP, "gram-negative")[0]
    assert sum(explanation.tracks[name] for name in LABELS) == pytest.approx([1] * 70, abs=1e-4)
    assert explanation.tracks["site"].argmax() == 19
    assert LPP[explanation.importance["type"].argmax()] == "C"
    assert explanation.importance["site"].sum() == pytest.approx(1)
    assert explanation._repr_png_().startswith(b"\x89PNG")
    assert list(explain(TRXA).importance) == ["type"]
    with pytest.raises(InputError, match="exactly one"):
        explain([GOOD, TORA])


@pytest.mark.parametrize(
    ("model", "column"),
    [("default", "site_importance"), ("signalp3-nn", "Y"), ("signalp3-hmm", "h-region")],
)
def test_the_command(tsignal, here, model, column):
    (here / "in").write_text(fasta([("other", TRXA), (r"<a>$\x$--", GOOD)]))
    table = rows(
        tsignal("explain", "in", "--id", r"<a>$\x$--", "--plot", "x.svg", "--model", model).out
    )
    assert "".join(row["residue"] for row in table) == GOOD
    assert max(float(row[column]) for row in table) > 0.02
    assert ET.parse("x.svg").getroot().tag.endswith("svg")


def test_explain_needs_one_protein(tsignal):
    assert "name one with --id" in tsignal("explain", EXAMPLE).err
    assert "no protein with the ID x" in tsignal("explain", EXAMPLE, "--id", "x").err
    assert "png, svg" in tsignal("explain", EXAMPLE, "--plot", "x.doc").err


def audit(tsignal, text, *options):
    with open("in", "w") as file:
        file.write(text)
    return {row["check"]: row["suggestion"] for row in rows(tsignal("audit", "in", *options).out)}


def test_a_wrong_start_codon(tsignal):
    found = audit(tsignal, swissprot("P0ABW5", SFMA, 22, "Bacteria; Pseudomonadota"))
    assert {"start-codon", "isoelectric-point", "disagreement"} <= found.keys()
    assert found["start-codon"].startswith("start at Met 12,")
    for organism in ("gram-", "unknown"):
        assert audit(tsignal, fasta([("a", SFMA)]), "--organism", organism) == {
            "start-codon": found["start-codon"]
        }


def test_a_rare_residue(tsignal):
    found = audit(tsignal, f">CLUS_BOVIN|EUKARYA|SP|0\n{CLUS}\n{'S' * 22}{'O' * 8}\n")
    assert found == dict.fromkeys(["rare-residue", "disagreement"], "annotate as SP, cut after A19")


def test_a_propeptide(tsignal):
    albumin = "MKWVTFISLLFLFSSAYSRGVFRRDAHKSEVAHRFKDLGEENFKALVLIAFAQYLQQCPF"
    assert (
        audit(tsignal, swissprot("P02768", albumin, 24))["propeptide"]
        == "annotate as SP, cut after S18"
    )


def test_sound_and_missing_annotations(tsignal):
    sound = (
        swissprot("A", GOOD, 24)
        + swissprot("B", OMPA, 21, "Bacteria")
        + swissprot("C", TRXA)
        + swissprot("D", GOOD, "?")
    )
    assert audit(tsignal, sound) == {}
    assert audit(tsignal, swissprot("A", GOOD)) == {"disagreement": "annotate as SP, cut after A24"}
