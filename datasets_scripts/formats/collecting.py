"""The checks that every labelled text passes, whatever form it came in."""

import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import checked_text
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record

DEFAULT_LABEL = "TERM"
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")


class Mention(NamedTuple):
    """A span as its file gives it."""

    start: int
    end: int
    label: str
    word: str | None = None  # what the file says the span holds
    details: Mapping[str, Any] = {}  # a prediction's score and the like


@dataclass
class Corpus:
    """Labelled texts, and what reading them took."""

    records: list[Record] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)  # everything repaired or dropped, counted
    detailed: list[dict[str, Any]] = field(default_factory=list)  # `records`, with scores and other fields

    def note(self, what: str, count: int = 1) -> None:
        if count:
            self.notes[what] += count

    def extend(self, other: "Corpus") -> None:
        self.records += other.records
        self.detailed += other.detailed
        self.notes += other.notes

    def add(
        self, text: object, mentions: Iterable[Mention], where: str, fields: Mapping[str, Any] | None = None
    ) -> None:
        """Add a record with its mentions in text order. Those that overlap are all kept."""
        text = checked_text(text, where)
        spans: dict[tuple[int, int, str], Mapping[str, Any]] = {}
        for mention in mentions:
            start, end = self.place(text, mention, where)
            span = (start, end, _checked_label(mention.label, where))
            if start == end:
                self.note("empty spans dropped")
            elif span in spans:
                self.note("repeated spans dropped")
            else:
                spans[span] = mention.details
        entities = [Entity(start=start, end=end, label=label) for start, end, label in sorted(spans)]
        details = [{**entity, **spans[span]} for entity, span in zip(entities, sorted(spans), strict=True)]
        self.records.append(Record(text=text, entities=entities))
        self.detailed.append({**(fields or {}), "text": text, "entities": details})

    def place(self, text: str, mention: Mention, where: str) -> tuple[int, int]:
        """Check a mention's offsets. Where it quotes its word, the word decides how they were counted."""
        start, end, _, word, _ = mention
        if start < 0 or end < start:
            raise InputError(f"{where}: the span {start}-{end} is not a range. Offsets run up from 0.")
        if word is None or text[start:end] == word:
            if end > len(text):
                raise InputError(
                    f"{where}: the span {start}-{end} ends past a text of {len(text)} characters. "
                    "Correct the offsets: they count characters from 0 and exclude the end."
                )
            return start, end
        readings = {
            "offsets converted from UTF-16 units": (from_utf16(text, start), from_utf16(text, end)),
            "offsets moved for CRLF counted as one character": (_from_lf(text, start), _from_lf(text, end)),
            "inclusive ends made exclusive": (start, end + 1),
        }
        for repair, (first, last) in readings.items():
            if last <= len(text) and text[first:last] == word:
                self.note(repair)
                return first, last
        if end <= len(text) and text[start:end].split() == word.replace("\\n", "\n").split():
            return start, end  # tools trim and escape the space in the words they quote
        raise InputError(
            f"{where}: the span {start}-{end} holds {brief(text[start:end])}, not {brief(word)}. "
            "Correct the offsets, or restore the text that was labelled."
        )


def _checked_label(label: object, where: str) -> str:
    if not isinstance(label, str) or not label.strip():
        raise InputError(f"{where}: an entity's label is {brief(label)}. Give it a name, such as 手术.")
    return label.strip()


def from_utf16(text: str, offset: int) -> int:
    """Convert an offset as JavaScript counts it, where 𠮷 takes two places."""
    return offset - bisect_left(_landmarks(text)[0], offset)


def to_utf16(text: str, offset: int) -> int:
    return offset + bisect_left(_landmarks(text)[2], offset)


def _from_lf(text: str, offset: int) -> int:
    return offset + bisect_left(_landmarks(text)[1], offset)


@lru_cache(maxsize=1)
def _landmarks(text: str) -> tuple[list[int], list[int], list[int]]:
    """Place two-unit characters in UTF-16, CRLFs if each counts as one, and the former in code points."""
    astral = [found.start() for found in _ASTRAL.finditer(text)]
    return (
        [offset + before for before, offset in enumerate(astral)],
        [found.start() - before for before, found in enumerate(re.finditer("\r\n", text))],
        astral,
    )
