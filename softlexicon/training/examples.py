"""From records to the batches that the model trains on."""

import math
import random
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

import numpy as np
import torch
from datasets import Dataset

from modeling_softlexicon.sentences import sentence_ends
from modeling_softlexicon.tags import keep_longest, spans_to_tags, tags_to_spans
from modeling_softlexicon.windows import cut
from softlexicon.evaluation.scoring import spans_of
from softlexicon.training.hints import Hints
from softlexicon.training.recipes import Recipe

Records = Iterable[Mapping[str, Any]]
Segment = tuple[str, list[int]]  # a text and its label ids

HINT_LEXICONS = 3


def segments(records: Records, label_ids: dict[str, int], length: int) -> Iterator[Segment]:
    """Cut records to about `length`, at sentence ends where possible and never inside an entity."""
    for record in records:
        text = record["text"]
        tags = spans_to_tags(keep_longest(spans_of(record)), len(text))
        clean_cuts = [end for end in sentence_ends(text) if end < len(text) and tags[end][0] != "I"]
        start = 0
        for window in cut(len(text), length, clean_cuts):
            end = window.core_end
            if end < window.end and window.core_end - window.core_start == length:
                end = _after_clause(text, end, window.end)
            while end < len(text) and tags[end][0] == "I":
                end += 1
            if end > start:
                yield text[start:end], [label_ids[tag] for tag in tags[start:end]]
                start = end


def _after_clause(text: str, start: int, limit: int) -> int:
    return next((place + 1 for place in range(start - 1, limit) if text[place] in "，,；;。\n"), start)


def make_examples(
    gold: Records, taught: Records, label_ids: dict[str, int], recipe: Recipe
) -> tuple[Dataset, list[Segment]]:
    """An epoch holds every gold segment, and `teacher_share` times as many of the teachers', drawn afresh.

    Each example names a run of segments of like length in the pool, from which the collator draws one.
    """
    own = list(segments(gold, label_ids, recipe.segment_length))
    others = sorted(segments(taught, label_ids, recipe.segment_length), key=lambda segment: len(segment[0]))
    count, pool = min(len(others), math.ceil(recipe.teacher_share * len(own))), own + others
    firsts = [*range(len(own)), *(len(own) + number * len(others) // count for number in range(count))]
    lengths = [len(pool[first][0]) for first in firsts]
    return Dataset.from_dict({"first": firsts, "after": [*firsts[1:], len(pool)], "length": lengths}), pool


class Collator:
    """Tokenizes each batch as it is needed, `hint_share` of them with `Hints`.

    All chance comes from torch, whose state a resumed run restores.
    """

    def __init__(
        self,
        pool: list[Segment],
        tokenizer: Any,
        records: list,
        tags: list[str],
        hint_share: float,
        seed: int,
    ) -> None:
        # Not named `tokenizer`: `Trainer` would save that beside the trainee, which is no whole model.
        self.plain, self.pool, self.tags, self.hint_share = tokenizer, pool, tags, hint_share
        chance = random.Random(seed)
        self.hints = [Hints(tokenizer, records, chance) for _ in range(HINT_LEXICONS if hint_share else 0)]

    def __call__(self, examples: list[dict[str, Any]]) -> dict[str, torch.Tensor]:
        hint_draw, *draws = torch.rand(len(examples) + 1).tolist()
        numbers = [
            example["first"] + int(draw * (example["after"] - example["first"]))
            for example, draw in zip(examples, draws, strict=True)
        ]
        chosen = [self.pool[number] for number in numbers]
        texts, labels = [text for text, _ in chosen], [ids for _, ids in chosen]
        tokenizer = self.plain
        if hint_draw < self.hint_share:
            hints = self.hints[int(hint_draw / self.hint_share * len(self.hints))]
            tokenizer, labels = (
                hints.tokenizer,
                [self._hinted(hints, *row) for row in zip(texts, labels, strict=True)],
            )
        batch = tokenizer.batch(texts) | {"segments": np.array(numbers)}
        batch["labels"] = np.full_like(batch["input_ids"], -100)
        for row, ids in zip(batch["labels"], labels, strict=True):
            row[: len(ids)] = ids
        return {name: torch.from_numpy(array) for name, array in batch.items()}

    def _hinted(self, hints: Hints, text: str, labels: list[int]) -> list[int]:
        spans = hints.relabel(text, tags_to_spans(self.tags[index] for index in labels)[0])
        return [self.tags.index(tag) for tag in spans_to_tags(spans, len(text))]
