"""What spreadsheets do to codes."""

import re
from collections.abc import Callable

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import Number
from datasets_scripts.quoting import brief

_GAP = re.compile(r"(?<!\s)(\s*[\r\n]\s*|\s+(?=[+*.†]))|(?<=[+.†])\s+")


def unwrapped(code: str) -> str:
    """Close the gaps left by wrapping a cell, as in `A01.005+ J17.0*`. A stored number stays one."""
    return code if isinstance(code, Number) else _GAP.sub("", code.strip())


def damage_test(codes: list[str]) -> Callable[[str], bool]:
    """A number has no zero in front and none at the end of its decimals, unlike many a code."""
    zeros_survive = any(re.fullmatch(r"0\d+(\.\d+)?|\d+\.\d*0", code) for code in codes)
    two_digits = any(re.match(r"\d\d\.", code) for code in codes)
    four_decimals = any(re.match(r"\d\d?\.[\dx]{4}", code) for code in codes)
    signs = [r"\d(\.\d+)?E[+-]\d+"]
    if two_digits or four_decimals:
        signs.append(r"\d\.\d{2,}")
    if four_decimals and not zeros_survive:
        signs.append(r"\d\d?(\.\d{1,3})?")
    damage = re.compile("|".join(signs))
    return lambda code: isinstance(code, Number) or bool(damage.fullmatch(code))


def turned_into_number(code: str, where: str) -> InputError:
    return InputError(
        f"{where}: the code {brief(str(code))} has been turned into a number, as Excel turns 00.0100 into "
        "0.01. Use the original file, or import that into Excel with Data > From Text and the code column "
        "set to Text."
    )
