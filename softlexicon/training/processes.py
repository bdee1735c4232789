"""The processes that `torchrun` starts. Without it, this is the first of one."""

from typing import TypeVar

from torch import distributed

Item = TypeVar("Item")


def rank_and_count() -> tuple[int, int]:
    if not (distributed.is_available() and distributed.is_initialized()):
        return 0, 1
    return distributed.get_rank(), distributed.get_world_size()


def is_first() -> bool:
    return rank_and_count()[0] == 0


def from_all(item: Item) -> list[Item]:
    """Give every process's item, in the order of their ranks."""
    items = [item] * rank_and_count()[1]
    if len(items) > 1:
        distributed.all_gather_object(items, item)
    return items


def wait_for_all() -> None:
    from_all(None)
