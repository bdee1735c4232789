"""What a tokenizer knows: characters, bigrams, the lexicon with its counts, and the row of each vector."""

import hashlib
import json
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from .folding import fold_text, join_codes, to_codes
from .lexicon import Lexicon, TermLike, in_chunks
from .lexicon_kernels import AVAILABLE as HAS_KERNELS
from .lexicon_kernels import entries as compiled_entries
from .lexicon_kernels import hash_table
from .lexicon_kernels import look_up as compiled_look_up
from .trie import CODE_BITS, look_up
from .variants import usual_variants
from .word_sets import FIRST_TYPE_ROW, SHARED_ROW, Entries, weigh

FORMAT_VERSION = 2
SPARE_CHARACTER_ROWS = 2048  # shared out among unseen characters, so that later training can learn them
LINE_ENDS = "\n,\r,"  # read as commas, since much labelled text has none
MIN_WORD_OCCURRENCES = 2  # for a vector of its own
ADDED_WORD_COUNT = 25


def bigram_keys(folded: np.ndarray) -> np.ndarray:
    """Key the pair that each character starts."""
    keys = folded.astype(np.int64) << CODE_BITS
    keys[:-1] |= folded[1:]
    return keys


@dataclass(frozen=True, eq=False)
class Vocabulary:
    """Characters and bigrams are folded and sorted. `counts` and `rows` have a value for each lexicon word.

    The bigrams are those inside the words that have vectors, so none is stored because a text held it.
    Word rows run: NONE, the shared vector, the types, the latest texts' words, `idle_words` others.
    """

    characters: list[str] = field(default_factory=list)
    bigrams: list[str] = field(default_factory=list)
    word_types: list[str] = field(default_factory=list)
    lexicon: Lexicon = field(default_factory=Lexicon)
    counts: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    rows: np.ndarray = field(default_factory=lambda: np.zeros(0, np.int64))
    idle_words: int = 0

    _bigram_keys: np.ndarray = field(init=False)
    _type_flags: np.ndarray = field(init=False)  # [typed words + 1, types]; the first row has no flag
    _type_flags_row: np.ndarray = field(init=False)

    def __post_init__(self) -> None:
        typed = self.lexicon.types
        flags = np.zeros((len(typed) + 1, len(self.word_types)), bool)
        for row, names in enumerate(typed.values(), 1):
            flags[row, [self.word_types.index(name) for name in names]] = True
        flags_row = np.zeros(len(self.lexicon), np.int32)
        flags_row[list(typed)] = np.arange(1, len(flags))
        keys = bigram_keys(to_codes("".join(self.bigrams)))[::2].copy()
        vars(self).update(_bigram_keys=keys, _type_flags=flags, _type_flags_row=flags_row)

    @cached_property
    def _hash_tables(self) -> tuple[np.ndarray, np.ndarray]:
        return hash_table(self._bigram_keys), hash_table(self.lexicon.trie.edges)

    def __getstate__(self) -> dict[str, object]:
        # `datasets` fingerprints the pickle, which must not change with use.
        return {name: value for name, value in vars(self).items() if name != "_hash_tables"}

    def fold_text(self, text: str) -> str:
        return fold_text(text, variants=self.lexicon.variants)

    def bigram_ids(self, codes: np.ndarray) -> np.ndarray:
        keys = bigram_keys(self.lexicon.fold(codes))
        return (
            compiled_look_up(self._hash_tables[0], keys) if HAS_KERNELS else look_up(self._bigram_keys, keys)
        )

    def entries(self, codes: np.ndarray, count_exponent: float) -> Entries:
        if HAS_KERNELS:
            trie, types = (
                (self._hash_tables[1], self.lexicon.trie.word_at),
                (self._type_flags, self._type_flags_row),
            )
            return Entries(
                *compiled_entries(
                    self.lexicon.fold(codes), *trie, self.rows, self.counts, float(count_exponent), *types
                )
            )
        matches = self.lexicon.match(codes)
        z = (1.0 + self.counts.take(matches.words)) ** count_exponent
        flags = self._type_flags.take(self._type_flags_row.take(matches.words), axis=0)
        return weigh(matches, self.rows.take(matches.words), z, flags, len(codes))

    def segments(self, codes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each character, the row of its word on the best path, and whether it starts that word."""
        starts, lengths, words = self.lexicon.best_path(codes)
        rows, is_start = np.full(len(words), SHARED_ROW), np.zeros(len(codes), np.int64)
        rows[words >= 0], is_start[starts] = self.rows[words[words >= 0]], 1
        return rows.repeat(lengths), is_start

    def character_rows(self) -> np.ndarray:
        """The row of each character of the Basic Multilingual Plane. The rest take `code % spare rows`."""
        folded = self.lexicon.fold(np.arange(0x10000))
        places = look_up(to_codes("".join(self.characters)), folded)
        return np.where(places, SPARE_CHARACTER_ROWS + places - 1, folded % SPARE_CHARACTER_ROWS)

    def row_names(self) -> dict[str, list[str]]:
        """Name every row of the three vector tables. Folded text names itself; the rest is in upper case."""
        own = np.flatnonzero(self.rows != SHARED_ROW)
        words = [self.lexicon.words[index] for index in own[self.rows[own].argsort()].tolist()]
        folded = self.fold_text("".join(words))
        ends = np.cumsum([len(word) for word in words], dtype=int).tolist()
        return {
            "characters": [*(f"SPARE {row}" for row in range(SPARE_CHARACTER_ROWS)), *self.characters],
            "bigrams": ["SHARED", *self.bigrams],
            "words": [
                "NONE",
                "SHARED",
                *(f"TYPE {name}" for name in self.word_types),
                *(folded[end - len(word) : end] for word, end in zip(words, ends, strict=True)),
            ],
        }

    def layout(self) -> dict[str, int | str]:
        """The config values of a model that fits. Adding words changes none of them."""
        names = self.row_names()
        return {
            "character_rows": len(names["characters"]),
            "spare_character_rows": SPARE_CHARACTER_ROWS,
            "bigram_rows": len(names["bigrams"]),
            "word_rows": len(names["words"]),
            "first_word_row": FIRST_TYPE_ROW + len(self.word_types),
            "tokenizer_fingerprint": hashlib.sha256(json.dumps(names).encode()).hexdigest()[:16],
        }

    def with_words(self, terms: Iterable[TermLike]) -> "Vocabulary":
        """Add words that have no vector of their own, with a count that lets them matter."""
        added = Lexicon(terms)
        for index, names in added.types.items():
            for name in set(names).difference(self.word_types):
                raise ValueError(
                    f"The word {added.words[index]!r} has the type {name!r}, which this model never learned. "
                    f"Use one of: {', '.join(self.word_types) or 'no type'}."
                )
        grown = self._with_lexicon(added, self.word_types)
        indices = grown.lexicon.indices_of(added.words)
        grown.counts[indices] = np.maximum(grown.counts[indices], ADDED_WORD_COUNT)
        return grown

    def _with_lexicon(self, terms: Iterable[TermLike], word_types: Iterable[str]) -> "Vocabulary":
        lexicon = self.lexicon.merged(terms)
        word_types = list(dict.fromkeys([*word_types, *sorted(set().union(*lexicon.types.values()))]))
        counts, rows = np.zeros(len(lexicon), np.int64), np.full(len(lexicon), SHARED_ROW)
        counts[: len(self.counts)], rows[: len(self.rows)] = self.counts, self.rows
        return replace(self, word_types=word_types, lexicon=lexicon, counts=counts, rows=rows)

    def _with_variants(self, variants: str) -> "Vocabulary":
        """Fold the script too. Words that then fold alike become one."""
        lexicon = Lexicon(self.lexicon, variants=variants)
        places = lexicon.indices_of(self.lexicon.words)
        counts, rows = np.zeros(len(lexicon), np.int64), np.full(len(lexicon), SHARED_ROW)
        np.add.at(counts, places, self.counts)
        np.maximum.at(rows, places, self.rows)
        return replace(self, lexicon=lexicon, counts=counts, rows=rows)

    def extended(
        self,
        texts: Iterable[str],
        lexicon: Iterable[TermLike] = (),
        word_types: Iterable[str] = (),
        words_with_vectors: Iterable[str] = (),
        characters_with_vectors: Iterable[str] = (),
    ) -> "Vocabulary":
        """Add terms, and what one pass over `texts` finds. Rows are numbered anew."""
        words_with_vectors = list(words_with_vectors)
        start = self if self.lexicon.variants else self._with_variants(usual_variants() + LINE_ENDS)
        grown = start._with_lexicon([*lexicon, *words_with_vectors], [*self.word_types, *word_types])
        occurrences, counts = np.zeros_like(grown.counts), grown.counts
        characters = set(grown.fold_text("".join([*self.characters, *characters_with_vectors])))
        for chunk in in_chunks(texts):
            every, uncovered = grown.lexicon.count(join_codes(chunk)[0])
            occurrences += every
            counts += uncovered
            characters.update(grown.fold_text("".join(chunk)))

        has_vector = (grown.rows != SHARED_ROW) | (occurrences >= MIN_WORD_OCCURRENCES)
        has_vector[grown.lexicon.indices_of(words_with_vectors)] = True
        active, idle = (np.flatnonzero(has_vector & used) for used in (occurrences > 0, occurrences == 0))
        rows = np.full(len(counts), SHARED_ROW)
        rows[np.append(active, idle)] = FIRST_TYPE_ROW + len(grown.word_types) + np.arange(has_vector.sum())
        seen = np.flatnonzero(has_vector & (counts + occurrences > 0)).tolist()
        words = [grown.fold_text(grown.lexicon.words[index]) for index in seen]
        return replace(
            grown,
            characters=sorted(character for character in characters if character <= "\uffff"),
            bigrams=sorted({word[at : at + 2] for word in words for at in range(len(word) - 1)}),
            rows=rows,
            idle_words=len(idle),
        )

    def save(self, path: Path) -> None:
        content = {
            "format_version": FORMAT_VERSION,
            "characters": self.characters,
            "bigrams": self.bigrams,
            "word_types": self.word_types,
            "lexicon": self.lexicon.to_columns(),
            "counts": self.counts.tolist(),
            "rows": self.rows.tolist(),
            "idle_words": self.idle_words,
        }
        text = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
        path.write_text(text, "utf-8", "backslashreplace")

    @classmethod
    def load(cls, path: Path) -> "Vocabulary":
        try:
            content = json.loads(path.read_bytes())
            if (version := content.pop("format_version")) <= FORMAT_VERSION:
                arrays = {name: np.array(content[name], np.int64) for name in ("counts", "rows")}
                if any(len(array) != len(content["lexicon"]["words"]) for array in arrays.values()):
                    raise ValueError("its columns differ in length")
                return cls(**content | arrays | {"lexicon": Lexicon.from_columns(**content["lexicon"])})
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} is damaged ({error}). Copy the model again.") from error
        raise ValueError(f"{path} has format {version}, from a later release. Upgrade softlexicon.")
