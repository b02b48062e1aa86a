"""DeepSig's command line, with its GFF3 and its older four columns."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tsignal_plugin.shims.common import Parser, any_peptide, gff_row, load

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Result

ORGANISMS = {"euk": "eukarya", "gramp": "gram-positive", "gramn": "gram-negative"}
EVIDENCE = "evidence=ECO:0000256"  # a match to a sequence model, asserted automatically


def _gff3(result: "Result") -> str:
    p, k, length = (
        result.prediction,
        result.prediction.signal_length or 0,
        len(result.protein.sequence),
    )
    score = str(round(float(any_peptide(p)), 2))
    peptide = gff_row(p.id, "DeepSig", "Signal peptide", 1, k, score, EVIDENCE) if k else ""
    return peptide + gff_row(p.id, "DeepSig", "Chain", k + 1, max(length, 1), last=EVIDENCE)


def _four_columns(result: "Result") -> str:
    p = result.prediction
    if p.signal_length:
        return f"{p.id}\tSignalPeptide\t{any_peptide(p):.2f}\t{p.signal_length}\n"
    return f"{p.id}\tOther\t{p.probability:.2f}\t-\n"


def main(argv: Sequence[str], four_columns: bool = False) -> None:
    parser = Parser("DeepSig", ["--version"], "1.2.5", prog="deepsig")
    parser.add_argument("-f", "--fasta", required=True)
    parser.add_argument("-o", "--outf", required=True)
    parser.add_argument("-k", "--organism", choices=ORGANISMS, required=True)
    parser.add_argument("-m", "--outfmt", choices=["gff3"])
    parser.add_argument("-t", "--threads", type=int)
    arguments = parser.parse_args(argv)

    from tsignal_plugin.outputs import open_outputs
    from tsignal_plugin.reading.formats import read_inputs

    layout = _four_columns if four_columns and not arguments.outfmt else _gff3
    with open_outputs([arguments.outf], [arguments.fasta]) as (file,):
        proteins = read_inputs([arguments.fasta])
        predictor = load("DeepSig", "default", ORGANISMS[arguments.organism], arguments.threads)
        file.writelines(map(layout, predictor.results(proteins)))
