"""Suggests codes from the user's own table for the name of a procedure or a diagnosis."""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import TypedDict

import numpy as np

from datasets_scripts.errors import InputError
from datasets_scripts.quoting import brief
from datasets_scripts.records import Candidate, CodedPart
from softlexicon.terms.coding.aliases import Aliases, Conventions
from softlexicon.terms.coding.code_inputs import CodeTable, Source, read_aliases, require_short
from softlexicon.terms.coding.code_rows import Row, entry_rows, example_rows
from softlexicon.terms.coding.parts import Part, PartSplitter
from softlexicon.terms.coding.ranking import ASIDE, Ranker
from softlexicon.terms.coding.wording import Role, bundled_wording, spelling

MIN_SCORE = 0.4  # for a part to get any candidate
MIN_FURTHER_SCORE = 0.3
MIN_COMBINED_SCORE = 0.7
MAX_INEXACT_SCORE = 0.98
AS_WRITTEN = 0.88  # factor on the reading of a name without aliases and conventions
LENT_APPROACH = 0.6  # the emphasis of an earlier part's endoscope
SPELLING = 0.07  # the share of a score that depends on the characters and their order
CATEGORY_PLACE = 5  # the best candidate's category ranks no lower
RESCORED = 20  # rows whose spelling is compared
TEXT_BEFORE = 60  # characters before a mention that may hold its site


class Coding(TypedDict):
    codes: list[Candidate]  # those that we would assign: one, several or none
    parts: list[CodedPart]


class CodeSuggester:
    """Ranks a table's codes for each part of a name. The result is for a coder to confirm.

    Args:
        table: a file of codes and names, or `(code, name)` rows.
        examples: a file of names that were coded before, or `(name, code)` rows. The table's name for
            a code may stand in for the code.
        aliases: a file of local names and their meanings, or `(alias, meaning)` rows.
    """

    def __init__(self, table: Source, examples: Source = (), aliases: Source = ()) -> None:
        self._wording = bundled_wording()
        self._conventions = Conventions(self._wording)
        self._splitter = PartSplitter(self._wording, Aliases(self._wording, read_aliases(aliases)))
        self._table = CodeTable(table)
        coded = list(self._table.read_examples(examples))
        self._entries = self._table.entries
        listed = entry_rows(self._wording, self._entries, used={entry for _, entry in coded})
        taught = list(example_rows(self._wording, self._splitter, self._conventions, coded, listed))
        self._rows = listed + taught
        self._listed, self._taught = _by_spelling(listed), _by_spelling(taught)
        self._priors = np.array([row.prior for row in self._rows])
        self._combines = np.array(["伴" in listed[row.entry].words for row in self._rows])
        self._ranker = Ranker(self._wording, [row.words for row in self._rows])

    def code(self, name: str, top: int = 5, before: str = "") -> Coding:
        """Give the name's codes, and its parts with their candidates."""
        parts = self.suggest(name, top)
        firsts = {first["code"]: first for part in parts for first in part["candidates"][:1]}
        return Coding(codes=list(firsts.values()), parts=parts)

    def code_all(self, names: Iterable[str], top: int = 5, before: Iterable[str] = ()) -> Iterator[Coding]:
        """Lazily give `code` of each name."""
        return (self.code(name, top) for name in names)

    def suggest(self, name: str, top: int = 5) -> list[CodedPart]:
        """Give the name's parts, each with its offsets and at most `top` candidates, best first."""
        if top < 1:
            raise InputError(f"`top` is {top}. Ask for at least 1 candidate.")
        require_short(name, brief(name[:20]))
        parts = [self._splitter.whole(name)] if spelling(name) in self._listed else self._splitter.split(name)
        texts = [name[part.start : part.end] for part in parts]
        scores = [self._score(part, text, top) for part, text in zip(parts, texts, strict=True)]
        for (left, ours), (right, theirs) in pairwise(zip(parts, scores, strict=True)):
            self._put_combined_first(left, right, ours, theirs)
        return [
            CodedPart(text=text, start=part.start, end=part.end, candidates=self._candidates(found, top))
            for part, text, found in zip(parts, texts, scores, strict=True)
        ]

    def suggest_all(self, names: Iterable[str], top: int = 5) -> Iterator[list[CodedPart]]:
        """Lazily give `suggest` of each name."""
        if isinstance(names, str):
            raise TypeError("Give a list of names, or call `suggest` for one.")
        return (self.suggest(name, top) for name in names)

    def _score(self, part: Part, text: str, top: int) -> dict[int, float]:
        """Score the entries for one part, by the better of its readings and the best row of each."""
        reworded = self._conventions.apply(part.words)
        readings = [(reworded, 1.0)]
        if set(part.written) != set(reworded):
            readings.append((part.written, AS_WRITTEN))
        spelled = spelling(text)
        pairs = _pairs(spelled)
        approaches = self._wording.having(part.context, Role.APPROACH)
        context = dict.fromkeys(part.context, ASIDE) | dict.fromkeys(approaches, LENT_APPROACH)
        scores: dict[int, float] = {}
        for words, factor in readings:
            rows, values = self._ranker.rank(context | dict.fromkeys(words, 1.0))
            values = values * self._priors[rows] * factor
            best = np.argsort(-values, kind="stable")[: max(RESCORED, 2 * top)]
            for index, value in zip(rows[best].tolist(), values[best].tolist(), strict=True):
                row = self._rows[index]
                theirs = _pairs(row.spelling)
                likeness = 2 * len(pairs & theirs) / (len(pairs) + len(theirs))
                score = min(MAX_INEXACT_SCORE, value * (1 - SPELLING + SPELLING * likeness))
                scores[row.entry] = max(score, scores.get(row.entry, 0))
        if not approaches:  # the user's own coding of this very name leads, then the table's
            listed = sorted(
                self._listed.get(spelled, ()), key=lambda entry: self._entries[entry].name != text
            )
            for rank, entry in enumerate(dict.fromkeys([*self._taught.get(spelled, ()), *listed])):
                scores[entry] = max(0.99, 1 - 0.001 * rank)
        return scores

    def _put_combined_first(
        self, left: Part, right: Part, ours: dict[int, float], theirs: dict[int, float]
    ) -> None:
        """Where one code covers two parts, as 全胃切除伴食管空肠吻合术 does, lead both with it."""
        words = self._conventions.apply(list(dict.fromkeys([*left.words, *right.words])))
        rows, values = self._ranker.rank(dict.fromkeys([*words, "伴"], 1.0), self._combines)
        for index in np.argsort(-values, kind="stable")[:5]:
            entry, score = self._rows[rows[index]].entry, min(MAX_INEXACT_SCORE, float(values[index]))
            if score < MIN_COMBINED_SCORE:
                return
            if self._is_both(entry, left, right) or self._is_both(entry, right, left):
                for scores in (ours, theirs):
                    shrink = min(1.0, (score - 0.01) / max([MIN_SCORE, *scores.values()]))
                    scores |= {other: value * shrink for other, value in scores.items()} | {entry: score}
                return

    def _is_both(self, entry: int, first: Part, second: Part) -> bool:
        """Tell whether the entry names the first part before its 伴, and the second after it."""
        wording = self._wording
        before, _, after = map(wording.read, self._entries[entry].name.partition("伴"))
        ours, theirs = (wording.implied(self._conventions.apply(part.words)) for part in (first, second))
        named = wording.having(before + after, Role.SITE)
        return (
            ours.issuperset(wording.having(before, Role.SITE, Role.ACTION))
            and ("全部" in ours or "全部" not in before)
            and theirs.issuperset(wording.having(after, Role.ACTION))
            and (ours | theirs).issuperset(wording.having(after, Role.SITE))
            and all(
                any(wording.related(site, other) for other in named)
                for site in wording.having(second.words, Role.SITE)
            )
        )

    def _candidates(self, scores: dict[int, float], top: int) -> list[Candidate]:
        ranked = sorted(scores, key=lambda entry: (-scores[entry], entry))
        best = [entry for entry in ranked if scores[entry] >= MIN_FURTHER_SCORE]
        if not best or scores[best[0]] < MIN_SCORE:
            return []
        # Where no detailed code fits, a coder falls back on the category, whose name is seldom a close match.
        category = self._table.category_of(best[0])
        if category is not None and category not in best[:CATEGORY_PLACE]:
            displaced = [entry for entry in best[CATEGORY_PLACE - 1 :] if entry != category]
            scores[category] = scores[displaced[0]] if displaced else MIN_FURTHER_SCORE
            best[CATEGORY_PLACE - 1 :] = [category, *displaced]
        return [
            Candidate(
                code=self._entries[entry].code, name=self._entries[entry].name, score=round(scores[entry], 3)
            )
            for entry in best[:top]
        ]


def _by_spelling(rows: list[Row]) -> dict[str, list[int]]:
    entries: dict[str, list[int]] = {}
    for row in rows:
        if row.spelling:
            entries.setdefault(row.spelling, []).append(row.entry)
    return entries


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(f"^{text}$"))
