"""CSV, xlsx and Parquet files as rows of text under their header."""

import csv
import datetime
import json
import logging
import re
import unicodedata
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, contextmanager, suppress
from functools import lru_cache
from itertools import chain, islice, zip_longest
from pathlib import Path
from typing import Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import unguard
from datasets_scripts.files.lines import (
    MAX_LINE_LENGTH,
    PathLike,
    at_line,
    ending_of,
    name_of,
    read_lines,
    require_file,
)
from datasets_scripts.quoting import brief

EXCEL_ENDINGS = (".xlsx", ".xlsm")
TABLE_ENDINGS = (".csv", ".tsv", ".parquet", *EXCEL_ENDINGS)
HEADER_DEPTH = 30  # a header is sought in this many rows

Cells = tuple[str, list[str]]  # a row's place and its cells
Row = tuple[str, dict[str, str]]  # a row's place and its cells by column name
HeaderScore = Callable[[list[str]], int]  # how many wanted columns a row names; 0 if it cannot be the header

logger = logging.getLogger(__name__)


class NoHeaderError(InputError):
    """No row names the wanted columns."""

    def __init__(self, path: PathLike, rows: Iterable[list[str]]) -> None:
        widest = max(([cell for cell in row if cell.strip()] for row in rows), key=len, default=[])
        found = f"It has {', '.join(map(brief, widest[:40])) or 'no rows at all'}"
        super().__init__(f"{name_of(path)}: the table lacks a column that is needed. {found}.")


class Number(str):
    """The text of a cell that is stored as a number."""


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
    path: PathLike, score: HeaderScore, lines: Iterable[str] | None = None, sheet: str | None = None
) -> Iterator[Row]:
    """Stream the filled rows below the header, from `sheet` or else every sheet that has one.

    `lines` are those of a text file that has been read already.
    """
    if ending_of(path) == ".parquet":
        sheets: Iterable[tuple[str, Iterator[Cells]]] = [("", _parquet_rows(path))]
    elif ending_of(path) in EXCEL_ENDINGS:
        sheets = excel_sheets(path, sheet)
    else:
        sheets = [("", _delimited_rows(read_lines(path) if lines is None else lines, path, score))]
    found, seen, skipped = False, [], []
    for title, rows in sheets:
        head = list(islice(rows, HEADER_DEPTH))
        cells = [row for _, row in head]
        index = _header_index(cells, score)
        if index is not None:
            found = True
            yield from _by_name(cells[index], chain(head[index + 1 :], rows), fixed_width=not title)
        elif any(map(any, cells)):
            seen += cells
            skipped.append(title)
    if not found:
        raise NoHeaderError(path, seen)
    for title in skipped:
        logger.warning("%s: sheet %r lacks the columns and is not read.", path, title)


def _header_index(rows: list[list[str]], score: HeaderScore) -> int | None:
    """Find the row that names most columns. One name alone might be data, unless a table can start there."""
    widths = [sum(bool(cell.strip()) for cell in row) for row in rows]
    best, most = None, 0
    for index, row in enumerate(rows):
        starts_table = index == 0 or not widths[index - 1] or widths[index] >= max(2, *widths[:index])
        if (named := score(row)) > most and (named > 1 or starts_table):
            best, most = index, named
    return best


def _by_name(header: list[str], rows: Iterable[Cells], fixed_width: bool) -> Iterator[Row]:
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
        if fixed_width and any(map(str.strip, cells[len(header) :])):
            raise InputError(
                f"{where}: the row has {len(cells)} cells and the header has {len(header)}. "
                "Put quotes around a cell that holds the separator."
            )
        columns = chain(names, (f"column {n + 1}" for n in range(len(names), len(cells))))
        pairs = zip_longest(columns, cells, fillvalue="")
        yield where, {name: cell for name, cell in pairs if cell or name in titled}


def _delimited_rows(lines: Iterable[str], path: PathLike, score: HeaderScore) -> Iterator[Cells]:
    """Split lines at the separator that gives the best header."""
    lines = iter(lines)
    head = list(islice(lines, HEADER_DEPTH))

    def merit(separator: str) -> tuple[int, int]:
        rows: list[list[str]] = []
        with suppress(csv.Error):
            rows.extend(csv.reader(head, delimiter=separator, skipinitialspace=True))
        named, width = max(((score(row), len(row)) for row in rows), default=(0, 0))
        return named, width if named else sum(len(row) > 1 for row in rows)

    separator = max("\t,;|" if ending_of(path) == ".tsv" else ",\t;|", key=merit)
    first = next((line for line in head if separator in line), separator)
    spaced = first.count(separator) == first.count(f"{separator} ")
    return csv_rows(chain(head, lines), path, separator, spaced)


def csv_rows(lines: Iterable[str], path: PathLike, separator: str, spaced: bool = False) -> Iterator[Cells]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=spaced, strict=True)
    number = 1
    try:
        for cells in reader:
            yield at_line(path, number), list(map(unguard, cells))
            number = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{at_line(path, number)}: a quoted cell is not closed properly ({error}). "
            'Put quotes around the whole cell, and write each quote inside it as "".'
        ) from None


@contextmanager
def _as_input_error(path: PathLike, mend: str) -> Iterator[None]:
    """A damaged workbook or Parquet file raises errors of any kind."""
    require_file(path)
    try:
        yield
    except PermissionError:
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be read ({brief(str(error))}). {mend}") from error


def sheet_titles(path: PathLike) -> list[str]:
    return [title for title, _ in excel_sheets(path)]


def excel_sheets(path: PathLike, only: str | None = None) -> Iterator[tuple[str, Iterator[Cells]]]:
    """Yield the title and rows of each visible sheet, or of `only` and the sheets that continue it."""
    import openpyxl

    mend = "Open it in Excel and save it as an .xlsx workbook with no password."

    def rows(sheet: Any) -> Iterator[Cells]:
        with _as_input_error(path, mend):
            sheet.reset_dimensions()  # some systems declare one cell
            for number, row in enumerate(sheet.iter_rows(), 1):
                yield f"{path}, sheet {sheet.title!r}, row {number}", list(map(_excel_text, row))

    with _as_input_error(path, mend), warnings.catch_warnings(action="ignore"):  # they concern styles
        workbook = openpyxl.load_workbook(Path(path), read_only=True, data_only=True)
    with closing(workbook):
        for sheet in workbook.worksheets:
            if only is not None:
                if re.fullmatch(rf"{re.escape(only)}( \d+)?", sheet.title):
                    yield sheet.title, rows(sheet)
            elif sheet.sheet_state == "visible":
                yield sheet.title, rows(sheet)
            else:
                logger.warning("%s: sheet %r is hidden and is not read.", path, sheet.title)


def _excel_text(cell: Any) -> str:
    if isinstance(cell.value, str):
        return re.sub("_x([0-9A-Fa-f]{4})_", lambda escape: chr(int(escape[1], 16)), cell.value)
    text = as_text(cell.value)
    if text.isdigit() and re.fullmatch("0+", cell.number_format or ""):  # 123 shown as 000123
        return Number(text.zfill(len(cell.number_format)))
    return text


def _parquet_rows(path: PathLike) -> Iterator[Cells]:
    import pyarrow.parquet

    with _as_input_error(path, "Export it again."), pyarrow.parquet.ParquetFile(Path(path)) as file:
        yield str(path), file.schema_arrow.names
        rows = chain.from_iterable(batch.to_pylist() for batch in file.iter_batches(batch_size=1024))
        for number, row in enumerate(rows, 1):
            yield f"{path}, row {number}", list(map(as_text, row.values()))


def as_text(value: object) -> str:
    """Write any value as the text of one cell."""
    if value is None or value != value:
        return ""
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    if isinstance(value, int | float):
        return Number(str(value).removesuffix(".0"))
    if isinstance(value, datetime.datetime):
        return str(value).removesuffix(" 00:00:00")
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)
