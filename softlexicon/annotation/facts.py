"""From the mentions of one stay to its distinct facts."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple, TypedDict, cast

from datasets_scripts.records import Candidate, Entity, Record
from datasets_scripts.texts import place_of
from modeling_softlexicon.sentences import sentence_span
from softlexicon.terms.names import read_name

MOST_LISTED = 200  # values or wordings in one cell
_NO_CODE = Candidate(code="", name="", score=0.0)
_SPACE = re.compile(r"\s+")


class Mention(NamedTuple):
    """An entity under one of its codes, in plain values. What is unknown is empty."""

    term: str
    label: str
    code: str
    code_name: str
    code_score: float
    assertion: str
    subject: str
    time: str
    date: str
    value: str
    score: float
    section: str
    sentence: str
    source: str


class Fact(TypedDict):
    term: str
    label: str
    code: str
    code_name: str
    code_score: float | None
    assertion: str
    subject: str
    time: str
    first_date: str
    values: str
    mentions: int
    score: float
    other_terms: str
    section: str
    evidence: str
    source: str


def mentions_of(record: Record, entity: Entity) -> Iterator[Mention]:
    """Give one for each code, so that 全子宫+双附件切除术 is two facts."""
    text, start, end = record["text"], entity["start"], entity["end"]
    known = cast(Mapping[str, str], entity.get("attributes", {}))
    amount = known.get("value", "") or known.get("dose", "")
    measures = amount, *(known.get(key) for key in ("unit", "route", "frequency"))
    first, last = sentence_span(text, start, end)
    for code in entity.get("codes") or [_NO_CODE]:
        yield Mention(
            term=text[start:end],
            label=entity["label"],
            code=code["code"],
            code_name=code["name"],
            code_score=code["score"],
            assertion=known.get("assertion", ""),
            subject=known.get("subject", ""),
            time=known.get("time", ""),
            date=known.get("date", ""),
            value=" ".join(filter(None, measures)),
            score=entity.get("score", 1.0),
            section=known.get("section", ""),
            sentence=text[first:last].strip(),
            source=", ".join(filter(None, [place_of(record), str(record.get("column") or "")])),
        )


def facts_of(mentions: Iterable[Mention], kind_of: Callable[[str], str]) -> Iterator[Fact]:
    """Join the mentions that agree in type, code or else wording, assertion, subject and time."""
    by_time: dict[tuple[str, ...], dict[str, _Tally]] = {}
    for mention in mentions:
        wording = "" if mention.code else _folded(mention.term)
        key = mention.label, mention.code, wording, mention.assertion, mention.subject
        tallies = by_time.setdefault(key, {})
        if mention.time not in tallies:
            tallies[mention.time] = _Tally(mention)
        tallies[mention.time].add(mention)
    for (label, *_), tallies in by_time.items():
        # An illness goes on, whereas an operation or a dose is another event each time.
        if kind_of(label) == "disease" and "past" in tallies and "current" in tallies:
            tallies["current"].absorb(tallies.pop("past"))
        # A mention of unknown time is no sign of a further event.
        if "" in tallies and (timed := tallies.get("current") or tallies.get("past")):
            timed.absorb(tallies.pop(""))
        yield from (tally.fact() for tally in tallies.values())


@dataclass
class _Tally:
    best: Mention
    terms: Counter[str] = field(default_factory=Counter)
    dates: set[str] = field(default_factory=set)
    values: dict[tuple[str, str], None] = field(default_factory=dict)  # with their dates, in order

    def add(self, mention: Mention) -> None:
        self.best = max(self.best, mention, key=_worth_as_evidence)
        self.terms[mention.term] += 1
        if mention.date:
            self.dates.add(mention.date)
        if mention.value:
            self.values[mention.date, mention.value] = None

    def absorb(self, other: "_Tally") -> None:
        self.terms += other.terms
        self.dates |= other.dates
        self.values |= other.values

    def fact(self) -> Fact:
        best = self.best
        values = sorted(self.values, key=lambda dated: _in_order(dated[0]))
        return Fact(
            term=best.term,
            label=best.label,
            code=best.code,
            code_name=best.code_name,
            code_score=best.code_score if best.code else None,
            assertion=best.assertion,
            subject=best.subject,
            time=best.time,
            first_date=min(self.dates, key=_in_order, default=""),
            values=_listed([f"{value} ({date})" if date else value for date, value in values]),
            mentions=self.terms.total(),
            score=best.score,
            other_terms=_listed([term for term in self.terms if term != best.term]),
            section=best.section,
            evidence=best.sentence,
            source=best.source,
        )


def _worth_as_evidence(mention: Mention) -> tuple[bool, bool, float]:
    return bool(mention.value), bool(mention.date), mention.score + mention.code_score


def _in_order(date: str) -> str:
    """2019-04-16 goes before 2019-04, which may be the same day told less exactly. No date goes last."""
    return f"{date}~"


def _listed(items: list[str]) -> str:
    rest = [f"and {len(items) - MOST_LISTED:,} more"] if len(items) > MOST_LISTED else []
    return "; ".join([*items[:MOST_LISTED], *rest])


@lru_cache(maxsize=50_000)
def _folded(term: str) -> str:
    return _SPACE.sub("", read_name(term).text)
