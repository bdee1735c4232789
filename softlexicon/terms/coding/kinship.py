"""An index of a table's rows by their words, and how a name's word stands to each of those words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from math import log
from operator import itemgetter
from typing import NamedTuple

import numpy as np

from softlexicon.terms.coding.code_rows import Emphases
from softlexicon.terms.coding.wording import Role, Wording

# A row's word, by how it stands to the name's word: (how far it covers that word, how far it is justified).
BROADER = (0.88, 0.97)
VAGUER = (0.55, 0.85)  # broader, where the table cares for the difference
NARROWER = (0.65, 0.4)
SIBLING = (0.45, 0.4)
STEP_UP, STEP_DOWN = 0.93, 0.85  # for each further step
OTHER_ROLE = 0.3  # how far 子宫 covers 宫腔镜

ROW_WORDS = 32  # beyond any real name's; keeps one long row from widening all the others


class Kin(NamedTuple):
    """How one word of a name stands to the rows' words."""

    covers: np.ndarray  # [words]
    justifies: np.ndarray  # [words]
    within: np.ndarray  # [words]: the word itself, or a narrower one
    rows: np.ndarray  # those with a word that covers it
    row_covers: np.ndarray  # [rows]


class WordIndex:
    def __init__(self, wording: Wording, rows: Sequence[Emphases]) -> None:
        self._wording = wording
        counts = Counter(word for row in rows for word in row)
        self.ids = {word: index for index, word in enumerate(["", *counts])}  # 0 pads
        self.rarities = {word: _rarity(count, len(rows)) for word, count in counts.items()}
        self._narrower: dict[str, list[tuple[int, int]]] = {}
        for word, index in self.ids.items():
            for ancestor, steps in wording.broader(word).items():
                self._narrower.setdefault(ancestor, []).append((index, steps))
        roles = np.array([wording.role(word) for word in self.ids])
        self._across_roles = {role: np.where(roles == role, 1, OTHER_ROLE) for role in Role}
        self._implies_site = np.array(
            [bool(wording.having(wording.broader(word), Role.SITE)) for word in self.ids]
        )
        self.lengths = np.array([min(len(row), ROW_WORDS) for row in rows])
        kept = [item for row in rows for item in list(row.items())[:ROW_WORDS]]
        filled = np.arange(max(1, self.lengths.max())) < self.lengths[:, None]
        self.words = np.zeros(filled.shape, np.int32)  # [rows, width]
        self.words[filled] = [self.ids[word] for word, _ in kept]
        self.emphases = np.zeros(filled.shape, np.float32)
        self.emphases[filled] = [emphasis for _, emphasis in kept]
        by_word = np.argsort(self.words[filled], kind="stable")
        bounds = np.bincount(self.words[filled], minlength=len(self.ids)).cumsum()
        self._postings = np.split(filled.nonzero()[0][by_word], bounds[:-1])
        self._kin: dict[str, Kin] = {}

    def rows_with(self, words: Iterable[str]) -> np.ndarray:
        """Mask the rows that have one of the words, or a narrower one."""
        found = np.zeros(len(self.words), bool)
        for word in words:
            for index, _ in self._narrower.get(word, ()):
                found[self._postings[index]] = True
        return found

    def kin_of(self, word: str) -> Kin:
        # All words that neither the vocabulary nor a row has are alike, which bounds the cache.
        word = word if word in self.ids or word in self._wording.roles else "?"
        if word not in self._kin:
            self._kin[word] = self._find_kin(word)
        return self._kin[word]

    def _find_kin(self, word: str) -> Kin:
        role, broader = self._wording.role(word), self._wording.broader(word)
        match = np.zeros((len(self.ids), 2), np.float32)
        if role is not Role.SITE:
            for parent in self._wording.having((name for name in broader if broader[name] == 1), role):
                match[[index for index, steps in self._narrower.get(parent, ()) if steps == 1]] = SIBLING
            if self._wording.having(broader, Role.SITE):  # 宫腔镜 is nothing like 喉镜
                match[self._implies_site] = 0
        for index, steps in self._narrower.get(word, ()):
            match[index] = np.multiply(NARROWER, STEP_DOWN ** (steps - 1))
        commonest = 0
        for ancestor, steps in sorted(broader.items(), key=itemgetter(1)):
            if index := self.ids.get(ancestor, 0):
                # ICD-9-CM-3 says 病损 for any lesion. ICD-10 says 恶性肿瘤 more than 肿瘤, and means it.
                commonest = max(commonest, len(self._postings[index]))
                vaguer = role is Role.SITE or len(self._postings[index]) < commonest
                match[index] = (
                    np.multiply(VAGUER if vaguer else BROADER, STEP_UP ** (steps - 1)) if steps else 1
                )
        covers, justifies = match.T.copy()
        covers *= self._across_roles[role]
        row_covers = np.zeros(len(self.words), np.float32)
        for index in sorted(np.flatnonzero(covers > 0).tolist(), key=covers.__getitem__):
            row_covers[self._postings[index]] = covers[index]
        rows = np.flatnonzero(row_covers > 0)
        within = np.zeros(len(self.ids), bool)
        within[[index for index, _ in self._narrower.get(word, ())]] = True
        return Kin(covers, justifies, within, rows, row_covers[rows])


def _rarity(count: int, rows: int) -> float:
    """Give 1 for a word of one row, down to 0.5 for a word of them all."""
    return 1 - 0.5 * log(count) / log(max(rows, 1000))
