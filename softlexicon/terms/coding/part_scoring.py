"""Scores a table's entries for one part of a name, by its wording."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from softlexicon.terms.coding.code_rows import ASIDE, entry_rows
from softlexicon.terms.coding.code_table import CodeTable
from softlexicon.terms.coding.parts import Part
from softlexicon.terms.coding.ranking import DIAGNOSES, PROCEDURES, Ranker, Ranking
from softlexicon.terms.coding.wording import Role, Wording, spelling

INEXACT = 0.94  # factor on every score but that of a name which the table holds
AS_WRITTEN = 0.88  # factor on the reading of a name without aliases and conventions
LENT_APPROACH = 0.6  # the emphasis of an earlier part's endoscope
SPELLING = 0.07  # the share of a score that depends on the characters and their order
RESCORED = 16  # rows whose spelling is compared


@dataclass
class Match:
    part: Part
    reworded: list[str]  # its words as the classification would put them
    scores: dict[int, float]  # by entry
    assigned: list[int]
    is_combined: bool = False  # one code covers it and a neighbour

    def assign(self, scores: dict[int, float]) -> None:
        """Assign some entries, and let no other rank above them."""
        others = {entry: score for entry, score in self.scores.items() if entry not in scores}
        ceiling = min(scores.values(), default=1.0)
        self.scores = {entry: min(score, ceiling - 0.001) for entry, score in others.items()} | scores
        self.assigned = list(scores)


class Scored(NamedTuple):
    scores: dict[int, float]  # by entry
    founded: list[int]  # the entries that claim nothing unwritten, best first
    listed: list[int]  # those that are spelled as the part is
    ranking: Ranking  # of the reworded part


class PartScorer:
    def __init__(self, wording: Wording, table: CodeTable) -> None:
        self.wording, self.table = wording, table
        self.rows = entry_rows(wording, table)
        with_action = sum(bool(wording.having(row.words, Role.ACTION)) for row in self.rows)
        self.is_of_diagnoses = with_action < len(self.rows) / 3
        self.ranker = Ranker(wording, self.rows, DIAGNOSES if self.is_of_diagnoses else PROCEDURES)
        self._entry_of = np.array([row.entry for row in self.rows])

    def score(self, part: Part, text: str, reworded: list[str], among: np.ndarray | None = None) -> Scored:
        """Take the better of the part's two readings. `among` masks the rows."""
        readings = [(reworded, INEXACT)]
        if set(part.written) != set(reworded):
            readings.append((part.written, INEXACT * AS_WRITTEN))
        approaches = self.wording.having(part.context, Role.APPROACH)
        context = dict.fromkeys(part.context, ASIDE) | dict.fromkeys(approaches, LENT_APPROACH)
        rankings = [self.ranker.rank(context | dict.fromkeys(words, 1.0), among) for words, _ in readings]
        scores: dict[int, float] = {}
        founded = set()
        for ranking, (_, factor) in zip(rankings, readings, strict=True):
            for entry, score, is_founded in self._best(ranking, text):
                scores[entry] = max(score * factor, scores.get(entry, 0))
                if is_founded:
                    founded.add(entry)
        listed = [] if approaches or part.is_lent_a_site else self._listed(text, among, scores)
        scores |= {entry: max(0.99, 1 - 0.001 * rank) for rank, entry in enumerate(listed)}
        ranked = sorted(founded.union(listed), key=lambda entry: (-scores[entry], entry))
        return Scored(scores, ranked, listed, rankings[0])

    def _listed(self, text: str, among: np.ndarray | None, scores: dict[int, float]) -> list[int]:
        """Of one name in two chapters, the one that the wording justifies goes first."""
        spelled = self.table.spelled.get(spelling(text), ())
        listed = [entry for entry in spelled if among is None or among[entry]]
        return sorted(listed, key=lambda entry: (self.table.texts[entry] != text, -scores.get(entry, 0)))

    def _best(self, ranking: Ranking, text: str) -> Iterator[tuple[int, float, bool]]:
        pairs = set(map("".join, pairwise(f"^{spelling(text)}$")))
        best = np.argsort(-ranking.scores, kind="stable")[:RESCORED]
        columns = self._entry_of[ranking.rows[best]], ranking.scores[best], ranking.founded[best]
        for entry, score, is_founded in zip(*(column.tolist() for column in columns), strict=True):
            if score:
                theirs = f"^{self.table.spellings[entry]}$"
                likeness = 2 * sum(map(theirs.__contains__, pairs)) / (len(pairs) + len(theirs) - 1)
                yield entry, score * (1 - SPELLING + SPELLING * likeness), is_founded
