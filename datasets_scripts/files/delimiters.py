"""The mark that divides the columns of a text file."""

import csv
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import islice

HEADER_DEPTH = 30  # a header is sought in this many rows
SAMPLE = 1000  # a layout is judged on this many rows
MARKS = ",\t;|"

HeaderScore = Callable[[list[str]], int]  # how many wanted columns a row names; 0 if it cannot be the header

# A comma in brackets, in 1,6-二磷酸果糖 or in N,N-二甲基 is part of a word.
_INSIDE_WORD = re.compile(
    r"[(（][^()（）\t]{0,80}[)）]|(?:\b|(?<=[^\0-\x7f]))(?:(?:\d{1,2}|[NOS])['′]?[,，]){1,5}(?:\d{1,2}|[NOS])['′]?-"
)


def find_delimiter(lines: Sequence[str], marks: str = MARKS, score: HeaderScore | None = None) -> str | None:
    """Give the mark that makes the best header, or else the one on nearly every line. Earlier marks win ties.

    Text holds no tabs, so a tab divides columns even where most rows have only one cell.
    """
    if score:
        headers = {mark: _best_header(lines, mark, score) for mark in marks}
        best = max(marks, key=headers.__getitem__)
        named, width = headers[best]
        if named:
            return best if width > 1 else None
        return likeliest_mark(lines, marks)  # to show what the columns are
    if "\t" in marks and share_divided(lines, "\t") > 0.1:
        return "\t"
    for mark in marks:
        if share(lines, re.compile(re.escape(mark)).search) > 0.9 and share_divided(lines, mark) > 0.5:
            return mark
    return None


def likeliest_mark(lines: Sequence[str], marks: str) -> str:
    return max(marks, key=lambda mark: share_divided(lines, mark))


def share_divided(lines: Iterable[str], mark: str) -> float:
    """Give the share of lines in which `mark` stands outside a word."""
    return share(lines, lambda line: mark in _INSIDE_WORD.sub("", line[:1000]))


def share(values: Iterable[str], test: Callable[[str], object]) -> float:
    """Give the share of the first values, blank ones aside, that pass a test."""
    sample = list(islice(filter(None, map(str.strip, values)), SAMPLE))
    return sum(bool(test(value)) for value in sample) / max(1, len(sample))


def _best_header(lines: Sequence[str], mark: str, score: HeaderScore) -> tuple[int, int]:
    rows: list[list[str]] = []
    with suppress(csv.Error):
        rows.extend(csv.reader(lines[:HEADER_DEPTH], delimiter=mark, skipinitialspace=True))
    return max(((score(row), len(row)) for row in rows), default=(0, 0))
