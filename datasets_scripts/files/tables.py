"""CSV, xlsx and Parquet files as rows of text under their header."""

import logging
import re
import unicodedata
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path

from datasets_scripts.errors import InputError, OnError, refuse
from datasets_scripts.files.cells import Cells, as_text, is_total, require_computed
from datasets_scripts.files.delimited import csv_rows
from datasets_scripts.files.delimiters import HEADER_DEPTH, MARKS, HeaderScore, find_delimiter
from datasets_scripts.files.lines import PathLike, as_input_error, ending_of, name_of, read_lines
from datasets_scripts.files.workbooks import EXCEL_ENDINGS, excel_sheets
from datasets_scripts.files.workbooks import sheet_titles as sheet_titles
from datasets_scripts.quoting import brief

BINARY_ENDINGS = (".parquet", *EXCEL_ENDINGS)
TABLE_ENDINGS = (".csv", ".tsv", *BINARY_ENDINGS)

Row = tuple[str, dict[str, str]]  # a row's place and its cells by column name

logger = logging.getLogger(__name__)


class NoHeaderError(InputError):
    """No row names the wanted columns."""

    def __init__(self, path: PathLike, rows: Iterable[list[str]]) -> None:
        widest = max(([cell for cell in row if cell.strip()] for row in rows), key=len, default=[])
        found = f"It has {', '.join(map(brief, widest[:40])) or 'no rows at all'}"
        super().__init__(f"{name_of(path)}: the table lacks a column that is needed. {found}.")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """Fold a column's name, so that case, width and spacing do not matter."""
    return re.sub(r"[\s_*]+", "", unicodedata.normalize("NFKC", name).casefold())


def columns_named(header: Iterable[str], names: Iterable[str]) -> list[str]:
    """List the columns that go by one of `names`, in the order of `names`."""
    header = list(header)
    columns = {column_key(column): column for column in reversed(header)}
    return [
        name if name in header else columns[key] for name in names if (key := column_key(name)) in columns
    ]


def read_table(
    path: PathLike,
    score: HeaderScore,
    lines: Iterable[str] | None = None,
    sheet: str | None = None,
    on_error: OnError = refuse,
    top_score: int | None = None,
) -> Iterator[Row]:
    """Stream the filled rows below the header, from `sheet` or else every sheet that has one.

    `lines` are those of a text file that has been read already. If its first line has `top_score`, no better
    header is sought, so the rows of a pipe come as they arrive.
    """
    depth = HEADER_DEPTH
    if ending_of(path) in BINARY_ENDINGS:
        sheets: Iterable[tuple[str, Iterator[Cells]]] = binary_sheets(path, sheet)
    else:
        lines = iter(read_lines(path, checked=False) if lines is None else lines)
        first = list(islice(lines, 1))
        if top_score and top_score in (score(line.rstrip().split(mark)) for line in first for mark in MARKS):
            depth = 1
        first += islice(lines, depth - 1)
        marks = "\t" + MARKS if ending_of(path) == ".tsv" else MARKS
        separator = find_delimiter(first, marks, score) or marks[0]
        sheets = [("", csv_rows(chain(first, lines), path, separator, is_spaced(first, separator), on_error))]
    found, seen, skipped = False, [], []
    for title, rows in sheets:
        head = list(islice(rows, depth))
        cells = [row for _, row in head]
        index = header_index(cells, score)
        if index is not None:
            found = True
            yield from _by_name(cells[index], chain(head[index + 1 :], rows), not title, on_error)
        elif any(map(any, cells)):
            seen += cells
            skipped.append(title)
    if not found:
        raise NoHeaderError(path, seen)
    for title in skipped:
        logger.warning("%s: sheet %r lacks the columns and is not read.", path, title)


def binary_sheets(path: PathLike, sheet: str | None = None) -> Iterable[tuple[str, Iterator[Cells]]]:
    """Give the titles and rows of a workbook's sheets, or a Parquet file as one untitled sheet."""
    return [("", _parquet_rows(path))] if ending_of(path) == ".parquet" else excel_sheets(path, sheet)


def is_spaced(lines: Iterable[str], separator: str) -> bool:
    """Tell whether a space follows each separator, as people type it."""
    first = next((line for line in lines if separator in line), separator)
    return first.count(separator) == first.count(f"{separator} ")


def header_index(rows: list[list[str]], score: HeaderScore) -> int | None:
    """Find the row that names most columns. One name alone might be data, unless a table can start there."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best, most = None, 0
    for index, row in enumerate(rows):
        starts_table = index == 0 or not widths[index - 1] or widths[index] >= max(2, *widths[:index])
        if (named := score(row)) > most and (named > 1 or starts_table):
            best, most = index, named
    return best


def require_width(cells: list[str], width: int, where: str) -> None:
    if any(map(str.strip, cells[width:])):
        raise InputError(
            f"{where}: the row has {len(cells)} cells and the table has {width} columns. "
            "Put quotes around a cell that holds the separator."
        )


def _by_name(header: list[str], rows: Iterable[Cells], fixed_width: bool, on_error: OnError) -> Iterator[Row]:
    names: dict[str, None] = {}
    for position, cell in enumerate(header, 1):
        name = cell.strip() or f"column {position}"
        while name in names:
            name += f" {position}"
        names[name] = None
    titled = {name for name, cell in zip(names, header, strict=True) if cell.strip()}
    for where, cells in rows:
        if cells == header or not any(map(str.strip, cells)):
            continue
        if is_total(cells) and sum(map(bool, cells)) > 1:
            logger.warning("%s is a row of totals and is not read.", where)
            continue
        try:
            require_width(cells, len(header) if fixed_width else len(cells), where)
            require_computed(cells, where)
        except InputError as error:
            on_error(error)
            continue
        columns = chain(names, (f"column {n + 1}" for n in range(len(names), len(cells))))
        pairs = zip_longest(columns, cells, fillvalue="")
        yield where, {name: cell for name, cell in pairs if cell or name in titled}


def _parquet_rows(path: PathLike) -> Iterator[Cells]:
    import pyarrow.parquet

    with as_input_error(path, "Export it again."), pyarrow.parquet.ParquetFile(Path(path)) as file:
        yield str(path), file.schema_arrow.names
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(batch_size=1024))
        for number, row in enumerate(rows, 1):
            yield f"{path}, row {number}", list(map(as_text, row.values()))
