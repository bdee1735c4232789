"""Codes names by their wording alone, with no examples."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from softlexicon.terms.coding.aliases import Aliases, Conventions
from softlexicon.terms.coding.code_rows import ASIDE, Emphases, entry_rows
from softlexicon.terms.coding.code_table import MORPHOLOGY, CodeTable
from softlexicon.terms.coding.diagnosis_parts import DiagnosisSplitter, is_linked
from softlexicon.terms.coding.parts import Name, Part, cut_names
from softlexicon.terms.coding.procedure_parts import ProcedureSplitter
from softlexicon.terms.coding.ranking import DIAGNOSES, PROCEDURES, Ranker
from softlexicon.terms.coding.wording import HEADS, Role, bundled_wording, spelling
from softlexicon.terms.names import read_name

MIN_PROCEDURE_SCORE, MIN_DIAGNOSIS_SCORE = 0.38, 0.55  # for a code to be assigned
MIN_COMBINED_SCORE = 0.68
INEXACT = 0.94  # factor on every score but that of a name which the table holds
AS_WRITTEN = 0.88  # factor on the reading of a name without aliases and conventions
LENT_APPROACH = 0.6  # the emphasis of an earlier part's endoscope
SPELLING = 0.07  # the share of a score that depends on the characters and their order
RESCORED = 20  # rows whose spelling is compared

# The last bracket of the sentence, as in a pathologist's (直肠)溃疡型, or else the words just before.
SITE_BEFORE = re.compile(r"[(\[【]([^()\[\]【】]+)[)\]】][^()。;\n]{0,20}$|([^,。;、:\s()]{1,10})$")
BEHAVIOURS = {"恶性肿瘤", "继发恶性肿瘤", "原位癌"}


@dataclass
class Match:
    part: Part
    reworded: list[str]  # its words as the classification would put them
    scores: dict[int, float] = field(default_factory=dict)  # by entry
    assigned: list[int] = field(default_factory=list)


class Matched(NamedTuple):
    name: Name
    matches: list[Match]
    lent: list[str]  # the sites that stand just before the name, where it has none


class Matcher:
    def __init__(self, table: CodeTable, aliases: Iterable[tuple[str, str]] = ()) -> None:
        self.table = table
        self.wording = wording = bundled_wording()
        self.rows = entry_rows(wording, table)
        self._entry_of = np.array([row.entry for row in self.rows])
        with_action = sum(bool(wording.having(row.words, Role.ACTION)) for row in self.rows)
        self._of_diagnoses = with_action < len(self.rows) / 3
        self._ranker = Ranker(wording, self.rows, DIAGNOSES if self._of_diagnoses else PROCEDURES)
        self.index = self._ranker.index
        self._aliases = Aliases(wording, ["aliases", *["diagnosis_aliases"] * self._of_diagnoses], aliases)
        self._procedures, self._diagnoses = ProcedureSplitter(wording), DiagnosisSplitter(wording)
        self.conventions = Conventions(
            wording, "diagnosis_conventions" if self._of_diagnoses else "conventions"
        )
        self._combines = self._ranker.index.rows_with(["伴"])
        self._morphologies = np.array([bool(MORPHOLOGY.match(row.code)) for row in self.rows])
        self._others = ~self._morphologies if self._morphologies.any() else None

    def match_all(self, names: Sequence[str], before: Sequence[str] = ()) -> Iterator[Matched]:
        cut = cut_names(self.wording, self._aliases, names)
        for name, text_before in zip(cut, before or [""] * len(names), strict=True):
            is_diagnosis = self._is_diagnosis(name)
            if spelling(name.text) in self.table.spelled:
                parts = [name.part(0, len(name.text))]
            else:
                parts = (self._diagnoses if is_diagnosis else self._procedures).split(name)
            lent = self._lend_site(parts[0], text_before) if parts and text_before else []
            match = self._match_diagnoses if is_diagnosis else self._match_procedures
            yield Matched(name, match(name, parts), lent)

    def _is_diagnosis(self, name: Name) -> bool:
        """A table of procedures may hold some diagnoses too."""
        if self._of_diagnoses:
            return True
        words = name.part(0, len(name.text)).words
        return (
            "术" not in name.text
            and not self.wording.having(words, Role.ACTION)
            and bool(self.wording.having(words, *HEADS))
        )

    def _lend_site(self, part: Part, before: str) -> list[str]:
        wording = self.wording
        found = SITE_BEFORE.search(read_name(before).text)
        if not found or wording.having(wording.implied(part.words), Role.SITE, Role.CONDITION):
            return []
        words = wording.read(found[1] or found[2])
        if not found[1] and wording.having(words, *HEADS, Role.ACTION):  # those sites are another mention's
            return []
        sites = wording.having(words, Role.SITE)
        part.written, part.words = sites + part.written, sites + part.words
        return sites

    def _match(self, name: Name, part: Part, least: float, among: np.ndarray | None = None) -> Match:
        """Score the entries by the better of the part's readings, and assign the best that is founded."""
        reworded = self.conventions.apply(part.words)
        readings = [(reworded, INEXACT)]
        if set(part.written) != set(reworded):
            readings.append((part.written, INEXACT * AS_WRITTEN))
        approaches = self.wording.having(part.context, Role.APPROACH)
        context = dict.fromkeys(part.context, ASIDE) | dict.fromkeys(approaches, LENT_APPROACH)
        text = name.text[part.start : part.end]
        scores: dict[int, float] = {}
        founded = set()
        for words, factor in readings:
            for entry, score, is_founded in self._ranked(context | dict.fromkeys(words, 1.0), text, among):
                scores[entry] = max(score * factor, scores.get(entry, 0))
                if is_founded and (not self._of_diagnoses or self._says_enough(entry, reworded)):
                    founded.add(entry)
        if not approaches and part.written == name.part(part.start, part.end).written:
            listed = self.table.spelled.get(spelling(text), [])
            listed = sorted(
                listed, key=lambda entry: (self._morphologies[entry], self.table.texts[entry] != text)
            )
            scores |= {entry: max(0.99, 1 - 0.001 * rank) for rank, entry in enumerate(listed)}
            founded.update(listed)
        best = sorted(founded, key=lambda entry: (-scores[entry], entry))[:1]
        return Match(part, reworded, scores, [entry for entry in best if scores[entry] >= least])

    def _ranked(
        self, words: Emphases, text: str, among: np.ndarray | None
    ) -> Iterator[tuple[int, float, bool]]:
        rows, scores, founded = self._ranker.rank(words, among)
        best = np.argsort(-scores, kind="stable")[:RESCORED]
        pairs = _pairs(spelling(text))
        for entry, score, is_founded in zip(
            *(column.tolist() for column in (self._entry_of[rows[best]], scores[best], founded[best])),
            strict=True,
        ):
            if score:
                theirs = _pairs(self.table.spellings[entry])
                likeness = 2 * len(pairs & theirs) / (len(pairs) + len(theirs))
                yield entry, score * (1 - SPELLING + SPELLING * likeness), is_founded

    def _says_enough(self, entry: int, words: list[str]) -> bool:
        """Tell whether an entry keeps what the diagnosis is a case of, and a cancer's behaviour and site."""
        wording, stated = self.wording, self.rows[entry].words
        ours, theirs = wording.implied(words), wording.implied(stated)
        heads = self._diagnoses.heads(words)
        if not theirs >= ours & BEHAVIOURS or (heads and wording.implied(heads).isdisjoint(stated)):
            return False
        return (
            "肿瘤" not in ours
            or self._morphologies[entry]
            or bool(wording.having(stated, Role.SITE, Role.UNKNOWN))
        )

    def _match_diagnoses(self, name: Name, parts: list[Part]) -> list[Match]:
        matches: list[Match] = []
        for part in parts:
            if matches and is_linked(part) and (both := self._match_both(name, matches[-1].part, part)):
                matches[-1] = both
            else:
                matches.append(self._match(name, part, MIN_DIAGNOSIS_SCORE, self._others))
        if self._others is not None:
            for match in matches:
                self._add_morphology(name, match)
        return matches

    def _match_both(self, name: Name, left: Part, right: Part) -> Match | None:
        """Find one code for two diagnoses, as for 糖尿病肾病 or 胃溃疡伴出血."""
        among = np.ones(len(self.rows), bool) if self._others is None else self._others.copy()
        heads = [self._diagnoses.heads(self.conventions.apply(part.words)) for part in (left, right)]
        if not all(heads) or set(heads[0]) == set(heads[1]):
            return None
        for word in heads[0] + heads[1] + self.wording.having(right.words, Role.SITE):
            among &= self._ranker.index.rows_with([word])
        match = self._match(name, left.joined(right), MIN_COMBINED_SCORE, among) if among.any() else None
        return match if match and match.assigned else None

    def _add_morphology(self, name: Name, match: Match) -> None:
        """A tumour has a code for its kind of cell beside the one for its site."""
        part, wording = match.part, self.wording
        if not wording.implied(self.conventions.apply(part.words)) & {"肿瘤", "淋巴瘤", "白血病", "骨髓瘤"}:
            return
        sites = wording.having(part.words, Role.SITE)
        cells = [word for word in part.words if word not in sites and word not in ("左", "右", "双侧")]
        found = self._match(
            name, Part(part.start, part.end, cells, cells, sites), MIN_DIAGNOSIS_SCORE, self._morphologies
        )
        match.scores = found.scores | match.scores
        named = {self.table.entries[entry].name for entry in match.assigned}
        for entry in found.assigned:
            code, cell_type = self.table.entries[entry]
            if cell_type not in named and not code.lstrip("M").startswith("8000"):  # 8000 is no type at all
                match.assigned.append(entry)

    def _match_procedures(self, name: Name, parts: list[Part]) -> list[Match]:
        matches = [self._match(name, part, MIN_PROCEDURE_SCORE) for part in parts]
        for left, right in pairwise(matches):
            self._put_combined_first(left, right)
        return matches

    def _put_combined_first(self, left: Match, right: Match) -> None:
        """Where one code covers two parts, as 全胃切除伴食管空肠吻合术 does, lead both with it."""
        words = self.conventions.apply(left.part.joined(right.part).words)
        rows, values, founded = self._ranker.rank(dict.fromkeys([*words, "伴"], 1.0), self._combines)
        for index in np.argsort(-values, kind="stable")[:5]:
            entry, score = self.rows[rows[index]].entry, INEXACT * float(values[index])
            if score < MIN_COMBINED_SCORE:
                return
            if founded[index] and (
                self._is_both(entry, left.part, right.part) or self._is_both(entry, right.part, left.part)
            ):
                for match in (left, right):
                    shrink = min(1.0, (score - 0.01) / max([MIN_PROCEDURE_SCORE, *match.scores.values()]))
                    match.scores = {other: value * shrink for other, value in match.scores.items()} | {
                        entry: score
                    }
                    match.assigned = [entry]
                return

    def _is_both(self, entry: int, first: Part, second: Part) -> bool:
        """Tell whether the entry names the first part before its 伴, and the second after it."""
        wording = self.wording
        before, _, after = map(wording.read, self.table.texts[entry].partition("伴"))
        ours, theirs = (wording.implied(self.conventions.apply(part.words)) for part in (first, second))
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


def _pairs(text: str) -> set[tuple[str, str]]:
    return set(pairwise(f"^{text}$"))
