"""Terms that must always or never be tagged."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from .backends import Matcher
from .tags import Span, keep_longest


class Stretches:
    """Stretches of a text, given in order of their starts. One that another holds is left out."""

    def __init__(self, spans: Sequence[tuple[int, int, object]] = ()) -> None:
        self.starts: list[int] = []
        self.ends: list[int] = []
        for start, end, _ in spans:
            if not self.ends or end > self.ends[-1]:
                self.starts.append(start)
                self.ends.append(end)

    def holder(self, start: int, end: int) -> tuple[int, int] | None:
        """A stretch that holds the whole span."""
        last = bisect_right(self.starts, start) - 1
        return (self.starts[last], self.ends[last]) if last >= 0 and self.ends[last] >= end else None


@dataclass
class Rules:
    """What the terms ask of one text."""

    forced: list[Span]
    blocked: Stretches
    listed: Stretches  # both kinds; no window is cut cleanly inside one


@dataclass
class Constraints:
    """A forced term is an entity of its type wherever it stands; of two that overlap, the longer wins.

    Neither a blocked term nor a part of it is ever an entity, but a longer entity may hold it: blocking 胃
    leaves 胃癌.
    """

    forced: Matcher
    blocked: Matcher

    def __post_init__(self) -> None:
        for word, _, types in self.forced:
            if len(types) != 1:
                raise ValueError(
                    f"The forced term {word!r} needs exactly one label as its type; "
                    f"it has {', '.join(types) or 'none'}."
                )
        for index in np.flatnonzero(self.blocked.indices_of(self.forced.words) >= 0):
            raise ValueError(
                f"{self.forced.words[index]!r} is both forced and blocked. Remove it from one list."
            )
        self.labels = sorted({types[0] for _, _, types in self.forced})

    def rules(self, texts: list[str]) -> Iterator[Rules]:
        for terms, stops in zip(self.forced.find_all(texts), self.blocked.find_all(texts), strict=True):
            blocked = Stretches(stops)
            forced = keep_longest(
                (start, end, self.forced.types_of(index)[0])
                for start, end, index in terms
                if not blocked.holder(start, end)
            )
            yield Rules(forced, blocked, Stretches(sorted([*terms, *stops])))
