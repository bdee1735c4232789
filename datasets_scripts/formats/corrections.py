"""A record with a reviewer's rows applied. What nobody looked at is unknown, never O."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.cells import as_text
from datasets_scripts.files.verdicts import VERDICT_COLUMNS, is_rejected
from datasets_scripts.formats.collecting import DEFAULT_LABEL, Collector, Mention, checked_stretches
from datasets_scripts.formats.entity_rows import (
    ATTRIBUTE,
    ATTRIBUTES,
    OWN,
    codes_in,
    rows_of_entity,
    with_cells,
)
from datasets_scripts.formats.offsets import whole_number
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record

VERDICT, NUMBER = VERDICT_COLUMNS[0], "mention_number"
_PLACE = {"word", "start", "end"}
_EDITABLE = {*_PLACE, "label", "code", *ATTRIBUTES}

Span = tuple[int, int]


class SheetRow(NamedTuple):
    where: str
    cells: dict[str, str]  # under our columns
    fields: dict[str, str]  # the input's own

    @property
    def word(self) -> str:
        return self.cells.get("word", "")

    @property
    def sentence(self) -> str:
        return self.cells.get("sentence", "")

    @property
    def verdict(self) -> str:
        return self.cells.get(VERDICT, "").strip()

    @property
    def rejected(self) -> bool:
        return is_rejected(self.verdict, self.where)

    def number(self, column: str) -> int | None:
        cell = self.cells.get(column, "").strip()
        if cell and (cell.startswith("-") or whole_number(cell) is None):
            raise InputError(f"{self.where}: {column} is {brief(cell)}. Write a whole number, or clear it.")
        return whole_number(cell)


class _Listed(NamedTuple):
    """The rows of one mention."""

    rows: list[SheetRow]
    entity: Entity | None  # as it was written, if that is stored
    edits: list[dict[str, str]]  # each row's cells that differ from it

    @property
    def touched(self) -> bool:
        added = self.rows[0].cells.get(NUMBER) == ""
        return added or any(row.verdict for row in self.rows) or bool(self.entity and any(self.edits))

    @property
    def kept(self) -> list[SheetRow]:
        """A row that was both rejected and corrected is a correction."""
        pairs = zip(self.rows, self.edits, strict=True)
        return [row for row, edits in pairs if not row.rejected or (self.entity and edits)]


def add_corrected(
    collector: Collector,
    blank_stands: bool,
    record: Record,
    rows: Sequence[SheetRow],
    where: str,
    origin: int = 0,
) -> None:
    """Add a stored record, or a stretch of text that begins at `origin`, as its rows have it."""
    text, mentions = record["text"], list[Mention]()
    seen: list[Span] = []  # the sentences that the reviewer has read
    unseen: list[Span] = []  # the mentions that nobody has judged
    rejected: list[Span] = []
    listed = list(_mentions_listed(record, rows))
    sentences = [_sentence(text, each.rows[0], origin) for each in listed]
    places = [_spans(text, sentence, each, origin) for each, sentence in zip(listed, sentences, strict=True)]
    for each, sentence, spans in zip(listed, sentences, places, strict=True):
        if not blank_stands and not each.touched:
            unseen += spans
            continue
        seen.append(sentence)
        if each.kept:
            mentions += (_mention(span, each, text, origin, collector) for span in _uncovered(spans, places))
        elif spans:
            rejected += spans
        else:
            unseen.append(sentence)  # a text with no entity is said to have one
    present = {id(each.entity) for each in listed}
    unseen += [(each["start"], each["end"]) for each in record["entities"] if id(each) not in present]
    collector.note("mentions rejected", len(rejected))
    collector.note("mentions left unknown, as their rows are gone or were not looked at", len(unseen))

    # Each later layer overrides those before it.
    unknown = bytearray([not seen or bool(unseen and not blank_stands)]) * len(text)
    earlier = checked_stretches(text, record.get("unreviewed") or [], where)
    for is_unknown, stretches in (False, seen), (True, earlier), (False, rejected), (True, unseen):
        for start, end in stretches:
            unknown[start:end] = bytes([is_unknown]) * len(unknown[start:end])
    fields = {name: field for name, field in record.items() if name != "unreviewed"}
    if any(unknown):
        fields["unreviewed"] = [list(found.span()) for found in re.finditer(b"\x01+", unknown)]
    collector.add(text, _merged(mentions), where, fields)


def _uncovered(spans: list[Span], places: Sequence[list[Span]]) -> list[Span]:
    """Of a word's several occurrences, leave out those within longer mentions, unless all are."""

    def is_covered(span: Span) -> bool:
        return any(o[0] <= span[0] and span[1] <= o[1] and o != span for own in places for o in own)

    return (spans[1:] and [span for span in spans if not is_covered(span)]) or spans


def _mentions_listed(record: Record, rows: Sequence[SheetRow]) -> Iterator[_Listed]:
    """A mention has a row for each code. Rows beyond those are copies, which the reviewer made to add one."""
    numbered: dict[str, list[SheetRow]] = defaultdict(list)
    for row in rows:
        numbered[row.cells.get(NUMBER, "").partition(" ")[0]].append(row)
    entities = {str(number): entity for number, entity in enumerate(record["entities"], 1)}
    for number, own in numbered.items():
        if number not in entities:
            yield from (_Listed([row], None, [{k: v for k, v in row.cells.items() if v}]) for row in own)
            continue
        written = rows_of_entity(record["text"], entities[number])
        for first in range(0, len(own), len(written)):
            some = own[first : first + len(written)]
            yield _Listed(some, entities[number], [_edits(row, written) for row in some])


def _edits(row: SheetRow, written: Sequence[dict[str, object]]) -> dict[str, str]:
    written = [each for each in written if as_text(each.get("part")) == row.cells.get("part")] or written
    return {
        column: cell
        for column, cell in row.cells.items()
        if column in _EDITABLE or column.startswith((ATTRIBUTE, OWN))
        if all(cell.split() != as_text(each.get(column)).split() for each in written)
    }


def _sentence(text: str, row: SheetRow, origin: int) -> Span:
    """Place the row's sentence, or else take the whole text."""
    start = (row.number("sentence_start") or 0) - origin
    if start < 0 or not text.startswith(row.sentence, start):
        start = text.find(row.sentence)
    if start < 0 and re.sub(r"\W", "", row.sentence) not in re.sub(r"\W", "", text):
        raise InputError(
            f"{row.where}: the sentence is not in the row's record. Restore or clear it, and keep the rows "
            "of each workbook in that workbook."
        )
    return (start, start + len(row.sentence)) if row.sentence and start >= 0 else (0, len(text))


def _spans(text: str, sentence: Span, listed: _Listed, origin: int) -> list[Span]:
    """Follow the word, unless only the offsets were changed. A word with no start is every occurrence."""
    pairs = zip(listed.rows, listed.edits, strict=True)
    row, edits = next((pair for pair in pairs if _PLACE & pair[1].keys()), (listed.rows[0], {}))
    start, end, word = row.number("start"), row.number("end"), row.word.strip()
    if listed.entity and "word" not in edits:
        return [
            (listed.entity["start"] if start is None else start, listed.entity["end"] if end is None else end)
        ]
    if not word:
        return []
    for spelling in row.word, word:
        if start is not None and start >= origin and text.startswith(spelling, start - origin):
            return [(start - origin, start - origin + len(spelling))]
    pattern = re.compile(re.escape(word))
    spans = [found.span() for found in list(pattern.finditer(text, *sentence)) or pattern.finditer(text)]
    if not spans:
        raise InputError(
            f"{row.where}: the word {brief(word)} is not in its text. Spell it as the text does."
        )
    return spans if start is None else [min(spans, key=lambda span: abs(span[0] + origin - start))]


def _mention(span: Span, listed: _Listed, text: str, origin: int, collector: Collector) -> Mention:
    entity, kept = listed.entity, listed.kept
    edits = {column: cell for own in listed.edits for column, cell in own.items()}
    label = edits.get("label", entity["label"] if entity else "").strip() or collector.reading.label
    if not label and "label" in kept[0].cells:
        raise InputError(f"{kept[0].where}: the mention has no label. Fill it in, or give --label.")
    moved = entity and span != (entity["start"], entity["end"])
    outdated = ("start", "end", "label", *(("score", "elements", "parts") if moved else ()))
    details = with_cells({k: v for k, v in (entity or {}).items() if k not in outdated}, edits, text, origin)
    if "code" in edits or (entity and len(kept) != len(rows_of_entity(text, entity))):
        details["codes"] = [code for row in kept for code in codes_in(row.cells, entity)]
    collector.note("mentions corrected", bool(entity and edits))
    return Mention(*span, label or DEFAULT_LABEL, details=details)


def _merged(mentions: Sequence[Mention]) -> Iterator[Mention]:
    """Rows of one span and label are one mention, with the codes of them all."""
    alike: dict[tuple[int, int, str], list[Mention]] = defaultdict(list)
    for mention in mentions:
        alike[mention[:3]].append(mention)
    for first, *others in alike.values():
        if others and (
            codes := {to["code"]: to for each in (first, *others) for to in each.details.get("codes", [])}
        ):
            first = first._replace(details={**first.details, "codes": list(codes.values())})
        yield first
