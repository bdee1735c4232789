"""The checks that every labelled text passes, whatever format it came in."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple, cast
from unicodedata import normalize

from datasets_scripts.errors import InputError
from datasets_scripts.files.json_values import JSON_ENDINGS, looks_like_json, read_json
from datasets_scripts.files.lines import checked_text, ending_of, read_lines
from datasets_scripts.files.tables import BINARY_ENDINGS, Row, columns_named
from datasets_scripts.formats.offsets import COUNTINGS
from datasets_scripts.formats.reading import Reading
from datasets_scripts.quoting import brief
from datasets_scripts.records import Entity, Record

DEFAULT_LABEL = "TERM"
IGNORED = "relations and other annotations ignored"
FEW = 3  # quoted words that may differ from their spans in the smallest of files

Fields = Mapping[str, Any]  # a JSON object, whose values are checked where they are used


class Mention(NamedTuple):
    """A span as its file gives it."""

    start: int
    end: int
    label: str
    word: str | None = None  # what the file says the span holds
    details: Fields = MappingProxyType({})  # a score, attributes, the user's own fields


@dataclass
class Corpus:
    """Labelled texts, and what reading them took."""

    records: list[Record] = field(default_factory=list)
    notes: Counter[str] = field(default_factory=Counter)  # everything repaired or dropped, counted
    detailed: list[Record] = field(default_factory=list)  # `records`, with scores and other fields
    understood: list[str] = field(default_factory=list)  # how the files were read

    def note(self, what: str, count: int = 1) -> None:
        if count:
            self.notes[what] += count

    def extend(self, other: "Corpus") -> None:
        self.records += other.records
        self.detailed += other.detailed
        self.notes += other.notes
        self.understood += [way for way in other.understood if way not in self.understood]


class Collector:
    """One file, folder or list on its way to a corpus. A format's reader draws from it and adds to it."""

    def __init__(self, path: Path, reading: Reading) -> None:
        self.path, self.reading, self.corpus = path, reading, Corpus()
        self.note = self.corpus.note
        self.is_text = not path.is_dir() and ending_of(path) not in (".zip", *BINARY_ENDINGS)
        self.chosen: dict[str, str] = {}  # the field or column that was read for each role
        self.rows: list[Row] | None = None  # of a table, once read
        # The way of counting that fitted last comes first.
        self._countings = [COUNTINGS[reading.offsets or "exclusive"], *COUNTINGS.values()]
        self._quoted = 0
        self._misquoted: list[tuple[str, str]] = []  # the place of each, and what is wrong

    @cached_property
    def lines(self) -> list[str]:
        return list(read_lines(self.path)) if self.is_text else []

    @cached_property
    def head(self) -> list[str]:
        """The first lines that are not blank. They tell the format, since a file's ending says little."""
        return list(islice(filter(str.strip, self.lines), 20))

    @cached_property
    def objects(self) -> list[tuple[str, object]]:
        """The values of a JSON file, each with its place."""
        is_json = ending_of(self.path) in JSON_ENDINGS or any(map(looks_like_json, self.head[:1]))
        return list(read_json(self.lines, self.path)) if is_json or self.reading.format else []

    def name_for(self, role: str, names: Iterable[str], usual: Sequence[str]) -> str | None:
        """Find the field or column that the user named for a role, or else the first with a usual name."""
        named = self.reading.fields.get(role)
        return next(iter(columns_named(map(str, names), [named] if named else usual)), None)

    def locate(self, text: str, mention: Mention) -> Mention | None:
        """Let a quoted word show how its offsets were counted."""
        word = mention.word or ""
        for counting in self._countings:
            start, end = counting.convert(text, mention.start, mention.end)
            if 0 <= start <= end <= len(text) and text[start:end] == word:
                self._countings.remove(counting)
                self._countings.insert(0, counting)
                return self._converted(text, mention)
        return None

    def placed(self, text: str, mentions: Sequence[Mention], where: str) -> list[Mention]:
        """Convert a file's offsets to ours. A span that differs from its word stays, and is counted."""
        located = [self.locate(text, mention) if mention.word else None for mention in mentions]
        placed = [found or self._converted(text, old) for found, old in zip(located, mentions, strict=True)]
        misquoted = [
            (where, f"the span {start}-{end} holds {brief(text[start:end])}, not {brief(word)}")
            for start, end, _, word, _ in placed
            if word and text[start:end].split() not in (word.split(), word.replace("\\n", "\n").split())
        ]  # tools trim and escape the space in the words they quote
        if len(misquoted) > max(FEW, len(mentions) / 2):
            raise _wrong_offsets(misquoted)
        self._quoted += sum(bool(mention.word) for mention in mentions)
        self._misquoted += misquoted
        return placed

    def _converted(self, text: str, mention: Mention) -> Mention:
        counting = self._countings[0]
        start, end = counting.convert(text, mention.start, mention.end)
        if (start, end) == mention[:2]:
            return mention
        self.note(counting.repair)
        return mention._replace(start=start, end=end)

    def add(
        self, text: object, mentions: Iterable[Mention], where: str, fields: Fields | None = None
    ) -> None:
        """Add a record with its mentions in text order. Those that overlap are all kept."""
        text, fields = checked_text(text, where), fields or {}
        spans: dict[tuple[int, int, str], Fields] = {}
        for start, end, label, _, details in mentions:
            _check_span(text, start, end, where)
            if not isinstance(label, str) or not label.strip():
                raise InputError(
                    f"{where}: an entity's label is {brief(label)}. Give it a name, such as 手术."
                )
            if start == end:
                self.note("empty spans dropped")
            elif (span := (start, end, normalize("NFC", label.strip()))) in spans:
                self.note("repeated spans dropped")
            else:
                spans[span] = {**details, "word": text[start:end]} if "word" in details else details
        entities = [Entity(start=start, end=end, label=label) for start, end, label in sorted(spans)]
        record = Record(text=text, entities=entities)
        if fields.get("unreviewed"):
            record["unreviewed"] = checked_stretches(text, fields["unreviewed"], where)
        detailed = [{**entity, **spans[span]} for entity, span in zip(entities, sorted(spans), strict=True)]
        self.corpus.records.append(record)
        self.corpus.detailed.append(cast(Record, {**fields, "text": text, "entities": detailed}))

    def finish(self) -> Corpus:
        """A few words that differ from their spans are stale quotations. Many mean wrong offsets."""
        if len(self._misquoted) > max(min(FEW, self._quoted / 2), self._quoted / 50):
            raise _wrong_offsets(self._misquoted)
        places = "; ".join(dict.fromkeys(where for where, _ in self._misquoted[:FEW]))
        self.note(f"spans kept though their quoted word differs (first in {places})", len(self._misquoted))
        return self.corpus


def _wrong_offsets(misquoted: Sequence[tuple[str, str]]) -> InputError:
    where, fault = misquoted[0]
    others = f", and {len(misquoted) - 1:,} more differ from their words" if misquoted[1:] else ""
    return InputError(
        f"{where}: {fault}{others}. Correct the offsets, or restore the text that was labelled."
    )


def _check_span(text: str, start: int, end: int, where: str) -> None:
    if start < 0 or end < start:
        raise InputError(f"{where}: the span {start}-{end} is not a range. Offsets run up from 0.")
    if end > len(text):
        raise InputError(
            f"{where}: the span {start}-{end} ends past a text of {len(text)} characters. Correct the "
            "offsets, which count from 0 and exclude the end, or say with --offsets how they count."
        )


def checked_stretches(text: str, stretches: object, where: str) -> list[list[int]]:
    checked = []
    for stretch in stretches if isinstance(stretches, list) else [None]:
        match stretch:
            case [int(start), int(end)]:
                _check_span(text, start, end, where)
                checked.append([start, end])
            case _:
                raise InputError(
                    f'{where}: "unreviewed" is {brief(stretches)}. Write it as [[start, end], …].'
                )
    return checked


def occurrences(
    text: str, terms: Iterable[tuple[str, str]], collector: Collector, where: str
) -> list[Mention]:
    """Make a mention of each occurrence of a (word, label) that does not lie within a longer one."""
    terms, found, kept = list(dict.fromkeys(terms)), [], list[Mention]()
    for word, label in terms:
        if not word or word not in text:
            raise InputError(f"{where}: {brief(word)} is not in its text. Spell it as the text does.")
        found += [Mention(*place.span(), label, word) for place in re.finditer(re.escape(word), text)]
    for mention in sorted(found, key=lambda mention: (mention.start, -mention.end)):
        if not kept or mention.end > kept[-1].end or mention[:2] == kept[-1][:2]:
            kept.append(mention)
    covered = set(terms) - {(mention.word, mention.label) for mention in kept}
    collector.note("terms dropped because a longer term covers them", len(covered))
    return kept
