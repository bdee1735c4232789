"""Finds the rows that say what a name does not, or the opposite of what it says."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np

from softlexicon.terms.coding.code_table import CATEGORY, MORPHOLOGY
from softlexicon.terms.coding.wording import vocabulary_lines


class Claims:
    """`vocabulary/claims.txt` and `opposites.txt`, as masks over a table's rows."""

    def __init__(self, codes: Sequence[str], rows_with: Callable[[Iterable[str]], np.ndarray]) -> None:
        icd10 = np.array([code[:3] if _is_icd10(code) else "" for code in codes])
        by_word, by_code = [], []
        for left, right in vocabulary_lines("claims", "|"):
            claims, grounds = left.split(), set(right.split())
            if left.isascii():
                by_code.append((grounds, np.any([np.char.startswith(icd10, start) for start in claims], 0)))
            else:
                by_word += [({claim, *grounds}, rows_with([claim])) for claim in claims]
        self._grounds = [grounds for grounds, _ in by_word + by_code]
        self._claims = np.array([rows for _, rows in by_word + by_code]).T.copy()  # [rows, claims]
        self._word_claims = len(by_word)
        self._opposites = [
            (word, set(rest.split()), has_word := rows_with([word]), rows_with(rest.split()) & ~has_word)
            for word, rest in vocabulary_lines("opposites", "|")
        ]

    def unfounded(self, implied: set[str], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Tell for each row whether its words make a claim that has no ground, and whether its code does."""
        made = self._claims[rows] & np.array([implied.isdisjoint(grounds) for grounds in self._grounds])
        return made[:, : self._word_claims].any(1), made[:, self._word_claims :].any(1)

    def opposed(self, implied: set[str], rows: np.ndarray) -> np.ndarray:
        opposed = np.zeros(len(rows), bool)
        for word, rest, has_word, has_rest in self._opposites:
            if word in implied:
                opposed |= has_rest[rows]
            elif not implied.isdisjoint(rest):
                opposed |= has_word[rows]
        return opposed


def _is_icd10(code: str) -> bool:
    return code[0].isalpha() and bool(CATEGORY.match(f"{code[:3]}.0")) and not MORPHOLOGY.match(code)
