"""Which words resemble the known mentions. Where only those are marked, the other words are plain text."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import mean
from typing import NamedTuple

import numpy as np

from datasets_scripts.records import Record
from modeling_softlexicon.tags import Span
from softlexicon.evaluation.scoring import spans_of
from softlexicon.lexicons.characters import simplify
from softlexicon.lexicons.defaults import default_lexicon
from softlexicon.training.examples import flags, stretches_of
from tokenization_lexicon.folding import fold_text
from tokenization_lexicon.lexicon import Lexicon

LEAST_SHARE = 0.08  # of a word's occurrences inside mentions
PRIOR_OCCURRENCES = 3  # a rarer word is judged mostly by its characters
LEAST_TYPE_SHARE = 0.35  # of the words of a type in the medical lexicon
ENOUGH_REVIEWED = 0.2  # of the characters, as plain text, to learn what is no entity
SITE, SYMPTOM = "Ana", "Sym"  # types of the medical lexicon

_LATIN = re.compile("[a-z0]{2}")


class Word(NamedTuple):
    start: int
    end: int
    text: str  # folded
    types: tuple[str, ...]


class Segmenter:
    """Cuts by the default lexicon, whatever the model's, and never inside a Latin word or a number."""

    def __init__(self) -> None:
        self.lexicon = Lexicon(default_lexicon())

    def __call__(self, texts: Iterable[str]) -> Iterator[list[Word]]:
        folded = [fold_text(simplify(text)) for text in texts]
        for text, pieces in zip(folded, self.lexicon.segment_all(folded), strict=True):
            words: list[Word] = []
            for start, end, index in pieces:
                if start and _LATIN.match(text, start - 1):
                    start, index = words.pop().start, -1
                words.append(Word(start, end, text[start:end], self.lexicon.types_of(index)))
            yield words

    def with_sites_apart(self, texts: list[list[Word]]) -> list[list[Word]]:
        """Part a symptom after the site that opens it, as 腹 opens 腹痛."""
        parts = {}
        for text in {word.text for words in texts for word in words if word.types == (SYMPTOM,)}:
            found = self.lexicon.find(text[:-1])
            parts[text] = max(
                (end for at, end, index in found if not at and SITE in self.lexicon.types_of(index)),
                default=0,
            )

        def parted(word: Word) -> list[Word]:
            if not (length := parts.get(word.text)):
                return [word]
            middle = word.start + length
            return [
                Word(word.start, middle, word.text[:length], (SITE,)),
                Word(middle, word.end, word.text[length:], ()),
            ]

        return [[part for word in words for part in parted(word)] for words in texts]


def _with_marks(
    texts: Sequence[list[Word]], mentions: Sequence[Iterable[Span]]
) -> Iterator[tuple[Word, bool]]:
    for words, spans in zip(texts, mentions, strict=True):
        inside = {place for start, end, _ in spans for place in range(start, end)}
        yield from ((word, word.start in inside) for word in words)


def marked_types(texts: Sequence[list[Word]], mentions: Sequence[Iterable[Span]]) -> set[str]:
    """The types of the medical lexicon whose words often lie in the mentions."""
    seen, marked = defaultdict[str, set[str]](set), defaultdict[str, set[str]](set)
    for word, is_marked in _with_marks(texts, mentions):
        for name in word.types:
            seen[name].add(word.text)
            marked[name].update([word.text] * is_marked)
    return {name for name in seen if len(marked[name]) > LEAST_TYPE_SHARE * len(seen[name])}


def lookalikes(texts: Sequence[list[Word]], mentions: Sequence[Iterable[Span]]) -> Iterator[np.ndarray]:
    """Flag each text's characters that may belong to a mention, marked or not."""
    seen, marked = Counter[str](), Counter[str]()
    for word, is_marked in _with_marks(texts, mentions):
        seen[word.text] += 1
        marked[word.text] += is_marked
    shares = defaultdict[str, list[float]](lambda: [LEAST_SHARE + 0.02])  # of the words that hold a character
    for text, count in seen.items():
        for character in set(text):
            shares[character].append(marked[text] / count)
    by_character = {character: sum(own) / len(own) for character, own in shares.items()}

    def share(text: str) -> float:
        prior = mean(by_character[character] for character in text)
        return (marked[text] + PRIOR_OCCURRENCES * prior) / (seen[text] + PRIOR_OCCURRENCES)

    likely, types = {text for text in seen if share(text) > LEAST_SHARE}, marked_types(texts, mentions)
    for words, spans in zip(texts, mentions, strict=True):
        alike = [word[:2] for word in words if word.text in likely or types.intersection(word.types)]
        yield flags([*alike, *(span[:2] for span in spans)], words[-1].end if words else 0)


def open_stretches(records: Sequence[Record]) -> list[list[list[int]]]:
    """Give each record's unreviewed stretches, or only their lookalikes if nearly all is unreviewed.

    A model that saw no plain text would take everything for an entity.
    """
    mentions = [spans_of(record) for record in records]
    stretches, plain = [record.get("unreviewed", []) for record in records], 0
    for record, spans, own in zip(records, mentions, stretches, strict=True):
        plain += int((~flags([*own, *(span[:2] for span in spans)], len(record["text"]))).sum())
    if not any(stretches) or plain >= ENOUGH_REVIEWED * sum(len(record["text"]) for record in records):
        return stretches
    alike = lookalikes(list(Segmenter()(record["text"] for record in records)), mentions)
    return [stretches_of(marks & flags(own, len(marks))) for marks, own in zip(alike, stretches, strict=True)]
