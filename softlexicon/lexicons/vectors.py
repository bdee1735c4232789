"""Starting vectors for characters, bigrams and words: trained with gensim, or read from users' files."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from tokenization_lexicon.folding import fold_text
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH
from tokenization_lexicon.vocabulary import Vocabulary

SIZE_SETTINGS = {"characters": "character_size", "bigrams": "bigram_size", "words": "word_size"}
ENOUGH_TOKENS = 8_000_000  # a large text needs fewer passes
SENTENCE_LIMIT = 10_000  # gensim ignores the rest of a longer sentence


class Vectors(NamedTuple):
    keys: list[str]
    values: np.ndarray


@dataclass
class Repeatable:
    """A stream that can be read again."""

    start: Callable[[], Iterator[Any]]

    def __iter__(self) -> Iterator[Any]:
        return self.start()


def _tokens(table: str, texts: Iterable[str], vocabulary: Vocabulary) -> Iterator[list[str]]:
    def pieces() -> Iterator[str]:
        for text in map(fold_text, texts):
            yield from (text[start : start + SENTENCE_LIMIT] for start in range(0, len(text), SENTENCE_LIMIT))

    if table == "characters":
        return map(list, pieces())
    if table == "bigrams":
        return (list(map(str.__add__, text, text[1:])) for text in pieces())
    paths = vocabulary.lexicon.segment_all(pieces())
    return ([text[start:end] for start, end, _ in path] for text, path in zip(pieces(), paths, strict=True))


def train_vectors(
    table: str, texts: Iterable[str], vocabulary: Vocabulary, size: int, epochs: int, seed: int
) -> Vectors:
    """Run skip-gram over `texts`, read several times. Only the vocabulary's own items are returned."""
    from gensim.models import Word2Vec

    sentences = Repeatable(lambda: _tokens(table, texts, vocabulary))
    model = Word2Vec(vector_size=size, sg=1, min_count=2, seed=seed, workers=1)  # one worker is repeatable
    model.build_vocab(sentences)
    if len(model.wv) > 1:
        passes = min(epochs, math.ceil(ENOUGH_TOKENS / model.corpus_total_words))
        model.train(sentences, total_examples=model.corpus_count, epochs=passes)
    keys = sorted(set(vocabulary.row_names()[table]) & model.wv.key_to_index.keys())
    return Vectors(keys, model.wv.vectors[[model.wv.key_to_index[key] for key in keys]])


def read_vectors(path: PathLike) -> Vectors:
    """Read word2vec text, with or without its header line, word2vec binary, or gensim's own format."""
    from gensim.models import KeyedVectors
    from gensim.utils import SaveLoad

    with Path(path).open("rb") as file:
        first, second = file.readline(1 << 16), file.readline(1 << 16)
    try:
        if first.startswith(b"\x80"):  # a pickle
            loaded = SaveLoad.load(str(path))
            table = getattr(loaded, "wv", loaded)
        else:
            has_header = len(first.split()) == 2 and first.split()[1].isdigit()
            numbers = second.rstrip().split(b" ")[1:]
            is_text = bool(numbers) and not b"".join(numbers).translate(None, b"0123456789+-.eE")
            table = KeyedVectors.load_word2vec_format(
                path, binary=has_header and not is_text, no_header=not has_header, encoding="utf-8-sig"
            )
        kept = [row for row, key in enumerate(table.index_to_key) if key and len(key) <= MAX_WORD_LENGTH]
        return Vectors([table.index_to_key[row] for row in kept], table.vectors[kept])
    except Exception as error:  # gensim has no error class of its own
        raise InputError(
            f"{path} is not a file of vectors ({error}). Give word2vec text in UTF-8, word2vec binary, "
            "or a file that gensim saved."
        ) from error


def match_rows(names: list[str], vectors: Vectors) -> tuple[np.ndarray, np.ndarray]:
    """Give the rows that `vectors` covers, and their vectors. Of keys that fold alike, the first counts."""
    places = {fold_text(key): place for place, key in reversed(list(enumerate(vectors.keys)))}
    rows = [row for row, name in enumerate(names) if name in places]
    return np.array(rows, np.int64), vectors.values[[places[names[row]] for row in rows]]
