"""Assigns codes to the parts of a procedure's name, by their wording."""

from collections.abc import Iterable
from itertools import pairwise

import numpy as np

from softlexicon.terms.coding.aliases import Aliases, Conventions
from softlexicon.terms.coding.part_scoring import INEXACT, Match, PartScorer
from softlexicon.terms.coding.parts import Name, Part
from softlexicon.terms.coding.procedure_parts import ProcedureSplitter
from softlexicon.terms.coding.wording import Role

MIN_SCORE = 0.47  # for a code to be assigned
MIN_SCORE_WITHOUT_ACTION = 0.7
MIN_COMBINED_SCORE = 0.68


class ProcedureMatcher:
    def __init__(self, scorer: PartScorer, aliases: Iterable[tuple[str, str]]) -> None:
        self._scorer, self._wording = scorer, scorer.wording
        self.aliases = Aliases(self._wording, ["aliases"], aliases)
        self.splitter = ProcedureSplitter(self._wording)
        self._conventions = Conventions(self._wording, "conventions")
        self._combines = scorer.ranker.index.rows_with(["伴"])

    def match(self, name: Name, parts: list[Part]) -> list[Match]:
        matches = [self._match(name, part) for part in parts]
        for left, right in pairwise(matches):
            if combined := self._combined(left.part, right.part):
                left.assign(combined)
                right.assign(combined)
                left.is_combined = right.is_combined = True
        return matches

    def _match(self, name: Name, part: Part) -> Match:
        reworded = self._conventions.apply(part.words)
        text = name.text[part.start : part.end]
        scores, founded, _, _ = self._scorer.score(part, text, reworded)
        match = Match(part, reworded, scores, [])
        says_what_is_done = self._wording.having(reworded, Role.ACTION) or "术" in text
        if founded and scores[founded[0]] >= (MIN_SCORE if says_what_is_done else MIN_SCORE_WITHOUT_ACTION):
            match.assign({founded[0]: scores[founded[0]]})
        return match

    def _combined(self, left: Part, right: Part) -> dict[int, float]:
        """Find one code for two parts, as 全胃切除伴食管空肠吻合术 or 大隐静脉高位结扎和剥脱术."""
        words = self._conventions.apply(left.joined(right).words)
        has_own_site = bool(self._wording.having(right.written, Role.SITE))
        if has_own_site:
            ranking = self._scorer.ranker.rank(dict.fromkeys([*words, "伴"], 1.0), self._combines)
        else:
            ranking = self._scorer.ranker.rank(dict.fromkeys(words, 1.0))
        for index in np.argsort(-ranking.scores, kind="stable")[:5]:
            entry, score = (
                self._scorer.rows[ranking.rows[index]].entry,
                INEXACT * float(ranking.scores[index]),
            )
            if score < MIN_COMBINED_SCORE:
                break
            if has_own_site:
                is_both = self._is_both(entry, left, right) or self._is_both(entry, right, left)
            else:
                is_both = self._has_every_action(entry, words)
            if is_both and ranking.founded[index]:
                return {entry: score}
        return {}

    def _has_every_action(self, entry: int, words: list[str]) -> bool:
        actions = self._wording.having(words, Role.ACTION)
        return len(actions) > 1 and self._wording.implied(self._scorer.rows[entry].words).issuperset(actions)

    def _is_both(self, entry: int, first: Part, second: Part) -> bool:
        """Tell whether the entry names the first part before its 伴, and the second after it."""
        wording = self._wording
        before, _, after = map(wording.read, self._scorer.table.texts[entry].partition("伴"))
        ours, theirs = (wording.implied(self._conventions.apply(part.words)) for part in (first, second))
        named = wording.having(before + after, Role.SITE)
        return (
            ours.issuperset(wording.having(before, Role.SITE, Role.ACTION))
            and ("全部" in ours or "全部" not in before)
            and theirs.issuperset(wording.having(after, Role.ACTION))
            and not ours.issuperset(set(after) - {"伴"})
            and (ours | theirs).issuperset(wording.having(after, Role.SITE))
            and all(
                any(wording.related(site, other) for other in named)
                for site in wording.having(second.words, Role.SITE)
            )
        )
