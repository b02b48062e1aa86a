"""SignalP 3.0's command line and short layout, from our `signalp3-nn` and `signalp3-hmm`."""

from collections.abc import Sequence
from itertools import tee
from typing import TYPE_CHECKING, Any

from tsignal_plugin.labels import THRESHOLD
from tsignal_plugin.shims.common import Parser, any_peptide, cut, load

if TYPE_CHECKING:
    from tsignal_plugin.prediction import Result
    from tsignal_plugin.predictor import Predictor

METHODS = ("nn", "hmm", "nn+hmm")
HEADINGS = {
    "nn": "# name                Cmax  pos ?  Ymax  pos ?  Smax  pos ?  Smean ?  D     ? ",
    "hmm": "# name      !  Cmax  pos ?  Sprob ?",
}


def _flag(condition: object) -> str:
    return "Y" if condition else "N"


def _nn(result: "Result", predictor: "Predictor") -> str:
    import numpy as np

    from tsignal_plugin.model.config import SignalP3NNConfig
    from tsignal_plugin.model.signalp3_nn import measures

    config, k = predictor.model.config, result.prediction.signal_length
    assert isinstance(config, SignalP3NNConfig)
    cutoffs = config.decisions[predictor.organism].cutoffs
    tracks = result.tracks or {name: np.zeros(2, np.float32) for name in "CYS"}  # too short to read
    fields = [f"{result.protein.id:<20}"]
    for name in "CYS":
        # Some consumers take the site from C and some from Y, so a positive call gives one.
        index = k if k and name != "S" else int(tracks[name].argmax())
        value = tracks[name][index]
        fields.append(f"{value:.3f} {index + 1:3d} {_flag(value > cutoffs[f'{name}max'])}")
    found = measures(tracks)
    fields.append(f"{found['Smean']:.3f} {_flag(found['Smean'] > cutoffs['Smean'])}")
    return "  ".join([*fields, f"{found['D']:.3f} {_flag(k)}"])


def _hmm(result: "Result", predictor: "Predictor") -> str:
    p, tracks = result.prediction, result.tracks
    best = float(tracks["site"].max()) if tracks else 0
    position = int(tracks["site"].argmax()) + 2 if tracks and best >= 0.0005 else 0
    anchor = tracks and 2 * tracks["anchor"][0] > p.probabilities["OTHER"]
    call = "S" if p.signal_length else "A" if anchor else "Q"
    return (
        f"{p.id}  {call}  {best:.3f} {position:3d} {_flag(best >= THRESHOLD)}  "
        f"{any_peptide(p):.3f} {_flag(p.signal_length)}  "
    )


def _parse(argv: Sequence[str]) -> Any:
    parser = Parser("SignalP 3.0", ["-v", "-version"], "3.0b, Dec 2005", prog="signalp")
    parser.add_argument("files", nargs="*", metavar="FILE", help="default: standard input")
    parser.add_argument("-t", "-type", choices=["euk", "gram+", "gram-"], required=True)
    parser.add_argument("-m", "-method", choices=METHODS, default="nn+hmm")
    parser.add_argument("-trunc", type=int, default=0, help="residues to read")
    layout = parser.add_mutually_exclusive_group(required=True)
    layout.add_argument("-short", action="store_true", help="the only layout that is written")
    layout.add_argument("-f", "-format", choices=["short"])
    return parser.parse_args(argv)


def main(argv: Sequence[str]) -> None:
    arguments = _parse(argv)

    from tsignal_plugin.reading.formats import read_inputs

    methods = arguments.m.split("+")
    proteins = cut(read_inputs(arguments.files or ["-"]), arguments.trunc)
    predictors = [load("SignalP 3.0", f"signalp3-{method}", arguments.t) for method in methods]
    titles = [f"# SignalP-{method.upper()} {arguments.t} predictions" for method in methods]
    print(titles[0] if len(titles) == 1 else f"{titles[0]:<63}\t{' ' * 16}{titles[1]}")
    print(*(HEADINGS[method] for method in methods), sep="\t")
    layouts = [{"nn": _nn, "hmm": _hmm}[method] for method in methods]
    streams = [
        p.results(each, tracks=True)
        for p, each in zip(predictors, tee(proteins, len(methods)), strict=True)
    ]
    for results in zip(*streams, strict=True):
        print(
            *(
                layout(result, p)
                for layout, result, p in zip(layouts, results, predictors, strict=True)
            ),
            sep="\t",
        )
