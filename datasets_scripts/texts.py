"""Unlabelled text, streamed from files, tables, folders and standard input."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json, read_json
from datasets_scripts.files.lines import (
    STANDARD_INPUT,
    PathLike,
    at_line,
    checked_text,
    ending_of,
    files_in,
    read_lines,
    require_file,
)
from datasets_scripts.files.tables import TABLE_ENDINGS, NoHeaderError, columns_named, read_table
from datasets_scripts.quoting import brief

_TEXT_COLUMNS = ("text", "文本")

logger = logging.getLogger(__name__)


def read_texts(paths: PathLike | Iterable[PathLike] | None, columns: Iterable[str] = ()) -> Iterator[dict]:
    """Stream a dict with "text" for each line, JSON record, cell of `columns`, or file in a folder.

    Other fields and columns pass through. `-`, or no path, is standard input. A missing file is refused at
    once, not when its turn comes.
    """
    sources = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ()) or [STANDARD_INPUT]
    wanted = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or ()))
    for source in sources:
        if not Path(source).is_dir():
            require_file(source)
    return chain.from_iterable(
        _folder_texts(Path(source), wanted) if Path(source).is_dir() else _file_texts(source, wanted)
        for source in sources
    )


def renamed_apart(fields: Mapping[str, Any], taken: Iterable[str]) -> dict[str, Any]:
    """Keep an input's fields clear of the names that we write: its own `label` becomes `input_label`."""
    taken, kept = set(taken), {}
    for name, value in fields.items():
        free = name
        while free in taken or (free != name and free in fields) or free in kept:
            free = f"input_{free}"
        kept[free] = value
    return kept


def _folder_texts(folder: Path, columns: Sequence[str]) -> Iterator[dict]:
    endings = TABLE_ENDINGS if columns else (".txt",)
    paths = files_in(folder, endings)
    if not paths:
        raise InputError(f"{folder} holds no {' or '.join(endings)} files. Name the files to read.")
    if others := sum(path.is_file() for path in folder.rglob("*")) - len(paths):
        logger.warning("%s: hidden files and files of other kinds not read: %d", folder, others)
    for path in paths:
        name = path.relative_to(folder).as_posix()
        if columns:
            yield from ({"file": name, **renamed_apart(row, ["file"])} for row in _cell_texts(path, columns))
        else:
            yield {"file": name, "text": checked_text("".join(read_lines(path)), str(path))}


def _file_texts(path: PathLike, columns: Sequence[str]) -> Iterator[dict]:
    if ending_of(path) in TABLE_ENDINGS:
        yield from _cell_texts(path, columns)
        return
    rest = read_lines(path)
    blanks, first = 0, ""
    for first in rest:
        if first.strip("\r\n"):
            break
        blanks, first = blanks + 1, ""
    lines = chain(repeat("\n", blanks), filter(None, [first]), rest)
    if ending_of(path) in JSON_ENDINGS or looks_like_json(first):
        for where, value in read_json(lines, path):
            yield from _json_texts(value, columns, where)
    elif columns:
        yield from _cell_texts(path, columns, lines)
    else:
        for number, line in enumerate(lines, 1):
            yield {"text": checked_text(line.rstrip("\r\n"), at_line(path, number))}


def _json_texts(value: Any, columns: Sequence[str], where: str) -> Iterator[dict]:
    if not isinstance(value, dict):
        yield {"text": checked_text(value, where)}
        return
    if "text" not in value and isinstance(value.get("data"), dict):  # a Label Studio task
        value = value["data"]
    key = next((key for key in ("text", "originalText", "data") if key in value), None)
    if columns and all(column in value for column in columns):
        yield from _one_a_column({**value, **{c: "" for c in columns if value[c] is None}}, columns, where)
    elif key and not columns:
        checked_text(value[key], where)
        yield {"text" if name == key else name: field for name, field in value.items()}
    else:
        raise InputError(
            f"{where}: the record lacks {' or '.join(map(brief, columns or ['text']))}. "
            f"It has {', '.join(map(brief, list(value)[:40]))}. Name the field to read with --column."
        )


def _cell_texts(path: PathLike, columns: Sequence[str], lines: Iterable[str] | None = None) -> Iterator[dict]:
    def chosen(header: Iterable[str]) -> list[str]:
        if not columns:
            return columns_named(header, _TEXT_COLUMNS)[:1]
        found = [columns_named(header, [name]) for name in columns]
        return list(dict.fromkeys(chain(*found))) if all(found) else []

    try:
        for where, row in read_table(path, lambda cells: len(chosen(cells)), lines):
            yield from _one_a_column(row, chosen(row), where)
    except NoHeaderError as error:
        sought = " and ".join(map(brief, columns or ["text"]))
        raise InputError(f"{error} Name the column of text with --column, in place of {sought}.") from None


def _one_a_column(row: Mapping[str, Any], columns: Sequence[str], where: str) -> Iterator[dict]:
    others = {name: value for name, value in row.items() if name not in columns}
    others = renamed_apart(others, ["text", "column", "entities"])
    for column in columns:
        yield {**others, "column": column, "text": checked_text(row[column], where)}
