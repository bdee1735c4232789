"""ONNX graphs of the model's heavy modules. Lookups, the CRF and windows stay as they are."""

import logging
import random
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder
from datasets_scripts.starter import starter_corpus
from modeling_softlexicon.torch_backend import TorchBackend
from softlexicon.checkpoints.loading import load
from softlexicon.checkpoints.onnx_backend import FOLDER, STAMP, weights_digest

# isort: split
# After the back end, which says how to install these.
import onnx
from onnxruntime.quantization import (
    CalibrationDataReader,
    QuantFormat,
    QuantType,
    quantize_dynamic,
    quantize_static,
)

INPUTS = ["values", "lengths"]
SAMPLES = 200


class _Exportable(nn.Module):
    """A function of `[rows, width, ...]` values and the rows' lengths, as a module that can be exported."""

    def __init__(self, owner: nn.Module, function: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.owner, self.function = owner, function

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        return self.function(values, lengths)


def export(model: PathLike, fp32: bool = False) -> Path:
    """Add the graphs for `load(model, backend="onnx")` to a checkpoint's folder, in int8 unless `fp32`."""
    checkpoint = Path(model)
    if not checkpoint.is_dir():
        raise InputError(
            f"{model} is not a folder. For a Hub model, first run: hf download ID --local-dir DIR"
        )
    pipeline = load(checkpoint, device="cpu")
    network = pipeline.model.float().requires_grad_(False)
    lengths = torch.tensor([5, 3])
    graphs = {"encoder": (network.emissions, torch.zeros(2, 5, network.encoder.input_size))}
    if network.bert:
        graphs["bert"] = network.bert.read, torch.zeros(2, 5, dtype=torch.int64)
    with new_folder(checkpoint / FOLDER, replace=(checkpoint / FOLDER / STAMP).exists()) as folder:
        for name, (function, values) in graphs.items():
            path = folder / f"{name}.onnx"
            _write_graph(_Exportable(network, function).eval(), (values, lengths), path)
            if not fp32:
                convolves = name == "encoder" and network.config.sequence_encoder == "convolutions"
                _quantize(path, _Samples(TorchBackend(network, pipeline.tokenizer)) if convolves else None)
        (folder / STAMP).write_text(weights_digest(checkpoint), "ascii")
    return checkpoint / FOLDER


def _write_graph(graph: nn.Module, example: tuple[Tensor, Tensor], path: Path) -> None:
    axes = {"values": {0: "rows", 1: "width"}, "lengths": {0: "rows"}, "output": {0: "rows", 1: "width"}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            graph, example, path, input_names=INPUTS, output_names=["output"], dynamic_axes=axes, dynamo=False
        )
    exported = onnx.load(path)
    for node in exported.graph.node:
        node.ClearField("doc_string")  # it can hold local paths
    onnx.save(exported, path)


class _Samples(CalibrationDataReader):
    """Inputs that show the range of a graph's values: our own sentences, and runs of the model's words."""

    def __init__(self, backend: TorchBackend) -> None:
        chance, vocabulary = random.Random(0), backend.tokenizer.vocabulary
        texts = [record["text"] for record in chance.sample(starter_corpus(), SAMPLES)]
        if vocabulary.counts.any():
            words = chance.choices(vocabulary.lexicon.words, vocabulary.counts.tolist(), k=40 * SAMPLES)
            texts += ["".join(words[first::SAMPLES]) for first in range(SAMPLES)]
        self.backend, self.texts = backend, iter(texts)

    def get_next(self) -> dict[str, np.ndarray] | None:
        if (text := next(self.texts, None)) is None:
            return None
        lengths = torch.tensor([len(text)])
        return {"values": self.backend.inputs([text], lengths).numpy(), "lengths": lengths.numpy()}


def _quantize(path: Path, samples: _Samples | None) -> None:
    """The runtime's fast int8 convolution needs its ranges beforehand; the other kernels find their own."""
    options: dict = {"per_channel": True, "reduce_range": True}
    # The quantiser advises through `logging.warning`, which would give a bare root logger a handler for good.
    logging.root.addHandler(silence := logging.NullHandler())
    try:
        if samples is not None:
            quantize_static(
                path,
                path,
                samples,
                QuantFormat.QOperator,
                ["Conv", "Relu"],
                activation_type=QuantType.QUInt8,
                **options,
            )
        quantize_dynamic(onnx.load(path), path, op_types_to_quantize=["LSTM", "MatMul"], **options)
    finally:
        logging.root.removeHandler(silence)
