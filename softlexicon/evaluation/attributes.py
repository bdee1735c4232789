"""Scores of the attributes that gold entities have, on the spans that were found."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping

from datasets_scripts.records import Record
from softlexicon.evaluation.rows import AttributeRow, row_of

CATEGORIES = ("assertion", "subject", "time")  # attributes with few values, each of which gets a row
UNSCORED = ("cues",)


def has_attributes(records: Iterable[Record]) -> bool:
    return any(_attributes_by_span(record) for record in records)


class AttributeTally:
    def __init__(self) -> None:
        self.pairs = defaultdict[str, Counter[tuple[str, str]]](Counter)  # key: (gold, predicted) values

    def add(self, gold: Record, predicted: Record) -> None:
        predictions = _attributes_by_span(predicted)
        for span, attributes in _attributes_by_span(gold).items():
            if span in predictions:
                for key, value in attributes.items():
                    if key not in UNSCORED:
                        self.pairs[key][_spelled(value), _spelled(predictions[span].get(key))] += 1

    def rows(self) -> dict[str, AttributeRow]:
        return {key: _row(pairs, key in CATEGORIES) for key, pairs in self.pairs.items()}


def _attributes_by_span(record: Record) -> dict[tuple[int, int, str], Mapping[str, object]]:
    return {
        (entity["start"], entity["end"], entity["label"]): attributes
        for entity in record["entities"]
        if isinstance(attributes := entity.get("attributes"), Mapping) and attributes
    }


def _spelled(value: object) -> str:
    """An empty value equals a missing one, and the number 200 equals "200"."""
    return "" if value is None else str(value)


def _row(pairs: Counter[tuple[str, str]], with_values: bool) -> AttributeRow:
    by_value = defaultdict[str, Counter[str]](Counter)
    for (wanted, found), count in pairs.items():
        by_value[wanted]["gold"] += count
        by_value[found]["predicted"] += count
        by_value[wanted]["correct"] += count if wanted == found else 0
    correct = sum(counts["correct"] for counts in by_value.values())
    return {
        "accuracy": correct / pairs.total(),
        "gold": pairs.total(),
        "correct": correct,
        "by_value": {value: row_of(by_value[value]) for value in sorted(by_value) if value and with_values},
    }
