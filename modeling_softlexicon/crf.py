"""A linear-chain CRF in which ill-formed tag sequences are impossible."""

from functools import cached_property
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from .compiling import HAS_KERNELS
from .crf_kernels import read_entities
from .crf_recursions import forward_backward, length_mask, viterbi
from .states import PARAMETERS, Found, States


class Lattice:
    """All paths through a batch. The sums run on exponentiated scores, so they are kept in float64."""

    def __init__(self, scores: Tensor, lengths: Tensor, transitions: Tensor) -> None:
        self.scores = scores  # [rows, width, states], start and end scores included
        self.lengths = lengths
        self.transitions = transitions  # [from, to]
        self.inside = length_mask(lengths, scores.shape[1])
        self._peaks = scores.detach().amax(2)
        self._potentials = (scores.detach() - self._peaks[..., None]).exp_()
        self._weights = transitions.detach().exp()
        self._alphas, self._betas, self._scales = forward_backward(self._potentials, lengths, self._weights)

    @cached_property
    def best_paths(self) -> Tensor:
        return viterbi(self.scores.detach(), self.lengths, self.transitions.detach())

    def marginals(self) -> Tensor:
        return self._alphas * self._betas

    def log_partition(self) -> Tensor:
        return (self._scales.log() + self._peaks * self.inside).sum(1)

    def expected_transitions(self, row_weights: Tensor) -> Tensor:
        arriving = self._potentials * self._betas * (row_weights[:, None] / self._scales)[..., None]
        return self._weights * torch.einsum("rti,rtj->ij", self._alphas[:, :-1], arriving[:, 1:])

    def log_likelihood(self, paths: Tensor) -> Tensor:
        emitted = self.scores.gather(2, paths[..., None])[..., 0].masked_fill(~self.inside, 0)
        moves = (paths[:, :-1] * len(self.transitions) + paths[:, 1:]).flatten()
        moved = self.transitions.flatten().index_select(0, moves).view_as(paths[:, 1:])
        score = emitted.sum(1) + moved.masked_fill(~self.inside[:, 1:], 0).sum(1)
        return score - _LogPartition.apply(self.scores, self.transitions, self)

    def partial_log_likelihood(self, allowed: Tensor) -> Tensor:
        """The log probability of all paths that keep to the `allowed` states, [rows, width, states].

        In place of flags it may hold log weights: 0 allows a state, and less allows it at a cost.
        """
        allowed = allowed.to(self.inside.device)
        weights = allowed.double() if allowed.is_floating_point() else allowed.double().log()
        scores = self.scores + weights.masked_fill(~self.inside[..., None], 0)
        kept = Lattice(scores, self.lengths, self.transitions)
        within, total = (_LogPartition.apply(each.scores, each.transitions, each) for each in (kept, self))
        return within - total

    def entities(self, label_of: np.ndarray, opens: np.ndarray) -> list[Found]:
        tensors = self.best_paths, self._potentials, self._weights, self._alphas, self._betas, self._scales
        paths, potentials, weights, *sums = (tensor.cpu().numpy() for tensor in tensors)
        return read_entities(paths, potentials, weights, tuple(sums), label_of, opens)


class _LogPartition(torch.autograd.Function):
    """The gradient of the log partition function is the marginals, which the lattice already has."""

    @staticmethod
    def forward(context: Any, scores: Tensor, transitions: Tensor, lattice: Lattice) -> Tensor:
        context.lattice = lattice
        return lattice.log_partition()

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, Tensor, None]:
        lattice = context.lattice
        return lattice.marginals() * upstream[:, None, None], lattice.expected_transitions(upstream), None


class ConstrainedCRF(nn.Module, States):
    """A CRF over BMES or BIO states. Its parameters are named and shaped as in pytorch-crf."""

    def __init__(self, labels: list[str], scheme: str = "BMES") -> None:
        nn.Module.__init__(self)
        States.__init__(self, labels, scheme)
        self.start_transitions = nn.Parameter(torch.zeros(len(self.states)))
        self.end_transitions = nn.Parameter(torch.zeros(len(self.states)))
        self.transitions = nn.Parameter(torch.zeros(len(self.states), len(self.states)))

    def forward(self, emissions: Tensor, lengths: Tensor) -> Lattice:
        """`emissions` is [rows, width, states]; row r holds `lengths[r]` characters, then padding."""
        # One copy to the compiled loops spares a GPU several launches for each character. MPS has no float64.
        device = emissions.device if emissions.is_cuda and not HAS_KERNELS else torch.device("cpu")

        def constrained(scores: Tensor, allowed: np.ndarray) -> Tensor:
            return torch.where(
                torch.as_tensor(allowed, device=device), scores.to(device).double(), -torch.inf
            )

        scores, lengths = emissions.to(device).to(torch.float64, copy=True), lengths.to(device)
        scores[:, 0] += constrained(self.start_transitions, self.may_start)
        last = torch.arange(len(lengths), device=device), (lengths - 1).clamp(min=0)
        scores.index_put_(last, constrained(self.end_transitions, self.may_end), accumulate=True)
        return Lattice(scores, lengths, constrained(self.transitions, self.may_follow))

    def entities(self, emissions: np.ndarray, lengths: np.ndarray) -> list[Found]:
        """Find the entities on the best paths, by row and then by start."""
        if not HAS_KERNELS:
            device = self.transitions.device
            lattice = self(torch.as_tensor(emissions, device=device), torch.as_tensor(lengths))
            return lattice.entities(self.label_of, self.opens)
        parameters = [getattr(self, name).float().numpy(force=True) for name in PARAMETERS]
        return self.decode(parameters, emissions, lengths)
