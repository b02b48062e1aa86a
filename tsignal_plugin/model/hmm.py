"""A hidden Markov model over residues, with tied emissions and a fixed layout."""

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from tsignal_plugin.labels import AMINO_ACIDS
from tsignal_plugin.model.decoder import PAD


class State(NamedTuple):
    name: str
    emission: str  # states with the same one share a distribution
    successors: Sequence[str]
    first: bool = False
    last: bool = True  # whether a sequence may end here


class HMM(nn.Module):
    def __init__(self, states: Sequence[State]) -> None:
        super().__init__()
        self.states = states
        self.emission_names = list(dict.fromkeys(state.emission for state in states))
        self.tied = torch.tensor([self.emission_names.index(state.emission) for state in states])
        # The last row leads from the start.
        arcs = [[other.name in state.successors for other in states] for state in states]
        self.arcs = torch.tensor([*arcs, [state.first for state in states]])
        self.last = torch.tensor([float(state.last) for state in states])
        self.transitions = nn.Parameter(torch.zeros(self.arcs.shape))
        self.emissions = nn.Parameter(torch.zeros(len(self.emission_names), len(AMINO_ACIDS)))

    def log_probabilities(self) -> tuple[Tensor, Tensor]:
        transitions = self.transitions.masked_fill(~self.arcs, -torch.inf).log_softmax(-1)
        return transitions, self.emissions.log_softmax(-1)

    def emit(self, emissions: Tensor, residues: Tensor) -> Tensor:
        """Log probabilities (batch, residue, state). X and padding are as likely in every state."""
        return F.embedding(residues, F.pad(emissions[self.tied], (0, 2)).T.contiguous())

    def log_likelihood(self, transitions: Tensor, emitted: Tensor, residues: Tensor) -> Tensor:
        """The forward algorithm. Its gradients are expected counts: the backward one is free."""
        # Seventy residues do not underflow a double, so there is no rescaling either.
        transitions = transitions.double().exp()
        likelihoods = emitted.double().exp().unbind(1)
        step, alpha = transitions[:-1], transitions[-1] * likelihoods[0]
        for likelihood, padding in zip(likelihoods[1:], (residues == PAD).T[1:], strict=True):
            moved = alpha @ step * likelihood
            alpha = torch.where(padding[:, None], alpha, moved) if padding.any() else moved
        return (alpha @ self.last.double() + 1e-300).log()

    @torch.enable_grad()
    def posteriors(self, residues: Tensor) -> Tensor:
        """The chance (batch, residue, state) that each state emitted each residue."""
        transitions, emissions = (x.detach() for x in self.log_probabilities())
        emitted = self.emit(emissions, residues).requires_grad_()
        return torch.autograd.grad(
            self.log_likelihood(transitions, emitted, residues).sum(), emitted
        )[0]
