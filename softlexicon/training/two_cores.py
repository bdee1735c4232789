"""Training a BiLSTM with a core for each direction. Its steps are too small to share among cores."""

from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor


class _BothDirections(torch.autograd.Function):
    """Autograd has one CPU thread, so each direction gets a graph of its own."""

    @staticmethod
    def forward(context: Any, pool: Executor, lstm: Any, inputs: Tensor, lengths: Tensor) -> Tensor:
        is_autocast = torch.is_autocast_enabled("cpu")  # a thread does not inherit it

        def run(direction: Any, *rest: Tensor) -> tuple[Tensor, Tensor]:
            values = inputs.detach().requires_grad_()
            with torch.enable_grad(), torch.autocast("cpu", enabled=is_autocast):
                return values, direction(values, *rest)

        rightward = pool.submit(run, lstm.read_rightward)
        context.pool, context.graphs = pool, (run(lstm.read_leftward, lengths), rightward.result())
        return torch.cat([outputs for _, outputs in reversed(context.graphs)], 2)

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor | None, ...]:
        (left_inputs, leftward), (right_inputs, rightward) = context.graphs
        right_half, left_half = upstream.chunk(2, 2)
        waiting = context.pool.submit(rightward.backward, right_half)
        leftward.backward(left_half)
        waiting.result()
        return None, None, left_inputs.grad.add_(right_inputs.grad), None


@contextmanager
def core_for_each_direction(model: Any, arguments: Any) -> Iterator[None]:
    """Applies where the BiLSTM is nearly all the work, in one process on a CPU."""
    threads = torch.get_num_threads()
    is_alone = arguments.device.type == "cpu" and arguments.world_size == 1
    if threads < 2 or not is_alone or model.bert or model.config.sequence_encoder != "lstm":
        yield
        return
    lstm = model.encoder.layers["lstm"]
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            lstm.forward = lambda *inputs: _BothDirections.apply(pool, lstm, *inputs)
            yield
    finally:
        vars(lstm).pop("forward", None)
        torch.set_num_threads(threads)
