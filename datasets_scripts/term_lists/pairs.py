"""Coded examples and aliases, from files or rows."""

import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import JSON_ENDINGS, read_json
from datasets_scripts.files.lines import PathLike, ending_of, read_lines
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

Pairs = PathLike | Mapping[str, object] | Iterable[Sequence[object]]
Columns = tuple[Sequence[str], Sequence[str]]

EXAMPLE_COLUMNS = (
    (
        "part",
        "word",
        "text",
        "term",
        "name",
        "原始词",
        "原始名称",
        "手术名称",
        "诊断名称",
        "名称",
        "术语",
        "文本",
    ),
    (
        "code",
        "编码",
        "代码",
        "手术编码",
        "手术操作编码",
        "诊断编码",
        "standard_name",
        "标准词",
        "标准名称",
        "normalized_result",
    ),
)
ALIAS_COLUMNS = (("alias", "别名", "简称", "缩写"), ("meaning", "name", "含义", "全称", "标准名称", "名称"))


class Example(NamedTuple):
    place: str
    name: str
    answers: list[str]  # codes or standard names


class Alias(NamedTuple):
    place: str
    alias: str
    meaning: str


def read_examples(source: Pairs) -> list[Example]:
    rows = _checked(_rows(source, "the examples", EXAMPLE_COLUMNS), "a name and its code")
    return [Example(place, name, answer.split("##")) for place, name, answer in rows]


def read_aliases(source: Pairs) -> list[Alias]:
    rows = _checked(_rows(source, "the aliases", ALIAS_COLUMNS), "an alias and its meaning")
    return [Alias(*row) for row in rows]


def _checked(rows: Iterable[tuple[str, Sequence[object]]], wanted: str) -> Iterator[tuple[str, str, str]]:
    for where, row in rows:
        cells = [cell.strip() for cell in row if isinstance(cell, str) and cell.strip()]
        if isinstance(row, str) or len(row) != 2 or len(cells) != 2:
            raise InputError(
                f"{where}: {brief(row)} is not {wanted}, both as text. Correct or delete the row."
            )
        yield where, cells[0], cells[1]


def _rows(source: Pairs, title: str, columns: Columns) -> Iterable[tuple[str, Sequence[object]]]:
    """Give the two wanted columns of a file, or all the columns of one that has no header."""
    if not isinstance(source, str | os.PathLike):
        given = source.items() if isinstance(source, Mapping) else source
        return ((f"Row {number} of {title}", row) for number, row in enumerate(given, 1))

    def chosen(header: Iterable[str]) -> list[str]:
        return [column for names in columns for column in columns_named(header, names)[:1]]

    try:
        if ending_of(source) in JSON_ENDINGS:
            rows = read_json(read_lines(source), source)
        else:
            rows = read_table(source, lambda cells: 2 * (len(chosen(cells)) == 2))
        found = [(where, [row[column] for column in chosen(row)]) for where, row in rows]
    except NoHeaderError:
        filled = ((where, list(filter(str.strip, cells))) for where, cells in _bare_rows(source))
        found = [(where, cells) for where, cells in filled if cells and not cells[0].startswith("#")]
    if not found:
        raise InputError(f"{source} has no rows. Fill it with {title}, or leave it out.")
    return found


def _bare_rows(path: PathLike) -> Iterable[Cells]:
    if ending_of(path) in EXCEL_ENDINGS:
        return [row for _, rows in excel_sheets(path) for row in rows]
    lines = list(read_lines(path))
    separator = max(
        "\t=＝,，;| ",
        key=lambda mark: sum(mark in line.strip() for line in lines if not line.startswith("#")),
    )
    return csv_rows(lines, path, separator)
