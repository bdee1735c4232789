"""Scores a name's words against many rows of words: by how much of each side the other accounts for."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from softlexicon.terms.coding.wording import Role, Wording, vocabulary_lines

Emphases = Mapping[str, float]  # a name's words; one that is lent or in brackets has an emphasis below 1

ASIDE = 0.25  # the emphasis of a word in an entry's brackets, or lent by an earlier part
REDUNDANT = 0.3  # the emphasis of a word that another of the name's words implies

NAME_WEIGHTS = {
    Role.SITE: 1.0,
    Role.ACTION: 1.0,
    Role.APPROACH: 0.6,
    Role.FINDING: 0.6,
    Role.MEANS: 0.55,
    Role.QUALIFIER: 0.45,
    Role.UNKNOWN: 0.3,
    Role.DETAIL: 0.12,
}
ROW_WEIGHTS = NAME_WEIGHTS | {Role.UNKNOWN: 0.5, Role.DETAIL: 0.2}  # a table has no idle words

# A row's word, by how it stands to the name's word: (how far it covers that word, how far it is justified).
BROADER = (0.88, 0.97)
VAGUER = (0.55, 0.85)  # broader, where the table cares for the difference
NARROWER = (0.65, 0.4)
SIBLING = (0.45, 0.4)
STEP_UP, STEP_DOWN = 0.93, 0.85  # for each further step
OTHER_ROLE = 0.3  # how far 子宫 covers 宫腔镜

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
POWER = 0.57  # a little above the geometric mean's

TISSUES = {
    "骨",
    "关节",
    "软组织",
    "神经",
    "血管",
    "动脉",
    "静脉",
    "淋巴",
    "皮肤",
    "皮下",
}  # sites, but no organs
ROLE_BITS = {role: 1 << index for index, role in enumerate(Role)}
SITE_BIT, UNKNOWN_BIT, ORGAN_BIT = ROLE_BITS[Role.SITE], ROLE_BITS[Role.UNKNOWN], 1 << len(Role)
SHORTLIST = 150
ROW_WORDS = 48  # beyond any real name's; keeps one long row from widening all the others


class Kin(NamedTuple):
    """How one word of a name stands to the rows' words."""

    covers: np.ndarray  # [words]
    justifies: np.ndarray  # [words]
    within: np.ndarray  # [words]: the word itself, or a narrower one
    rows: np.ndarray  # those with a word that covers it
    row_covers: np.ndarray  # [rows]


class Shortlist(NamedTuple):
    """The rows that are scored in full for one name."""

    words: np.ndarray  # [rows, width]
    stated: np.ndarray  # the same, without the words in brackets
    covered: np.ndarray  # [name's words, rows]
    unjustified: (
        np.ndarray
    )  # [rows]: a bit for each kind of word that the row has and the name gives no ground for


class Ranker:
    def __init__(self, wording: Wording, rows: Sequence[Emphases]) -> None:
        self._wording = wording
        counts = Counter(word for row in rows for word in row)
        self._ids = {word: index for index, word in enumerate(["", *counts])}  # 0 pads
        self._rarities = {word: _rarity(count, len(rows)) for word, count in counts.items()}
        self._narrower: dict[str, list[tuple[int, int]]] = {}
        for word, index in self._ids.items():
            for ancestor, steps in wording.broader(word).items():
                self._narrower.setdefault(ancestor, []).append((index, steps))
        self._roles = np.array([wording.role(word).value for word in self._ids])
        self._role_bits = np.array([self._bits_of(word) for word in self._ids], np.int16)
        self._role_bits[0] = 0
        self._implies_site = np.array(
            [bool(wording.having(wording.broader(word), Role.SITE)) for word in self._ids]
        )

        lengths = np.array([min(len(row), ROW_WORDS) for row in rows])
        kept = [item for row in rows for item in list(row.items())[:ROW_WORDS]]
        filled = np.arange(max(1, lengths.max())) < lengths[:, None]
        self._lengths = lengths
        self._words = np.zeros(filled.shape, np.intp)  # [rows, width]
        self._words[filled] = [self._ids[word] for word, _ in kept]
        emphases = np.zeros(filled.shape, np.float32)
        emphases[filled] = [emphasis for _, emphasis in kept]
        self._stated = np.where(emphases == 1, self._words, 0)
        weights = (
            emphases
            * np.array([self._weight(word, ROW_WEIGHTS) for word in self._ids], np.float32)[self._words]
        )
        self._totals = weights.sum(1) + 1e-6
        self._shares = weights / self._totals[:, None]
        by_word = np.argsort(self._words[filled], kind="stable")
        bounds = np.bincount(self._words[filled], minlength=len(self._ids)).cumsum()
        self._postings = np.split(filled.nonzero()[0][by_word], bounds[:-1])
        self._kin: dict[str, Kin] = {}
        self._opposites = [
            (word, set(rest.split()), self._rows_with([word]), self._rows_with(rest.split()))
            for word, rest in vocabulary_lines("opposites", "|")
        ]

    def _bits_of(self, word: str) -> int:
        role = self._wording.role(word)
        sites = self._wording.having(self._wording.broader(word), Role.SITE)
        names_organ = role in (Role.SITE, Role.FINDING) and not TISSUES.issuperset(sites)
        return ROLE_BITS[role] | ORGAN_BIT * names_organ

    def _weight(self, word: str, weights: dict[Role, float]) -> float:
        return weights[self._wording.role(word)] * self._rarities.get(word, 1.0)

    def _rows_with(self, words: Iterable[str]) -> np.ndarray:
        found = np.zeros(len(self._words), bool)
        for word in words:
            for index, _ in self._narrower.get(word, ()):
                found[self._postings[index]] = True
        return found

    def _kin_of(self, word: str) -> Kin:
        # All words that neither the vocabulary nor a row has are alike, which bounds the cache.
        word = word if word in self._ids or word in self._wording.roles else "?"
        if word not in self._kin:
            self._kin[word] = self._find_kin(word)
        return self._kin[word]

    def _find_kin(self, word: str) -> Kin:
        role, broader = self._wording.role(word), self._wording.broader(word)
        match = np.zeros((len(self._ids), 2), np.float32)
        if role is not Role.SITE:
            for parent in self._wording.having((name for name in broader if broader[name] == 1), role):
                match[[index for index, steps in self._narrower.get(parent, ()) if steps == 1]] = SIBLING
            if self._wording.having(broader, Role.SITE):  # 宫腔镜 is nothing like 喉镜
                match[self._implies_site] = 0
        for index, steps in self._narrower.get(word, ()):
            match[index] = np.multiply(NARROWER, STEP_DOWN ** (steps - 1))
        commonest = 0
        for ancestor, steps in sorted(broader.items(), key=itemgetter(1)):
            if index := self._ids.get(ancestor, 0):
                # ICD-9-CM-3 says 病损 for any lesion. ICD-10 says 恶性肿瘤 more than 肿瘤, and means it.
                commonest = max(commonest, len(self._postings[index]))
                vaguer = role is Role.SITE or len(self._postings[index]) < commonest
                match[index] = (
                    np.multiply(VAGUER if vaguer else BROADER, STEP_UP ** (steps - 1)) if steps else 1
                )
        covers, justifies = match.T.copy()
        covers[self._roles != role.value] *= OTHER_ROLE
        row_covers = np.zeros(len(self._words), np.float32)
        for index in sorted(covers.nonzero()[0].tolist(), key=covers.__getitem__):
            row_covers[self._postings[index]] = covers[index]
        rows = row_covers.nonzero()[0]
        within = np.zeros(len(self._ids), bool)
        within[[index for index, _ in self._narrower.get(word, ())]] = True
        return Kin(covers, justifies, within, rows, row_covers[rows])

    def rank(self, name: Emphases, among: np.ndarray | None = None) -> tuple[np.ndarray, np.ndarray]:
        """Give the likeliest rows, in no order, and their scores from 0 to 1. `among` masks the rows."""
        kin = [self._kin_of(word) for word in name]
        redundant = self._wording.redundant(name)
        shared, total = np.zeros(len(self._words), np.float32), 0.0
        for (word, emphasis), own in zip(name.items(), kin, strict=True):
            weight = self._weight(word, NAME_WEIGHTS) * min(emphasis, REDUNDANT if word in redundant else 1)
            shared[own.rows] += weight * own.row_covers
            total += weight
        rows = np.flatnonzero(shared > 0 if among is None else (shared > 0) & among)
        if not len(rows):
            return rows, np.zeros(0)
        if len(rows) > SHORTLIST:
            rows = rows[np.argpartition(-shared[rows] / (self._totals[rows] + total), SHORTLIST)[:SHORTLIST]]
        width = self._lengths[rows].max()
        words, stated = self._words[rows, :width], self._stated[rows, :width]
        justifies = np.max([self._kin_of(word).justifies for word in name if word not in redundant], axis=0)
        justified = (justifies[words] * self._shares[rows, :width]).sum(1)
        covered = np.array([own.covers for own in kin])[:, words].max(2)
        shortlist = Shortlist(words, stated, covered, self._kinds_among(justifies == 0, stated))
        scores = (justified * shared[rows] / total) ** POWER
        sites = [word for word in self._wording.having(name, Role.SITE) if word not in redundant]
        if sites:
            scores *= self._site_factor(sites, shortlist)
        if TISSUES.issuperset(sites):
            scores[self._guesses_site(name, sites, shortlist)] = 0
        scores *= self._substitution_factor(name, shortlist)
        scores[self._opposed(name, rows)] = 0
        return rows, scores.clip(max=1)

    def _kinds_among(self, chosen: np.ndarray, stated: np.ndarray) -> np.ndarray:
        """Give each row one bit for each kind of word that it has among the chosen words."""
        return np.bitwise_or.reduce((self._role_bits * chosen)[stated], axis=1)

    def _site_factor(self, sites: list[str], rows: Shortlist) -> np.ndarray:
        """Rule out another organ: a row with a site that the name lacks, and without one that it has."""
        related = np.array([self._kin_of(site).covers > 0 for site in sites])  # [sites, words]
        within = np.array([self._kin_of(site).within for site in sites])[:, rows.words].any(
            2
        )  # [sites, rows]
        unrelated = self._kinds_among(np.asarray(~related.any(0)), rows.stated)
        foreign = unrelated & rows.unjustified
        factor = np.where(foreign & SITE_BIT, FURTHER_SITE, 1.0)
        factor[~within.any(0)] *= NO_SITE
        factor[(rows.unjustified & UNKNOWN_BIT > 0) & ~within.any(0)] *= UNKNOWN_SITE
        factor[(unrelated & SITE_BIT > 0) & ~related[:, rows.words].any(2).all(0)] = 0
        factor[(foreign & ORGAN_BIT > 0) & ~within.all(0)] = (
            0  # 半月板 is not 交叉韧带, though both are of 膝
        )
        return factor

    def _guesses_site(self, name: Emphases, tissues: list[str], rows: Shortlist) -> np.ndarray:
        """Find the rows that add an organ to a name that has none, as 支架置入 or 动脉栓塞."""
        unsaid = np.ones(len(self._ids), bool)
        unsaid[[self._ids.get(word, 0) for word in self._wording.implied(name)]] = False
        doubtful = ORGAN_BIT if tissues else ORGAN_BIT | SITE_BIT | UNKNOWN_BIT
        # Shared unknown characters are a term that the vocabulary lacks, and it may fix the site.
        unknown = [self._wording.role(word) is Role.UNKNOWN for word in name]
        return (self._kinds_among(unsaid, rows.stated) & doubtful > 0) & (rows.covered[unknown].sum(0) < 2)

    def _substitution_factor(self, name: Emphases, rows: Shortlist) -> np.ndarray:
        """Mark down a row that adds an action or approach, or has one thing for another: 支架 for 泵."""
        factor = np.ones(len(rows.words))
        roles = [self._wording.role(word) for word in name]
        for role, penalty in SUBSTITUTION.items():
            adds = rows.unjustified & ROLE_BITS[role] > 0
            factor[adds] *= ADDITION.get(role, 1)
            if role in roles:
                factor[adds & ~rows.covered[[other is role for other in roles]].any(0)] *= penalty
        return factor

    def _opposed(self, name: Emphases, rows: np.ndarray) -> np.ndarray:
        opposed = np.zeros(len(rows), bool)
        implied = self._wording.implied(name)
        for word, rest, has_word, has_rest in self._opposites:
            if word in implied:
                opposed |= has_rest[rows] & ~has_word[rows]
            elif implied & rest:
                opposed |= has_word[rows]
        return opposed


def _rarity(count: int, rows: int) -> float:
    """Give 1 for a word of one row, down to 0.5 for a word of them all."""
    return 1 - 0.5 * log(count) / log(max(rows, 1000))
