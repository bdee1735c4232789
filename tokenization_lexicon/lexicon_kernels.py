"""Compiled twins of `look_up` and of `Trie.find` with `weigh`, for where numba is installed."""

from collections.abc import Callable
from contextlib import suppress
from typing import TypeVar

import numpy as np

from .trie import CODE_BITS, MAX_COVER, SPARE_COVER, TOO_DENSE
from .word_sets import FIRST_TYPE_ROW, NONE_ROW

try:
    from numba import njit

    AVAILABLE = True
except ImportError:
    AVAILABLE = False

Function = TypeVar("Function", bound=Callable)


def compiled(function: Function) -> Function:
    if not AVAILABLE:
        return function
    kernel = njit(function, nogil=True, error_model="numpy")
    with suppress(RuntimeError):  # there may be no folder that this user can write to
        kernel.enable_caching()
    return kernel


@compiled
def _cell(table: np.ndarray, key: int) -> int:
    """Find the cell that holds the key, or else the empty one where it would go."""
    last = len(table) - 1
    cell = (key * 0x1E3779B97F4A7C15 >> 32) & last
    while table[cell, 1] and table[cell, 0] != key:
        cell = (cell + 1) & last
    return cell


@compiled
def hash_table(keys: np.ndarray) -> np.ndarray:
    """Make cells of (key, its place counted from 1). At least half stay empty, with the place 0."""
    size = 2
    while size < 2 * len(keys):
        size *= 2
    table = np.zeros((size, 2), np.int64)
    for place, key in enumerate(keys):
        cell = _cell(table, key)
        table[cell, 0], table[cell, 1] = key, place + 1
    return table


@compiled
def look_up(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    places = np.empty(len(keys), np.int64)
    for index, key in enumerate(keys):
        places[index] = table[_cell(table, key), 1]
    return places


@compiled
def _find(codes: np.ndarray, edges: np.ndarray, word_at: np.ndarray) -> list[tuple[int, int, int]]:
    matches, room = [], MAX_COVER * len(codes) + SPARE_COVER
    for start in range(len(codes)):
        node = 0
        for last in range(start, len(codes)):
            node = edges[_cell(edges, node << CODE_BITS | codes[last]), 1]
            if not node:
                break
            if word_at[node] >= 0:
                matches.append((start, last + 1, word_at[node]))
                room -= last + 1 - start
        if room < 0:
            raise ValueError(TOO_DENSE)
    return matches


@compiled
def _slot(position: int, start: int, end: int) -> int:
    return 4 * position + (
        3 if end - start == 1 else 0 if position == start else 2 if position == end - 1 else 1
    )


@compiled
def entries(
    codes: np.ndarray,
    edges: np.ndarray,
    word_at: np.ndarray,
    rows: np.ndarray,
    counts: np.ndarray,
    count_exponent: float,
    type_flags: np.ndarray,
    type_flags_row: np.ndarray,
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Take folded codes and the `hash_table` of the trie's edges. Within a set, the order is its own."""
    matches = [
        (start, end, word, (1.0 + counts[word]) ** count_exponent)
        for start, end, word in _find(codes, edges, word_at)
    ]
    type_count = type_flags.shape[1]
    sizes, totals = np.zeros(4 * len(codes), np.int64), np.zeros(len(codes))
    has_type = np.zeros((4 * len(codes), type_count), np.bool_)
    type_entries = []
    for start, end, word, z in matches:
        for position in range(start, end):
            slot = _slot(position, start, end)
            sizes[slot] += 1
            totals[position] += z
            for kind in range(type_count if type_flags_row[word] else 0):
                if type_flags[type_flags_row[word], kind] and not has_type[slot, kind]:
                    has_type[slot, kind] = True
                    sizes[slot] += 1
                    type_entries.append((slot, kind))

    cursors, total = np.empty_like(sizes), 0
    for slot, size in enumerate(sizes):
        totals[slot >> 2] += size == 0
        cursors[slot] = total
        total += int(size or 1)
    slots, ids, weights = np.empty(total, np.int64), np.empty(total, np.int64), np.empty(total, np.float32)

    def put(slot: int, row: int, weight: float, advance: int) -> None:
        at = cursors[slot]
        slots[at], ids[at], weights[at], cursors[slot] = slot, row, weight, at + advance

    for slot in range(len(sizes)):  # a set's first word overwrites this
        put(slot, NONE_ROW, 4 / totals[slot >> 2], 0)
    for start, end, word, z in matches:
        for position in range(start, end):
            put(_slot(position, start, end), rows[word], z * (4 / totals[position]), 1)
    for slot, kind in type_entries:
        put(slot, FIRST_TYPE_ROW + kind, 1.0, 1)
    return slots, ids, weights
