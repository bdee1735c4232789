"""Labels from typed term lists, where there is no labelled text.

A list lacks many terms, and its short ones also match inside other words. So only a match that stands clear
is taught, words that resemble the terms stay unknown, and the rest is plain text.
"""

import logging
import random
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

import numpy as np

from datasets_scripts.corpora.mixing import labels_of
from datasets_scripts.errors import InputError
from datasets_scripts.records import Entity, Record
from datasets_scripts.term_lists.words import Term
from modeling_softlexicon.tags import Span, keep_longest
from softlexicon.annotation.tagging import tag_records
from softlexicon.checkpoints.loading import SoftLexiconPipeline
from softlexicon.lexicons.characters import simplify
from softlexicon.training.examples import flags, stretches_of
from softlexicon.training.further import SURE
from softlexicon.training.lookalikes import SITE, SYMPTOM, Segmenter, Word, lookalikes, marked_types
from softlexicon.training.nesting import SpanIndex
from tokenization_lexicon.lexicon import Lexicon, Piece

LONG_MATCH = 6  # characters; such a match is seldom part of a longer term
KEPT_OCCURRENCES = 10  # of a term, about; other terms take the place of the rest

logger = logging.getLogger(__name__)


def label_by_lists(texts: list[str], terms: list[Term], start: SoftLexiconPipeline | None) -> list[Record]:
    """`start` is a model that trains further. A match inside one of its entities is not taught."""
    lexicon = Lexicon((simplify(term.word), 0, term.types) for term in terms)
    found = list(lexicon.find_all(map(simplify, texts)))
    segmenter = Segmenter()
    words = list(segmenter(texts))
    matches = list(map(_whole_words, found, words, [lexicon] * len(texts)))
    if marked_types(words, matches) & {SITE, SYMPTOM} == {SITE}:
        words = segmenter.with_sites_apart(words)
        matches = list(map(_whole_words, found, words, [lexicon] * len(texts)))
    records = [Record(text=text, entities=[]) for text in texts]
    predicted = list(tag_records(start, records)) if start else records
    for record, spans, alike, prediction in zip(
        records, matches, lookalikes(words, matches), predicted, strict=True
    ):
        sure = SpanIndex(
            (each["start"], each["end"], each["label"])
            for each in prediction["entities"]
            if each["score"] >= SURE
        )
        clear = [span for span in spans if span[2] and _stands_clear(span, alike, sure)]
        record["entities"] = [Entity(start=first, end=end, label=label) for first, end, label in clear]
        record["unreviewed"] = stretches_of(alike & ~flags((span[:2] for span in clear), len(alike)))
    _report(records, {name for term in terms for name in term.types})
    return records


def _whole_words(found: list[Piece], words: list[Word], lexicon: Lexicon) -> list[Span]:
    """The longest matches that cut no word. One that has several types gets no label."""
    bounds = {0, *(word.end for word in words)}
    typed = ((start, end, lexicon.types_of(index)) for start, end, index in found if {start, end} <= bounds)
    return keep_longest((start, end, types[0] if len(types) == 1 else "") for start, end, types in typed)


def _stands_clear(span: Span, alike: np.ndarray, predicted: SpanIndex) -> bool:
    start, end, _ = span
    entities = [other[:2] for other in predicted.overlapping(span)]
    if (start, end) in entities:
        return True
    if any(first < start or end < after for first, after in entities):
        return False
    has_neighbour = alike[max(start - 1, 0) : start].any() or alike[end : end + 1].any()
    return end - start >= LONG_MATCH or not has_neighbour


def _report(records: list[Record], types: set[str]) -> None:
    counts = Counter(entity["label"] for record in records for entity in record["entities"])
    if not counts:
        raise InputError(
            "No typed term occurs in the unlabelled text. Give text of the kind that the lists are for."
        )
    found = ", ".join(f"{label} {count:,}" for label, count in counts.most_common())
    logger.info(f"The term lists label {len(records):,} texts, with these mentions: {found}.")
    if missing := sorted(types - counts.keys()):
        logger.warning(
            f"No term of these types stands clear in the text, so they are not learned: {', '.join(missing)}."
        )


def with_terms_swapped(records: Sequence[Record], terms: Iterable[Term], seed: int) -> Iterator[Record]:
    """Put other terms of its type in most places of a frequent one, so that the whole list teaches."""
    chance, labels, choices = random.Random(seed), labels_of(records), defaultdict[str, list[str]](list)
    for word, _, types, _ in terms:
        if len(types) == 1 and types[0] in labels:
            choices[types[0]].append(word)
    counts = Counter(
        record["text"][each["start"] : each["end"]] for record in records for each in record["entities"]
    )
    for record in records:
        old, text, entities, done = record["text"], "", [], 0
        unknown, pieces = flags(record["unreviewed"], len(old)), []
        for entity in record["entities"]:
            word = old[entity["start"] : entity["end"]]
            if chance.random() * (KEPT_OCCURRENCES + counts[word]) > KEPT_OCCURRENCES:
                word = chance.choice(choices[entity["label"]])
            text += old[done : entity["start"]] + word
            entities.append(Entity(start=len(text) - len(word), end=len(text), label=entity["label"]))
            pieces += [unknown[done : entity["start"]], np.zeros(len(word), bool)]
            done = entity["end"]
        unreviewed = stretches_of(np.concatenate([*pieces, unknown[done:]]))
        yield Record(text=text + old[done:], entities=entities, unreviewed=unreviewed)
