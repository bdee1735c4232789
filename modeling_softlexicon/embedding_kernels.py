"""The compiled twin of `LexiconEmbeddings.forward`, for tagging."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from .compiling import compiled

JOINED_FEATURES = ("input_ids", "bigram_ids", "set_slots", "set_word_ids", "set_weights")
TABLE_NAMES = ("characters", "bigrams", "words")
NO_TABLE = np.zeros((1, 0), np.float32)


class Tables(NamedTuple):
    """The vectors of a model that has neither BERT nor segments. `vectors` holds the tables in use."""

    vectors: Mapping[str, np.ndarray]
    character_rows: np.ndarray
    spare_rows: int

    def embed(self, features: Mapping[str, np.ndarray], bounds: np.ndarray) -> np.ndarray:
        """Turn the featurizer's joined features into [rows, width, size]."""
        tables = tuple(self.vectors.get(name, NO_TABLE) for name in TABLE_NAMES)
        arrays = tuple(features[name] for name in JOINED_FEATURES)
        return _embed(bounds, arrays, tables, self.character_rows, self.spare_rows)


@compiled
def _embed(
    bounds: np.ndarray,
    features: tuple[np.ndarray, ...],
    tables: tuple[np.ndarray, ...],
    character_rows: np.ndarray,
    spare_rows: int,
) -> np.ndarray:
    codes, bigram_ids, slots, word_ids, weights = features
    characters, bigrams, words = tables
    lengths = np.diff(bounds) - 1
    sets_column = characters.shape[1] + bigrams.shape[1]
    inputs = np.zeros((len(lengths), lengths.max(), sets_column + 4 * words.shape[1]), np.float32)

    def add(row: int, step: int, column: int, table: np.ndarray, index: int, weight: np.float32) -> None:
        if table.shape[1] and not 0 <= index < len(table):  # compiled code would read past the end
            raise ValueError("An id has no vector, so the model's files are damaged. Copy the model again.")
        for offset in range(np.uint64(table.shape[1])):  # unsigned indices let this loop vectorize
            inputs[row, step, np.uint64(column) + offset] += weight * table[index, offset]

    entry, whole = 0, np.float32(1)
    for row, length in enumerate(lengths):
        entry += 4 if row else 0  # the separator's empty sets
        for step in range(length):
            place = bounds[row] + step
            code = codes[place]
            index = character_rows[code] if code < len(character_rows) else code % spare_rows
            add(row, step, 0, characters, index, whole)
            add(row, step, characters.shape[1], bigrams, bigram_ids[place], whole)
            while slots[entry] >> 2 == place:
                column = sets_column + (slots[entry] & 3) * words.shape[1]
                add(row, step, column, words, word_ids[entry], weights[entry])
                entry += 1
    return inputs
