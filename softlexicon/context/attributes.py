"""Records in, and out with `attributes` on each entity."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date
from functools import cache
from typing import NamedTuple, TypedDict

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record
from modeling_softlexicon.rendering import Rendering, as_read
from softlexicon.context.assertion import Assertions
from softlexicon.context.cue_lists import plain, read_cues
from softlexicon.context.dates import read_date
from softlexicon.context.measures import Measures
from softlexicon.context.notes import CueMatcher, Mention, Note, Verdict
from softlexicon.context.sections import Sections
from softlexicon.context.subject import Subjects
from softlexicon.context.timing import Timeline

MEASURES = ("value", "dose", "unit", "route", "frequency")
KEYS = ("assertion", "subject", "time", "date", "section", *MEASURES, "cues")
BATCH_CHARACTERS = 20_000
LONGEST_ABBREVIATION = 3  # so short a Latin word must be the whole of a label


class Cue(TypedDict):
    """Words that decided an attribute, at their offsets in the record's text."""

    attribute: str
    word: str
    start: int
    end: int


class Setting(NamedTuple):
    """What is known of a record from outside its text."""

    admitted_on: date | None
    column: str  # the name of the column or field that held the text


def add_context(
    records: Iterable[Record],
    date_column: str | None = None,
    section: str | None = None,
    cues: PathLike | Iterable[PathLike] = (),
) -> Iterator[Record]:
    """Yield a copy of each record, with `attributes` on each entity. Time is linear in the text.

    `date_column` names the field that holds the day of admission. `section` names the column that the texts
    came from, where the records have no `column` field. `cues` are files or folders of further cues.
    """
    sources = [cues] if isinstance(cues, str | os.PathLike) else list(cues)
    context = Context(sources) if sources else _built_in()
    return context.stream(map(_copy, records), date_column, section)


def is_fact(entity: Entity) -> bool:
    """Whether the patient has or had this, or had it done. An entity without attributes counts."""
    attributes = entity.get("attributes") or {}
    return attributes.get("assertion", "present") == "present" and attributes.get("subject") != "other"


class Context:
    """The rules, with their cues read once. Its methods write into the entities that they are given."""

    def __init__(self, cues: Iterable[PathLike] = ()) -> None:
        lists = read_cues(cues)
        self.matcher, self.sections, self.measures = CueMatcher(lists), Sections(lists), Measures(lists)
        self.label_words = {
            word: role.split()[0] for role in lists if role.endswith(" labels") for word in lists[role]
        }
        self.kind_of = cache(self._kind_of)

    def __call__(self, record: Record, date_column: str | None = None, section: str | None = None) -> None:
        """Annotate one record. `stream` is faster on short ones."""
        self._annotate([record], [_setting(record, date_column, section)])

    def stream(
        self, records: Iterable[Record], date_column: str | None = None, section: str | None = None
    ) -> Iterator[Record]:
        for batch in _batches(records):
            self._annotate(batch, [_setting(record, date_column, section) for record in batch])
            yield from batch

    def _annotate(self, records: Sequence[Record], settings: Sequence[Setting]) -> None:
        readings = [as_read(record["text"]) for record in records]
        mentions = [self._mentions(*pair) for pair in zip(records, readings, strict=True)]
        notes = self.matcher.notes(
            [plain(reading.text) for reading in readings], list(map(_outermost, mentions))
        )
        for record, setting, reading, own, note in zip(
            records, settings, readings, mentions, notes, strict=True
        ):
            if own:
                self._describe(record, setting, reading, own, note)

    def _describe(
        self, record: Record, setting: Setting, reading: Rendering, mentions: list[Mention], note: Note
    ) -> None:
        text, outline = record["text"], self.sections.outline(note, setting.column)
        assertions, subjects = Assertions(note), Subjects(note)
        timeline = Timeline(note, outline, setting.admitted_on)
        for entity, mention in zip(record["entities"], mentions, strict=True):
            outer = note.around(mention)  # a part of a denied symptom is denied with it
            section = outline.at(outer.start)
            assertion = assertions.of(outer, section)
            time, day = timeline.of(outer, section, assertion.value)
            verdicts: dict[str, Verdict | None] = {
                "assertion": assertion,
                "subject": subjects.of(outer, section),
                "time": time,
                "date": day,
                "section": section.verdict(section.name) if section.name else None,
            }
            attributes, cues = _own_attributes(entity), list[Cue]()
            for key, verdict in verdicts.items():
                if verdict:
                    attributes[key] = verdict.value
                    for mark in verdict.marks:
                        start, end = reading.to_original(mark.start, mark.end)
                        cues.append({"attribute": key, "word": text[start:end], "start": start, "end": end})
            for key, (start, end) in self.measures.of(note, mention).items():
                attributes[key] = reading.text[start:end].strip()
            attributes["cues"] = cues
            entity["attributes"] = attributes

    def _mentions(self, record: Record, reading: Rendering) -> list[Mention]:
        mentions, length = [], len(record["text"])
        for entity in record["entities"]:
            if not 0 <= entity["start"] < entity["end"] <= length:
                raise InputError(f"The entity {brief(entity)} is not a stretch of its {length} characters.")
            start, end = reading.from_original(entity["start"], entity["end"])
            mentions.append(Mention(start, max(start, end), self.kind_of(entity["label"])))
        return mentions

    def _kind_of(self, label: str) -> str:
        name = plain(label)
        held = [word for word in self.label_words if _holds(name, word)]
        return self.label_words[max(held, key=len)] if held else ""


@cache
def _built_in() -> Context:
    return Context()


def _holds(label: str, word: str) -> bool:
    is_abbreviation = word.isascii() and len(word) <= LONGEST_ABBREVIATION
    return word in (re.findall("[a-z]+", label) if is_abbreviation else label)


def _outermost(mentions: list[Mention]) -> list[Mention]:
    outermost: list[Mention] = []
    for mention in sorted(
        mentions, key=lambda mention: (mention.start, -mention.end, mention.kind == "body")
    ):
        if not outermost or mention.end > outermost[-1].end:
            outermost.append(mention)
    return outermost


def _own_attributes(entity: Entity) -> dict[str, object]:
    """Those that the user's file gave, such as brat's, are kept. Ours are decided anew."""
    attributes = entity.get("attributes")
    if not attributes:
        return {}
    if not isinstance(attributes, Mapping):
        raise InputError(f"An entity's attributes are {brief(attributes)}, not an object. Rename that field.")
    return {key: value for key, value in attributes.items() if key not in KEYS}


def _setting(record: Mapping[str, object], date_column: str | None, section: str | None) -> Setting:
    if date_column and date_column not in record:
        raise InputError(
            f"A record has no field {brief(date_column)} for its date. It has {brief(list(record))}."
        )
    admitted_on = read_date(record[date_column], date_column) if date_column else None
    return Setting(admitted_on, section or str(record.get("column") or ""))


def _copy(record: Record) -> Record:
    copy = record.copy()
    copy["entities"] = [entity.copy() for entity in record["entities"]]
    return copy


def _batches(records: Iterable[Record]) -> Iterator[list[Record]]:
    batch, size = [], 0
    for record in records:
        batch.append(record)
        size += len(record["text"]) + 1
        if size >= BATCH_CHARACTERS:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
