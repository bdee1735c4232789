"""Exported text as a person reads it: HTML rendered and wrapped lines joined, with the way back."""

import html
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from .sentences import SENTENCE_END

_ATTRIBUTES = r"(?:\s+[-\w:]+=(?:\"[^\"<>]*\"|'[^'<>]*'|[^\s<>]+))*\s*/?>"
_MARKUP = re.compile(
    rf"(?P<block></?(?:br|p|div|li|[ou]l|t[rdh]|table|tbody|h[1-6]){_ATTRIBUTES}(?:\r?\n)?)"
    rf"|</?(?:span|font|strong|em|su[bp]|[biu]){_ATTRIBUTES}|[\u200b\ufeff]"
    r"|(?P<entity>&(?:amp;)*(?:#\d{1,7};|#x[\da-f]{1,6};|[a-z]{2,8}\d{0,2};|gt|lt|nbsp|quot))",
    re.IGNORECASE,
)
_MAY_DIFFER = re.compile("[<&\r\n\u200b\ufeff]")
LINE_BREAK = re.compile("\r\n?|\n")
_PROSE = re.compile("[，,。；;]")
_NAME_END = re.compile(r"术[)）]?\s*$")

NARROWEST_WRAP, WIDEST_WRAP = 16, 160  # characters in a line
AGREEING_LINES = 3  # so many lines of one width show a wrap
LONE_WRAP = 30  # fewer show it only if they are this long, and prose

Edit = tuple[int, int, str]  # a stretch of text, and what is read in its place


class Rendering(NamedTuple):
    """`starts` and `ends` place each character of `text` in the user's text. None means that they agree."""

    text: str
    starts: np.ndarray | None = None
    ends: np.ndarray | None = None

    def to_original(self, start: int, end: int) -> tuple[int, int]:
        """Place a span that is not empty in the user's text."""
        if self.starts is None or self.ends is None:
            return start, end
        return int(self.starts[start]), int(self.ends[end - 1])

    def from_original(self, start: int, end: int) -> tuple[int, int]:
        """Place a span of the user's text here. One that holds only markup becomes empty."""
        if self.starts is None or self.ends is None:
            return start, end
        return int(self.ends.searchsorted(start, "right")), int(self.starts.searchsorted(end))

    def edited(self, edits: Iterable[Edit]) -> "Rendering":
        """Apply edits that come in order and put at most one character in place of a stretch."""
        if not (edits := list(edits)):
            return self
        starts = np.arange(len(self.text)) if self.starts is None else self.starts
        ends = starts + 1 if self.ends is None else self.ends.copy()
        kept, pieces, done = np.ones(len(self.text), bool), [], 0
        for start, end, character in edits:
            pieces += [self.text[done:start], character]
            kept[start + len(character) : end] = False
            ends[start], done = ends[end - 1], end
        return Rendering("".join([*pieces, self.text[done:]]), starts[kept], ends[kept])


def as_read(text: str) -> Rendering:
    """Each line break that remains divides two lines, so no name runs across it."""
    rendering = Rendering(text)
    if not _MAY_DIFFER.search(text):
        return rendering
    rendering = rendering.edited(_markup(text))
    return rendering.edited(_wraps(rendering.text))


def _markup(text: str) -> Iterator[Edit]:
    for found in _MARKUP.finditer(text):
        if not found["entity"]:
            yield *found.span(), "\n" if found["block"] else ""
        elif len(character := html.unescape(re.sub("(?:amp;)+(?=.)", "", found[0]))) == 1:
            yield *found.span(), character


def _wraps(text: str) -> Iterator[Edit]:
    """Find the breaks that fall where a line was full, whether it was filled by characters or by columns."""
    breaks, lines = list(LINE_BREAK.finditer(text)), LINE_BREAK.split(text)
    widths = [(len(line), len(line.encode("gb18030", "replace"))) for line in lines]
    by_characters, by_columns = (Counter(column[:-1]) for column in zip(*widths, strict=True))
    longest = max(length for length, _ in widths)
    for found, (line, following), (length, columns) in zip(breaks, pairwise(lines), widths, strict=False):
        if not NARROWEST_WRAP <= length <= WIDEST_WRAP or not following.strip():
            continue
        agreeing = max(by_characters[length], sum(by_columns[columns + step] for step in (-1, 0, 1)))
        is_prose = bool(_PROSE.search(line) or SENTENCE_END.search(following))
        if _NAME_END.search(line):  # a list's names end so, and may be of one length by chance
            is_wrap = agreeing >= AGREEING_LINES and is_prose
        else:
            is_wrap = agreeing >= AGREEING_LINES or (is_prose and length >= max(LONE_WRAP, 0.8 * longest))
        if is_wrap:
            yield *found.span(), ""
