"""Any file of a list as rows of cells, under their header if they have one."""

import logging
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import zip_longest
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import Cells, as_text, is_total, require_computed
from datasets_scripts.files.delimited import csv_rows
from datasets_scripts.files.delimiters import HEADER_DEPTH, MARKS, SAMPLE, find_delimiter
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json, read_json
from datasets_scripts.files.lines import at_line, ending_of, name_of, read_lines
from datasets_scripts.files.sources import Source, require_roles
from datasets_scripts.files.tables import (
    BINARY_ENDINGS,
    binary_sheets,
    column_key,
    header_index,
    is_spaced,
    require_width,
)
from datasets_scripts.files.telling import counted, tell
from datasets_scripts.files.verdicts import is_rejected
from datasets_scripts.quoting import brief
from datasets_scripts.term_lists.columns import CODE_CELL, Roles, columns_by_name

SEVERAL = "##"  # joins the values of one cell

_COMMENT = re.compile(r"#(?![0-9])|```")  # but #3 may begin a word
_WRAPPER = re.compile("data|list|items|words|terms|rows|records|词表|术语", re.IGNORECASE)

logger = logging.getLogger(__name__)


class Grid(NamedTuple):
    header: list[str]  # empty if there is none
    rows: list[Cells]

    def sample_columns(self) -> list[Sequence[str]]:
        return list(zip_longest(*(cells for _, cells in self.rows[:SAMPLE]), fillvalue=""))

    def titles(self) -> list[str]:
        """What tells the columns apart in a message."""
        return self.header or [next(filter(None, column), "") for column in self.sample_columns()]


@dataclass
class ListFile:
    """The reading of one list: its rows, and what there is to say of it."""

    source: Source
    roles: Roles
    understood: dict[str, None] = field(default_factory=dict)
    notes: Counter[str] = field(default_factory=Counter)  # what was skipped or repaired

    def __post_init__(self) -> None:
        require_roles(self.source, self.roles.names)

    def load(self) -> tuple[list[Grid], list[str]]:
        """Give the grids of a workbook, JSON or text with a header. Of other text, give the lines."""
        path = self.source.path
        if ending_of(path) in BINARY_ENDINGS:
            return self._sheet_grids(), []
        lines = self.lines()
        first = next(filter(str.strip, lines), "")
        if ending_of(path) in JSON_ENDINGS or looks_like_json(first) or re.match(r'\s*\[\s*["[]', first):
            return [self._json_grid(list(read_json(lines, path)))], []
        lines = self._without_comments(lines)
        for marks in (MARKS + "，", " "):
            if (mark := find_delimiter(lines, marks, self._score)) and self._has_header(lines, mark):
                return [self.grid(self.split(lines, mark))], []
        return [], lines

    def lines(self) -> list[str]:
        return list(read_lines(self.source.path))

    def split(self, lines: Iterable[str], mark: str) -> list[Cells]:
        path, lines = self.source.path, list(lines)
        if mark != " ":
            return list(csv_rows(lines, path, mark, is_spaced(lines[:SAMPLE], mark)))
        rows = [line.split() for line in lines]
        if (index := self.header_at(rows[:SAMPLE])) is not None:
            rows[index + 1 :] = [self._fitted(cells, rows[index]) for cells in rows[index + 1 :]]
        return [(at_line(path, number), cells) for number, cells in enumerate(rows, 1)]

    def _fitted(self, cells: list[str], header: list[str]) -> list[str]:
        """Where spaces divide the columns, a row's extra spaces are in its word."""
        if len(cells) <= len(header):
            return cells
        start = columns_by_name(self.source, self.roles, header).get(self.roles.needed[0], len(header) - 1)
        end = start + 1 + len(cells) - len(header)
        return [*cells[:start], " ".join(cells[start:end]), *cells[end:]]

    def grid(self, rows: list[Cells]) -> Grid:
        """Find the header, and leave out titles, blank rows, repeated headers and totals."""
        index = self.header_at([cells for _, cells in rows[:SAMPLE]])
        header = [] if index is None else rows[index][1]
        if index is not None:
            self.notes["rows above the header skipped"] += sum(any(cells) for _, cells in rows[:index])
            rows = rows[index + 1 :]
        rows = [(place, cells) for place, cells in rows if cells != header and any(map(str.strip, cells))]
        may_be_total = 0 if header else len(rows) - 1  # in a bare list of counted words, 合计 is a word
        kept = [row for number, row in enumerate(rows) if number < may_be_total or not is_total(row[1])]
        self.notes["rows of totals skipped"] += len(rows) - len(kept)
        return Grid(header, kept)

    def header_at(self, rows: list[list[str]]) -> int | None:
        index = header_index(rows[:HEADER_DEPTH], self._score)
        if index is None:
            return None
        header = rows[index]
        known = self.roles.known(header)
        others = (row for row in rows[index + 1 :] if row != header)
        repeats = sum(row[n] == header[n] for row in others for n in known if n < len(row))
        return None if repeats > 1 and len(known) == 1 < len(header) else index  # `name` may be a word's type

    def cells(self, grid: Grid, columns: dict[str, int]) -> list[tuple[str, dict[str, str]]]:
        """Give each row's cells by role, unless it was rejected, or left blank where others were accepted."""
        shown = {
            role: brief(grid.header[n]) if grid.header else f"column {n + 1}" for role, n in columns.items()
        }
        self.understood[", ".join(f"{role} from {column}" for role, column in shown.items())] = None
        blank = dict.fromkeys(self.roles.names, "")
        rows = []
        for place, cells in grid.rows:
            if grid.header and ending_of(self.source.path) not in BINARY_ENDINGS:
                require_width(cells, len(grid.header), place)
            row = blank | {role: cells[n] for role, n in columns.items() if n < len(cells)}
            require_computed(row.values(), place)
            if not is_rejected(row.get("verdict", ""), place):
                rows.append((place, row))
        accepted = [(place, row) for place, row in rows if row.get("verdict", "").strip()]
        self.notes["rejected rows skipped"] += len(grid.rows) - len(rows)
        self.notes["rows with no verdict skipped"] += len(rows) - len(accepted or rows)
        return accepted or rows

    def report(self, count: int, noun: str, samples: Iterable[str]) -> None:
        name = name_of(self.source.path)
        tell(f"{name}: {counted(count, noun)} ({'; '.join(self.understood)}).", samples)
        for what, number in (+self.notes).items():
            logger.warning("%s: %s: %d", name, what, number)

    def _score(self, cells: list[str]) -> int:
        """Count the names of a header. Those that the user gave settle which row it is."""
        named = [name for role, name in self.source.columns.items() if role != "sheet" and not name.isdigit()]
        if (wanted := set(map(column_key, filter(None, named)))) and wanted <= set(map(column_key, cells)):
            return 1000 + len(wanted)
        if len(cells) > 1000 or any(CODE_CELL.fullmatch(cell.strip()) for cell in cells):
            return 0
        return len(self.roles.known([cell for cell in cells if not re.search(r"[\t,;|]", cell)]))

    def _has_header(self, lines: list[str], mark: str) -> bool:
        head = [[cell.strip('"\r\n ') for cell in line.strip("\r\n").split(mark)] for line in lines[:SAMPLE]]
        index = self.header_at(head)
        if index is None or len(head[index]) < 2:
            return False
        return mark != " " or self._score(head[index]) > 1  # words hold spaces

    def _without_comments(self, lines: list[str]) -> list[str]:
        """Blank the comments, and the YAML block that opens a Rime dictionary. Lines keep their numbers."""
        head = [line.strip() for line in lines[:SAMPLE]]
        block = head.index("...") + 1 if "---" in head and "..." in head else 0
        for number, line in enumerate(lines):
            if number < block or (line[0] in "#`" and _COMMENT.match(line) and not self._is_header(line)):
                lines[number] = "\n"
                self.notes["comment lines skipped"] += 1
        return lines

    def _is_header(self, line: str) -> bool:
        """A column of row numbers may be headed #."""
        return line[1:2] in MARKS and self._has_header([line], line[1:2] or ",")

    def _sheet_grids(self) -> list[Grid]:
        """Where some sheets name the needed columns, the others hold something else."""
        path = self.source.path
        sheets = binary_sheets(path, self.source.columns.get("sheet"))
        if ending_of(path) == ".parquet":
            (_, header), *rows = (row for _, rows in sheets for row in rows)
            return [Grid(header, rows)]
        grids = {title: grid for title, rows in sheets if (grid := self.grid(list(rows))).rows}
        proper = [title for title, grid in grids.items() if self._is_proper(grid.header)]
        for title in grids:
            stores_texts = "entities" in proper and title.startswith("texts")  # a review sheet's
            if proper and title not in proper and not stores_texts:
                logger.warning("%s: sheet %r lacks the columns and is not read.", path, title)
        return [grids[title] for title in proper or grids]

    def _is_proper(self, header: list[str]) -> bool:
        keys = set(map(column_key, header))
        return all(
            column_key(name) in keys
            if (name := self.source.columns.get(role))
            else self.roles.candidates(role, header)
            for role in self.roles.needed
        )

    def _json_grid(self, values: list[tuple[str, object]]) -> Grid:
        """Read strings, arrays or objects as rows, and one object without known keys as a mapping."""
        if len(values) == 1 and isinstance(mapping := values[0][1], dict):
            place = values[0][0]
            lists = {key: items for key, items in mapping.items() if items and isinstance(items, list)}
            wrapped = [
                items for key, items in lists.items() if _WRAPPER.fullmatch(key) or isinstance(items[0], dict)
            ]
            if len(wrapped) == len(lists) == 1:
                values = [(f"{place}, record {n}", item) for n, item in enumerate(wrapped[0], 1)]
            elif not self._is_proper(list(mapping)):
                pairs = ((key, item) for key, value in mapping.items() for item in lists.get(key, [value]))
                values = [(f"{place}, key {brief(key)}", [key, item]) for key, item in pairs]
        objects = [(place, value) for place, value in values if isinstance(value, dict)]
        if objects and len(objects) == len(values):
            header = list(dict.fromkeys(key for _, value in objects[:SAMPLE] for key in value))[:1000]
            return Grid(
                header, [(place, [_json_cell(row.get(key)) for key in header]) for place, row in objects]
            )
        rows = [(place, value if isinstance(value, list) else [value]) for place, value in values]
        for place, cells in rows:
            if any(isinstance(cell, dict) for cell in cells):
                raise InputError(
                    f"{place}: this shape of JSON is not read. Give an array of strings or of flat objects."
                )
        return self.grid([(place, list(map(_json_cell, cells))) for place, cells in rows])


def trimmed(cell: str) -> str:
    """Take off space, and the invisible characters that exports and web pages leave."""
    return cell.strip("\0\u200b\ufeff").strip()


def _json_cell(value: object) -> str:
    if isinstance(value, list):
        return SEVERAL.join(map(as_text, value))
    return str(value) if isinstance(value, int) else as_text(value)
