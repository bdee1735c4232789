"""Lines of CSV as rows of cells."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator

from datasets_scripts.errors import InputError, OnError, refuse
from datasets_scripts.files.cells import Cells, unguard
from datasets_scripts.files.lines import MAX_LINE_LENGTH, PathLike, at_line, require_decoded

_QUOTED = re.compile(r'"[^"]*(""[^"]*)*"')


def csv_rows(
    lines: Iterable[str], path: PathLike, separator: str, spaced: bool = False, on_error: OnError = refuse
) -> Iterator[Cells]:
    """`spaced` drops the space after each separator."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_LINE_LENGTH))
    lines = iter(lines)
    taken: list[str] = []  # the lines of the current row
    returned: deque[str] = deque()  # those that a bad quote swallowed

    def take() -> str | None:
        line = returned.popleft() if returned else next(lines, None)
        taken.extend(filter(None, [line]))
        return line

    def new_reader() -> Iterator[list[str]]:
        return csv.reader(iter(take, None), delimiter=separator, skipinitialspace=spaced, strict=True)

    reader, number = new_reader(), 1
    while True:
        where = at_line(path, number)
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            returned.extendleft(reversed(taken[1:]))
            del taken[1:]
            reader, cells = new_reader(), None
        try:
            require_decoded("".join(taken), where)
            cells = _unquoted_cells(taken[0], separator, where) if cells is None else cells
        except InputError as error:
            on_error(error)
        else:
            yield where, list(map(unguard, cells))
        number += len(taken)
        taken.clear()


def _unquoted_cells(line: str, separator: str, where: str) -> list[str]:
    """Read a row from a program that quotes no cell, so that `"胃癌"术后` is its own text."""
    cells = line.rstrip("\r\n").split(separator)
    if any(cell.count('"') % 2 or _QUOTED.fullmatch(cell) for cell in cells):
        raise InputError(
            f"{where}: a quoted cell is not closed properly. "
            'Put quotes around the whole cell, and write each quote inside it as "".'
        )
    return cells
