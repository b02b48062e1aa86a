"""Time the whole `tsignal predict` command beside the paper's encoder, and DeepSig if given."""

import argparse
import os
import sys
import tempfile
import time
from pathlib import Path

import torch
from common import TSIGNAL, evenly, header, row, timed, write_fasta

from tsignal_plugin import Predictor
from tsignal_plugin.reading.formats import read_inputs
from tsignal_plugin.reading.protein import Protein

LIBRARIES = (
    "import torch, safetensors.torch, Bio.SeqIO, pydantic.main, tqdm, xopen, os; os._exit(0)"
)


def matrix_share(proteins: list[Protein], seconds: float) -> str:
    """The default encoder's products in one core's run, against that core's best product."""
    predictor = Predictor(device="cpu")
    torch.set_num_threads(1)
    heads = list({protein.head for protein in proteins})
    passed = set(heads) - predictor.model.settle(heads, "unknown").keys()
    encoder = predictor.model.networks[0].encoder
    per_token = 2 * sum(w.numel() for w in encoder.blocks.parameters() if w.dim() == 2)
    reached = per_token * sum(len(head) + 2 for head in passed) / seconds / 1e9

    size, precision = 1536, predictor.run.precision
    a = torch.rand(size, size).to(torch.bfloat16 if precision == "bf16" else torch.float32)
    if precision == "int8":
        a, scales = (a * 60).to(torch.uint8), torch.ones(size)
        packed = torch.ops.onednn.qlinear_prepack(a.to(torch.int8), None)
        rest = (
            1.0,
            0,
            packed,
            scales,
            torch.zeros(size).long(),
            None,
            1.0,
            0,
            torch.float32,
            "none",
            [],
            "",
        )
    times = []
    for _ in range(10):
        start = time.perf_counter()
        torch.ops.onednn.qlinear_pointwise(a, *rest) if precision == "int8" else a @ a
        times.append(time.perf_counter() - start)
    peak = 2 * size**3 / min(times) / 1e9
    return (
        f"{len(passed):,} of {len(proteins):,} proteins reach the encoder. Over the whole "
        "command, its products "
        f"come to {reached:.0f} G operations a second, {reached / peak:.0%} of one core's "
        f"{precision} peak of {peak:.0f}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("proteomes", nargs="+")
    parser.add_argument("--models", nargs="+", default=["default"], metavar="NAME[:SAMPLE]")
    parser.add_argument("--cores", nargs="+", type=int, default=[1, 2])
    parser.add_argument("--device", choices=["cpu", "cuda"], default="cpu")
    parser.add_argument("--deepsig", help="the path of an installed deepsig command")
    arguments = parser.parse_args()
    proteins = list(read_inputs(arguments.proteomes))

    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)

        def sample(count: int) -> Path:
            return write_fasta(
                folder / f"{count}.faa",
                (p.sequence.replace("*", "X") for p in evenly(proteins, count)),
            )

        most = max(arguments.cores)
        for what, command in {
            "--help": [TSIGNAL, "--help"],
            "importing the libraries": [sys.executable, "-c", LIBRARIES],
        }.items():
            print(f"{what}: {min(timed(command, most).seconds for _ in range(3)):.2f} s")

        header(
            "Program",
            "Cores",
            "Proteins",
            "Seconds",
            "Proteins a second",
            "Times the paper's encoder",
            "One protein, s",
            "Peak MB",
        )
        share, start_up = "", {}
        for cores in arguments.cores:
            script = Path(__file__).with_name("paper_encoder.py")
            paper = timed([sys.executable, script, arguments.device], cores)
            base = float(paper.output)
            row(
                "the paper's encoder",
                cores,
                64,
                f"{64 / base:.1f}",
                f"{base:.2f}",
                1,
                "",
                round(paper.megabytes),
            )

            programs = []
            for model, _, size in (spec.partition(":") for spec in arguments.models):
                command = [
                    TSIGNAL,
                    "predict",
                    "--model",
                    model,
                    "--device",
                    arguments.device,
                    "-o",
                    os.devnull,
                ]
                programs.append((model, command, int(size or len(proteins))))
            if arguments.deepsig:
                programs.append(
                    (
                        "DeepSig",
                        [arguments.deepsig, "-k", "gramn", "-t", cores, "-o", folder / "out", "-f"],
                        400,
                    )
                )
            for program, command, count in programs:
                if program not in start_up:
                    start_up[program] = min(
                        timed([*command, sample(1)], most).seconds for _ in range(2)
                    )
                inputs = arguments.proteomes if count == len(proteins) else [sample(count)]
                seconds, megabytes, _ = timed([*command, *inputs], cores)
                rate = count / seconds
                row(
                    program,
                    cores,
                    f"{count:,}",
                    f"{seconds:.1f}",
                    f"{rate:,.1f}",
                    f"{rate / base:,.0f}",
                    f"{start_up[program]:.2f}",
                    round(megabytes),
                )
                if (program, cores, arguments.device, count) == (
                    "default",
                    1,
                    "cpu",
                    len(proteins),
                ):
                    share = matrix_share(proteins, seconds)
        print(f"\n{share}")


if __name__ == "__main__":
    main()
