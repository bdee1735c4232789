"""The sheets of an xlsx workbook, as rows of the text that Excel shows."""

import logging
import re
import warnings
from collections.abc import Iterator
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from datasets_scripts.errors import InputError
from datasets_scripts.files.archives import require_modest_zip
from datasets_scripts.files.cells import Cells, Number, Uncomputed, as_text
from datasets_scripts.files.lines import PathLike, as_input_error

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

EXCEL_ENDINGS = (".xlsx", ".xlsm")
MAX_CELLS = 100_000_000  # in a sheet, with the empty ones to the left of a filled one

_MEND = "Open it in Excel and save it as an .xlsx workbook with no password."
_MERGE = re.compile(rb"""mergeCell\s+ref=["']([A-Z]{1,3})(\d{1,7}):[A-Z]{1,3}(\d{1,7})["']""")
_ESCAPE = re.compile("_x([0-9A-Fa-f]{4})_")

logger = logging.getLogger(__name__)


def sheet_titles(path: PathLike) -> list[str]:
    return [title for title, _ in excel_sheets(path)]


def excel_sheets(path: PathLike, only: str | None = None) -> Iterator[tuple[str, Iterator[Cells]]]:
    """Yield the title and rows of each visible sheet, or of `only` and the sheets that continue it."""
    import openpyxl

    with as_input_error(path, _MEND), warnings.catch_warnings():
        warnings.simplefilter("ignore")  # they concern styles
        require_modest_zip(path)
        workbook = openpyxl.load_workbook(Path(path), read_only=True, data_only=True, keep_links=False)
    with closing(workbook):
        if only is not None and only not in workbook.sheetnames:
            raise InputError(f"{path} has no sheet {only!r}. Choose one of {workbook.sheetnames}.")
        for sheet in workbook.worksheets:
            if only is not None:
                if re.fullmatch(rf"{re.escape(only)}( \d+)?", sheet.title):
                    yield sheet.title, _rows(sheet, path)
            elif sheet.sheet_state == "visible":
                yield sheet.title, _rows(sheet, path)
            else:
                logger.warning("%s: sheet %r is hidden and is not read.", path, sheet.title)


def _rows(sheet: "ReadOnlyWorksheet", path: PathLike) -> Iterator[Cells]:
    """A cell merged downwards belongs to each of its rows. One empty row stands for a run of them."""
    place = f"{path}, sheet {sheet.title!r}"
    with as_input_error(path, _MEND):
        merges = _merges(sheet)
        carried: dict[int, tuple[int, str]] = {}  # by column: the last row and the text of a merged cell
        previous = cell_count = 0
        for number, texts in _filled_cells(sheet):
            if number > previous + 1:
                yield f"{place}, row {number - 1}", []
            previous = number
            carried = {column: merge for column, merge in carried.items() if merge[0] >= number}
            carried |= {column: (last, texts.get(column, "")) for column, last in merges.get(number, ())}
            if texts:
                texts = {column: text for column, (_, text) in carried.items()} | texts
            width = max(texts, default=0)
            if (cell_count := cell_count + width) > MAX_CELLS:
                raise InputError(
                    f"{place} has over {MAX_CELLS:,} cells. Delete the columns that are not needed."
                )
            cells = [""] * width
            for column, text in texts.items():
                cells[column - 1] = text
            yield f"{place}, row {number}", cells


def _merges(sheet: "ReadOnlyWorksheet") -> dict[int, set[tuple[int, int]]]:
    """Give the column and last row of each merge by its first row. They are stored after all the rows."""
    from openpyxl.utils import column_index_from_string

    merges: dict[int, set[tuple[int, int]]] = {}
    with sheet._get_source() as source:
        tail = b""
        for chunk in iter(partial(source.read, 1 << 18), b""):
            for letters, first, last in _MERGE.findall(tail + chunk):
                merges.setdefault(int(first), set()).add(
                    (column_index_from_string(letters.decode()), int(last))
                )
            tail = chunk[-100:]
    return merges


def _filled_cells(sheet: "ReadOnlyWorksheet") -> Iterator[tuple[int, dict[int, str]]]:
    """Yield each row's number and its texts by column. `iter_rows` shows an unsaved formula as empty."""
    from openpyxl.cell.read_only import ReadOnlyCell
    from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

    class Parser(WorkSheetParser):
        def parse_cell(self, element: "Element") -> tuple[int, str]:
            cell = ReadOnlyCell(sheet, **super().parse_cell(element))
            formula = element.find(FORMULA_TAG)
            gives_empty_text = element.get("t") == "str" and element.find(VALUE_TAG) is not None
            if cell.value is None and formula is not None and not gives_empty_text:
                return cell.column, Uncomputed(f"={formula.text or ''}")
            return cell.column, _shown(cell)

    book = sheet.parent
    with sheet._get_source() as source:
        parser = Parser(
            source, sheet._shared_strings, True, book.epoch, book._date_formats, book._timedelta_formats
        )
        for number, cells in parser.parse():
            yield number, {column: text for column, text in cells if text}


def _shown(cell: "ReadOnlyCell") -> str:
    if isinstance(cell.value, str):
        return _ESCAPE.sub(lambda escape: chr(int(escape[1], 16)), cell.value)
    text = as_text(cell.value)
    if text.isdigit() and re.fullmatch("0+", cell.number_format or ""):  # 123 shown as 000123
        return Number(text.zfill(len(cell.number_format)))
    return text
