"""Unlabelled text, streamed from files, tables, folders and standard input."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import Any, TypeVar

from datasets_scripts.errors import InputError, OnError, refuse
from datasets_scripts.files.delimiters import find_delimiter
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json, read_json
from datasets_scripts.files.lines import (
    STANDARD_INPUT,
    PathLike,
    at_line,
    checked_text,
    ending_of,
    files_in,
    name_of,
    read_lines,
    require_decoded,
    require_file,
)
from datasets_scripts.files.sources import Source, require_roles, split_columns
from datasets_scripts.files.tables import TABLE_ENDINGS, NoHeaderError, columns_named, read_table
from datasets_scripts.files.telling import SAMPLES, counted, tell
from datasets_scripts.quoting import brief

_TEXT_COLUMNS = ("text", "文本")
_TEXT_FIELDS = ("text", "originalText", "data", "文本")

Value = TypeVar("Value")

logger = logging.getLogger(__name__)


class Text(dict[str, Any]):
    """A record with "text" and the input's other fields. Where it came from is no field of it."""

    def __init__(
        self, fields: Mapping[str, object] | Iterable[tuple[str, object]] = (), place: str = ""
    ) -> None:
        super().__init__(fields)
        self.place = place


def place_of(record: Mapping[str, object]) -> str | None:
    """Give the file and the line or row of a record from `read_texts`."""
    return record.place if isinstance(record, Text) else None


def read_texts(
    paths: PathLike | Iterable[PathLike] | None, columns: Iterable[str] = (), on_error: OnError | None = None
) -> Iterator[Text]:
    """Stream a dict with "text" for each line, JSON record, cell of `columns`, or file in a folder.

    Other fields and columns pass through. `-`, or no path, is standard input. A missing file is refused at
    once, not when its turn comes. With `on_error`, a bad row's error is passed to it and reading goes on.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else list(paths or ()) or [STANDARD_INPUT]
    wanted = [columns] if isinstance(columns, str) else list(dict.fromkeys(columns or ()))
    sources = list(map(split_columns, given))
    for source in sources:
        require_roles(source, ["text"])
        if not os.path.isdir(source.path):  # noqa: PTH112 (Path.is_dir raises on a long name)
            require_file(source.path)
    return chain.from_iterable(_Reader(source, wanted, on_error or refuse).read() for source in sources)


def renamed_apart(fields: Mapping[str, Value], taken: Iterable[str]) -> dict[str, Value]:
    """Keep an input's fields clear of the names that we write: its own `label` becomes `input_label`."""
    taken, kept = set(taken), {}
    for name, value in fields.items():
        free = name
        while free in taken or (free != name and free in fields) or free in kept:
            free = f"input_{free}"
        kept[free] = value
    return kept


class _Reader:
    """Reads one file or folder, and then says what it was taken for."""

    def __init__(self, source: Source, columns: Sequence[str], on_error: OnError) -> None:
        self.path, self.sheet = source.path, source.columns.get("sheet")
        self.columns = [source.columns["text"]] if "text" in source.columns else columns
        self.on_error = on_error
        self.origins: dict[str, None] = {}  # what held the texts

    def read(self) -> Iterator[Text]:
        count = empty = 0
        samples: list[str] = []
        for record in self._folder(Path(self.path)) if Path(self.path).is_dir() else self._file(self.path):
            if record["text"] is None:
                record["text"] = ""
            try:
                text = checked_text(record["text"], record.place)
            except InputError as error:
                self.on_error(error)
                continue
            count, empty = count + 1, empty + (not text)
            if text and len(samples) < SAMPLES:
                samples.append(text[:100])
            yield record
        origins = f" from {' and '.join(self.origins)}" if self.origins else ""
        blanks = f", {empty:,} empty" if empty else ""
        tell(f"{name_of(self.path)}: {counted(count, 'text')}{origins}{blanks}.", samples)

    def _folder(self, folder: Path) -> Iterator[Text]:
        endings = TABLE_ENDINGS if self.columns else (".txt",)
        paths = files_in(folder, endings)
        if not paths:
            raise InputError(f"{folder} holds no {' or '.join(endings)} files. Name the files to read.")
        if others := sum(path.is_file() for path in folder.rglob("*")) - len(paths):
            logger.warning("%s: hidden files and files of other kinds not read: %d", folder, others)
        for path in paths:
            name = path.relative_to(folder).as_posix()
            if self.columns:
                for row in self._cells(path):
                    yield Text({"file": name, **renamed_apart(row, ["file"])}, row.place)
                continue
            self.origins["whole files"] = None
            try:
                yield Text({"file": name, "text": "".join(read_lines(path))}, str(path))
            except InputError as error:
                self.on_error(error)

    def _file(self, path: PathLike) -> Iterator[Text]:
        if ending_of(path) in TABLE_ENDINGS:
            return self._cells(path)
        rest = read_lines(path, checked=False)
        blanks, first = 0, ""
        for first in rest:
            if first.strip("\r\n"):
                break
            blanks, first = blanks + 1, ""
        lines = chain(repeat("\n", blanks), filter(None, [first]), rest)
        if ending_of(path) in JSON_ENDINGS or looks_like_json(first):
            return self._json(lines, path)
        if self.columns or self._is_header(first):
            return self._cells(path, lines)
        return self._lines(lines, path)

    def _is_header(self, line: str) -> bool:
        separator = find_delimiter([line])
        return bool(separator and self._chosen(cell.strip('" \r\n') for cell in line.split(separator)))

    def _lines(self, lines: Iterable[str], path: PathLike) -> Iterator[Text]:
        self.origins["its lines"] = None
        for number, line in enumerate(lines, 1):
            where = at_line(path, number)
            try:
                require_decoded(line, where)
                yield Text({"text": line.rstrip("\r\n")}, where)
            except InputError as error:
                self.on_error(error)

    def _json(self, lines: Iterable[str], path: PathLike) -> Iterator[Text]:
        for where, value in read_json(lines, path, self.on_error):
            if not isinstance(value, dict):
                self.origins["JSON strings"] = None
                yield Text({"text": value}, where)
                continue
            if "text" not in value and isinstance(value.get("data"), dict):  # a Label Studio task
                value = value["data"]
            key = next((key for key in _TEXT_FIELDS if key in value), None)
            if self.columns and all(column in value for column in self.columns):
                yield from self._one_a_column(value, self.columns, where)
            elif key and not self.columns:
                self.origins[f"the field {brief(key)}"] = None
                yield Text({"text" if name == key else name: field for name, field in value.items()}, where)
            else:
                self.on_error(
                    InputError(
                        f"{where}: the record lacks {' or '.join(map(brief, self.columns or ['text']))}. "
                        f"It has {', '.join(map(brief, list(value)[:40]))}. "
                        "Name the field to read with --column."
                    )
                )

    def _chosen(self, header: Iterable[str]) -> list[str]:
        if not self.columns:
            return columns_named(header, _TEXT_COLUMNS)[:1]
        found = [columns_named(header, [name]) for name in self.columns]
        return list(dict.fromkeys(chain(*found))) if all(found) else []

    def _cells(self, path: PathLike, lines: Iterable[str] | None = None) -> Iterator[Text]:
        def score(cells: list[str]) -> int:
            return len(self._chosen(cells))

        try:
            for where, row in read_table(
                path, score, lines, self.sheet, self.on_error, len(self.columns) or 1
            ):
                yield from self._one_a_column(row, self._chosen(row), where)
        except NoHeaderError as error:
            sought = " and ".join(map(brief, self.columns or ["text"]))
            raise InputError(
                f"{error} Name the column of text with --column, in place of {sought}."
            ) from None

    def _one_a_column(self, row: Mapping[str, object], columns: Sequence[str], where: str) -> Iterator[Text]:
        others = {name: value for name, value in row.items() if name not in columns}
        others = renamed_apart(others, ["text", "column", "entities"])
        for column in columns:
            self.origins[f"the column {brief(column)}"] = None
            yield Text({**others, "column": column, "text": row[column]}, where)
