"""Scores a name's words against a table's rows: by how much of each side the other accounts for."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from softlexicon.terms.coding.claims import Claims
from softlexicon.terms.coding.code_rows import Emphases, Row
from softlexicon.terms.coding.kinship import Kin, WordIndex
from softlexicon.terms.coding.wording import TISSUES, Role, Wording


class Weighing(NamedTuple):
    name: dict[Role, float]
    row: dict[Role, float]
    cover_power: float
    justified_power: float
    aside: float  # what counts of the emphasis of a row's word in brackets
    must_be_written: int  # the kinds of word, as bits, that a row may not add
    least_justified: float  # for a row to be founded


ROLE_BITS = {role: 1 << index for index, role in enumerate(Role)}
SITE_BIT, UNKNOWN_BIT, ORGAN_BIT = ROLE_BITS[Role.SITE], ROLE_BITS[Role.UNKNOWN], 1 << len(Role)

_WEIGHTS = {
    Role.SITE: 1.0,
    Role.ACTION: 1.0,
    Role.APPROACH: 0.6,
    Role.FINDING: 0.6,
    Role.CONDITION: 0.6,
    Role.MEANS: 0.55,
    Role.QUALIFIER: 0.45,
    Role.UNKNOWN: 0.3,
    Role.DETAIL: 0.12,
}
_OF_ROWS = {Role.UNKNOWN: 0.5, Role.DETAIL: 0.2}  # a table has no idle words
_OF_DIAGNOSES = _WEIGHTS | {Role.FINDING: 1.0, Role.CONDITION: 1.5, Role.ACTION: 0.5, Role.APPROACH: 0.2}
PROCEDURES = Weighing(_WEIGHTS, _WEIGHTS | _OF_ROWS, 0.57, 0.57, 1, ROLE_BITS[Role.FINDING], 0)
DIAGNOSES = Weighing(
    _OF_DIAGNOSES,
    _OF_DIAGNOSES | _OF_ROWS,
    0.45,
    0.9,
    0.3,
    ROLE_BITS[Role.FINDING] | ROLE_BITS[Role.CONDITION] | ORGAN_BIT,
    0.76,
)

NEARLY_ALL = 0.88  # of a name, as is left without its side
REDUNDANT = 0.3  # the emphasis of a word that another of the name's words implies
FOUNDED = 0.5  # a row's word is justified at least this far by the same word or a narrower one
ALL_WRITTEN = 0.97  # a row is justified this far by a name that has each of its words

# Factors on a score.
SUBSTITUTION = {
    Role.ACTION: 0.7,
    Role.MEANS: 0.8,
    Role.FINDING: 0.85,
    Role.APPROACH: 0.9,
    Role.QUALIFIER: 0.9,
}
ADDITION = {Role.ACTION: 0.9, Role.APPROACH: 0.94}
FURTHER_SITE = 0.8
NO_SITE = 0.9  # the row has none of the name's sites
UNKNOWN_SITE = 0.78  # and it has an unknown word, which may be another
UNFOUNDED = 0.7  # the row claims what was not written

SHORTLIST = 100


class Ranking(NamedTuple):
    """The likeliest rows, in no order."""

    rows: np.ndarray
    scores: np.ndarray  # from 0 to 1
    founded: np.ndarray  # the row claims nothing that matters and was not written
    narrower: np.ndarray  # it says all that the name does, and lies in a chapter that the name justifies


class Shortlist(NamedTuple):
    """The rows that are scored in full for one name."""

    words: np.ndarray  # [width, rows]; NumPy is slow to reduce a short last axis
    stated: np.ndarray  # the same, without the words in brackets
    covered: np.ndarray  # [name's words, rows]
    unjustified: np.ndarray  # [rows]: a bit for each kind of word that the name gives no ground for


class Ranker:
    def __init__(self, wording: Wording, rows: Sequence[Row], weighing: Weighing) -> None:
        self._wording, self._weighing = wording, weighing
        self.index = index = WordIndex(wording, [row.words for row in rows])
        self.claims = Claims([row.code for row in rows], index.rows_with)
        self._priors = np.array([row.prior for row in rows])
        self._role_bits = np.array([self._bits_of(word) if word else 0 for word in index.ids], np.int16)
        self._stated = np.where(index.emphases == 1, index.words, 0)
        weights = np.array([self._weight(word, weighing.row) for word in index.ids], np.float32)
        weights = (
            np.where(index.emphases == 1, index.emphases, index.emphases * weighing.aside)
            * weights[index.words]
        )
        self._totals = weights.sum(1) + np.float32(1e-6)
        self._shares = weights / self._totals[:, None]

    def _bits_of(self, word: str) -> int:
        role = self._wording.role(word)
        sites = self._wording.having(self._wording.broader(word), Role.SITE)
        names_organ = role in (Role.SITE, Role.FINDING) and not TISSUES.issuperset(sites)
        return ROLE_BITS[role] | ORGAN_BIT * names_organ

    def _weight(self, word: str, weights: dict[Role, float]) -> float:
        return weights[self._wording.role(word)] * self.index.rarities.get(word, 1.0)

    def rank(self, name: Emphases, among: np.ndarray | None = None) -> Ranking:
        """`among` masks the rows."""
        kin = {word: self.index.kin_of(word) for word in name}
        redundant, implied = self._wording.redundant(name), self._wording.implied(name)
        weights = [
            self._weight(word, self._weighing.name) * min(emphasis, REDUNDANT if word in redundant else 1)
            for word, emphasis in name.items()
        ]
        rows, cover = self._shortlist(list(kin.values()), weights, among)
        if not len(rows):
            return Ranking(rows, np.zeros(0), rows > 0, rows > 0)
        width = self.index.lengths[rows].max()
        words, stated = (
            table.take(rows, 0)[:, :width].T.astype(np.intp, "C")
            for table in (self.index.words, self._stated)
        )
        justifies = np.max([own.justifies for word, own in kin.items() if word not in redundant], axis=0)
        justified = (justifies[words] * self._shares.take(rows, 0)[:, :width].T).sum(0)
        covered = np.array([own.covers[words] for own in kin.values()]).max(1)
        shortlist = Shortlist(words, stated, covered, self._kinds_among(justifies == 0, stated))

        scores = cover**self._weighing.cover_power * justified**self._weighing.justified_power
        scores *= self._priors[rows] * self._substitution_factor(name, shortlist)
        sites = [word for word in self._wording.having(name, Role.SITE) if word not in redundant]
        if sites:
            scores *= self._site_factor(sites, shortlist)
        if TISSUES.issuperset(sites):
            scores[self._guesses_site(name, sites, shortlist)] = 0
        scores[self.claims.opposed(implied, rows)] = 0

        by_word, by_code = self.claims.unfounded(implied, rows)
        unwritten = self._kinds_among(justifies < FOUNDED, stated) & self._weighing.must_be_written > 0
        unfounded = by_word | unwritten | (by_code & (justified < ALL_WRITTEN))
        scores[unfounded] *= UNFOUNDED
        unfounded |= justified < self._weighing.least_justified
        scores[by_code] *= ALL_WRITTEN
        return Ranking(rows, scores.clip(max=1), ~unfounded, (cover >= NEARLY_ALL) & ~by_code & (scores > 0))

    def _shortlist(
        self, kin: list[Kin], weights: list[float], among: np.ndarray | None
    ) -> tuple[np.ndarray, np.ndarray]:
        """Give the rows that share most with the name, and how much of it each covers."""
        shared, total = np.zeros(len(self._totals), np.float32), sum(weights)
        for own, weight in zip(kin, weights, strict=True):
            shared[own.rows] += weight * own.row_covers
        rows = np.flatnonzero(shared > 0 if among is None else (shared > 0) & among)
        if len(rows) > SHORTLIST:
            rows = rows[np.argpartition(-shared[rows] / (self._totals[rows] + total), SHORTLIST)[:SHORTLIST]]
        return rows, shared[rows] / (total or 1)

    def _kinds_among(self, chosen: np.ndarray, stated: np.ndarray) -> np.ndarray:
        """Give each row one bit for each kind of word that it has among the chosen words."""
        return np.bitwise_or.reduce((self._role_bits * chosen)[stated], axis=0)

    def _site_factor(self, sites: list[str], rows: Shortlist) -> np.ndarray:
        """Rule out another organ: a row with a site that the name lacks, and without one that it has."""
        related = np.array([self.index.kin_of(site).covers > 0 for site in sites])  # [sites, words]
        within = np.array([self.index.kin_of(site).within[rows.words].any(0) for site in sites])
        unrelated = self._kinds_among(np.asarray(~related.any(0)), rows.stated)
        foreign = unrelated & rows.unjustified
        factor = np.where(foreign & SITE_BIT, FURTHER_SITE, 1.0)
        factor[~within.any(0)] *= NO_SITE
        factor[(rows.unjustified & UNKNOWN_BIT > 0) & ~within.any(0)] *= UNKNOWN_SITE
        factor[(unrelated & SITE_BIT > 0) & ~related[:, rows.words].any(1).all(0)] = 0
        # 半月板 is not 交叉韧带, though both are of 膝.
        factor[(foreign & ORGAN_BIT > 0) & ~within.all(0)] = 0
        return factor

    def _guesses_site(self, name: Emphases, tissues: list[str], rows: Shortlist) -> np.ndarray:
        """Find the rows that add an organ to a name that has none, as 支架置入 or 动脉栓塞."""
        unsaid = np.ones(len(self.index.ids), bool)
        unsaid[[self.index.ids.get(word, 0) for word in self._wording.implied(name)]] = False
        doubtful = ORGAN_BIT if tissues else ORGAN_BIT | SITE_BIT | UNKNOWN_BIT
        # Shared unknown characters are a term that the vocabulary lacks, and it may fix the site.
        unknown = [self._wording.role(word) is Role.UNKNOWN for word in name]
        return (self._kinds_among(unsaid, rows.stated) & doubtful > 0) & (rows.covered[unknown].sum(0) < 2)

    def _substitution_factor(self, name: Emphases, rows: Shortlist) -> np.ndarray:
        """Mark down a row that adds an action or approach, or has one thing for another: 支架 for 泵."""
        factor = np.ones(len(rows.unjustified))
        roles = [self._wording.role(word) for word in name]
        for role, penalty in SUBSTITUTION.items():
            if role in ADDITION or role in roles:
                adds = rows.unjustified & ROLE_BITS[role] > 0
                factor[adds] *= ADDITION.get(role, 1)
            if role in roles:
                factor[adds & ~rows.covered[[other is role for other in roles]].any(0)] *= penalty
        return factor
