"""The user's code table."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.words import MAX_WORD_LENGTH, Term, read_code_table
from softlexicon.terms.coding.wording import spelling
from softlexicon.terms.names import read_name, read_names

TableSource = PathLike | Iterable[Term | Sequence[str]]

CATEGORY = re.compile(r"[0-9]{2}\.[0-9][0-9x]|[A-Z][0-9]{2}\.[0-9x]")
MORPHOLOGY = re.compile(r"M?[89][0-9]{3,5}/[0-9]")  # ICD-O, as in M814000/3
SEVERAL_CODES = re.compile(r"[+,;|＋，；、\s]+")


class Entry(NamedTuple):
    code: str
    name: str


class CodeTable:
    """A table's entries. A heading that repeats the name of a code below it gives way to that code."""

    def __init__(self, source: TableSource) -> None:
        self.pairs = _checked(read_code_table(source) if isinstance(source, str | os.PathLike) else source)
        codes_of: dict[str, dict[str, None]] = {}
        for code, name in self.pairs:
            codes_of.setdefault(name, {})[code] = None
        self.entries: list[Entry] = []
        self._index_of: dict[str, int] = {}
        for name, codes in codes_of.items():
            self._index_of[name] = len(self.entries)
            ordered = sorted(codes)
            for code, following in zip(ordered, [*ordered[1:], ""], strict=True):
                self._index_of.setdefault(code, len(self.entries))
                if not is_heading(code, following):
                    self.entries.append(Entry(code, name))
        self.texts = read_names(entry.name for entry in self.entries)
        self.spellings = [spelling(text) for text in self.texts]

    @cached_property
    def spelled(self) -> dict[str, list[int]]:
        """The entries of each spelling."""
        entries: dict[str, list[int]] = {}
        for index, spelled in enumerate(self.spellings):
            if spelled:
                entries.setdefault(spelled, []).append(index)
        return entries

    def category_of(self, entry: int) -> int | None:
        """Find the category as the national editions number it: 81.6600 for 81.6601."""
        category = CATEGORY.match(self.entries[entry].code)
        return self._index_of.get(f"{category[0]}00") if category else None

    def unspecified(self, beginning: str) -> int | None:
        """Find the first entry of a subcategory, as K85.9, where that one is the general case."""
        endings = ("00", "", "01") if beginning.endswith("9") else ("00", "")
        return next(
            (self._index_of[beginning + end] for end in endings if beginning + end in self._index_of), None
        )

    def find(self, answer: str) -> list[int | None]:
        """Give the entry of each code or name in a cell, and None for each that the table lacks."""
        if (whole := self._find_one(answer)) is not None:
            return [whole]
        if not answer.isascii() and not any(map(self._index_of.__contains__, SEVERAL_CODES.split(answer))):
            return [None]
        pieces = [piece for piece in re.split(r"[,;|，；、\s]+", answer) if piece]
        codes = [
            code
            for piece in pieces
            for code in ([piece] if piece in self._index_of else SEVERAL_CODES.split(piece))
        ]
        return [self._find_one(code) for code in codes if code]

    def _find_one(self, answer: str) -> int | None:
        bare = answer.strip().strip('"')
        if bare in self._index_of or bare.isascii():
            return self._index_of.get(bare)
        return self.spelled.get(spelling(read_name(bare).text), [None])[0]


def is_heading(code: str, following: str) -> bool:
    """Tell whether the next code in sorted order extends this one, as 67.2x00 extends 67.2."""
    return "." in following and following.startswith(code)


def _checked(rows: Iterable[Term | Sequence[str]]) -> list[Entry]:
    pairs = []
    for number, row in enumerate(rows, 1):
        cells = (row.code, row.word) if isinstance(row, Term) else row
        texts = [cell.strip() for cell in cells if isinstance(cell, str) and cell.strip()]
        if isinstance(row, str) or len(cells) != 2 or len(texts) != 2:
            raise InputError(
                f"Row {number} of the code table: {brief(row)} is not a code and a name, both as text. "
                "Correct or delete the row."
            )
        code, name = texts
        if len(name) > MAX_WORD_LENGTH or (name.isascii() and not code.isascii()):
            raise InputError(
                f"Row {number} of the code table: {brief(code)} and {brief(name)} are not a code and then a "
                f"name of at most {MAX_WORD_LENGTH} characters. Correct the row."
            )
        pairs.append(Entry(code, name))
    if not pairs:
        raise InputError("The code table is empty. Give a file, or rows of a code and a name.")
    return pairs
