"""From texts to the model's features, as arrays. It needs neither torch nor transformers."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from .alignment import PAD_ID
from .folding import join_codes
from .lexicon import Lexicon, TermLike
from .vocabulary import LINE_ENDS, Vocabulary

ENTRY_FEATURES = ("set_slots", "set_word_ids", "set_weights")  # one value an entry; the rest, one a character
PADDING = {"input_ids": PAD_ID, "labels": -100, "special_tokens_mask": 1}  # the rest are padded with 0
CHARACTER_FEATURES = (*PADDING, "attention_mask", "bigram_ids", "segment_ids", "segment_starts")


@dataclass
class Featurizer:
    vocabulary: Vocabulary
    count_exponent: float
    segmented: bool

    def exact_lexicon(self, terms: Iterable[TermLike]) -> Lexicon:
        """A matcher for users' own terms, in which 1型 is not 2型."""
        return Lexicon(terms, False, self.vocabulary.lexicon.variants.removesuffix(LINE_ENDS))

    def joined(self, texts: list[str]) -> tuple[dict[str, np.ndarray], np.ndarray]:
        """Give the features of the texts as one, each followed by a separator, and where each starts."""
        codes, bounds = join_codes(texts)
        features = {
            "input_ids": codes.astype(np.int64),
            "attention_mask": np.ones(len(codes), np.int64),
            "bigram_ids": self.vocabulary.bigram_ids(codes),
        }
        if self.segmented:
            features["segment_ids"], features["segment_starts"] = self.vocabulary.segments(codes)
        entries = self.vocabulary.entries(codes, self.count_exponent)
        return features | dict(zip(ENTRY_FEATURES, entries, strict=True)), bounds

    def features(self, texts: list[str]) -> dict[str, list[np.ndarray]]:
        """Give each feature as one array a text."""
        joined, bounds = self.joined(texts)
        entry_bounds = joined["set_slots"].searchsorted(4 * bounds)
        joined["set_slots"] -= (4 * bounds[:-1]).repeat(np.diff(entry_bounds))
        # Leave out each separator, and its four empty sets.
        characters = [slice(start, after - 1) for start, after in pairwise(bounds.tolist())]
        entries = [slice(start, after - 4) for start, after in pairwise(entry_bounds.tolist())]
        return {
            name: [values[part] for part in (entries if name in ENTRY_FEATURES else characters)]
            for name, values in joined.items()
        }

    def batch(self, texts: list[str]) -> dict[str, np.ndarray]:
        """Give each feature as one padded array."""
        features = self.features(texts).items()
        return {name: rows[0][None] if len(rows) == 1 else stack(name, rows) for name, rows in features}


def stack(name: str, rows: Sequence, min_width: int = 0) -> np.ndarray:
    shape = [len(rows), max([min_width, *map(len, rows)]), *([2] if name == "offset_mapping" else [])]
    stacked = np.full(shape, PADDING.get(name, 0), np.float32 if name == "set_weights" else np.int64)
    for target, row in zip(stacked, rows, strict=True):
        if len(row):
            target[: len(row)] = np.asarray(row)
    return stacked
