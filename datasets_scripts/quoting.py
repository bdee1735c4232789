"""Users' text, made safe to show."""

import re

# Controls other than tab and line feed, changes of writing direction, and lone surrogates.
_UNPRINTABLE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def visible(text: str) -> str:
    """Spell out the characters that a terminal or a browser would obey or drop."""
    return _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], text.replace("\r\n", "\n"))


def brief(value: object) -> str:
    """Quote a user's value in a message: short, and with control characters escaped."""
    shown = repr(value)
    return shown if len(shown) <= 60 else f"{shown[:59]}…"
