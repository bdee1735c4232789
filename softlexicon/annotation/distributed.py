"""Tagging shared among the processes that `torchrun` starts."""

import os
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, tee

from datasets_scripts.records import Record
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.opening import EntityFinder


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


def tag_shared(pipeline: EntityFinder, records: Iterable[Mapping[str, object]]) -> Iterator[Record]:
    """As `tag_records`, when every process reads the same records. The first yields them all; the rest, none.

    The processes take the pipeline's own chunks in turn, so every batch is what one process would have made.
    """
    from torch import distributed

    from modeling_softlexicon.tagger import chunks

    distributed.init_process_group("gloo")
    rank, size = distributed.get_rank(), distributed.get_world_size()
    records, read_ahead = tee(records)
    lots = (list(islice(records, len(chunk))) for chunk in chunks(read_ahead))
    while turn := list(islice(lots, size)):
        tagged = list(tag_records(pipeline, turn[rank])) if rank < len(turn) else []
        gathered: list[list[Record]] | None = [[]] * size if rank == 0 else None
        distributed.gather_object(tagged, gathered)
        for lot in gathered or ():
            yield from lot
    distributed.destroy_process_group()
