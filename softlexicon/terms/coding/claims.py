"""Finds the rows that say what a name does not, or the opposite of what it says."""

import re
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from softlexicon.terms.coding.code_table import MORPHOLOGY
from softlexicon.terms.coding.wording import vocabulary_lines

ICD10 = re.compile(r"[A-Z][0-9]{2}(?:[.x+*]|$)")


class _ClaimSet:
    def __init__(self, claims: list[tuple[set[str], np.ndarray]]) -> None:
        """Each claim is its grounds and a mask of the rows that make it."""
        self._made = np.array([rows for _, rows in claims]).T.copy()  # [rows, claims]
        self._founded_by: dict[str, list[int]] = {}
        for number, (grounds, _) in enumerate(claims):
            for word in grounds:
                self._founded_by.setdefault(word, []).append(number)

    def unfounded(self, implied: set[str], rows: np.ndarray) -> np.ndarray:
        groundless = np.ones(self._made.shape[1], np.float32)
        groundless[[number for word in implied for number in self._founded_by.get(word, ())]] = 0
        return self._made[rows] @ groundless > 0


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
        self._by_word, self._by_code = _ClaimSet(by_word), _ClaimSet(by_code)
        self._opposites = [
            (word, set(rest.split()), has_word := rows_with([word]), rows_with(rest.split()) & ~has_word)
            for word, rest in vocabulary_lines("opposites", "|")
        ]

    def unfounded(self, implied: set[str], rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Tell for each row whether its words make a claim that has no ground, and whether its code does."""
        return self._by_word.unfounded(implied, rows), self._by_code.unfounded(implied, rows)

    def opposed(self, implied: set[str], rows: np.ndarray) -> np.ndarray:
        opposed = np.zeros(len(rows), bool)
        for word, rest, has_word, has_rest in self._opposites:
            if word in implied:
                opposed |= has_rest[rows]
            elif not implied.isdisjoint(rest):
                opposed |= has_word[rows]
        return opposed


def _is_icd10(code: str) -> bool:
    return bool(ICD10.match(code)) and not MORPHOLOGY.match(code)
