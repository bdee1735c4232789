"""The sequence encoder: a BiLSTM, self-attention, or both. Padding never reaches a character."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import scaled_dot_product_attention

from .configuration_softlexicon import SoftLexiconConfig
from .crf_recursions import length_mask


class ByteDropout(nn.Dropout):
    """Dropout from one random byte a value. On a CPU, torch's own takes as long as the LSTM."""

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.p or not values.is_cpu:
            return super().forward(values)
        threshold = min(round(256 * self.p), 255)
        words = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = words.view(torch.uint8)[: values.numel()].view(values.shape).ge_(threshold)
        return values * kept.to(values.dtype).mul_(256 / (256 - threshold))


class BiLSTM(nn.Module):
    """Two one-way LSTMs, the second fed each row reversed within its length.

    This equals a packed bidirectional LSTM, which on a CPU misses oneDNN and is several times slower.
    """

    def __init__(self, input_size: int, size: int) -> None:
        super().__init__()
        self.rightward = nn.LSTM(input_size, size)
        self.leftward = nn.LSTM(input_size, size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([self.read_rightward(inputs), self.read_leftward(inputs, lengths)], 2)

    def read_rightward(self, inputs: Tensor) -> Tensor:
        return self.rightward(inputs.transpose(0, 1))[0].transpose(0, 1)

    def read_leftward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = inputs.shape
        steps = torch.arange(width, device=inputs.device)[:, None]
        row_numbers = torch.arange(rows, device=inputs.device)
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)  # [width, rows]
        # Each shuffle also transposes: the LSTM works time first.
        there, back = row_numbers * width + mirrored, (mirrored * rows + row_numbers).T
        shuffle = _Shuffle.apply if self.training else _Shuffle.forward
        return shuffle(self.leftward(shuffle(inputs, there, back))[0], back, there)


class _Shuffle(torch.autograd.Function):
    """Reorder vectors by their place in the first two dimensions. The gradient takes the way back."""

    @staticmethod
    def forward(values: Tensor, places: Tensor, way_back: Tensor) -> Tensor:
        return values.flatten(0, 1).index_select(0, places.flatten()).view(*places.shape, values.shape[2])

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Tensor, ...], output: Tensor) -> None:
        context.save_for_backward(*inputs[1:])

    @staticmethod
    def backward(context: Any, upstream: Tensor) -> tuple[Tensor, None, None]:
        return _Shuffle.forward(upstream, *reversed(context.saved_tensors)), None, None


class SelfAttention(nn.Module):
    """Multi-head self-attention without positions. The fused kernel keeps memory linear in the length."""

    def __init__(self, input_size: int, size: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.query_key_value = nn.Linear(input_size, 3 * size)
        self.output = nn.Linear(size, size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = inputs.shape
        query, key, value = (
            self.query_key_value(inputs).view(rows, width, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        )
        visible = length_mask(lengths.clamp(min=1), width)[:, None, None]
        return self.output(
            scaled_dot_product_attention(query, key, value, visible).transpose(1, 2).flatten(2)
        )


class Encoder(nn.Module):
    def __init__(self, config: SoftLexiconConfig, input_size: int) -> None:
        super().__init__()
        self.input_size = input_size
        self.in_series = config.sequence_encoder == "series"
        self.layers = nn.ModuleDict()
        sizes = []
        if config.sequence_encoder != "attention":
            self.layers["lstm"] = BiLSTM(input_size, config.lstm_size)
            sizes.append(2 * config.lstm_size)
        if config.sequence_encoder != "lstm":
            attended_size = sizes.pop() if self.in_series else input_size
            self.layers["attention"] = SelfAttention(
                attended_size, config.attention_size, config.attention_heads
            )
            sizes.append(config.attention_size)
        self.size = sum(sizes)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        if len(self.layers) == 2 and not self.in_series:
            return torch.cat([layer(inputs, lengths) for layer in self.layers.values()], 2)
        for layer in self.layers.values():
            inputs = layer(inputs, lengths)
        return inputs
