"""Files as users save them give the clean result, or one line that names the cause."""

import bz2
import gzip
import io
import lzma
import tracemalloc
import zipfile

import pytest
import xopen
from Bio import SeqIO
from Bio.Seq import Seq
from Bio.SeqFeature import BeforePosition, SeqFeature, SimpleLocation
from Bio.SeqRecord import SeqRecord
from hypothesis import given
from hypothesis import strategies as st
from support import GOOD, RESIDUES, TRXA, fasta, swissprot

from tsignal_plugin import InputError
from tsignal_plugin.reading.formats import read_proteins
from tsignal_plugin.reading.protein import FRAGMENT, GAPS, INTERNAL_STOP, NUCLEOTIDE, clean

CLEAN = fasta([("a first", GOOD), ("b", TRXA)])
DNA = "ATGGCCCTGTGGATGCGCCTCCTGCCCCTGCTGGCGCTG"


def read(folder, content, name="x.dat"):
    (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return [(p.id, p.sequence, p.notes) for p in read_proteins(folder / name)]


def word_file():
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("word/document.xml", "\n" + CLEAN)
    return buffer.getvalue()


SAME = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": "\ufeff" + CLEAN,
    "two files with a bom each": f"\ufeff>a\n{GOOD}\n\ufeff>b\n{TRXA}\n",
    "no final newline": CLEAN.rstrip(),
    "blank lines and trailing spaces": "\n" + CLEAN.replace("\n", " \t\n\n"),
    "indented": CLEAN.replace(">", "  >"),
    "title": "My proteins\n# from a colleague\n; and more\n" + CLEAN,
    "lower case": CLEAN.lower(),
    "numbered": f">a\n  1 {GOOD[:10]} {GOOD[10:20]}\n 21 {GOOD[20:]} 54\n>b\n{TRXA}\n",
    "no-break spaces": CLEAN.replace("LL", "L\xa0L"),
    "final stops": fasta([("a", GOOD + "*"), ("b", TRXA + ".")]),
    "latin-1 description": CLEAN.replace("first", "µ").encode("latin-1"),
    "gzip": gzip.compress(CLEAN.encode()),
    "two gzip members": b"".join(gzip.compress(x.encode()) for x in (CLEAN[:30], CLEAN[30:])),
    "bzip2": bz2.compress(CLEAN.encode()),
    "xz": lzma.compress(CLEAN.encode()),
    "zstd": xopen.zstd.compress(CLEAN.encode()),
}


@pytest.mark.parametrize("form", SAME)
def test_same_as_clean(tmp_path, form):
    assert read(tmp_path, SAME[form]) == [("a", GOOD, ()), ("b", TRXA, ())]


def test_the_name_and_path_do_not_matter(tmp_path):
    deep = tmp_path / ("é " * 60) / ("x" * 200)
    deep.mkdir(parents=True)
    assert read(deep, CLEAN, "unzipped by a browser.gz") == read(tmp_path, CLEAN)


@given(st.text(RESIDUES, max_size=200), st.data())
def test_layout_never_changes_a_sequence(sequence, data):
    fillers = st.sampled_from(["", "", " ", "\t", "10 ", "\xa0"])
    text = "".join(
        data.draw(fillers) + data.draw(st.sampled_from([r, r.lower()])) for r in sequence
    )
    assert clean("a", "a", text).sequence == sequence


@pytest.mark.parametrize(
    ("header", "text", "sequence", "notes"),
    [
        ("a", GOOD[:30] + "*" + GOOD[30:], GOOD[:30] + "*" + GOOD[30:], (INTERNAL_STOP,)),
        ("a", "--" + GOOD[:9] + "-." + GOOD[9:] + "*--", GOOD, (GAPS,)),
        ("a", GOOD[1:], GOOD[1:], (FRAGMENT,)),
        ("a # 1 # 9 # 1 # ID=1_1;partial=10;", GOOD, GOOD, (FRAGMENT,)),
        ("a # 1 # 9 # 1 # ID=1_1;partial=00;", GOOD, GOOD, ()),
        ("a ORF type:5prime_partial len:54", GOOD, GOOD, (FRAGMENT,)),
        ("a ORF type:internal len:54", GOOD, GOOD, (FRAGMENT,)),
        ("a g1~~a ORF type:complete len:54 (+),score=3.1 t1:1-162(+)", GOOD, GOOD, ()),
        ("a", "MAGTC", "MAGTC", ()),
        ("a", "", "", ()),
    ],
)
def test_notes(tmp_path, header, text, sequence, notes):
    assert read(tmp_path, fasta([(header, text)])) == [("a", sequence, notes)]


def test_prodigal_marks_the_contig_edge_not_the_terminus(tmp_path):
    """On the reverse strand, it is the right edge that cuts off the start."""
    headers = [f"a # 1 # 9 # -1 # ID=1_1;partial={flags};" for flags in ("01", "00")]
    assert [notes for *_, notes in read(tmp_path, fasta((h, GOOD) for h in headers))] == [
        (FRAGMENT,),
        (),
    ]


def test_one_protein_like_dna_does_not_stop_a_proteome(tmp_path):
    assert read(tmp_path, fasta([("silk", "GAGAGTGAGAGC" * 3)]) + CLEAN)[0][2] == (NUCLEOTIDE,)


REFUSED = {
    "dna": (fasta([("a", DNA)]), "DNA or RNA.*call genes first"),
    "rna": (fasta([("a", DNA.replace("T", "u"))]), "DNA or RNA"),
    "chromosome": (">chr\n" + f"{DNA}\n" * 120_000, "DNA or RNA"),
    "fastq": ("@read\nACGT\n+\n>>>>\n", "FASTQ.*tsignal reads"),
    "word": (word_file(), "not plain UTF-8 text.*tsignal reads"),
    "rtf": ("{\\rtf1\n" + CLEAN, "not plain UTF-8 text"),
    "utf-16": (CLEAN.encode("utf-16"), "UTF-16"),
    "no header": (GOOD, "no line starts with '>'"),
    "first header lost": (f"{GOOD}\n{CLEAN}", "before the first '>'"),
    "truncated gzip": (gzip.compress(CLEAN.encode())[:-20], "truncated"),
    "damaged xz": (lzma.compress(CLEAN.encode())[:30] + bytes(200), "damaged"),
    "question mark": (fasta([("odd", "MK?L")]), r"record odd holds '\?'"),
    "sharp s": (fasta([("odd", "MKßL")]), "record odd holds 'ß'"),
    "latin-1 id": (fasta([("µ", GOOD)]).encode("latin-1"), "not UTF-8"),
    "too long": (fasta([("big", "MK" * 500_001)]), "big is past the limit of 1,000,000"),
}


@pytest.mark.parametrize("form", REFUSED)
def test_refused(tmp_path, form):
    content, message = REFUSED[form]
    with pytest.raises(InputError, match=f"x.dat.*{message}"):
        read(tmp_path, content)


def test_a_gigabyte_line_is_refused_in_bounded_memory(tmp_path):
    bomb = gzip.compress(b">big\n") + gzip.compress(b"M" * 10**7) * 100
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="limit"):
            read(tmp_path, bomb)
        assert tracemalloc.get_traced_memory()[1] < 50e6
    finally:
        tracemalloc.stop()


def genome(format, annotated=True):
    def cds(start=0, **tags):
        return SeqFeature(
            SimpleLocation(start, len(DNA), 1), "CDS", qualifiers={k: [v] for k, v in tags.items()}
        )

    features = [
        cds(protein_id="AAA1.1", locus_tag="b1", translation=GOOD),
        cds(BeforePosition(0), locus_tag="b2", translation=TRXA),
        cds(locus_tag="b3", pseudo=""),
        cds(locus_tag="b4"),
    ]
    record = SeqRecord(
        Seq(DNA), "X1", "X1", features=features * annotated, annotations={"molecule_type": "DNA"}
    )
    return record.format(format)


@pytest.mark.parametrize("format", ["genbank", "embl"])
def test_a_row_for_each_cds(tmp_path, format):
    expected = [("AAA1.1", GOOD, ()), ("b2", TRXA, (FRAGMENT,)), ("b4", GOOD[:13], ())]
    assert read(tmp_path, genome(format)) == expected
    assert read(tmp_path, "A title\r\n\r\n" + genome(format).replace("\n", "\r\n")) == expected
    with pytest.raises(InputError, match="truncated"):
        read(tmp_path, genome(format)[:-10])
    with pytest.raises(InputError, match="no CDS"):
        read(tmp_path, genome(format, annotated=False))


def test_genpept(tmp_path):
    record = SeqRecord(Seq(GOOD), "NP_1.1", "NP_1", annotations={"molecule_type": "protein"})
    SeqIO.write(record, tmp_path / "x.gp", "genbank")
    assert read(tmp_path, (tmp_path / "x.gp").read_bytes()) == [("NP_1.1", GOOD, ())]


def test_swissprot(tmp_path):
    assert read(tmp_path, swissprot("P01308", GOOD)) == [("P01308", GOOD, ())]
