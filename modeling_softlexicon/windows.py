"""The one cutter of long texts. Training, the pipeline and BERT all use it."""

from bisect import bisect_right
from collections.abc import Sequence
from typing import NamedTuple

MARGIN = 128  # entities up to this long are whole even on a cut inside a sentence


class Window(NamedTuple):
    """A stretch to read. It answers for its core; the cores of a text's windows tile the text."""

    start: int
    end: int
    core_start: int
    core_end: int


def cut(length: int, core_length: int, clean_cuts: Sequence[int] = (), margin: int = MARGIN) -> list[Window]:
    """Cover `length` positions with cores of at most `core_length`, each ending at its last clean cut.

    Where there is none, the windows on both sides of the cut read `margin` positions past it.
    """
    windows = []
    start = core_start = 0
    while core_start < length:
        core_end = end = next_start = length
        if length - core_start > core_length:
            core_end = core_start + core_length
            last = bisect_right(clean_cuts, core_end) - 1
            if last >= 0 and clean_cuts[last] > core_start:
                core_end = end = next_start = clean_cuts[last]
            else:
                end, next_start = min(core_end + margin, length), max(core_end - margin, start)
        windows.append(Window(start, end, core_start, core_end))
        start, core_start = next_start, core_end
    return windows
