"""Assigns codes to the parts of a diagnosis, by their wording. No code is better than a wrong one."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from softlexicon.terms.coding.aliases import Aliases, Conventions
from softlexicon.terms.coding.code_table import MORPHOLOGY
from softlexicon.terms.coding.diagnosis_parts import DiagnosisSplitter, is_linked
from softlexicon.terms.coding.part_scoring import INEXACT, Match, PartScorer
from softlexicon.terms.coding.parts import Name, Part
from softlexicon.terms.coding.ranking import Ranking
from softlexicon.terms.coding.wording import Role

MIN_SCORE = 0.55  # for a code to be assigned
MIN_CANCER_SCORE = 0.42  # its site and behaviour settle a code, whatever else is written
MIN_COMBINED_SCORE = 0.68
CLOSE = 0.84  # a name with no entry so close may get the general case of its kinds
LEAST_KINDS, MOST_KINDS = 2, 60

BEHAVIOURS = {"恶性肿瘤", "继发恶性肿瘤", "原位癌"}
NEVER_DROPPED = BEHAVIOURS | {
    "家族史",
    "新生儿",
    "产褥期",
    "病毒",
    "药物性",
    "烧伤",
    "脂肪瘤",
    "血管瘤",
    "乙",
    "丙",
}
TUMOURS = {"肿瘤", "淋巴瘤", "白血病", "骨髓瘤"}
INJURIES = {"创伤性", "损伤", "骨折", "脱位"}
UNSPECIFIC = {"其他", "未特指"}
PLACES = {"左", "右", "双侧", "上", "中", "下", "叶", "节段", "黏膜"}
GRADES = {"期", "级", "高分化", "中分化", "低分化", "中低分化", "中高分化", *"12345"}


class DiagnosisMatcher:
    def __init__(self, scorer: PartScorer, aliases: Iterable[tuple[str, str]]) -> None:
        self._scorer, self._wording, self._rows = scorer, scorer.wording, scorer.rows
        self.aliases = Aliases(self._wording, ["aliases", "diagnosis_aliases"], aliases)
        self.splitter = DiagnosisSplitter(self._wording)
        self._conventions = Conventions(self._wording, "diagnosis_conventions")
        self._diseases = np.array([not MORPHOLOGY.match(row.code) for row in self._rows])
        says_no_type = np.array([row.code.lstrip("M").startswith("800") for row in self._rows])
        self._cell_types = ~self._diseases & ~says_no_type
        self._has_cell_types = self._cell_types.any()

    def match(self, name: Name, parts: list[Part]) -> list[Match]:
        matches: list[Match] = []
        for part in parts:
            if matches and is_linked(part) and (both := self._match_both(name, matches[-1].part, part)):
                matches[-1] = both
            else:
                matches.append(self._match(name, part, self._diseases))
        for match in matches:
            if self._has_cell_types and TUMOURS & self._wording.implied(match.reworded):
                self._add_morphology(name, match)
            if len(matches) > 1:  # beside others, even a listed name may need a code that combines them
                shrink = min(1.0, INEXACT / max(match.scores.values(), default=1.0))
                match.scores = {entry: score * shrink for entry, score in match.scores.items()}
        return matches

    def _match(self, name: Name, part: Part, among: np.ndarray, least: float = MIN_SCORE) -> Match:
        words = self._conventions.apply(part.words)
        scores, founded, listed, ranking = self._scorer.score(
            part, name.text[part.start : part.end], words, among
        )
        if least == MIN_SCORE and BEHAVIOURS & self._wording.implied(words):
            least = MIN_CANCER_SCORE
        fitting = (entry for entry in founded if scores[entry] >= least and self._says_enough(entry, words))
        best = listed[0] if listed else next(fitting, None)
        general = self._general_case(ranking, words) if best is None or scores[best] < CLOSE else None
        match = Match(part, words, scores, [])
        if general is not None and (
            best is None or self._rows[best].code[:3] != self._rows[general].code[:3]
        ):
            match.assign({general: min(INEXACT, max(least, *scores.values()))})
        elif best is not None:
            match.assign({best: scores[best]})
        return match

    def _says_enough(self, entry: int, words: list[str]) -> bool:
        """Tell whether an entry keeps what the diagnosis is a case of, and a cancer's behaviour and site."""
        wording, stated = self._wording, self._rows[entry].words
        implied, heads = wording.implied(words), self.splitter.heads(words)
        says = {word for word, emphasis in stated.items() if emphasis == 1}
        if not wording.implied(stated) >= implied & NEVER_DROPPED:
            return False
        if self._cell_types[entry] and wording.having(
            says - implied, Role.DETAIL, Role.QUALIFIER, Role.UNKNOWN
        ):
            return False
        if "创伤性" in implied and INJURIES.isdisjoint(wording.implied(stated)):
            return False
        if not heads:  # a site alone is no diagnosis
            return bool(stated.keys() & set(words) - set(wording.having(words, Role.SITE, Role.DETAIL)))
        if heads == ["病"] and says - implied - UNSPECIFIC:
            return bool(wording.having(words, Role.UNKNOWN))  # 咽病变 is not 咽角化症
        too_vague = set() if {"结节", "病损"}.intersection(heads) else {"病损"}
        if (wording.implied(heads) - too_vague).isdisjoint(stated):
            return False
        needs_site = self._diseases[entry] and stated.keys() & {"肿瘤", "良性肿瘤", "恶性肿瘤", "原位癌"}
        return not needs_site or bool(wording.having(stated, Role.SITE, Role.UNKNOWN))

    def _general_case(self, ranking: Ranking, words: list[str]) -> int | None:
        """Where the table has only kinds of the name, as of 胰腺炎, find their unspecified code."""
        codes = [self._rows[row].code for row in ranking.rows[ranking.narrower]]
        implied = self._wording.implied(words)
        is_plain_disease = self.splitter.heads(words) and not implied & {"肿瘤", "术后"}
        if not is_plain_disease or not LEAST_KINDS <= len(codes) <= MOST_KINDS:
            return None
        for length, ending in ((5, ""), (3, ".9")):
            ((beginning, count),) = Counter(code[:length] for code in codes).most_common(1)
            if count >= max(LEAST_KINDS, 0.51 * len(codes)):
                entry = self._scorer.table.unspecified(beginning + ending)
                is_akin = entry is not None and implied & self._wording.implied(self._rows[entry].words)
                return entry if is_akin else None
        return None

    def _match_both(self, name: Name, left: Part, right: Part) -> Match | None:
        """Find one code for two diagnoses, as for 糖尿病肾病 or 胃溃疡伴出血."""
        wording, rows_with = self._wording, self._scorer.ranker.index.rows_with
        ours, theirs = (
            set(self.splitter.heads(self._conventions.apply(part.words))) for part in (left, right)
        )
        is_spread = "继发恶性肿瘤" in theirs and "肿瘤" in wording.implied(
            ours
        )  # a primary keeps its own code
        if not ours or not theirs or ours == theirs or is_spread:
            return None
        among = self._diseases.copy()
        for head in ours | theirs:
            among &= rows_with([head])
        for part in (left, right):
            if among.any() and (sites := wording.having(part.words, Role.SITE)):
                among &= rows_with(wording.having(wording.implied(sites), Role.SITE))
        match = self._match(name, left.joined(right), among, MIN_COMBINED_SCORE) if among.any() else None
        return match if match and match.assigned else None

    def _add_morphology(self, name: Name, match: Match) -> None:
        """A tumour has a code for its kind of cell beside the one for its site."""
        part, spellings = match.part, self._scorer.table.spellings
        sites = self._wording.having(part.words, Role.SITE)
        cells = [word for word in part.words if word not in {*sites, *PLACES, *GRADES}]
        found = self._match(name, Part(part.start, part.end, cells, cells, sites), self._cell_types)
        text = name.text[part.start : part.end].replace("ca", "癌")
        named = {spellings[entry] for entry in match.assigned}
        # The words 恶性肿瘤 do not say 癌.
        told = [
            entry
            for entry in found.assigned
            if spellings[entry][-1] in text and spellings[entry] not in named
        ]
        ceiling = min((match.scores[entry] for entry in match.assigned), default=1.0) - 0.001
        match.scores |= {entry: min(score, ceiling) for entry, score in found.scores.items()}
        match.assigned += told
