"""A list of words with frequencies and types: where they occur in a text, and the best path through them."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from .folding import fold, join_codes
from .trie import Matches, Trie

MAX_WORD_LENGTH = 256
UNLISTED_FREQUENCY = 100  # for a word whose list gives none: enough to beat its own parts
CHUNK_CHARACTERS = 200_000

TermLike = str | Sequence[Any]  # a word, (word, type), (word, frequency) or (word, frequency, types, ...)


class Piece(NamedTuple):
    start: int
    end: int
    index: int  # type: ignore[assignment]  # into `Lexicon.words`; -1 for a character that is no word


def in_chunks(texts: Iterable[str]) -> Iterator[list[str]]:
    """Group texts so that array work is neither tiny nor unbounded."""
    chunk, size = [], 0
    for text in texts:
        chunk.append(text)
        size += len(text) + 1
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


def _by_text(matches: Matches, bounds: np.ndarray) -> Iterator[list[Piece]]:
    """Deal matches that are in text order among the texts that `join_codes` joined."""
    starts, lengths, words = matches
    offsets = starts - bounds[bounds.searchsorted(starts, "right") - 1]
    pieces = list(map(Piece, offsets.tolist(), (offsets + lengths).tolist(), words.tolist()))
    return (pieces[first:after] for first, after in pairwise(starts.searchsorted(bounds).tolist()))


def _as_row(term: TermLike) -> Sequence:
    if isinstance(term, str):
        return term, 0, ()
    if len(term) == 2:
        return (term[0], 0, term[1]) if isinstance(term[1], str | tuple) else (*term, ())
    return term


class Lexicon:
    """Words that match whatever their width, case and `variants`, and digits unless `fold_digits` is off.

    Terms that fold alike become one word, with the highest frequency and all the types. `words` has its first
    spelling; iterating gives the others too.
    """

    def __init__(self, terms: Iterable[TermLike] = (), fold_digits: bool = True, variants: str = "") -> None:
        self.fold_digits, self.variants = fold_digits, variants
        self.words: list[str] = []
        self.frequencies = np.zeros(0, np.int64)
        self.types: dict[int, tuple[str, ...]] = {}
        self.other_spellings: dict[str, int] = {}
        self._add(terms)

    def merged(self, terms: Iterable[TermLike]) -> "Lexicon":
        """A copy with more terms. Every word keeps its index."""
        lexicon = Lexicon((), self.fold_digits, self.variants)
        lexicon.words, lexicon.frequencies, lexicon.types = self.words, self.frequencies, dict(self.types)
        lexicon.other_spellings = dict(self.other_spellings)
        lexicon._add(terms)
        return lexicon

    def _add(self, terms: Iterable[TermLike]) -> None:
        if isinstance(terms, str | Mapping):
            raise TypeError("Give a list of words or of (word, frequency, types). `read_terms` reads a file.")
        rows = list(map(_as_row, terms))
        known = len(self)
        self._index(self.words + [row[0] for row in rows])
        kept, merged_into = np.unique(self.trie.first_equal, return_inverse=True)
        if len(kept) < len(self):
            for index in np.flatnonzero(self.trie.first_equal != np.arange(len(self))).tolist():
                if self.words[index] != self.words[self.trie.first_equal[index]]:
                    self.other_spellings[self.words[index]] = int(merged_into[index])
            self.words = [self.words[index] for index in kept.tolist()]
            self.trie.renumber(merged_into)
        self.frequencies = np.pad(self.frequencies, (0, len(kept) - known))
        np.maximum.at(self.frequencies, merged_into[known:], np.array([row[1] for row in rows], np.int64))
        for index, row in zip(merged_into[known:].tolist(), rows, strict=True):
            if row[2]:
                names = (row[2],) if isinstance(row[2], str) else row[2]
                self.types[index] = tuple(dict.fromkeys([*self.types_of(index), *names]))

    def to_columns(self) -> dict[str, object]:
        """The lexicon as JSON values."""
        return {
            "words": self.words,
            "frequencies": self.frequencies.tolist(),
            "types": [[index, *names] for index, names in sorted(self.types.items())],
            "other_spellings": self.other_spellings,
            "variants": list(
                map(ord, self.variants)
            ),  # as numbers, which no search for a text's character finds
        }

    @classmethod
    def from_columns(
        cls,
        words: list[str],
        frequencies: list[int],
        types: list[list],
        other_spellings: dict[str, int],
        variants: Sequence[int] = (),
    ) -> "Lexicon":
        lexicon = cls(variants="".join(map(chr, variants)))
        lexicon._index(words)
        lexicon.frequencies, lexicon.other_spellings = np.array(frequencies, np.int64), other_spellings
        lexicon.types = {index: tuple(names) for index, *names in types}
        return lexicon

    def __getstate__(self) -> dict[str, object]:
        # `datasets` pickles a tokenizer to fingerprint it, and is slow on a long list of strings.
        return {**vars(self), "words": json.dumps(self.words)}

    def __setstate__(self, state: dict[str, str]) -> None:
        vars(self).update(state, words=json.loads(state["words"]))

    def _index(self, words: list[str]) -> None:
        codes, bounds = join_codes(words)
        lengths = np.diff(bounds) - 1
        for index in np.flatnonzero((lengths < 1) | (lengths > MAX_WORD_LENGTH)):
            raise ValueError(
                f"The lexicon word {words[index][:20]!r} has {lengths[index]} characters; "
                f"a word may have 1 to {MAX_WORD_LENGTH}. Remove or shorten it."
            )
        self.words = words
        self.trie = Trie(self.fold(codes), bounds)

    def fold(self, codes: np.ndarray) -> np.ndarray:
        return fold(codes, self.fold_digits, self.variants)

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[tuple[str, int, tuple[str, ...]]]:
        yield from zip(
            self.words, self.frequencies.tolist(), map(self.types_of, range(len(self))), strict=True
        )
        for word, index in self.other_spellings.items():
            yield word, int(self.frequencies[index]), self.types_of(index)

    def types_of(self, index: int) -> tuple[str, ...]:
        return self.types.get(index, ())

    def indices_of(self, words: list[str]) -> np.ndarray:
        """Give each word's index, or -1."""
        codes, bounds = join_codes(words)
        matches = self.match(codes)
        owners = bounds.searchsorted(matches.starts, "right") - 1
        whole = matches.lengths == np.diff(bounds)[owners] - 1
        indices = np.full(len(words), -1)
        indices[owners[whole]] = matches.words[whole]
        return indices

    def match(self, codes: np.ndarray) -> Matches:
        """Find every word in texts that `join_codes` laid out."""
        return self.trie.find(self.fold(codes))

    def find(self, text: str) -> list[Piece]:
        """List every occurrence of every word, in text order."""
        return next(self.find_all([text]))

    def find_all(self, texts: Iterable[str]) -> Iterator[list[Piece]]:
        """Yield `find` of each text. Much faster than one call a text."""
        for chunk in in_chunks(texts):
            codes, bounds = join_codes(chunk)
            matches = self.match(codes)
            order = matches.starts.argsort(kind="stable")
            yield from _by_text(Matches(*(column[order] for column in matches)), bounds)

    def count(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Count each word in joined texts: all its occurrences, and those that no longer match covers."""
        starts, lengths, words = self.match(codes)
        ends = starts + lengths
        reach = np.zeros(len(codes) + 1, np.int64)  # [i + 1]: the furthest end of a match from i
        np.maximum.at(reach, starts + 1, ends)
        uncovered = (ends == reach[starts + 1]) & (ends > np.maximum.accumulate(reach)[starts])
        return np.bincount(words, minlength=len(self)), np.bincount(words[uncovered], minlength=len(self))

    def best_path(self, codes: np.ndarray) -> Matches:
        """Cut joined texts into their likeliest sequence of words, in text order.

        A word costs the negative log of its share of all frequencies. A character that is no word has the
        index -1 and costs more than any word.
        """
        starts, lengths, words = self.match(codes)
        unknown_cost = float(np.log(self.frequencies.sum() + UNLISTED_FREQUENCY * (len(self) + 1)))
        frequencies = self.frequencies[words]
        costs = unknown_cost - np.log1p(np.where(frequencies > 0, frequencies, UNLISTED_FREQUENCY))
        # Scores are savings over leaving characters unknown, so only the matches need a visit.
        # They are whole numbers, so that a tie falls the same way whatever text came before.
        savings = (1000 * (lengths * unknown_cost - costs)).round().astype(np.int64)
        order = np.argsort(starts + lengths, kind="stable")
        best, last = [0], [-1]  # for each prefix of the text: its score and its path's last match
        for match, start, end, saving in zip(
            order.tolist(), *(column[order].tolist() for column in (starts, starts + lengths, savings)),
            strict=True,
        ):  # fmt: skip
            if gap := end + 1 - len(best):
                best += [best[-1]] * gap
                last += [last[-1]] * gap
            if best[start] + saving > best[end]:
                best[end], last[end] = best[start] + saving, match
        path, match, start_of = [], last[-1], starts.tolist()
        while match >= 0:
            path.append(match)
            match = last[start_of[match]]
        length_at, word_at = np.ones(len(codes), np.int64), np.full(len(codes), -1)
        length_at[starts[path]], word_at[starts[path]] = lengths[path], words[path]
        ends = np.maximum.accumulate(np.arange(len(codes)) + length_at)
        piece_starts = np.flatnonzero(np.diff(ends, prepend=0))
        return Matches(piece_starts, length_at[piece_starts], word_at[piece_starts])

    def segment_all(self, texts: Iterable[str]) -> Iterator[list[Piece]]:
        """Yield the best path of each text."""
        for chunk in in_chunks(texts):
            codes, bounds = join_codes(chunk)
            for pieces in _by_text(self.best_path(codes), bounds):
                yield pieces[:-1]  # the last piece is the separator

    def segment(self, text: str) -> list[Piece]:
        return next(self.segment_all([text]))
