"""The ways in which files count characters."""

import re
from bisect import bisect_left
from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

_ASTRAL = "[\U00010000-\U0010ffff]"


def whole_number(value: object) -> int | None:
    """Take 12, 12.0, "12" or "１２"."""
    digits = str(value).strip().removesuffix(".0")
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 19 else None


@lru_cache(maxsize=4)
def _places(text: str, pattern: str, drift: int) -> list[int]:
    """Place the matches as a file counts, where each moves what follows it by `drift`."""
    return [found.start() + drift * before for before, found in enumerate(re.finditer(pattern, text))]


def to_utf16(text: str, offset: int) -> int:
    """Count as JavaScript does, where 𠮷 takes two places."""
    return offset + bisect_left(_places(text, _ASTRAL, 0), offset)


def _from_utf16(text: str, offset: int) -> int:
    return offset - bisect_left(_places(text, _ASTRAL, 1), offset)


def _from_lf(text: str, offset: int) -> int:
    return offset + bisect_left(_places(text, "\r\n", -1), offset)


def _from_crlf(text: str, offset: int) -> int:
    return offset - bisect_left(_places(text, "(?<!\r)\n", 1), offset)


class Counting(NamedTuple):
    repair: str  # what a report calls the conversion
    first: int = 0  # the number of the first character
    inclusive: bool = False
    units: Callable[[str, int], int] = lambda _, offset: offset

    def convert(self, text: str, start: int, end: int) -> tuple[int, int]:
        return self.units(text, start - self.first), self.units(text, end - self.first + self.inclusive)


COUNTINGS = {
    "exclusive": Counting(""),
    "utf-16": Counting("offsets converted from UTF-16 units", units=_from_utf16),
    "crlf-as-one": Counting("offsets moved for CRLF counted as one character", units=_from_lf),
    "lf-as-two": Counting("offsets moved for a text that has lost its CRs", units=_from_crlf),
    "inclusive": Counting("inclusive ends made exclusive", inclusive=True),
    "from-1": Counting("offsets that count from 1 converted", first=1, inclusive=True),
    "from-1-exclusive": Counting("offsets that count from 1 converted", first=1),
}
