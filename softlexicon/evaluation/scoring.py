"""The scorer: pairs predicted spans with gold spans and counts the outcomes.

Time is O(n log n) in the number of spans of a record, however they overlap.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from heapq import heappop, heappush
from itertools import accumulate, zip_longest
from typing import NamedTuple

from datasets_scripts.errors import InputError
from datasets_scripts.records import Record
from softlexicon.evaluation.attributes import AttributeTally
from softlexicon.evaluation.rows import Scores, row_of

LONG_TERM = 5
LENGTH_BANDS = {"1": 1, "2": 2, "3-4": 3, "5-8": 5, "9-16": 9, "17+": 17}  # name: shortest length
ERROR_KINDS = ("boundary", "type", "missed", "spurious")

Records = Iterable[Record]


class Span(NamedTuple):
    start: int
    end: int
    label: str


class Outcome(NamedTuple):
    """A gold span, a predicted span or a pair of them. `kind` is "correct" or one of `ERROR_KINDS`."""

    kind: str
    gold: Span | None
    predicted: Span | None


# Rounds of pairing, in order: overlapping spans pair up when they agree on the key.
_ROUNDS: tuple[tuple[str, Callable[[Span], Hashable]], ...] = (
    ("boundary", lambda span: span.label),
    ("type", lambda span: (span.start, span.end)),
    ("type", lambda span: None),
)


def score(gold_records: Records, predicted_records: Records, seen: Records | None = None) -> Scores:
    """Score predictions against the gold records of the same texts, in the same order.

    The top level holds strict `precision`, `recall` and `f1` (fractions) and the counts `gold`, `predicted`
    and `correct`. So do `relaxed`, `long_terms` and each row of `by_type` and `by_length`. `errors` counts
    each kind of error. Given the training records as `seen`, the result also has `seen` and `unseen`, for
    mentions whose text is, or is not, that of a training mention. Where both sides have `attributes`,
    so has the result.
    """
    known = {record["text"][span.start : span.end] for record in seen or () for span in spans_of(record)}
    total, long_terms = Counter[str](), Counter[str]()
    by_type = defaultdict[str, Counter[str]](Counter)
    by_length = {band: Counter[str]() for band in LENGTH_BANDS}
    by_novelty = {"seen": Counter[str](), "unseen": Counter[str]()}
    errors = dict.fromkeys(ERROR_KINDS, 0)
    attributes = AttributeTally()

    def count(column: str, span: Span, text: str) -> None:
        total[column] += 1
        by_type[span.label][column] += 1
        by_length[length_band(span)][column] += 1
        long_terms[column] += span.end - span.start >= LONG_TERM
        if seen is not None:
            by_novelty["seen" if text[span.start : span.end] in known else "unseen"][column] += 1

    for gold, predicted in line_up(gold_records, predicted_records):
        total["records"] += 1
        attributes.add(gold, predicted)
        for outcome in compare(gold, predicted):
            if outcome.predicted:
                count("predicted", outcome.predicted, gold["text"])
            if outcome.gold:
                count("gold", outcome.gold, gold["text"])
                if outcome.kind == "correct":
                    count("correct", outcome.gold, gold["text"])
            if outcome.kind != "correct":
                errors[outcome.kind] += 1

    scores: Scores = {
        **row_of(total),
        "records": total["records"],
        "relaxed": row_of(total + Counter(correct=errors["boundary"])),
        "long_terms": row_of(long_terms),
        "by_type": {label: row_of(by_type[label]) for label in sorted(by_type)},
        "by_length": {band: row_of(counts) for band, counts in by_length.items()},
        "errors": errors,
    }
    if seen is not None:
        scores["seen"], scores["unseen"] = row_of(by_novelty["seen"]), row_of(by_novelty["unseen"])
    if attributes.pairs:
        scores["attributes"] = attributes.rows()
    return scores


def line_up(gold_records: Records, predicted_records: Records) -> Iterator[tuple[Record, Record]]:
    """Yield each gold record with its prediction, refusing texts that differ."""
    mend = "Give one prediction for each gold record, in the same order and with the text unchanged."
    for number, (gold, predicted) in enumerate(zip_longest(gold_records, predicted_records), 1):
        if predicted is None:
            raise InputError(f"Gold record {number} has no prediction. {mend}")
        if gold is None:
            raise InputError(f"Prediction {number} has no gold record. {mend}")
        if gold["text"] != predicted["text"]:
            characters = enumerate(zip_longest(gold["text"], predicted["text"]))
            offset, pair = next((offset, pair) for offset, pair in characters if pair[0] != pair[1])
            wanted, found = (repr(character) if character else "ended" for character in pair)
            raise InputError(
                f"The texts of record {number} differ at offset {offset}: "
                f"the gold text has {wanted} and the predicted text has {found}. {mend}"
            )
        yield gold, predicted


def compare(gold_record: Record, predicted_record: Record) -> list[Outcome]:
    """Put every span of one text in one outcome, in the order of the text.

    A prediction that pairs with nothing and reaches into an unreviewed stretch has none: it may be right.
    """
    gold, predicted = spans_of(gold_record), spans_of(predicted_record)
    outcomes = [Outcome("correct", span, span) for span in gold & predicted]
    gold, predicted = gold - predicted, predicted - gold
    for kind, key in _ROUNDS:
        groups = defaultdict[Hashable, tuple[list[Span], list[Span]]](lambda: ([], []))
        for side, spans in enumerate((gold, predicted)):
            for span in spans:
                groups[key(span)][side].append(span)
        for group in filter(all, groups.values()):
            for gold_span, predicted_span in _pair_overlapping(*group):
                outcomes.append(Outcome(kind, gold_span, predicted_span))
                gold.remove(gold_span)
                predicted.remove(predicted_span)
    outcomes += [Outcome("missed", span, None) for span in gold]
    outcomes += [Outcome("spurious", None, span) for span in _reviewed(predicted, gold_record)]
    return sorted(outcomes, key=lambda outcome: outcome.gold or outcome.predicted or ())


def spans_of(record: Record) -> set[Span]:
    """A record's distinct spans, nested ones included."""
    spans = {Span(entity["start"], entity["end"], entity["label"]) for entity in record["entities"]}
    length = len(record["text"])
    for span in spans:
        if not 0 <= span.start < span.end <= length:
            raise InputError(
                f"The span {span.start}-{span.end} is empty or lies outside its text of {length} characters. "
                "Offsets count characters from 0 and exclude the end."
            )
    return spans


def length_band(span: Span) -> str:
    """The key of `LENGTH_BANDS` that a span falls under."""
    return list(LENGTH_BANDS)[bisect_right(list(LENGTH_BANDS.values()), span.end - span.start) - 1]


def _reviewed(spans: Iterable[Span], record: Record) -> Iterator[Span]:
    stretches = sorted((start, end) for start, end in record.get("unreviewed") or () if start < end)
    reaches = list(accumulate((end for _, end in stretches), max, initial=0))
    return (span for span in spans if reaches[bisect_left(stretches, (span.end, 0))] <= span.start)


def _pair_overlapping(gold: list[Span], predicted: list[Span]) -> Iterator[tuple[Span, Span]]:
    """As many one-to-one overlapping pairs as possible.

    The span that ends first takes, of those that overlap it, the one that ends first.
    """
    by_end = sorted((span.end, span, side) for side, spans in enumerate((gold, predicted)) for span in spans)
    unopened = deque(sorted((span, side) for _, span, side in by_end))
    unpaired: tuple[list[tuple[int, Span]], ...] = ([], [])  # a heap of open spans for each side
    for end, span, side in by_end:
        while unopened and unopened[0][0].start < end:
            opened, its_side = unopened.popleft()
            heappush(unpaired[its_side], (opened.end, opened))
        own, other = unpaired[side], unpaired[1 - side]
        if own and own[0][1] == span:
            heappop(own)
            if other:
                partner = heappop(other)[1]
                yield (partner, span) if side else (span, partner)
