"""The input of the encoder's graph, for models whose lookups need torch."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from modeling_softlexicon.torch_backend import TorchBackend
from softlexicon.checkpoints.onnx_backend import Graph


class TorchInputs:
    """The encoder's input from a loaded model, with BERT run by its graph."""

    def __init__(self, backend: TorchBackend, graphs: Path) -> None:
        self.backend = backend
        self.bert = Graph(graphs / "bert.onnx") if backend.model.bert else None

    @torch.inference_mode()
    def __call__(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        return self.backend.inputs(texts, torch.from_numpy(lengths), self._read_by_graph).numpy()

    def _read_by_graph(self, input_ids: Tensor, lengths: Tensor) -> Tensor:
        assert self.bert
        return torch.from_numpy(self.bert(input_ids.numpy(), lengths.numpy()))
