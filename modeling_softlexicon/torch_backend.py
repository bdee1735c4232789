"""The network run by torch."""

import os
from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .backends import CPU_LIMITS, GPU_LIMITS, Batch, Limits, Settings, run_in_threads
from .bert_features import Reader
from .compiling import HAS_KERNELS
from .states import Found

GPU_THREADS = 4  # some tokenize and decode while others wait for the GPU
FIRST_PROCESS = os.getpid()


class TorchBackend:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer

    @property
    def config(self) -> Settings:
        return self.model.config

    @property
    def limits(self) -> Limits:
        return (CPU_LIMITS if self.model.classifier.weight.is_cpu else GPU_LIMITS)[bool(self.model.bert)]

    @torch.inference_mode()
    def emissions(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        sizes = torch.from_numpy(lengths).to(self.model.classifier.weight.device)
        return self.model.emissions(self.inputs(texts, sizes), sizes).float().numpy(force=True)

    def inputs(self, texts: list[str], lengths: Tensor, bert_reader: Reader | None = None) -> Tensor:
        model, config = self.model, self.model.config
        weight = model.classifier.weight
        fits_kernel = weight.is_cpu and weight.dtype == torch.float32 and config.segment_words == "none"
        if HAS_KERNELS and fits_kernel and not config.bert:
            joined = self.tokenizer.featurizer.joined(texts)
            return torch.from_numpy(model.embeddings.as_arrays().embed(*joined))
        arrays = self.tokenizer.batch(texts).items()
        features = {name: torch.from_numpy(array).to(weight.device) for name, array in arrays}
        return model.inputs(features, lengths, bert_reader)

    @torch.inference_mode()
    def entities(self, layer: int, emissions: np.ndarray, lengths: np.ndarray) -> list[Found]:
        return self.model.crfs[layer].entities(emissions, lengths)

    def run(self, work: Callable[[Batch], None], batches: list[Batch]) -> None:
        threads = torch.get_num_threads()
        most = {"cpu": threads, "cuda": GPU_THREADS}.get(self.model.classifier.weight.device.type, 1)
        workers = max(min(threads, most, len(batches)), 1)
        # After a fork, OpenMP waits for ever on the parent's threads, unless a new thread calls it.
        if workers == 1 and os.getpid() == FIRST_PROCESS:
            for batch in batches:
                work(batch)
            return
        # A step of the network is too small to share among cores, so each core takes whole batches.
        try:
            run_in_threads(work, batches, workers, partial(torch.set_num_threads, threads // workers))
        finally:
            torch.set_num_threads(threads)
