"""From texts to entities: cut into windows, batch by length, run a batch on each core, and join up."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .compiling import HAS_KERNELS
from .constraints import Constraints
from .crf import Found
from .sentences import sentence_ends
from .windows import Window, cut

MAX_TEXT_LENGTH = 10_000_000
# A batch's characters, without BERT and with it. The plain CRF pays for each step, so it needs many rows.
CPU_BATCH = 8192 if HAS_KERNELS else 12288, 512
GPU_BATCH = 65536, 16384
CPU_PADDING = 400 if HAS_KERNELS else 1500  # more padding than this costs as much as another batch
# A small input is shared out too, in a way that the number of cores never changes.
SHARES, SMALLEST_SHARE = 4, 1024
GPU_THREADS = 4  # some tokenize and decode while others wait for the GPU


class Tagger:
    def __init__(self, model: Any, tokenizer: Any) -> None:
        self.model, self.tokenizer = model, tokenizer

    def __call__(
        self, texts: list[str], batch_size: int | None = None, constraints: Constraints | None = None
    ) -> list[list[dict[str, Any]]]:
        core_length = self.model.config.window_length
        windows: list[tuple[int, Window]] = []
        for number, text in enumerate(texts):
            if len(text) > MAX_TEXT_LENGTH:
                raise ValueError(
                    f"A text has {len(text):,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it."
                )
            clean_cuts = sentence_ends(text) if len(text) > core_length else ()
            windows += [(number, window) for window in cut(len(text), core_length, clean_cuts)]
        pieces = [texts[number][window.start : window.end] for number, window in windows]

        labels = self.model.crf.labels
        results: list[list[dict[str, Any]]] = [[] for _ in texts]
        for (number, window), found in zip(
            windows, self._tag_pieces(pieces, batch_size, constraints), strict=True
        ):
            text, entities = texts[number], results[number]
            offset, _, first, after = window
            if entities:  # the window before may have run past its core
                first = max(first, entities[-1]["end"])
            entities += [
                {
                    "entity_group": labels[label],
                    "word": text[offset + start : offset + end],
                    "start": offset + start,
                    "end": offset + end,
                    "score": score,
                }
                for _, start, end, label, score in found
                if first <= offset + start < after
            ]
        return results

    @torch.inference_mode()
    def _tag_batch(self, texts: list[str], constraints: Constraints | None) -> list[Found]:
        lengths = torch.from_numpy(np.array([len(text) for text in texts]))
        emissions = self.model.emissions(*self._inputs(texts, lengths))
        if constraints:
            return constraints.entities(texts, emissions, lengths)
        return self.model.crf.entities(emissions, lengths)

    def _inputs(self, texts: list[str], lengths: Tensor) -> tuple[Tensor, Tensor]:
        model, config = self.model, self.model.config
        weight = model.classifier.weight
        fits_kernel = weight.is_cpu and weight.dtype == torch.float32 and config.segment_words == "none"
        if HAS_KERNELS and fits_kernel and not config.bert:
            return model.embeddings.from_joined(*self.tokenizer.joined(texts)), lengths
        arrays = self.tokenizer.batch(texts).items()
        features = {name: torch.from_numpy(array).to(weight.device) for name, array in arrays}
        lengths = lengths.to(weight.device)
        return model.inputs(features, lengths), lengths

    def _tag_pieces(
        self, pieces: list[str], batch_size: int | None, constraints: Constraints | None
    ) -> list[list[Found]]:
        results: list[list[Found]] = [[] for _ in pieces]

        def tag(numbers: list[int]) -> None:
            for found in self._tag_batch([pieces[number] for number in numbers], constraints):
                results[numbers[found[0]]].append(found)

        threads, on_cpu = torch.get_num_threads(), self.model.classifier.weight.is_cpu
        budget, workers = (CPU_BATCH if on_cpu else GPU_BATCH)[bool(self.model.config.bert)], threads
        padding = CPU_PADDING if on_cpu else budget
        if not on_cpu:
            workers = min(threads, GPU_THREADS)
        elif HAS_KERNELS:
            budget = min(budget, max(sum(map(len, pieces)) // SHARES, SMALLEST_SHARE))
        batches = list(_by_length(pieces, budget, padding, batch_size))
        if (workers := min(workers, len(batches))) < 2:
            for batch in batches:
                tag(batch)
            return results
        # An LSTM's steps are too small to share among cores, so each core takes whole batches.
        pool = ThreadPoolExecutor(workers, initializer=torch.set_num_threads, initargs=(threads // workers,))
        try:
            list(pool.map(tag, batches))
        finally:
            pool.shutdown(cancel_futures=True)
            torch.set_num_threads(threads)
        return results


def _by_length(pieces: list[str], characters: int, padding: int, rows: int | None) -> Iterator[list[int]]:
    """Group the pieces' numbers, longest first, into batches that keep within all three limits."""
    order = sorted(range(len(pieces)), key=lambda number: -len(pieces[number]))
    lengths, first = np.array([len(pieces[number]) for number in order]), 0
    while first < len(order):
        width = lengths[first]
        fitting = lengths[first : first + min(max(characters // width, 1), rows or len(order))]
        size = int(np.count_nonzero((width - fitting).cumsum() <= padding))
        yield order[first : first + size]
        first += size
