"""ONNX Runtime in place of the model's heavy modules. Lookups, the CRF and windows stay as they are."""

import copy
import hashlib
import logging
import shutil
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.files.outputs import new_folder

try:
    import onnxruntime
except ImportError as error:
    raise InputError(
        'The ONNX back end is not installed. In the checkout, run: pip install ".[onnx]"'
    ) from error

FOLDER = "onnx"
STAMP = "weights.sha256"
INPUTS = ["values", "lengths"]
# The runtime's int8 kernel takes six rows at a time, and more characters would overflow a core's cache.
RUN_ROWS, RUN_WIDTH = 6, 256


class _Graph(nn.Module):
    """A function of `[rows, width, ...]` values and the rows' lengths, as a module that can be exported."""

    def __init__(self, owner: nn.Module, function: Callable[[Tensor, Tensor], Tensor]) -> None:
        super().__init__()
        self.owner, self.function = owner, function

    def forward(self, values: Tensor, lengths: Tensor) -> Tensor:
        return self.function(values, lengths)


def _weights_digest(folder: Path) -> str:
    with (folder / "model.safetensors").open("rb") as weights:
        return hashlib.file_digest(weights, "sha256").hexdigest()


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
    if (checkpoint / FOLDER / STAMP).exists():
        shutil.rmtree(checkpoint / FOLDER)
    with new_folder(checkpoint / FOLDER) as folder:
        for name, (function, values) in graphs.items():
            _write_graph(_Graph(network, function).eval(), (values, lengths), folder / f"{name}.onnx", fp32)
        (folder / STAMP).write_text(_weights_digest(checkpoint), "ascii")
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


def _open_graph(path: Path, size: int) -> Callable[[Tensor, Tensor], Tensor]:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # the pipeline gives each core its own batch
    try:
        session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
    except Exception as error:  # the runtime's errors share no narrower class
        raise InputError(f"{path} is damaged ({error}). Run `softlexicon export` again.") from error

    def run(values: Tensor, lengths: Tensor) -> Tensor:
        arrays, sizes = values.numpy(), lengths.numpy()
        output = np.zeros((*arrays.shape[:2], size), np.float32)
        step = RUN_ROWS * max(RUN_WIDTH // arrays.shape[1], 1)
        for first in range(0, len(sizes), step):
            rows = slice(first, first + step)
            part = rows, slice(sizes[rows].max())
            output[part] = session.run(None, {"values": arrays[part], "lengths": sizes[rows]})[0]
        return torch.from_numpy(output)

    return run


def run_by_onnx(network: Any, checkpoint: Path) -> Any:
    """Give a view of the model in which the checkpoint's graphs replace the modules they were made from."""
    folder = checkpoint / FOLDER
    if not (folder / STAMP).is_file():
        raise InputError(f"{checkpoint} has no ONNX graph. Run: softlexicon export {checkpoint}")
    if (folder / STAMP).read_text("ascii") != _weights_digest(checkpoint):
        raise InputError(
            f"The graph in {folder} was made from other weights. Run: softlexicon export {checkpoint}"
        )
    if network.device.type != "cpu":
        raise InputError('The ONNX back end runs on the CPU. Leave out `device`, or use backend="torch".')
    view = copy.copy(network)
    # Plain attributes come before a module's children, and leave the original's children alone.
    vars(view)["emissions"] = _open_graph(folder / "encoder.onnx", len(network.crf.states))
    if network.bert:
        vars(view)["bert"] = copy.copy(network.bert)
        vars(view.bert)["read"] = _open_graph(folder / "bert.onnx", network.bert.size)
    return view
