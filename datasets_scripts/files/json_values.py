"""JSON Lines and JSON arrays, as values that know their place."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from datasets_scripts.errors import InputError, OnError, refuse
from datasets_scripts.files.lines import PathLike, at_line, name_of, require_decoded

JSON_ENDINGS = (".json", ".jsonl", ".ndjson")

_DECODER = json.JSONDecoder(parse_constant=lambda _: None)  # NaN is how pandas spells a missing value
_OPENING = re.compile(r'\s*(\[\s*)?(\{\s*("|$)|(?<=\[)\s*$)')
_VISIBLE = re.compile(r"\S")


def looks_like_json(first_line: str) -> bool:
    return bool(_OPENING.match(first_line))


def read_json(lines: Iterable[str], path: PathLike, on_error: OnError = refuse) -> Iterator[tuple[str, Any]]:
    """Yield each value with its place. JSON Lines stream; a document of several lines is read whole."""
    lines = iter(lines)
    first = True
    for number, line in enumerate(lines, 1):
        if not (line := line.lstrip("\ufeff")).strip():  # files joined with `cat` keep their marks
            continue
        if first and (line.lstrip().startswith("[") or line.rstrip().endswith(("{", "["))):
            yield from _values(line + "".join(lines), path, number)
        else:
            try:
                yield from _values(line.rstrip("\r\n"), path, number)
            except InputError as error:
                on_error(error)
        first = False


def _values(document: str, path: PathLike, line: int) -> Iterator[tuple[str, object]]:
    require_decoded(document, name_of(path) if "\n" in document else at_line(path, line))
    first_line, counted, end = line, 0, 0
    while opening := _VISIBLE.search(document, end):
        line += document.count("\n", counted, opening.start())
        counted = opening.start()
        try:
            value, end = _DECODER.raw_decode(document, counted)
        except json.JSONDecodeError as error:
            cut_off = error.pos >= len(document.rstrip()) or error.msg.startswith("Unterminated")
            cause = "stops short" if cut_off else f"is malformed at column {error.colno} ({error.msg})"
            raise InputError(
                f"{at_line(path, first_line + error.lineno - 1)}: the JSON {cause}. "
                "Mend the line, or export the file again."
            ) from None
        except (RecursionError, ValueError):
            raise InputError(
                f"{at_line(path, line)}: the JSON nests too deeply or holds a huge number. Mend the line."
            ) from None
        if isinstance(value, list):
            place = at_line(path, line) if line > 1 else name_of(path)
            yield from ((f"{place}, record {number}", item) for number, item in enumerate(value, 1))
        else:
            yield at_line(path, line), value
