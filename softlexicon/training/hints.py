"""Temporary typed words, which teach a model to heed the words that users add later. They are never saved."""

import copy
import random
from collections.abc import Sequence

from datasets_scripts.records import Record
from modeling_softlexicon.tags import Span, keep_longest
from softlexicon.training.nesting import holds
from tokenization_lexicon.lexicon import MAX_WORD_LENGTH, Lexicon
from tokenization_lexicon.tokenization_lexicon import LexiconTokenizer

CHARACTERS_PER_INVENTION = 100


class Hints:
    """A tokenizer that also knows half of the training mentions, and invented terms, typed with their labels.

    The model soon finds the real mentions unaided, so they show only when to doubt a word. The invented terms
    become entities wherever no longer one covers them, and nothing but their type gives them away.
    """

    def __init__(self, tokenizer: LexiconTokenizer, records: Sequence[Record], chance: random.Random) -> None:
        mentions = [
            (record["text"], entity["start"], entity["end"], entity["label"])
            for record in records
            for entity in record["entities"]
            if entity["end"] - entity["start"] < MAX_WORD_LENGTH - 10
        ]
        real = sorted({(text[start:end], 0, (label,)) for text, start, end, label in mentions})
        known = Lexicon(real)
        count = sum(len(record["text"]) for record in records) // CHARACTERS_PER_INVENTION if mentions else 0
        invented = Lexicon(
            _invent(*chance.choice(mentions), chance.choice(mentions)[3], chance) for _ in range(count)
        )
        is_new = known.indices_of(invented.words) < 0
        self.invented = Lexicon(
            (word, 0, types[:1])
            for (word, _, types), new in zip(invented, is_new, strict=False)
            if new and len(word) > 1
        )
        self.tokenizer = copy.copy(tokenizer)
        self.tokenizer.add_words([*chance.sample(real, len(real) // 2), *self.invented])

    def relabel(self, text: str, spans: list[Span]) -> list[Span]:
        found = [
            (start, end, self.invented.types_of(index)[0]) for start, end, index in self.invented.find(text)
        ]
        outermost = keep_longest([*spans, *found])
        if len(spans) == len(keep_longest(spans)):
            return outermost
        real = set(outermost).intersection(spans)
        return outermost + [span for span in spans if any(holds(outer, span) for outer in real)]


def _invent(text: str, start: int, end: int, label: str, other_label: str, chance: random.Random) -> tuple:
    """Stretch a mention, or take any piece of its text."""
    if chance.random() < 0.5:
        start, end = max(start - chance.randint(0, 3), 0), end + chance.randint(0, 3)
        return text[start:end], 0, (chance.choice([label, other_label]),)
    start = chance.randrange(len(text))
    return text[start : start + chance.randint(2, 8)], 0, (other_label,)
