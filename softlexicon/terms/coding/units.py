"""Names and entries as sparse rows of hashed units: characters, words, pairs of each, and guesses.

A guess is the entry that the wording alone points to. Examples tell what a hospital uses in its place.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import pairwise, product
from typing import NamedTuple
from zlib import crc32

import numpy as np
from scipy.sparse import csr_array

from softlexicon.terms.coding.matching import Matched, Matcher
from softlexicon.terms.coding.wording import HEADS, Role, spelling
from tokenization_lexicon.folding import SEPARATOR, join_codes

# Each kind of unit has its own range of columns.
SIZES = {
    "characters": 1 << 16,
    "bigrams": 1 << 18,
    "words": 1 << 16,
    "word pairs": 1 << 17,
    "guesses": 1 << 16,
}
STARTS = dict(zip(SIZES, np.cumsum([0, *SIZES.values()]).tolist(), strict=False))
UNITS = sum(SIZES.values())
SIDES = {"左", "右"}


class Views(NamedTuple):
    """Each name as a whole and then, if it has several parts, part by part."""

    units: csr_array  # [views, units], of ones
    owners: np.ndarray  # [views]: the name's number, ascending

    @property
    def is_whole(self) -> np.ndarray:
        return np.diff(self.owners, prepend=-1) > 0

    @property
    def is_part(self) -> np.ndarray:
        """A name of one part is both."""
        return ~self.is_whole | (np.diff(self.owners, append=-1) != 0)


def of_kinds(*kinds: str) -> np.ndarray:
    """Mask the columns of some kinds."""
    return np.repeat([np.float32(kind in kinds) for kind in SIZES], list(SIZES.values()))


def name_views(matcher: Matcher, names: Sequence[Matched]) -> Views:
    wording = matcher.wording
    texts, word_lists = [], []
    owners: list[int] = []
    for number, (name, matches, lent) in enumerate(names):
        parts = []
        for match in matches:
            words = [word for word in match.reworded if word not in SIDES]
            sites = wording.having(words, Role.SITE) or match.part.context
            pairs = [*pairwise(words), *product(sites[:4], wording.having(words, Role.ACTION, *HEADS)[:4])]
            units = [*map(_word, wording.implied(match.reworded + match.part.words + match.part.context))]
            guesses = match.assigned or sorted(match.scores, key=match.scores.__getitem__)[-1:]
            units += [STARTS["guesses"] + entry % SIZES["guesses"] for entry in guesses]
            parts.append(units + [_word_pair(*pair) for pair in pairs])
        texts.append(spelling("".join(lent) + name.text[matches[0].part.start : matches[-1].part.end]))
        word_lists.append([unit for units in parts for unit in units])
        if len(parts) > 1:
            texts += [spelling(name.text[match.part.start : match.part.end]) for match in matches]
            word_lists += parts
        owners += [number] * (len(texts) - len(owners))
    return Views(_grams(texts) + _listed(word_lists), np.array(owners))


def entry_units(matcher: Matcher) -> csr_array:
    """An entry has its stated words, without those that they imply."""
    index, count = matcher.index, len(matcher.table.entries)
    rows, places = index.words[:count].nonzero()
    columns = np.array([_word(word) for word in index.ids])[index.words[rows, places]]
    return _grams(matcher.table.spellings) + ones_at(rows, columns, (count, UNITS))


def ones_at(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, int]) -> csr_array:
    places = rows.astype(np.int32), columns.astype(np.int32)
    matrix = csr_array((np.ones(len(rows), np.float32), places), shape)
    matrix.data[:] = 1
    return matrix


def ones_in(lists: Sequence[Iterable[int]], width: int) -> csr_array:
    places = [(row, column) for row, columns in enumerate(lists) for column in columns]
    rows, columns = np.array(places, np.int32).reshape(-1, 2).T
    return ones_at(rows, columns, (len(lists), width))


def _listed(lists: Sequence[list[int]]) -> csr_array:
    return ones_in(lists, UNITS)


def _grams(texts: list[str]) -> csr_array:
    codes, bounds = join_codes(texts)
    rows = np.repeat(np.arange(len(texts)), np.diff(bounds))
    single = np.flatnonzero(codes != SEPARATOR)
    double = single[codes[single + 1] != SEPARATOR]
    mixed = (codes[double].astype(np.int64) * 1_000_003 + codes[double + 1]) % 2_147_483_647 * 48_271 >> 7
    columns = [codes[single] % SIZES["characters"], STARTS["bigrams"] + mixed % SIZES["bigrams"]]
    return ones_at(rows[np.concatenate([single, double])], np.concatenate(columns), (len(texts), UNITS))


@lru_cache(1 << 14)
def _word(word: str) -> int:
    return STARTS["words"] + crc32(word.encode()) % SIZES["words"]


def _word_pair(first: str, second: str) -> int:
    return STARTS["word pairs"] + crc32(f"{first} {second}".encode()) % SIZES["word pairs"]
