"""SignalP 6.0's command line."""

from collections.abc import Sequence
from pathlib import Path

from tsignal_plugin.shims.common import Parser, log

TITLE = "SignalP 6.0 Signal peptide prediction tool"


def _model(mode: str, folder: str | None) -> str | Path:
    from tsignal_plugin.registry import Registry

    if folder and (Path(folder) / "config.json").is_file():
        return Path(folder)
    if folder:
        log.info("%s holds no tsignal model, so it is not used", folder)
    if mode == "fast":
        return "default"
    if Registry().is_present("accurate"):
        return "accurate"
    log.info("the slow modes use `accurate` once `tsignal models fetch accurate` has been run")
    return "default"


def main(argv: Sequence[str]) -> None:
    usage = f"{TITLE} [-h] --fastafile FASTAFILE --output_dir OUTPUT_DIR [options]"
    parser = Parser("SignalP 6.0", ["--version"], f"{TITLE} 6.0h", usage=usage)
    parser.add_argument("--fastafile", "-ff", "-fasta", required=True)
    parser.add_argument("--output_dir", "-od", required=True)
    parser.add_argument(
        "--organism", "-org", type=str.lower, choices=["other", "eukarya", "euk"], default="other"
    )
    parser.add_argument(
        "--format",
        "-fmt",
        "-f",
        "-format",
        choices=["txt", "png", "eps", "all", "none"],
        default="txt",
    )
    parser.add_argument(
        "--mode",
        "-m",
        choices=["fast", "slow", "slow-sequential", "slow_sequential"],
        default="fast",
    )
    parser.add_argument("--torch_num_threads", "-tt", type=int)
    parser.add_argument("--model_dir", "-md", help="a tsignal model's folder")
    parser.ignore("--bsize", "-bs", "-batch", type=int)
    parser.ignore("--write_procs", "-wp", type=int)
    parser.ignore("--skip_resolve", action="store_true")
    arguments = parser.parse_args(argv)

    from tsignal_plugin.shims.signalp6_files import write_folder

    write_folder(arguments, _model(arguments.mode, arguments.model_dir))
