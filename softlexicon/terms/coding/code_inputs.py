"""The user's code table, coded examples and aliases, from files or rows."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import ending_of, read_lines
from datasets_scripts.files.tables import (
    EXCEL_ENDINGS,
    Cells,
    NoHeaderError,
    columns_named,
    csv_rows,
    excel_sheets,
    read_table,
)
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.words import MAX_WORD_LENGTH, Term, read_code_table
from softlexicon.terms.coding.wording import spelling

Source = str | os.PathLike[str] | Iterable[Sequence[Any]]
Columns = tuple[Sequence[str], Sequence[str]]

MAX_NAME_LENGTH = 2000

EXAMPLE_COLUMNS = (
    ("text", "term", "name", "原始词", "原始名称", "手术名称", "诊断名称", "名称", "术语", "文本"),
    ("code", "编码", "代码", "手术编码", "手术操作编码", "诊断编码", "standard_name", "标准词", "标准名称"),
)
ALIAS_COLUMNS = (("alias", "别名", "简称", "缩写"), ("meaning", "name", "含义", "全称", "标准名称", "名称"))
CATEGORY = re.compile(r"[0-9]{2}\.[0-9][0-9x]|[A-Z][0-9]{2}\.[0-9x]")
SEVERAL_CODES = re.compile(r"##|[+,;|＋，；、]")


class Entry(NamedTuple):
    code: str
    name: str


class CodeTable:
    """A table's entries. A heading that repeats the name of a code below it gives way to that code."""

    def __init__(self, source: Source) -> None:
        rows = read_code_table(source) if isinstance(source, str | os.PathLike) else source
        pairs = ((row.code, row.word) if isinstance(row, Term) else row for row in rows)
        codes_of: dict[str, dict[str, None]] = {}
        for where, code, name in _checked(_numbered(pairs, "the code table"), "a code and a name"):
            if len(name) > MAX_WORD_LENGTH or (name.isascii() and not code.isascii()):
                raise InputError(
                    f"{where}: {brief(code)} and {brief(name)} are not a code and then a name of at most "
                    f"{MAX_WORD_LENGTH} characters. Correct the row."
                )
            codes_of.setdefault(name, {})[code] = None
        if not codes_of:
            raise InputError("The code table is empty. Give a file, or rows of a code and a name.")
        self.entries: list[Entry] = []
        self._index_of: dict[str, int] = {}
        for name, codes in codes_of.items():
            self._index_of[name] = len(self.entries)
            ordered = sorted(codes)
            for code, following in zip(ordered, [*ordered[1:], ""], strict=True):
                self._index_of.setdefault(code, len(self.entries))
                if not is_heading(code, following):
                    self.entries.append(Entry(code, name))

    def category_of(self, entry: int) -> int | None:
        """Find the category as the national editions number it: 81.6600 for 81.6601."""
        category = CATEGORY.match(self.entries[entry].code)
        return self._index_of.get(f"{category[0]}00") if category else None

    def read_examples(self, source: Source) -> Iterator[tuple[str, int]]:
        """Yield each example's name and the index of its entry. A cell may hold several codes."""
        rows = _rows(source, "the examples", EXAMPLE_COLUMNS)
        for where, name, answer in _checked(rows, "a name and its code"):
            if answer not in self._index_of and name.isascii() and name in self._index_of:
                name, answer = answer, name
            require_short(name, where)
            for code in [answer] if answer in self._index_of else SEVERAL_CODES.split(answer):
                if code.strip() not in self._index_of:
                    raise InputError(
                        f"{where}: {brief(code)} is neither a code nor a name in the code table. Correct or "
                        "delete the row. If Excel has turned codes into numbers (00.0100 into 0.01), import "
                        "the original with Data > From Text and the code column set to Text. If this is the "
                        "header, name the columns name (名称) and code (编码)."
                    )
                yield name, self._index_of[code.strip()]


def is_heading(code: str, following: str) -> bool:
    """Tell whether the next code in sorted order extends this one, as 67.2x00 extends 67.2."""
    return "." in following and following.startswith(code)


def require_short(name: str, where: str) -> None:
    if len(name) > MAX_NAME_LENGTH:
        raise InputError(
            f"{where}: the name has {len(name):,} characters and the limit is {MAX_NAME_LENGTH:,}. "
            "Give one name at a time; `predict --code-table` finds and codes the names in whole notes."
        )


def read_aliases(source: Source) -> list[tuple[str, str]]:
    meanings: dict[str, tuple[str, str]] = {}
    for where, alias, meaning in _checked(
        _rows(source, "the aliases", ALIAS_COLUMNS), "an alias and its meaning"
    ):
        require_short(alias + meaning, where)
        if meanings.setdefault(spelling(alias), (alias, meaning))[1] != meaning:
            raise InputError(f"{where}: the alias {brief(alias)} already has another meaning. Keep one.")
    return list(meanings.values())


def _numbered(rows: Iterable[Sequence[Any]], title: str) -> Iterator[tuple[str, Sequence[Any]]]:
    return ((f"Row {number} of {title}", row) for number, row in enumerate(rows, 1))


def _checked(rows: Iterable[tuple[str, Sequence[Any]]], wanted: str) -> Iterator[tuple[str, str, str]]:
    for where, row in rows:
        if (
            isinstance(row, str)
            or len(row) != 2
            or not all(isinstance(cell, str) and cell.strip() for cell in row)
        ):
            raise InputError(
                f"{where}: {brief(row)} is not {wanted}, both as text. Correct or delete the row."
            )
        yield where, row[0].strip(), row[1].strip()


def _rows(source: Source, title: str, columns: Columns) -> Iterable[tuple[str, Sequence[Any]]]:
    """Give the two wanted columns of a file, or all the columns of one that has no header."""
    if not isinstance(source, str | os.PathLike):
        return _numbered(source.items() if isinstance(source, dict) else source, title)

    def chosen(header: Iterable[str]) -> list[str]:
        return [column for names in columns for column in columns_named(header, names)[:1]]

    try:
        rows = read_table(source, lambda cells: 2 * (len(chosen(cells)) == 2))
        found = [(where, [row[column] for column in chosen(row)]) for where, row in rows]
    except NoHeaderError:
        filled = ((where, list(filter(str.strip, cells))) for where, cells in _bare_rows(source))
        found = [(where, cells) for where, cells in filled if cells and not cells[0].startswith("#")]
    if not found:
        raise InputError(f"{source} has no rows. Fill it with {title}, or leave it out.")
    return found


def _bare_rows(path: str | os.PathLike[str]) -> Iterable[Cells]:
    if ending_of(path) in EXCEL_ENDINGS:
        return [row for _, rows in excel_sheets(path) for row in rows]
    lines = list(read_lines(path))
    separator = max(
        "\t=＝,，;| ",
        key=lambda mark: sum(mark in line.strip() for line in lines if not line.startswith("#")),
    )
    return csv_rows(lines, path, separator)
