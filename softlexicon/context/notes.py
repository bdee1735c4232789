"""A record as the rules see it: plain text, its mentions, and the cues between them."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from softlexicon.context.cue_lists import CueLists, is_matched
from tokenization_lexicon.folding import join_codes
from tokenization_lexicon.lexicon import Lexicon

FINDINGS = frozenset({"disease", "symptom"})
TREATMENTS = frozenset({"procedure", "drug"})
LINE_ENDS = "\n\r\x04\x0b\x0c\u2028\u2029"
AT_MENTION_END = frozenset({"possible after", "absent after", "past after"})

Spans = dict[str, tuple[int, int]]  # an attribute, and where its value is written


class Mention(NamedTuple):
    start: int
    end: int
    kind: str  # as in cues/labels.txt, or "" for a label that is not there


class Mark(NamedTuple):
    """A cue in a text."""

    start: int
    end: int
    roles: frozenset[str]


class Verdict(NamedTuple):
    """An attribute's value, and the words that decided it."""

    value: str
    marks: tuple[Mark, ...] = ()


class Track:
    """The marks that have one of some roles, in the order of the text."""

    def __init__(self, marks: Sequence[Mark], roles: frozenset[str]) -> None:
        self.marks = [mark for mark in marks if not roles.isdisjoint(mark.roles)]
        self.starts = [mark.start for mark in self.marks]

    def last_before(self, offset: int) -> Mark | None:
        index = bisect_left(self.starts, offset)
        return self.marks[index - 1] if index else None

    def first_from(self, offset: int) -> Mark | None:
        index = bisect_left(self.starts, offset)
        return self.marks[index] if index < len(self.marks) else None

    def between(self, start: int, end: int) -> list[Mark]:
        return self.marks[bisect_left(self.starts, start) : bisect_left(self.starts, end)]


class Note:
    """`mentions` are sorted, and none lies inside another."""

    def __init__(self, text: str, mentions: list[Mention], marks: list[Mark]) -> None:
        self.text, self.mentions, self.marks = text, mentions, marks
        self.mention_starts = [mention.start for mention in mentions]

    def around(self, mention: Mention) -> Mention:
        """Give the outermost mention that holds this one, which may be itself."""
        return self.mentions[bisect_right(self.mention_starts, mention.start) - 1]

    def mentions_between(self, start: int, end: int) -> list[Mention]:
        return self.mentions[bisect_left(self.mention_starts, start) : bisect_left(self.mention_starts, end)]


class CueMatcher:
    def __init__(self, lists: CueLists) -> None:
        roles = defaultdict[str, set[str]](set, {end: {"sentence end"} for end in LINE_ENDS})
        for role in filter(is_matched, lists):
            for word in lists[role]:
                roles[word].add(role)
        self.lexicon = Lexicon(list(roles), fold_digits=False)
        self.roles = [frozenset(roles[word]) for word in self.lexicon.words]
        self.may_end_mention = np.array([bool(roles & AT_MENTION_END) for roles in self.roles])

    def notes(self, texts: list[str], mentions: list[list[Mention]]) -> Iterator[Note]:
        """Match all the texts at once. Each text's mentions are sorted."""
        codes, bounds = join_codes(texts)
        spans = [
            (offset + mention.start, offset + mention.end)
            for offset, own in zip(bounds.tolist(), mentions, strict=False)
            for mention in own
        ]
        starts, ends, words = self._cues(codes, np.array(spans, np.int64).reshape(-1, 2))
        offsets = bounds[bounds.searchsorted(starts, "right") - 1]
        roles = map(self.roles.__getitem__, words.tolist())
        marks = list(map(Mark, (starts - offsets).tolist(), (ends - offsets).tolist(), roles))
        places = pairwise(starts.searchsorted(bounds).tolist())
        for text, own, (first, after) in zip(texts, mentions, places, strict=True):
            yield Note(text, own, marks[first:after])

    def _cues(self, codes: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Find the cues that are no part of a mention, a number or a longer cue."""
        starts, lengths, words = self.lexicon.match(codes)
        ends, size = starts + lengths, len(codes) + 1
        opened, closed = (np.bincount(edges, minlength=size) for edges in spans.T)
        covered = np.append(0, ((opened - closed).cumsum() > 0).cumsum())
        is_free = covered[ends] == covered[starts]
        is_tail = self.may_end_mention[words] & (closed[ends] > 0) & (opened[starts] == 0)  # as in 肺癌可能
        is_digit = (codes >= ord("0")) & (codes <= ord("9"))
        is_point = (codes[starts] == ord(".")) & is_digit[starts - 1] & is_digit[ends]
        kept = np.flatnonzero((is_free | is_tail) & ~is_point)
        kept = kept[np.lexsort((-lengths[kept], starts[kept]))]
        kept = kept[_leftmost(starts[kept].tolist(), ends[kept].tolist())]
        return starts[kept], ends[kept], words[kept]


def _leftmost(starts: list[int], ends: list[int]) -> list[int]:
    """Of spans in order, choose each that starts after the last chosen one."""
    chosen, reached = [], 0
    for index, start in enumerate(starts):
        if start >= reached:
            chosen.append(index)
            reached = ends[index]
    return chosen
