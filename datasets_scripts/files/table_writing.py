"""CSV and xlsx files that Excel opens as they were written."""

import csv
import io
import logging
import math
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice, zip_longest
from numbers import Integral, Real
from pathlib import Path
from typing import IO, TYPE_CHECKING, NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import as_text, excel_converts, guard
from datasets_scripts.files.lines import PathLike, ending_of
from datasets_scripts.quoting import brief

if TYPE_CHECKING:
    from openpyxl.worksheet._write_only import WriteOnlyWorksheet

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CELL_LENGTH = 32_767

_WIDTH_SAMPLE = 200  # rows that set the columns' widths
_MAX_WIDTH = 60
_FILTER_BUTTON = 3
# What XML cannot hold, or would change, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

Cell = str | int | float

logger = logging.getLogger(__name__)


class Sheet(NamedTuple):
    title: str
    header: Sequence[str]
    rows: Iterable[Sequence[object]]
    choices: Mapping[str, Sequence[str]] = {}  # the drop-down lists, by column


def table_form(path: PathLike | None) -> str:
    ending = ending_of(path or "")
    if ending in (".xls", ".xlsm", ".xlsb", ".et", ".ods", ".parquet"):
        raise InputError(f"{path}: {ending} files cannot be written. End the name in .xlsx or .csv.")
    return ending[1:] if ending in (".xlsx", ".tsv") else "csv"


def write_rows(stream: IO[bytes], form: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write a table as `csv`, `tsv` or `xlsx` to an open stream."""
    if form == "xlsx":
        write_workbook(stream, [Sheet("Sheet1", header, rows)])
    else:
        cells = (list(map(_cell, row)) for row in rows)
        _write_csv(stream, header, cells, "\t" if form == "tsv" else ",")


def _cell(value: object) -> Cell:
    """Keep a number only if Excel shows all of its digits."""
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e11:  # type: ignore[operator]
        return int(value) if isinstance(value, Integral) else float(value)
    return "" if isinstance(value, float) and math.isnan(value) else as_text(value)


def _is_too_long(cell: Cell) -> bool:
    if not isinstance(cell, str) or 2 * len(cell) <= EXCEL_CELL_LENGTH:
        return False
    return len(cell.encode("utf-16-le", "surrogatepass")) > 2 * EXCEL_CELL_LENGTH


def _write_csv(
    stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str
) -> None:
    text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
    try:
        text.write("\ufeff")  # without the mark, Chinese Excel reads the file as GBK
        # Quoted, a cell stays whole also where Excel splits at semicolons or tabs.
        writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        plain = all(name.isidentifier() for name in header)
        (csv.writer(text, delimiter=separator) if plain else writer).writerow(map(guard, header))
        count, too_long = 1, False
        for row in rows:
            writer.writerow(guard(cell) if isinstance(cell, str) else cell for cell in row)
            count, too_long = count + 1, too_long or any(map(_is_too_long, row))
    finally:
        text.detach()
    if count > EXCEL_ROWS:
        logger.warning("The CSV is whole, but has more rows than Excel shows. For Excel, write .xlsx.")
    if too_long:
        logger.warning("The CSV is whole, but Excel will cut its cells of over 32,767 characters.")


def write_workbook(stream: IO[bytes], sheets: Iterable[Sheet]) -> None:
    """Stream each sheet in turn. Rows that have no room go on to `title 2`, under the same header."""
    import openpyxl

    workbook = openpyxl.Workbook(write_only=True)
    try:
        for sheet in sheets:
            for title, rows in _pages(sheet):
                _fill(workbook.create_sheet(title), sheet, rows)
        workbook.save(stream)
    except BaseException:
        for page in workbook.worksheets:
            _discard(page)
        raise


def _pages(sheet: Sheet) -> Iterator[tuple[str, Iterable[list[Cell]]]]:
    rows = (list(map(_cell, row)) for row in sheet.rows)
    yield sheet.title, islice(rows, EXCEL_ROWS - 1)
    for number, first in enumerate(rows, 2):
        yield f"{sheet.title} {number}", chain([first], islice(rows, EXCEL_ROWS - 2))


def _fill(page: "WriteOnlyWorksheet", sheet: Sheet, rows: Iterable[list[Cell]]) -> None:
    from openpyxl.utils import get_column_letter
    from openpyxl.worksheet.datavalidation import DataValidation

    if len(sheet.header) > EXCEL_COLUMNS:
        raise InputError(
            f"{len(sheet.header):,} columns are more than Excel holds. Write .csv or .jsonl instead."
        )
    rows = iter(rows)
    head = [sheet.header, *islice(rows, _WIDTH_SAMPLE)]
    for number, column in enumerate(zip_longest(*head, fillvalue=""), 1):
        page.column_dimensions[get_column_letter(number)].width = _width(column)
    page.freeze_panes = "A2"
    count = 0
    for row in chain(head, rows):
        page.append([_stored(page, value) for value in row])
        count += 1
    page.auto_filter.ref = f"A1:{get_column_letter(max(1, len(sheet.header)))}{count}"
    for name, choices in sheet.choices.items():
        letter = get_column_letter(sheet.header.index(name) + 1)
        drop_down = DataValidation(type="list", formula1=f'"{",".join(choices)}"', allow_blank=True)
        drop_down.add(f"{letter}2:{letter}{EXCEL_ROWS}")
        page.data_validations.append(drop_down)


def _width(column: Sequence[Cell]) -> int:
    """A Chinese character is two units wide, as it is two bytes of GB18030."""
    title, *cells = (len(str(cell)[:_MAX_WIDTH].encode("gb18030", "replace")) for cell in column)
    return min(_MAX_WIDTH, max([title + _FILTER_BUTTON, *cells]) + 2)


def _stored(page: "WriteOnlyWorksheet", value: Cell) -> object:
    from openpyxl.cell import WriteOnlyCell

    if not isinstance(value, str) or not value:
        return None if value == "" else value
    escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
    if _is_too_long(escaped):
        raise InputError(
            f"The cell {brief(value)} is longer than the {EXCEL_CELL_LENGTH:,} characters that Excel "
            "holds. Write .csv or .jsonl instead."
        )
    cell = WriteOnlyCell(page, escaped)
    cell.data_type = "s"
    if excel_converts(value):
        cell.number_format = "@"  # it stays text when edited, too
    return cell


def _discard(page: "WriteOnlyWorksheet") -> None:
    """Delete a sheet's scratch file, which holds users' text. openpyxl would wait until exit."""
    with suppress(Exception):  # it may be closed, half written or on a full disk
        page.close()
    if page._writer:
        Path(page._writer.out).unlink(missing_ok=True)
