"""Labelling raw text with one teacher or several."""

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

import torch
from tqdm import tqdm

from datasets_scripts.errors import InputError
from datasets_scripts.files.lines import PathLike
from softlexicon.checkpoints.loading import load
from softlexicon.training.trainer import has_bfloat16


def load_teachers(models: list[PathLike], labels: list[str]) -> list[Any]:
    teachers = [load(model) for model in models]
    for model, teacher in zip(models, teachers, strict=True):
        if missing := sorted(set(labels) - set(teacher.model.crf.labels)):
            raise InputError(
                f"The teacher {model} does not know {', '.join(missing)}. Train it on these labels."
            )
        if teacher.model.bert and has_bfloat16():
            teacher.model.bert.to(torch.bfloat16)
    return teachers


def teach(teachers: list[Any], texts: Iterable[str], labels: list[str]) -> Iterator[dict[str, Any]]:
    """Yield a record for each text, with the entities that most teachers find. The scores settle a tie."""
    streams = zip(texts, *(teacher(iter(texts)) for teacher in teachers), strict=True)
    for text, *opinions in tqdm(streams, "Teaching", unit=" texts", disable=None):
        votes: Counter[tuple[int, int, str]] = Counter()
        scores: Counter[tuple[int, int, str]] = Counter()
        for entity in (entity for found in opinions for entity in found if entity["entity_group"] in labels):
            span = entity["start"], entity["end"], entity["entity_group"]
            votes[span] += 1
            scores[span] += entity["score"]
        agreed = [
            span for span in votes if (2 * votes[span], scores[span] / votes[span]) > (len(teachers), 0.75)
        ]
        yield {
            "text": text,
            "entities": [{"start": start, "end": end, "label": label} for start, end, label in agreed],
        }
