"""The scorer in the forms that `Trainer` and the `evaluate` library expect."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

import numpy as np

from datasets_scripts.errors import InputError
from datasets_scripts.records import Record
from modeling_softlexicon.tags import continue_words, tags_to_spans
from softlexicon.evaluation.rows import Scores
from softlexicon.evaluation.scoring import score

if TYPE_CHECKING:
    from transformers import EvalPrediction

    from softlexicon.evaluation.entity_metric import EntityMetric


def compute_metrics(
    labels: Sequence[str] | Mapping[int, str],
) -> Callable[["EvalPrediction"], dict[str, float]]:
    """Make a `compute_metrics` for the stock `Trainer` from the model's tag names or its `id2label`.

    It scores every character: inside a text, a label of -100 continues the word before it.
    """
    names = [labels[index] for index in range(len(labels))]

    def compute(evaluation: "EvalPrediction") -> dict[str, float]:
        logits, label_ids = evaluation[0], evaluation[1]
        logits = logits[0] if isinstance(logits, tuple) else logits  # hidden states may follow
        references, predictions = [], []
        for row, ids in zip(logits, label_ids, strict=True):
            if row.shape[1:] != (len(names),):
                raise InputError(
                    f"Expected logits with {len(names)} columns, one a tag, not the shape {logits.shape}. "
                    "Pass model.config.id2label, and leave preprocess_logits_for_metrics unset."
                )
            length = _text_length(row, ids)
            references.append(continue_words(ids[:length].tolist(), names))
            predictions.append([names[index] for index in row[:length].argmax(-1)])
        scores = score_tags(references, predictions)
        return {
            "precision": scores["precision"],
            "recall": scores["recall"],
            "f1": scores["f1"],
            "long_terms_f1": scores["long_terms"]["f1"],
            "relaxed_f1": scores["relaxed"]["f1"],
        }

    return compute


def load_metric(**options: object) -> "EntityMetric":
    """The scorer as an `evaluate.Metric`, with no download. `options` go to that class."""
    from softlexicon.evaluation.entity_metric import EntityMetric  # `evaluate` is an optional dependency

    return EntityMetric(**options)


def score_tags(references: Iterable[Sequence[str]], predictions: Iterable[Sequence[str]]) -> Scores:
    """`score` for tag sequences in any scheme. Lengths count tags."""
    gold, predicted = list(map(_record, references)), list(map(_record, predictions))
    for number, (reference, prediction) in enumerate(zip(gold, predicted, strict=False), 1):
        if reference["text"] != prediction["text"]:
            raise InputError(
                f"Sequence {number} has {len(reference['text'])} reference tags and "
                f"{len(prediction['text'])} predicted tags. Give one of each for every token."
            )
    return score(gold, predicted)


def _record(tags: Sequence[str]) -> Record:
    spans, _ = tags_to_spans(tags)
    return {"text": " " * len(tags), "entities": [{"start": s, "end": e, "label": x} for s, e, x in spans]}


def _text_length(logits: np.ndarray, label_ids: np.ndarray) -> int:
    """Tell the last word's trailing -100 from padding: only inside a text are logits log-probabilities."""
    log_total = np.logaddexp.reduce(logits, axis=-1)
    in_text = (label_ids >= 0) | (abs(log_total) < 0.02)  # room for half-precision rounding
    return int(np.flatnonzero(in_text).max(initial=-1)) + 1
