"""ONNX graphs of the model's heavy modules. Lookups, the CRF and windows stay as they are."""

import logging
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder
from modeling_softlexicon.torch_backend import TorchBackend
from softlexicon.checkpoints.onnx_backend import FOLDER, STAMP, Graph, graph_path, weights_digest

INPUTS = ["values", "lengths"]


class _Exportable(nn.Module):
    """A function of `[rows, width, ...]` values and the rows' lengths, as a module that can be exported."""

    def __init__(self, owner: nn.Module, function: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.owner, self.function = owner, function

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        return self.function(values, lengths)


def export(model: PathLike, fp32: bool = False) -> Path:
    """Add the graphs for `load(model, backend="onnx")` to a checkpoint's folder, in int8 unless `fp32`."""
    from softlexicon.checkpoints.loading import load

    checkpoint = Path(model)
    if not checkpoint.is_dir():
        raise InputError(
            f"{model} is not a folder. For a Hub model, first run: hf download ID --local-dir DIR"
        )
    network = load(checkpoint, device="cpu").model.float().requires_grad_(False)
    lengths = torch.tensor([5, 3])
    graphs = {"encoder": (network.emissions, torch.zeros(2, 5, network.encoder.input_size))}
    if network.bert:
        graphs["bert"] = network.bert.read, torch.zeros(2, 5, dtype=torch.int64)
    with new_folder(checkpoint / FOLDER, replace=(checkpoint / FOLDER / STAMP).exists()) as folder:
        for name, (function, values) in graphs.items():
            _write_graph(
                _Exportable(network, function).eval(), (values, lengths), folder / f"{name}.onnx", fp32
            )
        (folder / STAMP).write_text(weights_digest(checkpoint), "ascii")
    return checkpoint / FOLDER


def _write_graph(graph: nn.Module, example: tuple[Tensor, Tensor], path: Path, fp32: bool) -> None:
    import onnx
    from onnxruntime.quantization import quantize_dynamic

    axes = {"values": {0: "rows", 1: "width"}, "lengths": {0: "rows"}, "output": {0: "rows", 1: "width"}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            graph, example, path, input_names=INPUTS, output_names=["output"], dynamic_axes=axes, dynamo=False
        )
    exported = onnx.load(path)
    for node in exported.graph.node:
        node.ClearField("doc_string")  # it can hold local paths
    if fp32:
        onnx.save(exported, path)
        return
    logging.disable(logging.WARNING)  # the quantiser advises through the root logger
    try:
        quantize_dynamic(
            exported, path, op_types_to_quantize=["LSTM", "MatMul"], per_channel=True, reduce_range=True
        )
    finally:
        logging.disable(logging.NOTSET)


class TorchInputs:
    """The encoder's input from a loaded model, with BERT run by its graph."""

    def __init__(self, backend: TorchBackend, checkpoint: Path) -> None:
        self.backend = backend
        self.bert = Graph(graph_path(checkpoint, "bert")) if backend.model.bert else None

    @torch.inference_mode()
    def __call__(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        return self.backend.inputs(texts, torch.from_numpy(lengths), self._read_by_graph).numpy()

    def _read_by_graph(self, input_ids: Tensor, lengths: Tensor) -> Tensor:
        assert self.bert
        return torch.from_numpy(self.bert(input_ids.numpy(), lengths.numpy()))
