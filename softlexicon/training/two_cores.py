"""Training a BiLSTM with a core for each direction. Its steps are too small to share among cores."""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from typing import Any, cast

import torch
from torch import Tensor, nn
from transformers import TrainingArguments

from modeling_softlexicon.encoders import BiLSTM
from modeling_softlexicon.modeling_softlexicon import SoftLexiconForTokenClassification


class _BothDirections(torch.autograd.Function):
    """Autograd has one CPU thread, so each direction gets a graph of its own."""

    @staticmethod
    def forward(context: Any, pool: Executor, lstm: BiLSTM, inputs: Tensor, lengths: Tensor) -> Tensor:
        is_autocast = torch.is_autocast_enabled("cpu")  # a thread does not inherit it

        def run(direction: Callable[..., Tensor], *rest: Tensor) -> tuple[Tensor, Tensor]:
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


class _TwoCoreBiLSTM(BiLSTM):
    """Stands in for a BiLSTM, with the same weights under the same names."""

    def __init__(self, lstm: BiLSTM, pool: Executor) -> None:
        nn.Module.__init__(self)
        self.rightward, self.leftward, self.pool = lstm.rightward, lstm.leftward, pool

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return _BothDirections.apply(self.pool, self, inputs, lengths)


@contextmanager
def core_for_each_direction(
    model: SoftLexiconForTokenClassification, arguments: TrainingArguments
) -> Iterator[None]:
    """Applies where the BiLSTM is nearly all the work, in one process on a CPU."""
    threads, layers = torch.get_num_threads(), model.encoder.layers
    is_alone = arguments.device.type == "cpu" and arguments.world_size == 1
    if threads < 2 or not is_alone or model.bert or model.config.sequence_encoder != "lstm":
        yield
        return
    lstm = cast(BiLSTM, layers["lstm"])
    torch.set_num_threads(1)
    try:
        with ThreadPoolExecutor(1, initializer=torch.set_num_threads, initargs=(1,)) as pool:
            layers["lstm"] = _TwoCoreBiLSTM(lstm, pool)
            yield
    finally:
        layers["lstm"] = lstm
        torch.set_num_threads(threads)
