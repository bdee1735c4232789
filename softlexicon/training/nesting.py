"""Entities that lie inside others, dealt among a model's layers."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator

from datasets_scripts.records import Record
from modeling_softlexicon.tags import Span, keep_longest
from softlexicon.evaluation.scoring import spans_of

# A second and a third layer slow all tagging, so each must bring this share of the mentions within reach.
LEAST_GAINS = (0.002, 0.02)

Pair = tuple[str, str]  # the labels of an entity and of one inside it


def holds(outer: Span, inner: Span) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1] and outer[:2] != inner[:2]


class SpanIndex:
    """Finds the spans that overlap one, in time that does not grow with the text."""

    def __init__(self, spans: Iterable[Span]) -> None:
        self._at = defaultdict[int, list[Span]](list)
        for span in spans:
            for place in range(span[0], span[1]):
                self._at[place].append(span)

    def overlapping(self, span: Span) -> set[Span]:
        return {other for place in range(span[0], span[1]) for other in self._at.get(place, ())}


def _families(spans: Iterable[Span]) -> Iterator[tuple[Span, list[Span]]]:
    """Yield each outermost span with those inside it. Those that cross it, or repeat it, are left out."""
    spans = sorted(spans)
    first = 0
    for outer in keep_longest(spans):
        after = first
        while after < len(spans) and spans[after][0] < outer[1]:
            after += 1
        yield outer, [span for span in spans[first:after] if holds(outer, span)]
        first = after


def in_layers(spans: Iterable[Span], count: int) -> list[list[Span]]:
    """The first layer has the outermost spans, the second the innermost, and the next those one level up.

    A span that holds nothing is in every layer, so that a term on its own also teaches the inner ones.
    """
    layers: list[list[Span]] = [[] for _ in range(count)]
    for outer, inside in _families(spans):
        layers[0].append(outer)
        for height, layer in enumerate(layers[1:]):
            layer += _up_to(height, outer, inside)[1] if inside else [outer]
    return layers


def _up_to(limit: int, outer: Span, inside: list[Span]) -> tuple[int, list[Span]]:
    """Give how many levels a span holds, and its family's outermost spans that hold `limit` at most."""
    children = [_up_to(limit, *family) for family in _families(inside)]
    height = max((own + 1 for own, _ in children), default=0)
    return height, [outer] if height <= limit else [span for _, spans in children for span in spans]


def layers_needed(records: Iterable[Record]) -> int:
    reached = Counter[int]()
    for record in records:
        found: set[Span] = set()
        for number, layer in enumerate(in_layers(spans_of(record), 1 + len(LEAST_GAINS))):
            reached[number] += len(set(layer) - found)
            found.update(layer)
    count = 1
    while count <= len(LEAST_GAINS) and reached[count] > LEAST_GAINS[count - 1] * reached.total():
        count += 1
    return count


def nesting_pairs(records: Iterable[Record]) -> set[Pair]:
    return {
        (outer[2], inner[2])
        for record in records
        for outer, inside in _families(spans_of(record))
        for inner in inside
    }
