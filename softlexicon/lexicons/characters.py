"""Text in its usual simplified characters."""

from functools import cache

from tokenization_lexicon.variants import simplified_forms


@cache
def _translation() -> dict[int, str]:
    return str.maketrans(simplified_forms())


def simplify(text: str) -> str:
    """Character by character, so that offsets stay as they are."""
    return text.translate(_translation())
