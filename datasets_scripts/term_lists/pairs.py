"""Coded examples and aliases, from files or rows."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import Number
from datasets_scripts.files.delimiters import find_delimiter, likeliest_mark, share
from datasets_scripts.files.lines import PathLike, at_line, name_of
from datasets_scripts.files.sources import split_columns
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.codes import turned_into_number, unwrapped
from datasets_scripts.term_lists.columns import (
    ANY_CODE,
    ANY_NAME,
    CODE_CELL,
    VERDICT,
    Roles,
    ask,
    columns_by_name,
    named_columns,
)
from datasets_scripts.term_lists.grids import SEVERAL, Grid, ListFile, trimmed
from datasets_scripts.term_lists.shapes import CHINESE

Pairs = PathLike | Mapping[str, object] | Iterable[Sequence[object]]

_STANDARD = "(standard|normalized)(name|term|result)?s?|(标准|归一)化?(词|名|名称|结果|术语|诊断|手术)(名称)?"
_EXAMPLES = Roles(
    {
        "name": (
            "word",
            "text|term|mention|原始?.*(词|名称|文本|诊断|手术)|原文",
            *(f"(?!{_STANDARD}|codename){each}" for each in ANY_NAME),
            "文本",
        ),
        "code": (*ANY_CODE, "codes", _STANDARD),
        "part": ("part",),  # in a review sheet, the part of the word that the code is for
        "record": ("record",),
        "mention": ("mentionnumber",),
        "verdict": VERDICT,
    },
    ["name", "code"],
)
_ALIASES = Roles(
    {
        "alias": ("alias|别名", "简称|缩写|俗称|同义词|abbreviation|synonym"),
        "meaning": ("meaning|含义|全称", _STANDARD, *ANY_NAME),
    },
    ["alias", "meaning"],
)
_MARKS = "\t=＝,，;| "


class Example(NamedTuple):
    place: str
    name: str
    answers: list[str]  # codes or standard names


class Alias(NamedTuple):
    place: str
    alias: str
    meaning: str


def read_examples(source: Pairs) -> list[Example]:
    """Read names with their codes or standard names. `##` or `|` joins several; uncoded rows are left out."""
    if not isinstance(source, str | os.PathLike):
        return [_example(*row) for row in _given(source, "the examples", "a name and its code")]
    file = ListFile(split_columns(source), _EXAMPLES)
    found: dict[object, Example] = {}
    for place, row in _rows(file):
        name, answer = trimmed(row["part"]) or trimmed(row["name"]), row["code"]
        if isinstance(answer, Number) and "." in answer:
            raise turned_into_number(answer, place)
        if name and (example := _example(place, name, answer)).answers:
            # A review sheet has a row for each code of a mention.
            key = (row["record"], row["mention"], name) if row["mention"] else len(found)
            found.setdefault(key, Example(place, name, [])).answers.extend(example.answers)
        else:
            file.notes["rows without a name or a code skipped"] += 1
    examples = list(found.values())
    _require_rows(file, examples, "names and their codes")
    file.report(
        len(examples), "example", (f"{name} = {SEVERAL.join(answers)}" for _, name, answers in examples)
    )
    return examples


def read_aliases(source: Pairs) -> list[Alias]:
    """Read abbreviations and eponyms with their meanings."""
    wanted = "an alias and its meaning"
    if not isinstance(source, str | os.PathLike):
        return [Alias(*row) for row in _given(source, "the aliases", wanted)]
    file = ListFile(split_columns(source), _ALIASES)
    aliases = [Alias(place, *_pair(place, list(row.values()), wanted)) for place, row in _rows(file)]
    _require_rows(file, aliases, "aliases and their meanings")
    file.report(len(aliases), "alias", (f"{alias} = {meaning}" for _, alias, meaning in aliases))
    return aliases


def _example(place: str, name: str, answer: str) -> Example:
    answers = (
        each.strip() if CHINESE.search(each) else unwrapped(each)
        for each in re.split(f"{SEVERAL}|[|]", answer)
    )
    return Example(place, name, list(filter(None, answers)))


def _require_rows(file: ListFile, rows: Sequence[object], wanted: str) -> None:
    if not rows:
        raise InputError(f"{name_of(file.source.path)} has no rows. Fill it with {wanted}, or leave it out.")


def _given(
    source: Mapping[str, object] | Iterable[Sequence[object]], title: str, wanted: str
) -> Iterator[tuple[str, str, str]]:
    for number, row in enumerate(source.items() if isinstance(source, Mapping) else source, 1):
        place = f"Row {number} of {title}"
        yield place, *_pair(place, row, wanted)


def _pair(place: str, row: Sequence[object], wanted: str) -> tuple[str, str]:
    match row:
        case [str(first), [*several]] if several and all(isinstance(each, str) for each in several):
            return _pair(place, [first, SEVERAL.join(map(str, several))], wanted)
        case [str(first), str(second)] if trimmed(first) and trimmed(second):
            return trimmed(first), trimmed(second)
    raise InputError(f"{place}: {brief(row)} is not {wanted}, both as text. Correct or delete the row.")


def _rows(file: ListFile) -> Iterator[tuple[str, dict[str, str]]]:
    grids, lines = file.load()
    for grid in [_bare_grid(file, lines)] if lines else grids:
        if grid.rows:
            yield from file.cells(grid, _columns(file, grid))


def _bare_grid(file: ListFile, lines: list[str]) -> Grid:
    """A name may hold spaces, so of several spaces in a line the one beside the code divides it."""
    mark = find_delimiter(lines, _MARKS) or likeliest_mark(lines, _MARKS)
    rows = file.split(lines, mark)
    if mark == " " and not file.source.columns:
        rows = [(at_line(file.source.path, n), _halves(line)) for n, line in enumerate(lines, 1)]
    return file.grid(rows)


def _halves(line: str) -> list[str]:
    words = line.split()
    if words and CODE_CELL.fullmatch(words[-1]):
        return line.strip().rsplit(maxsplit=1)
    return line.strip().split(maxsplit=1) if words and CODE_CELL.fullmatch(words[0]) else words


def _columns(file: ListFile, grid: Grid) -> dict[str, int]:
    """Two columns with no usual names are the pair, in either order if one of them holds codes."""
    cells = grid.sample_columns()[: len(grid.header) or None]
    if grid.header:
        columns = columns_by_name(file.source, file.roles, grid.header)
    else:
        named = named_columns(file.source, [], len(cells))
        columns = {role: column for role, column in named.items() if column is not None}
    missing = [role for role in file.roles.needed if role not in columns]
    left = [n for n, column in enumerate(cells) if any(map(str.strip, column)) and n not in columns.values()]
    if missing and len(missing) != len(left):
        titles = grid.titles()
        raise ask(
            file.source,
            f"it is not clear which column holds the {missing[0]}",
            missing[0],
            titles,
            range(len(titles)),
        )
    if "code" in missing:
        left.sort(key=lambda n: share(cells[n], lambda cell: cell.isascii() and CODE_CELL.match(cell)) > 0.5)
    return dict(zip(missing, left, strict=False)) | columns
