"""What every picture shares: entities laid over a text, their colours, and text made safe to show."""

import zlib
from collections import OrderedDict, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from numbers import Real
from typing import NamedTuple, cast

from softlexicon.reports.details import Details, details_of

HUES = (272, 214, 318, 20, 84, 148, 42, 242, 188, 356)
_STARTER_HUES = {
    "疾病和诊断": 356,
    "症状": 318,
    "手术": 214,
    "药物": 272,
    "解剖部位": 148,
    "影像检查": 188,
    "实验室检验": 42,
}


class Mark(NamedTuple):
    start: int
    end: int
    label: str
    score: float | None = None
    details: Details = Details()


class Run(NamedTuple):
    """A stretch of text in which no mark starts or ends."""

    start: int
    text: str
    inner: Mark | None  # of the marks over it, the last to start
    outer: Mark | None  # and the first, where there are several
    ending: list[Mark]


def marks_of(entities: Iterable[Mapping[str, object]]) -> list[Mark]:
    """Read the entities of a record (`label`) or of a pipeline (`entity_group`, or `entity` for a token)."""
    return [
        Mark(
            cast(int, entity["start"]),
            cast(int, entity["end"]),
            str(entity.get("label", entity.get("entity_group", entity.get("entity", "")))),
            float(score) if isinstance(score := entity.get("score"), Real) else None,
            details_of(entity),
        )
        for entity in entities
    ]


def cut_into_runs(text: str, marks: Iterable[Mark], start: int = 0, end: int | None = None) -> Iterator[Run]:
    """Cut `text[start:end]` wherever a mark starts or ends. Marks may nest, cross and pass the edges."""
    end = len(text) if end is None else end
    starting, ending = defaultdict[int, list[Mark]](list), defaultdict[int, list[Mark]](list)
    for mark in sorted(dict.fromkeys(marks), key=lambda mark: (mark.start, -mark.end)):
        first, last = max(mark.start, start), min(mark.end, end)
        if first < last:
            starting[first].append(mark)
            ending[last].append(mark)
    over = OrderedDict[Mark, None]()
    for left, right in pairwise(sorted({start, end, *starting, *ending})):
        over.update(dict.fromkeys(starting[left]))
        outer = next(iter(over)) if len(over) > 1 else None
        yield Run(left, text[left:right], next(reversed(over), None), outer, ending[right][::-1])
        for mark in ending[right]:
            del over[mark]


def hues_for(labels: Iterable[str]) -> dict[str, int]:
    """A hue for each label. It follows from the name, unless another of these labels has taken it."""
    hues: dict[str, int] = {}
    free: list[int] = []
    for label in sorted(set(labels)):
        free = free or list(HUES)
        first = HUES.index(_STARTER_HUES.get(label, HUES[zlib.crc32(ascii(label).encode()) % len(HUES)]))
        hues[label] = next(hue for hue in HUES[first:] + HUES[:first] if hue in free)
        free.remove(hues[label])
    return hues
