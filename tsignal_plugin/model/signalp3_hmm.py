"""SignalP 3.0's hidden Markov model (Nielsen and Krogh 1998; Bendtsen et al. 2004)."""

from collections.abc import Sequence

import torch
from torch import nn

from tsignal_plugin.labels import Organism
from tsignal_plugin.model.config import SignalP3HMMConfig
from tsignal_plugin.model.decoder import number_residues
from tsignal_plugin.model.hmm import HMM, State
from tsignal_plugin.model.interface import Model, Scores, Tracks, secretory_scores

# `unknown` is trained on every group together, and serves archaea too.
GROUPS: tuple[Organism, ...] = ("eukarya", "gram-negative", "gram-positive", "unknown")


def _layout() -> list[State]:
    def names(part: str, numbers: range) -> list[str]:
        return [f"{part} {number}" for number in numbers]

    def chain(states: list[str], emission: str | None, then: list[str], last: bool) -> list[State]:
        successors = [*([name] for name in states[1:]), then]
        return [
            State(name, emission or name, after, last=last)
            for name, after in zip(states, successors, strict=True)
        ]

    n, h, long_c = names("n", range(1, 9)), names("h", range(1, 21)), names("c", range(1, 5))
    c, mature = names("c", range(-6, 0)), names("mature", range(1, 5))
    helix = names("anchor helix", range(1, 31))
    # A region's length is set by where its chain is entered: h has 6 to 20, c at least 3.
    into_h, into_c = h[:15], long_c + c[:4]
    return [
        State(n[0], "start", [n[1], *into_h], first=True, last=False),
        *(
            State(a, "n", [b, *into_h], last=False)
            for a, b in zip(n[1:], [*n[2:], n[-1]], strict=True)
        ),
        *chain(h, "h", into_c, False),
        State(long_c[0], "c", long_c[:2], last=False),
        *chain(long_c[1:], "c", c[:1], False),
        *chain(c, None, mature[:1], False),
        *chain(mature, None, ["mature rest"], True),
        State("mature rest", "mature", ["mature rest"]),
        State("anchor start", "start", ["anchor n", *helix[:16]], first=True, last=False),
        State("anchor n", "anchor n", ["anchor n", *helix[:16]], last=False),
        *chain(helix, "helix", ["anchor rest"], True),
        State("anchor rest", "anchor rest", ["anchor rest"]),
        State("other start", "start", ["other n", "other rest"], first=True),
        State("other n", "other n", ["other n", "other rest"]),
        State("other rest", "other", ["other rest"]),
    ]


STATES = _layout()


def in_states(*prefixes: str) -> torch.Tensor:
    return torch.tensor([state.name.startswith(prefixes) for state in STATES])


TRACK_STATES = {
    "S": in_states("n ", "h ", "c "),
    "n-region": in_states("n "),
    "h-region": in_states("h "),
    "c-region": in_states("c "),
    "anchor": in_states("anchor"),
    "site": in_states("c -1"),
}


class SignalP3HMM(Model):
    track_names = tuple(TRACK_STATES)
    batch_size = 128

    def __init__(self, config: SignalP3HMMConfig) -> None:
        self.config = config
        self.groups = {group: HMM(STATES) for group in GROUPS}

    def parts(self) -> dict[str, nn.Module]:
        return {"hmm": nn.ModuleDict(dict(self.groups.items()))}

    def _tracks(self, heads: Sequence[str], organism: Organism) -> Tracks:
        posteriors = self.groups.get(organism, self.groups["unknown"]).posteriors(
            number_residues(heads)
        )
        tracks = {
            name: posteriors[..., states].sum(-1).clamp(0, 1).numpy()
            for name, states in TRACK_STATES.items()
        }
        if (
            organism != "eukarya"
        ):  # where the branch only keeps membrane proteins from the peptide's
            tracks["anchor"][:] = 0
        return tracks

    def score(self, heads: Sequence[str], organism: Organism, threshold: float) -> Scores:
        tracks = self._tracks(heads, organism)
        sites = tracks["site"][:, :-1]
        return secretory_scores(tracks["S"][:, 0], sites / sites.sum(1, keepdims=True).clip(1e-30))

    def tracks(self, head: str, organism: Organism, signal_length: int | None) -> Tracks:
        return {name: values[0] for name, values in self._tracks([head], organism).items()}
