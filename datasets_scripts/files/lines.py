"""Files as numbered lines of text."""

import io
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import nullcontext
from functools import partial
from pathlib import Path
from typing import Any

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief

PathLike = str | os.PathLike[str]

MAX_TEXT_LENGTH = 10_000_000
MAX_LINE_LENGTH = 250_000_000  # a whole JSON export may be one line
STANDARD_INPUT = "-"

_ENCODINGS = ["utf-8", "utf-8-sig", "gb18030", "utf-16"]
_HEAD_BYTES = 200_000
_UNDECODED = re.compile("[\udc80-\udcff]")
_SAVE_FIRST = {
    **dict.fromkeys([".xls", ".xlsb", ".et", ".ods"], "an .xlsx workbook"),
    **dict.fromkeys([".doc", ".docx", ".wps", ".rtf", ".pdf"], "plain text (.txt)"),
}


def name_of(path: PathLike) -> str:
    """Name a source in a message."""
    return "standard input" if path == STANDARD_INPUT or path == Path(STANDARD_INPUT) else os.fspath(path)


def ending_of(path: PathLike) -> str:
    return Path(path).suffix.lower()


def require_file(path: PathLike) -> None:
    """Refuse a path that is missing, a folder, or a kind of document that is not read."""
    if str(path) == STANDARD_INPUT:
        return
    if not Path(path).exists():
        raise InputError(f"{path} does not exist. Check its spelling and the working folder.")
    if Path(path).is_dir():
        raise InputError(f"{path} is a folder. Name a file inside it.")
    if form := _SAVE_FIRST.get(ending_of(path)):
        raise InputError(f"{path}: {ending_of(path)} files cannot be read. Save it as {form}.")


def read_lines(path: PathLike) -> Iterator[str]:
    """Stream a file or standard input (`-`) as lines that keep their ends: LF, CRLF or CR."""
    import chardet

    require_file(path)
    with nullcontext(sys.stdin.buffer) if str(path) == STANDARD_INPUT else Path(path).open("rb") as source:
        stream: Any = source
        buffer = io.BufferedReader(stream, _HEAD_BYTES)
        guess = chardet.detect(buffer.peek(), include_encodings=_ENCODINGS, no_match_encoding="utf-8")
        text = io.TextIOWrapper(buffer, guess["encoding"] or "utf-8", "surrogateescape", newline="")
        number, mend = 0, "Save the file as UTF-8 text."
        try:
            for number, line in enumerate(iter(partial(text.readline, MAX_LINE_LENGTH), ""), 1):
                if _UNDECODED.search(line):
                    raise InputError(f"{at_line(path, number)}: not UTF-8, GB18030 or UTF-16 text. {mend}")
                if len(line) == MAX_LINE_LENGTH:
                    raise InputError(
                        f"{at_line(path, number)}: over {MAX_LINE_LENGTH:,} characters. Split the line."
                    )
                yield line
        except UnicodeError as error:
            raise InputError(f"{name_of(path)}: damaged text after line {number}. {mend}") from error
        finally:
            if not text.closed:
                text.detach().detach()  # standard input stays open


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
