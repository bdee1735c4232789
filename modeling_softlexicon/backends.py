"""What the tagger asks of whatever runs the network, and how it shares out the work."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, Protocol

import numpy as np

from .compiling import HAS_KERNELS
from .states import Found

# A small input is shared out too, in a way that the number of cores never changes.
SHARES, SMALLEST_SHARE = 4, 1024


class Limits(NamedTuple):
    characters: int  # in a batch
    padding: int  # more than this costs as much as another batch
    shares: int = 1


# Without BERT and with it. The plain CRF pays for each step, so it needs many rows.
CPU_LIMITS = (
    (Limits(8192, 400, SHARES), Limits(512, 400)) if HAS_KERNELS else (Limits(12288, 1500), Limits(512, 1500))
)
GPU_LIMITS = Limits(65536, 65536), Limits(16384, 16384)

Batch = list[int]


class Matcher(Protocol):
    """The tokenizer's `Lexicon`, which this package may not import."""

    words: list[str]

    def __iter__(self) -> Iterator[tuple[str, int, tuple[str, ...]]]: ...

    def types_of(self, index: int) -> tuple[str, ...]: ...

    def indices_of(self, words: list[str]) -> np.ndarray: ...

    def find_all(self, texts: Iterable[str]) -> Iterator[Sequence[tuple[int, int, int]]]: ...


class Settings(Protocol):
    """The values of the config that tagging reads."""

    entity_labels: list[str]
    entity_layers: int
    renders_text: bool
    window_length: int


class Backend(Protocol):
    @property
    def config(self) -> Settings: ...

    @property
    def limits(self) -> Limits: ...

    def emissions(self, texts: list[str], lengths: np.ndarray) -> np.ndarray:
        """Give a new float32 array of [rows, width, layers * states]."""

    def entities(self, layer: int, emissions: np.ndarray, lengths: np.ndarray) -> list[Found]: ...

    def run(self, work: Callable[[Batch], None], batches: list[Batch]) -> None:
        """Do the work on each batch, in any order and in as many threads as suit."""


def batches_by_length(pieces: list[str], limits: Limits, rows: int | None) -> Iterator[Batch]:
    """Group the pieces' numbers, longest first, into batches that keep within the limits."""
    order = sorted(range(len(pieces)), key=lambda number: -len(pieces[number]))
    lengths, first = np.array([len(pieces[number]) for number in order]), 0
    characters = limits.characters
    if limits.shares > 1:
        characters = min(characters, max(int(lengths.sum()) // limits.shares, SMALLEST_SHARE))
    while first < len(order):
        width = lengths[first]
        fitting = lengths[first : first + min(max(characters // width, 1), rows or len(order))]
        size = int(np.count_nonzero((width - fitting).cumsum() <= limits.padding))
        yield order[first : first + size]
        first += size


def run_in_threads(
    work: Callable[[Batch], None], batches: list[Batch], workers: int, start: Callable[[], None] | None = None
) -> None:
    pool = ThreadPoolExecutor(workers, initializer=start)
    try:
        list(pool.map(work, batches))
    finally:
        pool.shutdown(cancel_futures=True)
