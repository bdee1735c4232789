"""Text in CSV cells, kept from Excel's conversions."""

import re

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
