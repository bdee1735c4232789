"""Starting vectors for characters, bigrams and words: trained with gensim, and matched to a table's rows."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from multiprocessing.pool import ThreadPool
from typing import Generic, TypeVar

import numpy as np

from softlexicon.lexicons.characters import simplify
from softlexicon.lexicons.vector_files import Vectors
from tokenization_lexicon.folding import fold_text
from tokenization_lexicon.vocabulary import Vocabulary

SIZE_SETTINGS = {"characters": "character_size", "bigrams": "bigram_size", "words": "word_size"}
ENOUGH_TOKENS = 8_000_000  # a large text needs fewer passes
SENTENCE_LIMIT = 10_000  # gensim ignores the rest of a longer sentence

Item = TypeVar("Item")


@dataclass
class Repeatable(Generic[Item]):
    """A stream that can be read again."""

    start: Callable[[], Iterator[Item]]

    def __iter__(self) -> Iterator[Item]:
        return self.start()


def _tokens(table: str, texts: Iterable[str], vocabulary: Vocabulary) -> Iterator[list[str]]:
    def pieces() -> Iterator[str]:
        for text in map(vocabulary.fold_text, texts):
            yield from (text[start : start + SENTENCE_LIMIT] for start in range(0, len(text), SENTENCE_LIMIT))

    if table == "characters":
        return map(list, pieces())
    if table == "bigrams":
        return (list(map(str.__add__, text, text[1:])) for text in pieces())
    paths = vocabulary.lexicon.segment_all(pieces())
    return ([text[start:end] for start, end, _ in path] for text, path in zip(pieces(), paths, strict=True))


def passes_over(tokens: int, epochs: int) -> int:
    return min(epochs, math.ceil(ENOUGH_TOKENS / tokens))


def train_vectors(
    sizes: Mapping[str, int], texts: Iterable[str], vocabulary: Vocabulary, epochs: int, seed: int
) -> dict[str, Vectors]:
    """Run skip-gram over `texts`, read several times, for each table. Only the vocabulary's items come back.

    One worker is repeatable, so it is the tables that share the cores.
    """
    jobs = [(table, texts, vocabulary, size, epochs, seed) for table, size in sizes.items()]
    with ThreadPool(len(SIZE_SETTINGS)) as pool:  # unlike an executor, it lets Ctrl-C through at once
        return dict(zip(sizes, pool.starmap(_skip_gram, jobs), strict=True))


def _skip_gram(
    table: str, texts: Iterable[str], vocabulary: Vocabulary, size: int, epochs: int, seed: int
) -> Vectors:
    from gensim.models import Word2Vec

    sentences = Repeatable(lambda: _tokens(table, texts, vocabulary))
    model = Word2Vec(vector_size=size, sg=1, min_count=2, seed=seed, workers=1)
    model.build_vocab(sentences)
    if len(model.wv) > 1:
        passes = passes_over(model.corpus_total_words, epochs)
        model.train(sentences, total_examples=model.corpus_count, epochs=passes)
    keys = sorted(set(vocabulary.row_names()[table]) & model.wv.key_to_index.keys())
    return Vectors(keys, model.wv.vectors[[model.wv.key_to_index[key] for key in keys]])


def match_rows(names: list[str], vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows that `vectors` covers, and their vectors. Of keys that fold alike, the first counts."""
    backwards = list(enumerate(map(fold_text, vectors.keys)))[::-1]
    places = {simplify(key): place for place, key in backwards}  # a traditional key serves if no other does
    places |= {key: place for place, key in backwards}
    rows = [row for row, name in enumerate(names) if name in places]
    return np.array(rows, np.int64), vectors.values[[places[names[row]] for row in rows]]
