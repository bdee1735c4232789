"""Files as numbered lines of text."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import partial
from itertools import chain
from pathlib import Path
from typing import cast

from datasets_scripts.errors import InputError
from datasets_scripts.files.decoding import decoded
from datasets_scripts.quoting import brief

PathLike = str | os.PathLike[str]

MAX_TEXT_LENGTH = 10_000_000
MAX_LINE_LENGTH = 250_000_000  # a whole JSON export may be one line
STANDARD_INPUT = "-"

_CHUNK_BYTES = 1 << 15
_MEND = "Save the file as UTF-8 text."
_PACKED = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"\x1f\x8b", b"%PDF-")  # zip, old Office, gzip, PDF
_UNDECODED = re.compile("[\udc80-\udcff]")
_SAVE_FIRST = {
    **dict.fromkeys([".xls", ".xlsb", ".et", ".ods"], "an .xlsx workbook"),
    **dict.fromkeys([".doc", ".docx", ".wps", ".rtf", ".pdf", ".scel"], "plain text (.txt)"),
}


def name_of(path: PathLike) -> str:
    """Name a source in a message."""
    name = os.fspath(path)
    return "standard input" if name == STANDARD_INPUT else name


def ending_of(path: PathLike) -> str:
    return Path(path).suffix.lower()


def require_file(path: PathLike) -> None:
    """Refuse a path that is missing, a folder, or a kind of document that is not read."""
    if str(path) == STANDARD_INPUT:
        return
    if not os.path.exists(path):  # noqa: PTH110 (Path.exists raises on a long name)
        raise InputError(f"{path} does not exist. Check its spelling and the working folder.")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file inside it.")
    if form := _SAVE_FIRST.get(ending_of(path)):
        raise InputError(f"{path}: {ending_of(path)} files cannot be read. Save it as {form}.")


@contextmanager
def as_input_error(path: PathLike, mend: str) -> Iterator[None]:
    """A damaged workbook or Parquet file raises errors of any kind."""
    require_file(path)
    try:
        yield
    except (InputError, PermissionError):
        raise
    except Exception as error:
        raise InputError(f"{path} cannot be read ({brief(str(error))}). {mend}") from error


def read_lines(path: PathLike, checked: bool = True) -> Iterator[str]:
    """Stream a file or standard input (`-`) as lines that keep their ends: LF, CRLF or CR.

    Unless `checked`, the caller puts each line through `require_decoded`, and so can go on past a bad one.
    """
    require_file(path)
    count = 0
    with nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else Path(path).open("rb") as source:
        chunks = iter(partial(cast(io.BufferedReader, source).read1, _CHUNK_BYTES), b"")
        first = next(chunks, b"")
        if first.startswith(_PACKED):
            raise InputError(
                f"{name_of(path)} is a workbook, document or archive, not text. "
                "Give a workbook the ending .xlsx; unpack anything else, or save it as text."
            )
        try:
            for block in _whole_lines(decoded(chain([first], chunks)), path):
                lines = io.StringIO(block, newline="").readlines()
                suspect = checked and _UNDECODED.search(block)
                for count, line in enumerate(lines, count + 1):  # noqa: B020
                    if suspect:
                        require_decoded(line, at_line(path, count))
                    yield line
        except UnicodeError as error:
            raise InputError(f"{name_of(path)}: damaged text after line {count}. {_MEND}") from error


def _whole_lines(pieces: Iterable[str], path: PathLike) -> Iterator[str]:
    """Regroup text so that each block ends with a line. A last CR waits, since LF may follow."""
    waiting: list[str] = []
    length = 0
    for piece in pieces:
        if end := max(piece.rfind("\n"), piece.rfind("\r", 0, -1)) + 1:
            yield "".join([*waiting, piece[:end]])
            waiting, length = [], 0
        waiting.append(piece[end:])
        if (length := length + len(piece) - end) > MAX_LINE_LENGTH:
            raise InputError(
                f"{name_of(path)} has a line of over {MAX_LINE_LENGTH:,} characters. Split the line."
            )
    yield "".join(waiting)


def require_decoded(line: str, where: str) -> None:
    if _UNDECODED.search(line):
        raise InputError(f"{where}: not UTF-8, GB18030, Big5 or UTF-16 text. {_MEND}")


def at_line(path: PathLike, number: int) -> str:
    return f"{name_of(path)}, line {number}"


def files_in(folder: PathLike, endings: Iterable[str]) -> list[Path]:
    """List the visible files with these endings at any depth, with 2.txt before 10.txt."""
    found = [
        path
        for path in Path(folder).rglob("*")
        if ending_of(path) in endings
        and path.is_file()
        and not any(part.startswith((".", "~$")) for part in path.relative_to(folder).parts)
    ]
    return sorted(found, key=lambda path: (re.sub("[0-9]+", lambda n: n[0].zfill(20), path.as_posix()), path))


def checked_text(text: object, where: str) -> str:
    """Refuse anything but a string within the limit."""
    if not isinstance(text, str):
        raise InputError(f"{where}: the text is {brief(text)}, not a string. Give the record a text.")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(
            f"{where}: the text has {len(text):,} characters and the limit is {MAX_TEXT_LENGTH:,}. "
            "Split it into several texts."
        )
    return text
