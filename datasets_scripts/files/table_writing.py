"""CSV and xlsx files that Excel opens as they were written."""

import csv
import io
import logging
import math
import re
from collections.abc import Iterable, Sequence
from itertools import chain
from numbers import Integral, Real
from typing import IO, Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import excel_converts, guard
from datasets_scripts.files.lines import PathLike, ending_of
from datasets_scripts.files.outputs import open_output
from datasets_scripts.files.tables import as_text
from datasets_scripts.quoting import brief

EXCEL_ROWS = 1_048_576
EXCEL_COLUMNS = 16_384
EXCEL_CELL_LENGTH = 32_767

# What XML cannot hold, or would change, and an underscore that would be read as the start of an escape.
_NEEDS_ESCAPE = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")

Cell = str | int | float

logger = logging.getLogger(__name__)


def write_table(
    path: PathLike | None,
    header: Sequence[str],
    rows: Iterable[Sequence[Any]],
    inputs: Iterable[PathLike] = (),
) -> None:
    """Stream rows to a workbook if `path` ends in .xlsx, else as CSV. Strings stay text, numbers numbers."""
    form = table_form(path)
    with open_output(path, inputs, binary=True) as stream:
        write_rows(stream, form, header, rows)


def table_form(path: PathLike | None) -> str:
    ending = ending_of(path or "")
    if ending in (".xls", ".xlsm", ".xlsb", ".et", ".ods", ".parquet"):
        raise InputError(f"{path}: {ending} files cannot be written. End the name in .xlsx or .csv.")
    return ending[1:] if ending in (".xlsx", ".tsv") else "csv"


def write_rows(stream: IO[bytes], form: str, header: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    """Write a table as `csv`, `tsv` or `xlsx` to an open stream."""
    cells = (list(map(_cell, row)) for row in rows)
    if form == "xlsx":
        _write_xlsx(stream, header, cells)
    else:
        _write_csv(stream, header, cells, "\t" if form == "tsv" else ",")


def _cell(value: Any) -> Cell:
    """Keep a number only if Excel shows all of its digits."""
    if isinstance(value, Real) and not isinstance(value, bool) and abs(value) < 1e11:  # type: ignore[operator]
        return int(value) if isinstance(value, Integral) else float(value)
    return "" if isinstance(value, float) and math.isnan(value) else as_text(value)


def _is_too_long(cell: Cell) -> bool:
    if not isinstance(cell, str) or 2 * len(cell) <= EXCEL_CELL_LENGTH:
        return False
    return len(cell.encode("utf-16-le", "surrogatepass")) > 2 * EXCEL_CELL_LENGTH


def _write_csv(stream: Any, header: Sequence[str], rows: Iterable[Sequence[Cell]], separator: str) -> None:
    text = io.TextIOWrapper(stream, "utf-8", "backslashreplace", newline="")
    try:
        text.write("\ufeff")  # without the mark, Chinese Excel reads the file as GBK
        # Quoted, a cell stays whole also where Excel splits at semicolons or tabs.
        writer = csv.writer(text, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
        csv.writer(text, delimiter=separator, quoting=_header_quoting(header)).writerow(map(guard, header))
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


def _header_quoting(header: Sequence[str]) -> Any:
    return csv.QUOTE_MINIMAL if all(name.isidentifier() for name in header) else csv.QUOTE_ALL


def _write_xlsx(stream: IO[bytes], header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    """Rows that a sheet has no room for go on to the next, under the same header."""
    import openpyxl
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.utils import get_column_letter

    if len(header) > EXCEL_COLUMNS:
        raise InputError(f"{len(header):,} columns are more than Excel holds. Write .csv or .jsonl instead.")
    workbook = openpyxl.Workbook(write_only=True)

    def stored(sheet: Any, value: Cell) -> Any:
        if not isinstance(value, str) or not value:
            return None if value == "" else value
        escaped = _NEEDS_ESCAPE.sub(lambda found: f"_x{ord(found[0]):04X}_", value)
        if _is_too_long(escaped):
            raise InputError(
                f"The cell {brief(value)} is longer than the {EXCEL_CELL_LENGTH:,} characters that Excel "
                "holds. Write .csv or .jsonl instead."
            )
        cell = WriteOnlyCell(sheet, escaped)
        cell.data_type = "s"
        if excel_converts(value):
            cell.number_format = "@"  # it stays text when edited, too
        return cell

    def new_sheet(sample: Sequence[Cell]) -> Any:
        sheet = workbook.create_sheet(f"Sheet{len(workbook.worksheets) + 1}")
        sheet.freeze_panes = "A2"
        for number, pair in enumerate(zip(header, chain(sample, [""] * len(header)), strict=False), 1):
            width = max(len(str(cell).encode("gb18030", "replace")) for cell in pair)
            sheet.column_dimensions[get_column_letter(number)].width = min(60, width + 6)
        sheet.append([stored(sheet, name) for name in header])
        return sheet

    try:
        for index, row in enumerate(rows):
            if index % (EXCEL_ROWS - 1) == 0:
                sheet = new_sheet(row)
            sheet.append([stored(sheet, value) for value in row])
        if not workbook.worksheets:
            new_sheet([])
    except BaseException:
        for unfinished in workbook.worksheets:  # openpyxl deletes its scratch files at exit, once closed
            unfinished.close()
        raise
    workbook.save(stream)
