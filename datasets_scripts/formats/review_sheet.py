"""The review sheet: a row for each entity, out to a reviewer and back as records.

A workbook stores each whole record on a second sheet, so its rows are read as corrections. A CSV has only
the rows, whose sentences are joined again where they meet.
"""

import json
import re
import tempfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from io import SEEK_END, StringIO
from itertools import takewhile, zip_longest
from typing import IO, TypeGuard, cast

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import ending_of
from datasets_scripts.files.table_writing import Sheet, write_rows, write_workbook
from datasets_scripts.files.tables import EXCEL_ENDINGS, columns_named, read_table
from datasets_scripts.files.verdicts import VERDICT_COLUMNS, VERDICTS
from datasets_scripts.files.workbooks import sheet_titles
from datasets_scripts.formats.collecting import Collector
from datasets_scripts.formats.corrections import NUMBER, VERDICT, SheetRow, add_corrected
from datasets_scripts.formats.entity_rows import (
    ATTRIBUTE,
    COLUMNS,
    OPTIONAL_COLUMNS,
    OWN,
    Cells,
    rows_of_entity,
)
from datasets_scripts.formats.json_records import decoded, own_fields, to_json
from datasets_scripts.formats.offsets import whole_number
from datasets_scripts.formats.term_contexts import rows_of
from datasets_scripts.records import Record
from datasets_scripts.texts import renamed_apart

PREVIEW_LENGTH = 1000  # of a text with no entities
_ENTITIES, _TEXTS = "entities", "texts"
_TEXT_COLUMNS = ("record", "piece", "whole_text", "stored")
_PIECE = 4000  # characters that fit in a cell, however many need an escape
_OURS = ("record", *COLUMNS, VERDICT, *OPTIONAL_COLUMNS, NUMBER)


def write(records: Iterable[Record], stream: IO[bytes], form: str) -> None:
    """The last record may bring a new column, so all wait in a nameless file until the header is known."""
    fields: dict[str, None] = {}
    used: dict[str, None] = {}
    with tempfile.TemporaryFile("w+", encoding="utf-8") as waiting:
        for record in records:
            own, cells = own_fields(record), list(_rows(record))
            fields |= dict.fromkeys(own)
            used |= dict.fromkeys(name for row in cells for name in row)
            waiting.write(to_json([own, cells, record if form == "xlsx" else None]) + "\n")
        ours = [*COLUMNS, VERDICT, *(name for name in OPTIONAL_COLUMNS if name in used)]
        ours += [*(name for name in used if name not in _OURS), NUMBER]
        header = ["record", *renamed_apart(fields, ["record", *ours]), *ours]

        def waited() -> Iterator[tuple[int, tuple[Cells, list[Cells], Record]]]:
            waiting.seek(0)
            yield from enumerate(map(json.loads, waiting), 1)

        rows = (
            [number, *map(own.get, fields), *map(row.get, ours)]
            for number, (own, cells, _) in waited()
            for row in cells
        )
        if form != "xlsx":
            write_rows(stream, form, header, rows)
            return
        texts = (row for number, (*_, record) in waited() for row in _text_rows(number, record))
        write_workbook(
            stream, [Sheet(_ENTITIES, header, rows, {VERDICT: VERDICTS}), Sheet(_TEXTS, _TEXT_COLUMNS, texts)]
        )


def _rows(record: Record) -> Iterator[Cells]:
    """Mentions are numbered as "2 of 7", so that a missing row shows."""
    text, entities = record["text"], record["entities"]
    total = "?" if record.get("unreviewed") else len(entities)
    if not entities:
        preview = text if len(text) <= PREVIEW_LENGTH else f"{text[:PREVIEW_LENGTH]}…"
        yield {"sentence": preview, NUMBER: f"0 of {total}"}
    for number, entity in enumerate(entities, 1):
        yield from (row | {NUMBER: f"{number} of {total}"} for row in rows_of_entity(text, entity))


def _text_rows(number: int, record: Record) -> Iterator[list[object]]:
    """The text is there to be read. The record is stored as JSON, in which no program changes a line end."""
    cut = (re.findall(f"(?s).{{1,{_PIECE}}}", whole) for whole in (record["text"], to_json(record)))
    return ([number, piece, *cells] for piece, cells in enumerate(zip_longest(*cut), 1))


def _titles(collector: Collector) -> list[str]:
    return sheet_titles(collector.path) if ending_of(collector.path) in EXCEL_ENDINGS else []


def recognises(collector: Collector) -> bool:
    if collector.path.is_dir():
        return False
    if {_ENTITIES, _TEXTS} <= set(_titles(collector)):
        return True
    return any(columns_named(row, ["sentence_start", NUMBER]) for _, row in rows_of(collector)[:1])


def read(collector: Collector) -> None:
    titles = _titles(collector)
    stored = _stored_records(collector) if _TEXTS in titles else {}
    rows = [
        _sheet_row(*row) for row in rows_of(collector, _ENTITIES if stored and _ENTITIES in titles else None)
    ]
    # Until a row is accepted, the reviewer marks only what is wrong.
    blank_stands = not any(row.verdict and not row.rejected for row in rows)
    collector.chosen["blank verdicts"] = "accepted" if blank_stands else "not looked at"
    groups = _by_record(rows)
    add = partial(add_corrected, collector, blank_stands)
    for number, record in stored.items():
        add(record, groups.pop(number, []), f"{collector.path}, record {number}")
    numbers = [number for number in groups if isinstance(number, int)]
    gapless = len(numbers) == max(numbers, default=0)
    for own in groups.values():
        if stored:
            raise InputError(
                f"{own[0].where}: the row's record is not on the sheet {_TEXTS!r}. Fill in its number."
            )
        stretches = _stretches(own)
        whole = _has_every_row(own, gapless) and not any(stretch.clashes for stretch in stretches)
        for stretch in stretches:
            text, first = stretch.buffer.getvalue(), stretch.rows[0]
            bare = Record(text=text, entities=[], unreviewed=[] if whole else [[0, len(text)]])
            add(cast(Record, first.fields | bare), stretch.rows, first.where, stretch.origin)


def _sheet_row(where: str, row: dict[str, str]) -> SheetRow:
    """The input's own columns stand before `word`, and may be named as one of ours that is not in use."""
    ours = {found[0]: name for name in _OURS if (found := columns_named(row, [name]))}
    ours |= dict.fromkeys(columns_named(row, VERDICT_COLUMNS)[:1], VERDICT)
    before = takewhile(lambda column: ours.get(column) != "word", row)
    fields = [column for column in before if ours.get(column) in (None, *OPTIONAL_COLUMNS)]
    cells = {
        ours.get(column, column): cell
        for column, cell in row.items()
        if column not in fields and (column in ours or column.startswith((ATTRIBUTE, OWN)))
    }
    return SheetRow(where, cells, {column: row[column] for column in fields if row[column]})


def _stored_records(collector: Collector) -> dict[int, Record]:
    pieces: dict[int, list[tuple[int, str]]] = defaultdict(list)
    for _, row in read_table(
        collector.path, lambda cells: len(set(cells) & set(_TEXT_COLUMNS)), sheet=_TEXTS
    ):
        number, piece = (whole_number(row.get(column)) or 0 for column in ("record", "piece"))
        pieces[number].append((piece, row.get("stored", "")))
    records = {}
    for number in sorted(pieces):
        record = decoded("".join(piece for _, piece in sorted(pieces[number])))
        if not _is_record(record):
            raise InputError(
                f"{collector.path}: record {number} on the sheet {_TEXTS!r} is damaged. "
                "Copy that sheet from the workbook as it was written, or delete it."
            )
        records[number] = record
    return records


def _is_record(value: object) -> TypeGuard[Record]:
    match value:
        case {"text": str(), "entities": [*entities]}:
            shapes = ([type(each.get(key)) for key in ("start", "end", "label")] for each in entities)
            return all(isinstance(each, dict) for each in entities) and all(
                s == [int, int, str] for s in shapes
            )
    return False


def _by_record(rows: Sequence[SheetRow]) -> dict[int | str, list[SheetRow]]:
    """A row that was added with only a sentence belongs where that sentence is."""
    placed = {row.sentence: row for row in reversed(rows) if row.sentence and row.number("record")}
    groups: dict[int | str, list[SheetRow]] = defaultdict(list)
    for row in rows:
        if (other := placed.get(row.sentence)) and row.number("record") in (None, other.number("record")):
            row.cells["record"] = other.cells["record"]
            if row.number("sentence_start") is None:
                row.cells["sentence_start"] = other.cells.get("sentence_start", "")
        groups[row.number("record") or row.sentence].append(row)
    return groups


def _has_every_row(rows: Sequence[SheetRow], gapless: bool) -> bool:
    """Earlier sheets did not number their mentions. In them, only a gap in the records shows a filter."""
    if NUMBER not in rows[0].cells:
        return gapless and "record" in rows[0].cells
    numbers = {row.cells.get(NUMBER, "") for row in rows} - {""}
    every = {f"{number} of {len(numbers)}" for number in range(1, len(numbers) + 1)}
    return bool(numbers) and numbers in (every, {"0 of 0"})


@dataclass
class _Stretch:
    """Sentences of a record that meet or overlap, so that it holds all the mentions that touch it."""

    origin: int
    rows: list[SheetRow]
    buffer: StringIO = field(default_factory=lambda: StringIO(newline=""))
    clashes: bool = False  # a sentence that overlaps it has other text

    def join(self, start: int, sentence: str) -> bool:
        if start - self.origin > self.buffer.seek(0, SEEK_END):
            return False
        self.buffer.seek(start - self.origin)
        shared = self.buffer.read(len(sentence))
        if not sentence.startswith(shared):
            self.clashes = True
            return False
        self.buffer.write(sentence[len(shared) :])
        return True


def _stretches(rows: Sequence[SheetRow]) -> list[_Stretch]:
    stretches: list[_Stretch] = []
    placed = [(row.number("sentence_start") or 0, row) for row in rows if row.sentence]
    for start, row in sorted(placed, key=lambda pair: pair[0]):
        is_cut = len(row.sentence) == PREVIEW_LENGTH + 1 and row.number("sentence_start") is None
        sentence = row.sentence.removesuffix("…") if is_cut else row.sentence
        if not stretches or not stretches[-1].join(start, sentence):
            stretches.append(_Stretch(start, []))
            stretches[-1].join(start, sentence)
        stretches[-1].rows.append(row)
    for row in (row for row in rows if not row.sentence and row.word):
        holders = [stretch for stretch in stretches if row.word.strip() in stretch.buffer.getvalue()]
        if not holders:
            raise InputError(f"{row.where}: the word is in no sentence of its record. Fill in its sentence.")
        for stretch in holders:
            stretch.rows.append(row)
    return stretches
