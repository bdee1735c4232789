"""A trie over code points, built and walked one depth at a time for all words or positions at once."""

from typing import NamedTuple

import numpy as np

from .folding import SEPARATOR

CODE_BITS = 21
# Real lexicons lay a few words over a character. Memory grows with that number, so it has a limit.
MAX_COVER, SPARE_COVER = 100, 5_000_000
TOO_DENSE = (
    f"The lexicon's words overlap too densely in this text: more than {MAX_COVER} lie over an average "
    "character. Remove the words that repeat one character or syllable."
)


class Matches(NamedTuple):
    """Occurrences of words."""

    starts: np.ndarray
    lengths: np.ndarray
    words: np.ndarray


def look_up(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """Give each key's place, counted from 1, or 0 if it is absent."""
    if not len(sorted_keys):
        return np.zeros(len(keys), np.int64)
    places = sorted_keys.searchsorted(keys)
    return (places + 1) * (sorted_keys.take(places, mode="clip") == keys)


class Trie:
    """Finds every occurrence of a set of words, in time linear in the text for words of bounded length.

    Words and text both come as `join_codes` lays them out. The root is node 0, and node n is reached by
    `edges[n - 1]`, which joins its parent and its character. Of equal words the first is the one found;
    `first_equal` gives it for each word.
    """

    def __init__(self, codes: np.ndarray, bounds: np.ndarray) -> None:
        words, cursors = np.arange(len(bounds) - 1), bounds[:-1]
        nodes, last_nodes = np.zeros((2, len(words)), np.int64)
        levels, node_count = [nodes[:0]], 1
        while len(words):
            edges, places = np.unique(nodes << CODE_BITS | codes[cursors], return_inverse=True)
            last_nodes[words] = nodes = node_count + places
            levels.append(edges)
            node_count += len(edges)
            goes_on = codes[cursors + 1] != SEPARATOR
            words, nodes, cursors = words[goes_on], nodes[goes_on], cursors[goes_on] + 1
        self.edges = np.concatenate(levels)
        self.word_at = np.full(node_count, -1)
        word_nodes, first_words = np.unique(last_nodes, return_index=True)
        self.word_at[word_nodes] = first_words
        self.first_equal = self.word_at[last_nodes]

    def renumber(self, numbers: np.ndarray) -> None:
        """Report word i as `numbers[i]` from now on."""
        self.word_at = np.where(self.word_at >= 0, numbers[self.word_at], -1)

    def find(self, codes: np.ndarray) -> Matches:
        """List the matches, shortest first and then in text order."""
        starts, nodes = np.arange(len(codes)), np.zeros(len(codes), np.int64)
        found_starts, found_words = [starts[:0]], [nodes[:0]]  # for each length
        room = MAX_COVER * len(codes) + SPARE_COVER
        while len(starts):
            length = len(found_starts)
            nodes = look_up(self.edges, nodes << CODE_BITS | codes[length - 1 :].take(starts))
            alive = nodes.nonzero()[0]
            starts, nodes = starts.take(alive), nodes.take(alive)
            words = self.word_at.take(nodes)
            whole = (words >= 0).nonzero()[0]
            found_starts.append(starts.take(whole))
            found_words.append(words.take(whole))
            if (room := room - length * len(whole)) < 0:
                raise ValueError(TOO_DENSE)
        lengths = np.repeat(np.arange(len(found_starts)), list(map(len, found_starts)))
        return Matches(np.concatenate(found_starts), lengths, np.concatenate(found_words))
