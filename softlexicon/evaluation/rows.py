"""The shapes of the scorer's results."""

from collections import Counter
from typing import NotRequired, TypedDict


class Row(TypedDict):
    precision: float
    recall: float
    f1: float
    gold: int
    predicted: int
    correct: int


class AttributeRow(TypedDict):
    """One attribute, over the correct spans whose gold entity has it."""

    accuracy: float
    gold: int
    correct: int
    by_value: dict[str, Row]


class Scores(Row):
    records: int
    relaxed: Row
    long_terms: Row
    by_type: dict[str, Row]
    by_length: dict[str, Row]
    errors: dict[str, int]
    seen: NotRequired[Row]
    unseen: NotRequired[Row]
    attributes: NotRequired[dict[str, AttributeRow]]


def row_of(counts: Counter[str]) -> Row:
    gold, predicted, correct = counts["gold"], counts["predicted"], counts["correct"]
    return {
        "precision": correct / predicted if predicted else 0.0,
        "recall": correct / gold if gold else 0.0,
        "f1": 2 * correct / (gold + predicted) if correct else 0.0,
        "gold": gold,
        "predicted": predicted,
        "correct": correct,
    }
