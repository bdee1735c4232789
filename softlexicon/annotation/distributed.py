"""Tagging shared among the processes that `torchrun` starts."""

import os
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from types import ModuleType
from typing import TypeVar

from datasets_scripts.records import Record
from softlexicon.annotation.tagging import Lot

Value = TypeVar("Value")


def is_shared() -> bool:
    return int(os.environ.get("WORLD_SIZE", 1)) > 1


def is_first_process() -> bool:
    return not is_shared() or os.environ["RANK"] == "0"


def own_device() -> str | None:
    """This process's GPU, if `torchrun` started it and it has one."""
    if not is_shared():
        return None
    import torch

    return f"cuda:{os.environ['LOCAL_RANK']}" if torch.cuda.is_available() else None


def from_first(value: Value) -> Value:
    """Give every process the first one's value."""
    values = [value]
    if is_shared():
        _joined().broadcast_object_list(values)
    return values[0]


def map_shared(annotate: Callable[[Lot], list[Record]], lots: Iterable[Lot]) -> Iterator[list[Record]]:
    """As `map`, when every process reads the same lots. The first yields every result; the rest, none.

    The processes take the lots in turn, so every batch is what one process would have made.
    """
    distributed = _joined()
    rank, size = distributed.get_rank(), distributed.get_world_size()
    lots = iter(lots)
    while turn := list(islice(lots, size)):
        annotated = annotate(turn[rank]) if rank < len(turn) else []
        gathered: list[list[Record]] | None = [[]] * size if rank == 0 else None
        distributed.gather_object(annotated, gathered)
        yield from (gathered or [])[: len(turn)]
    distributed.destroy_process_group()


def _joined() -> ModuleType:
    from torch import distributed

    if not distributed.is_initialized():
        distributed.init_process_group("gloo")
    return distributed
