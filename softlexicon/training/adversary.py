"""Adversarial training that reads each batch once.

The usual way reads a batch to find the most harmful push on its vectors, then again with that push. The push
found when a segment was last read, an epoch ago, works nearly as well and costs no second reading.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import torch
from accelerate import Accelerator
from torch import Tensor

from modeling_softlexicon.crf_recursions import length_mask

MAX_CHARACTERS = 2_000_000  # at a byte a value, 350 MB for the default model; later segments get no push
NOWHERE = 0  # the row for padding and for those segments, which stays zero


class Adversary:
    """`lengths` are those of the segments, and `push` is the length of an average character's push."""

    def __init__(self, lengths: list[int], size: int, push: float, accelerator: Accelerator) -> None:
        self.push, self.accelerator = push, accelerator
        sizes = torch.tensor(lengths, device=accelerator.device)
        self.lengths = sizes * (sizes.cumsum(0) <= MAX_CHARACTERS)
        self.first_rows = 1 + self.lengths.cumsum(0) - self.lengths
        self.directions = sizes.new_zeros((1 + int(self.lengths.sum()), size), dtype=torch.int8)

    @contextmanager
    def pushing(self, embeddings: torch.nn.Module, segments: Tensor, width: int) -> Iterator[None]:
        """Wraps the forward and backward pass over the segments with these numbers."""
        lengths, steps = self.lengths[segments], torch.arange(width, device=self.lengths.device)
        rows = torch.where(length_mask(lengths, width), self.first_rows[segments, None] + steps, NOWHERE)
        directions = self.directions.index_select(0, rows.flatten()).view(*rows.shape, -1).float()
        scale = self.push * lengths.sqrt() / directions.flatten(1).norm(dim=1).clamp(min=1)
        pushes = directions.mul_(scale[:, None, None]).requires_grad_()
        with embeddings.register_forward_hook(lambda _, inputs, parts: [torch.cat(parts, 2).add_(pushes)]):
            yield
        if pushes.grad is not None:
            self._remember(rows, pushes.grad)

    def _remember(self, rows: Tensor, gradient: Tensor) -> None:
        peaks = gradient.abs().amax((1, 2), keepdim=True).clamp(min=1e-30)
        rounded = (gradient * (127 / peaks)).round_().to(torch.int8)
        # Next time, any process may get these segments.
        padded = self.accelerator.pad_across_processes([rows.flatten(), rounded.flatten(0, 1)], 0, NOWHERE)
        self.directions.index_copy_(0, *self.accelerator.gather(padded))
        self.directions[NOWHERE] = 0
