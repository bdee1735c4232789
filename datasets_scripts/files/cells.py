"""The text of table cells, kept from Excel's conversions."""

import datetime
import json
import re
from collections.abc import Iterable

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief

Cells = tuple[str, list[str]]  # a row's place and its cells

_CONVERTED = re.compile(
    r"""
      [\s=+\-@＝＋－＠] .*                                  # a formula, or space that a reader may trim
    | true | false | \#[a-z0-9/]+[!?]?
    | (?=\D*\d) (?: [\d\s.,:/%$¥￥()+\-．，：／％－年月日时分秒上下午e] | [ap]m?
                  | (?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*+ )++   # a number, date or time
    """,
    re.VERBOSE | re.IGNORECASE | re.DOTALL,
)
_PLAIN_INTEGER = re.compile("0|[1-9][0-9]{0,10}")
_TEXT_FORMULA = re.compile(r'="([^"]*)"')
_TOTAL = re.compile(
    r"([合总小共]\s*计|总数|(grand |sub-?)?total|sum)[\s:：]*([\d,]+\s*[条个项种例]?)?"
    r"|共\s*[\d,]+\s*[条个项种例](记录)?",
    re.IGNORECASE,
)
_FIGURE = re.compile(r"[\d\s.,%/—-]+[条个项种例]?")


class Number(str):
    """The text of a cell that is stored as a number."""


class Uncomputed(str):
    """The text of a formula whose value the workbook does not store."""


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


def require_computed(cells: Iterable[str], where: str) -> None:
    for cell in cells:
        if isinstance(cell, Uncomputed):
            raise InputError(
                f"{where}: the formula {brief(cell)} has no stored value. "
                "Open the workbook in Excel and save it again, which stores the values."
            )


def is_total(cells: Iterable[str]) -> bool:
    """Tell a row that sums up the others: 合计 or Total, and otherwise only figures."""
    words = [
        cell.strip() for cell in cells if not isinstance(cell, Uncomputed) and not _FIGURE.fullmatch(cell)
    ]
    words = list(filter(None, words))
    return len(words) == 1 and bool(_TOTAL.fullmatch(words[0]))


def excel_converts(text: str) -> bool:
    """Tell whether Excel would show something else for this text, or run it."""
    return bool(_CONVERTED.fullmatch(text)) and not _PLAIN_INTEGER.fullmatch(text)


def guard(text: str) -> str:
    """Put a tab, which Excel does not show, before text that it would convert."""
    return f"\t{text}" if excel_converts(text) else text


def unguard(cell: str) -> str:
    """Undo `guard`, and the `="000123"` that other systems write for the same purpose."""
    if cell.startswith("\t") and excel_converts(cell[1:]):
        return cell[1:]
    return formula[1] if (formula := _TEXT_FORMULA.fullmatch(cell)) else cell
