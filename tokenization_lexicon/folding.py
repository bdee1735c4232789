"""Text as arrays of code points, and the folding of width, case, digits and script. Lengths never change."""

from functools import lru_cache
from itertools import accumulate

import numpy as np

CODE_POINTS = 0x110000
SEPARATOR = CODE_POINTS  # stands between texts that are handled as one array; no word holds it


@lru_cache(maxsize=8)
def _folding_table(digits: bool, variants: str) -> np.ndarray:
    # Fixed ranges, not `unicodedata`: a checkpoint must fold alike under every Python.
    table = np.arange(CODE_POINTS + 1, dtype=np.int32)
    table[0xFF01:0xFF5F] -= 0xFEE0  # full-width ASCII
    table[[0x00A0, 0x3000]] = ord(" ")
    plane = table[:0x10000]
    for first, last, shift in (("A", "Z", 32), ("Α", "Ω", 32), ("Ⅰ", "Ⅿ", 16)):
        plane[(plane >= ord(first)) & (plane <= ord(last))] += shift
    if digits:
        plane[(plane >= ord("0")) & (plane <= ord("9"))] = ord("0")
    table[to_codes(variants[::2])] = to_codes(variants[1::2])
    return table


def to_codes(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), dtype="<i4")


def to_text(codes: np.ndarray) -> str:
    return codes.astype("<i4").tobytes().decode("utf-32-le", "surrogatepass")


def join_codes(texts: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """Put texts into one array, each followed by SEPARATOR. Also give each text's start, then the total."""
    bounds = np.fromiter(accumulate((len(text) + 1 for text in texts), initial=0), np.int64, len(texts) + 1)
    codes = to_codes("\0".join([*texts, ""])).copy()
    codes[bounds[1:] - 1] = SEPARATOR
    return codes, bounds


def fold(codes: np.ndarray, digits: bool = True, variants: str = "") -> np.ndarray:
    """`variants` lists pairs of a character and its usual form, as in 膽胆術术."""
    return _folding_table(digits, variants).take(codes)


def fold_text(text: str, digits: bool = True, variants: str = "") -> str:
    return to_text(fold(to_codes(text), digits, variants))
