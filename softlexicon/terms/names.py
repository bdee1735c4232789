"""A name as it is matched, whatever exported it: no markup, no traditional forms, one width and case."""

import re
from collections.abc import Iterable

from modeling_softlexicon.rendering import Rendering, as_read
from softlexicon.lexicons.characters import simplify
from tokenization_lexicon.folding import fold_text

BREAKS = re.compile(r"[\r\n]+")


def read_name(name: str) -> Rendering:
    reading = as_read(name)
    return reading._replace(text=fold_text(simplify(reading.text), digits=False))


def without(reading: Rendering, gaps: re.Pattern[str]) -> Rendering:
    return reading.edited((*gap.span(), "") for gap in gaps.finditer(reading.text))


def read_names(names: Iterable[str]) -> list[str]:
    """Give the text of `read_name` for many names, sooner."""
    texts = [as_read(name).text.replace("\0", " ") for name in names]
    return fold_text(simplify("\0".join(texts)), digits=False).split("\0") if texts else []
