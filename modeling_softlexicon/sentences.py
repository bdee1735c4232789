"""The one rule for where sentences end."""

import re

SENTENCE_END = re.compile(r"[。！？]+[”’）】」』]*")
SENTENCE_OR_LINE_END = re.compile(rf"{SENTENCE_END.pattern}|[\r\n]+")
SENTENCE_REACH = 200  # characters on each side of a span, in a sentence that goes on and on


def sentence_ends(text: str) -> list[int]:
    return [match.end() for match in SENTENCE_END.finditer(text)]


def sentence_span(text: str, start: int, end: int, reach: int = SENTENCE_REACH) -> tuple[int, int]:
    """Find the sentence around a span, within its line and up to `reach` characters each way."""
    earliest, latest = max(0, start - reach), min(len(text), end + reach)
    ends_before = (found.end() for found in SENTENCE_OR_LINE_END.finditer(text, earliest, start))
    first = max(ends_before, default=earliest)
    closing = SENTENCE_OR_LINE_END.search(text, end - 1, latest)
    if closing is None:
        return first, latest
    return first, max(end, closing.start() if closing[0].isspace() else closing.end())
