"""The CRF's two recursions in plain torch, and the choice between them and their compiled twins.

Both take O(rows * length * states²) time and O(rows * length * states) memory, and never wait for the device.
"""

import numpy as np
import torch
from torch import Tensor

from .compiling import HAS_KERNELS
from .crf_kernels import forward_backward as compiled_forward_backward
from .crf_kernels import viterbi as compiled_viterbi


def length_mask(lengths: Tensor, width: int) -> Tensor:
    return torch.arange(width, device=lengths.device) < lengths[:, None]


def plain_forward_backward(potentials: Tensor, lengths: Tensor, transitions: Tensor) -> tuple[Tensor, ...]:
    inside = length_mask(lengths, potentials.shape[1])[..., None]
    steps = potentials.masked_fill(~inside, 1).unbind(1)
    alphas: list[Tensor] = []
    scales = []
    for potential in steps:
        alpha = alphas[-1] @ transitions * potential if alphas else potential
        scales.append(alpha.sum(1, keepdim=True))
        alphas.append(alpha / scales[-1])
    betas = [torch.ones_like(steps[0])]
    for potential, scale, is_inside in zip(steps[:0:-1], scales[:0:-1], inside.unbind(1)[:0:-1], strict=True):
        betas.append(torch.where(is_inside, betas[-1] * potential / scale @ transitions.T, 1))
    return (
        torch.stack(alphas, 1) * inside,
        torch.stack(betas[::-1], 1) * inside,
        torch.stack(scales, 1).masked_fill(~inside, 1)[..., 0],
    )


def plain_viterbi(scores: Tensor, lengths: Tensor, transitions: Tensor) -> Tensor:
    inside = length_mask(lengths, scores.shape[1])
    best = [scores[:, 0]]
    for step in scores.unbind(1)[1:]:
        best.append((best[-1][:, :, None] + transitions).amax(1) + step)
    path = [best[-1].argmax(1)]
    for step, is_followed in zip(best[-2::-1], inside[..., None].unbind(1)[:0:-1], strict=True):
        path.append(torch.where(is_followed, step + transitions.T[path[-1]], step).argmax(1))
    return torch.stack(path[::-1], 1) * inside


def _rows_last(values: Tensor) -> np.ndarray:
    return values.movedim(0, -1).contiguous().numpy()


def forward_backward(potentials: Tensor, lengths: Tensor, transitions: Tensor) -> tuple[Tensor, ...]:
    """Give alpha, beta and the scale of each step, from exponentiated scores.

    Alpha sums to 1 at each step, alpha times beta is the marginal, and the scales multiply to the partition
    function. Padding holds 0, 0 and 1.
    """
    if HAS_KERNELS and potentials.is_cpu:
        arrays = compiled_forward_backward(_rows_last(potentials), lengths.numpy(), transitions.numpy())
        return tuple(torch.from_numpy(array).movedim(-1, 0) for array in arrays)
    return plain_forward_backward(potentials, lengths, transitions)


def viterbi(scores: Tensor, lengths: Tensor, transitions: Tensor) -> Tensor:
    """Give the best path of each row, padded with 0."""
    if HAS_KERNELS and scores.is_cpu:
        return torch.from_numpy(compiled_viterbi(_rows_last(scores), lengths.numpy(), transitions.numpy()))
    return plain_viterbi(scores, lengths, transitions)
