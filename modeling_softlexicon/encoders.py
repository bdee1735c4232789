"""The encoder: a BiLSTM, self-attention, both, or convolutions. Padding never reaches a character."""

from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn.functional import pad, scaled_dot_product_attention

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
        self.size = 2 * size
        self.rightward = nn.LSTM(input_size, size)
        self.leftward = nn.LSTM(input_size, size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([self.read_rightward(inputs), self.read_leftward(inputs, lengths)], 2)

    def read_rightward(self, inputs: Tensor) -> Tensor:
        return _read(self.rightward, inputs.transpose(0, 1)).transpose(0, 1)

    def read_leftward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = inputs.shape
        steps = torch.arange(width, device=inputs.device)[:, None]
        row_numbers = torch.arange(rows, device=inputs.device)
        mirrored = torch.where(steps < lengths, lengths - 1 - steps, steps)  # [width, rows]
        # Each shuffle also transposes: the LSTM works time first.
        there, back = row_numbers * width + mirrored, (mirrored * rows + row_numbers).T
        shuffle = _Shuffle.apply if self.training else _Shuffle.forward
        return shuffle(_read(self.leftward, shuffle(inputs, there, back)), back, there)


def _read(lstm: nn.LSTM, inputs: Tensor) -> Tensor:
    if not inputs.is_cuda:
        return lstm(inputs)[0]
    # Autocast would run cuDNN's LSTM in float16, even for bfloat16, whose loss nobody scales.
    with torch.autocast("cuda", enabled=False):
        return lstm(inputs.to(next(lstm.parameters()).dtype))[0]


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
        self.size, self.heads = size, heads
        self.query_key_value = nn.Linear(input_size, 3 * size)
        self.output = nn.Linear(size, size)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        rows, width, _ = inputs.shape
        heads = self.query_key_value(inputs).view(rows, width, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        size = self.size // self.heads
        if inputs.is_cuda:  # its fused kernel takes only heads of a multiple of 8; zeros change no product
            heads = pad(heads, (0, -size % 8))
        query, key, value = heads
        visible = length_mask(lengths.clamp(min=1), width)[:, None, None]
        attended = scaled_dot_product_attention(query, key, value, visible, scale=size**-0.5)[..., :size]
        return self.output(attended.transpose(1, 2).flatten(2))


class SideBySide(nn.ModuleDict):
    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return torch.cat([layer(inputs, lengths) for layer in self.values()], 2)


class InTurn(nn.ModuleDict):
    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        for layer in self.values():
            inputs = layer(inputs, lengths)
        return inputs


class Convolutions(nn.Module):
    """Residual blocks of dilated convolutions, three characters wide.

    Text passes as an image one pixel high with its channels last, which is the layout of the fast kernels.
    There is no norm: it would cost as much as a block in int8.
    """

    def __init__(self, input_size: int, size: int, dilations: list[int], dropout: float) -> None:
        super().__init__()
        self.size = size
        self.entry = nn.Linear(input_size, size)
        self.blocks = nn.ModuleList(
            nn.Conv2d(size, size, (1, 3), padding=(0, reach), dilation=(1, reach)) for reach in dilations
        )
        self.dropout = ByteDropout(dropout)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        values = self.entry(inputs)[:, None]  # [rows, 1, width, size]
        if self.training:  # oneDNN builds kernels for each width, and has no room to keep them all
            values = pad(values, (0, 0, 0, -inputs.shape[1] % 8))
        inside = length_mask(lengths, values.shape[2])[:, None, :, None].to(values.dtype)
        inside = inside.expand_as(values).contiguous()  # a broadcast product is slower
        for block in self.blocks:
            read = block((values * inside).permute(0, 3, 1, 2)).relu().permute(0, 2, 3, 1)
            values = values + self.dropout(read)
        return values[:, 0, : inputs.shape[1]] if self.training else values.flatten(1, 2)


def _lstm(config: SoftLexiconConfig, input_size: int) -> BiLSTM:
    return BiLSTM(input_size, config.lstm_size)


def _attention(config: SoftLexiconConfig, input_size: int) -> SelfAttention:
    return SelfAttention(input_size, config.attention_size, config.attention_heads)


def _convolutions(config: SoftLexiconConfig, input_size: int) -> Convolutions:
    return Convolutions(
        input_size, config.convolution_size, list(config.dilations), config.convolution_dropout
    )


LAYERS = {"lstm": _lstm, "attention": _attention, "convolutions": _convolutions}
ENCODERS = {  # how each value of `sequence_encoder` joins which layers
    "lstm": (InTurn, ["lstm"]),
    "attention": (InTurn, ["attention"]),
    "convolutions": (InTurn, ["convolutions"]),
    "series": (InTurn, ["lstm", "attention"]),
    "parallel": (SideBySide, ["lstm", "attention"]),
}


class Encoder(nn.Module):
    def __init__(self, config: SoftLexiconConfig, input_size: int) -> None:
        super().__init__()
        joining, names = ENCODERS[config.sequence_encoder]
        self.input_size, self.layers = input_size, joining()
        sizes: list[int] = []
        for name in names:
            layer = LAYERS[name](config, sizes.pop() if sizes and joining is InTurn else input_size)
            self.layers[name] = layer
            sizes.append(cast(int, layer.size))
        self.size = sum(sizes)

    def forward(self, inputs: Tensor, lengths: Tensor) -> Tensor:
        return self.layers(inputs, lengths)
