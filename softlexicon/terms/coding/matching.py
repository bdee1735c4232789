"""Codes names by their wording alone, with no examples."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import takewhile
from typing import NamedTuple

from softlexicon.terms.coding.code_table import CodeTable
from softlexicon.terms.coding.diagnoses import DiagnosisMatcher
from softlexicon.terms.coding.part_scoring import Match, PartScorer
from softlexicon.terms.coding.parts import Name, Part, cut_names
from softlexicon.terms.coding.procedures import ProcedureMatcher
from softlexicon.terms.coding.wording import HEADS, Role, bundled_wording, spelling
from softlexicon.terms.names import read_name

# The last bracket of the sentence, as in a pathologist's (直肠)溃疡型, or else the words just before.
# A bracket that lists operations names other organs too.
SITE_BEFORE = re.compile(r"[(\[【]([^()\[\]【】术]+)[)\]】][^()。;\n]{0,20}$|([^,。;、:\s()]{1,10})$")


class Matched(NamedTuple):
    name: Name
    matches: list[Match]
    lent: list[str]  # the sites that stand just before the name, where it has none


class Matcher:
    def __init__(self, table: CodeTable, aliases: Sequence[tuple[str, str]] = ()) -> None:
        self.table, self.wording = table, bundled_wording()
        scorer = PartScorer(self.wording, table)
        self.rows, self.index, self.claims = scorer.rows, scorer.ranker.index, scorer.ranker.claims
        self._diagnoses = DiagnosisMatcher(scorer, aliases)
        self._usual = self._diagnoses if scorer.is_of_diagnoses else ProcedureMatcher(scorer, aliases)

    def match_all(self, names: Sequence[str], before: Sequence[str] = ()) -> Iterator[Matched]:
        cut = cut_names(self.wording, self._usual.aliases, names)
        for name, text_before in zip(cut, before or [""] * len(names), strict=True):
            matcher = self._usual
            if matcher is not self._diagnoses and self._is_diagnosis(name):
                matcher, name = self._diagnoses, replace(name, aliases=self._diagnoses.aliases)
            is_listed = spelling(name.text) in self.table.spelled
            parts = [name.part(0, len(name.text))] if is_listed else matcher.splitter.split(name)
            lent = self._lend_site(parts[0], text_before) if parts and text_before else []
            yield Matched(name, matcher.match(name, parts), lent)

    def _is_diagnosis(self, name: Name) -> bool:
        """A table of procedures may hold some diagnoses too."""
        if "术" in name.text:
            return False
        roles = set(map(self.wording.role, name.part(0, len(name.text)).words))
        return Role.ACTION not in roles and not roles.isdisjoint(HEADS)

    def _lend_site(self, part: Part, before: str) -> list[str]:
        wording = self.wording
        found = SITE_BEFORE.search(read_name(before).text)
        has_site = wording.having(wording.implied(part.words), Role.SITE, Role.CONDITION)
        if not found or has_site or not wording.having(part.words, Role.FINDING, Role.ACTION):
            return []
        bracketed, adjoining = found.groups()
        words = wording.read(bracketed or adjoining)
        if adjoining:  # the sites before a finding or an action are another mention's
            words = [*takewhile(lambda word: wording.role(word) not in (*HEADS, Role.ACTION), words[::-1])][
                ::-1
            ]
        sites = wording.having(words, Role.SITE)
        part.written, part.words, part.is_lent_a_site = sites + part.written, sites + part.words, bool(sites)
        return sites
