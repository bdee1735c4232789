"""From records to the segments that the model trains on."""

import math
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from datasets import Dataset

from datasets_scripts.records import Record
from modeling_softlexicon.sentences import sentence_ends
from modeling_softlexicon.tags import Span, keep_longest
from modeling_softlexicon.windows import cut
from softlexicon.evaluation.scoring import spans_of
from softlexicon.training.recipes import Recipe


class Segment(NamedTuple):
    text: str
    spans: list[Span]
    unreviewed: np.ndarray | None = None  # a flag for each character
    unmarked_labels: tuple[str, ...] = ()
    shows_inner: bool = True  # a flat teacher says nothing of what lies inside its entities

    @property
    def is_complete(self) -> bool:
        return self.unreviewed is None and not self.unmarked_labels and self.shows_inner


def segments(records: Iterable[Record], length: int, shows_inner: bool = True) -> Iterator[Segment]:
    """Cut records to about `length`, at sentence ends where possible and never inside an entity."""
    for record in records:
        text, waiting = record["text"], sorted(spans_of(record), reverse=True)
        is_joined = flags([(start + 1, end) for start, end, _ in keep_longest(waiting)], len(text) + 1)
        unreviewed = flags(record.get("unreviewed", ()), len(text))
        unmarked = tuple(record.get("unmarked_labels", ()))
        for first, after in _cut(text, is_joined, length):
            spans: list[Span] = []
            while waiting and waiting[-1].start < after:
                start, end, label = waiting.pop()
                if end <= after:
                    spans.append((start - first, end - first, label))
            unknown = unreviewed[first:after]
            if spans or not unknown.all():
                yield Segment(
                    text[first:after], spans, unknown if unknown.any() else None, unmarked, shows_inner
                )


def flags(stretches: Iterable[Iterable[int]], length: int) -> np.ndarray:
    marked = np.zeros(length, bool)
    for start, end in stretches:
        marked[start:end] = True
    return marked


def stretches_of(marked: np.ndarray) -> list[list[int]]:
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2).tolist()


def _cut(text: str, is_joined: np.ndarray, length: int) -> Iterator[tuple[int, int]]:
    clean_cuts = [end for end in sentence_ends(text) if end < len(text) and not is_joined[end]]
    start = 0
    for window in cut(len(text), length, clean_cuts):
        end = window.core_end
        if end < window.end and window.core_end - window.core_start == length:
            end = _after_clause(text, end, window.end)
        while is_joined[end]:
            end += 1
        if end > start:
            yield start, end
            start = end


def _after_clause(text: str, start: int, limit: int) -> int:
    return next((place + 1 for place in range(start - 1, limit) if text[place] in "，,；;。\n"), start)


def make_examples(
    own: Iterable[Segment], taught: Iterable[Segment], recipe: Recipe
) -> tuple[Dataset, list[Segment]]:
    """An epoch holds all our own segments, and `teacher_share` times as many of the teachers', drawn afresh.

    Each example names a run of segments of like length in the pool, from which the collator draws one.
    """
    own, others = list(own), sorted(taught, key=lambda segment: len(segment.text))
    count, pool = min(len(others), math.ceil(recipe.teacher_share * len(own))), own + others
    firsts = [*range(len(own)), *(len(own) + number * len(others) // count for number in range(count))]
    lengths = [len(pool[first].text) for first in firsts]
    return Dataset.from_dict({"first": firsts, "after": [*firsts[1:], len(pool)], "length": lengths}), pool
