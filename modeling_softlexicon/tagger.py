"""From texts to entities: cut into windows, batch by length, decode each layer, and join up."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping
from operator import itemgetter
from typing import NamedTuple, TypedDict

import numpy as np

from .backends import Backend, Batch, batches_by_length
from .constraints import Constraints, Rules
from .rendering import LINE_BREAK, Rendering, as_read
from .sentences import sentence_ends
from .states import Found
from .windows import Window, cut

MAX_TEXT_LENGTH = 10_000_000
CHUNK_CHARACTERS = 500_000  # read this far ahead to find texts of like length
TEXT_OVERHEAD = 20  # so that very short texts also fill a chunk
LEAST_INNER_SCORE = 0.3


class Entity(TypedDict):
    """An entity as Hugging Face pipelines shape it."""

    entity_group: str
    word: str
    start: int
    end: int
    score: float


class Piece(NamedTuple):
    """A window of one of the texts."""

    number: int
    window: Window
    text: str
    rules: Rules | None


class Tagger(NamedTuple):
    """Entities come in order of their starts, an outer one before those inside it."""

    backend: Backend
    constraints: Constraints | None = None
    batch_size: int | None = None
    outermost: bool = False

    def __call__(self, texts: list[str]) -> list[list[Entity]]:
        if (length := max(map(len, texts), default=0)) > MAX_TEXT_LENGTH:
            raise ValueError(f"A text has {length:,} characters; the limit is {MAX_TEXT_LENGTH:,}. Split it.")
        config = self.backend.config
        renderings = list(map(as_read if config.renders_text else Rendering, texts))
        read = [rendering.text for rendering in renderings]
        rules = list(self.constraints.rules(read)) if self.constraints else [None] * len(texts)
        pieces = [
            Piece(number, window, text[window.start : window.end], own)
            for number, (text, own) in enumerate(zip(read, rules, strict=True))
            for window in _windows(text, own, config.window_length)
        ]
        layers = 1 if self.outermost else config.entity_layers
        found: list[list[list[Found]]] = [[[] for _ in pieces] for _ in range(layers)]

        def tag(numbers: Batch) -> None:
            for own, entities in zip(found, self._decode([pieces[n] for n in numbers], layers), strict=True):
                for entity in entities:
                    own[numbers[entity[0]]].append(entity)

        lot = [piece.text for piece in pieces]
        self.backend.run(tag, list(batches_by_length(lot, self.backend.limits, self.batch_size)))
        results = _joined(read, pieces, found, self.labels)
        for text, rendering, entities in zip(texts, renderings, results, strict=True):
            if rendering.starts is not None:
                for entity in entities:
                    start, end = rendering.to_original(entity["start"], entity["end"])
                    entity["start"], entity["end"], entity["word"] = start, end, text[start:end]
        return results

    @property
    def labels(self) -> list[str]:
        """The model's, then those that only forced terms have."""
        forced = self.constraints.labels if self.constraints else []
        return list(dict.fromkeys([*self.backend.config.entity_labels, *forced]))

    def _decode(self, pieces: list[Piece], layers: int) -> Iterator[list[Found]]:
        """Yield each layer's entities, by row and then by start."""
        config, lengths = self.backend.config, np.array([len(piece.text) for piece in pieces])
        emissions = self.backend.emissions([piece.text for piece in pieces], lengths)
        by_layer = emissions.reshape(*emissions.shape[:2], config.entity_layers, -1)
        for row, piece in enumerate(pieces if config.renders_text else ()):
            if "\n" in piece.text or "\r" in piece.text:
                for found in LINE_BREAK.finditer(piece.text):
                    _pin_outside(by_layer[row], *found.span())
        forced = list(_forced(pieces, self.labels)) if self.constraints else []
        for row, start, end, _, _ in forced:  # so that the model's own entities keep clear of them
            _pin_outside(by_layer[row, :, 0], start, end)
        for layer in range(layers):
            entities = self._unblocked(pieces, layer, np.ascontiguousarray(by_layer[:, :, layer]), lengths)
            yield sorted(entities + forced) if forced and layer == 0 else entities

    def _unblocked(
        self, pieces: list[Piece], layer: int, scores: np.ndarray, lengths: np.ndarray
    ) -> list[Found]:
        """Decode, and again for as long as an entity lies within a blocked term."""
        while True:
            found = self.backend.entities(layer, scores, lengths)
            if not self.constraints or not (offences := set(_blocked(pieces, found))):
                return found
            for row, start, end in offences:
                _pin_outside(scores[row], start, end)


def _pin_outside(scores: np.ndarray, start: int, end: int) -> None:
    """Leave only O, the first state, to a stretch of one row."""
    scores[max(start, 0) : end, ..., 1:] = -np.inf


def _windows(text: str, rules: Rules | None, length: int) -> list[Window]:
    ends = sentence_ends(text) if len(text) > length else []
    if rules:
        ends = [end for end in ends if not rules.listed.holder(end - 1, end + 1)]
    return cut(len(text), length, ends)


def _forced(pieces: list[Piece], labels: list[str]) -> Iterator[Found]:
    """Give the forced terms that touch each piece. They may reach past its edges."""
    for row, (_, (offset, limit, _, _), _, rules) in enumerate(pieces):
        terms = rules.forced if rules else []
        first, after = (
            bisect_left(terms, offset + 1, key=itemgetter(1)),
            bisect_left(terms, limit, key=itemgetter(0)),
        )
        for start, end, label in terms[first:after]:
            yield row, start - offset, end - offset, labels.index(label), 1.0


def _blocked(pieces: list[Piece], found: list[Found]) -> Iterator[tuple[int, int, int]]:
    """Give the row and span of each blocked term that holds an entity."""
    for row, start, end, _, _ in found:
        _, (offset, *_), _, rules = pieces[row]
        if rules and (term := rules.blocked.holder(offset + start, offset + end)):
            yield row, term[0] - offset, term[1] - offset


def _joined(
    texts: list[str], pieces: list[Piece], found: list[list[list[Found]]], labels: list[str]
) -> list[list[Entity]]:
    """Take each outermost entity from the window that answers for its start, with those inside it."""
    results: list[list[Entity]] = [[] for _ in texts]
    reached = [0] * len(texts)  # the window before may have run past its core
    for (number, (offset, _, first, after), _, _), outer, *inner in zip(pieces, *found, strict=True):
        first, after = max(first, reached[number]) - offset, after - offset
        kept = [entity for entity in outer if first <= entity[1] < after]
        if kept:
            reached[number] = offset + kept[-1][2]
        if any(inner):
            kept = _nested(kept, inner)
        text = texts[number]
        results[number] += [
            {
                "entity_group": labels[label],
                "word": text[offset + start : offset + end],
                "start": offset + start,
                "end": offset + end,
                "score": score,
            }
            for _, start, end, label, score in kept
        ]
    return results


def _nested(outer: list[Found], layers: list[list[Found]]) -> list[Found]:
    """Add the inner layers' entities that lie inside an outer one, and neither equal nor cross any other."""
    groups = [[entity] for entity in outer]
    for entity in (entity for layer in layers for entity in layer):
        _, start, end, _, score = entity
        holder = bisect_left(outer, start + 1, key=itemgetter(1)) - 1
        if score < LEAST_INNER_SCORE or holder < 0 or outer[holder][2] < end:
            continue
        if not any(_clashes(start, end, other[1], other[2]) for other in groups[holder]):
            groups[holder].append(entity)
    return [
        entity for group in groups for entity in sorted(group, key=lambda entity: (entity[1], -entity[2]))
    ]


def _clashes(start: int, end: int, other_start: int, other_end: int) -> bool:
    is_equal = start == other_start and end == other_end
    return is_equal or start < other_start < end < other_end or other_start < start < other_end < end


def chunks(inputs: Iterable, is_split: bool = False) -> Iterator[list]:
    """Check the inputs, and group their texts into the lots that are batched together."""
    chunk, size = [], 0
    for number, item in enumerate(inputs):
        if isinstance(item, Mapping):
            if "text" not in item:
                raise ValueError(f"A row has the columns {list(item)} and no `text`. Pass `dataset[column]`.")
            item = item["text"]
        if not isinstance(item, list | tuple if is_split else str):
            wanted = "a list of words" if is_split else "a string"
            raise TypeError(f"Input {number} is {type(item).__name__}, not {wanted}.")
        chunk.append(item)
        size += len(item) + TEXT_OVERHEAD
        if size >= CHUNK_CHARACTERS:
            yield chunk
            chunk, size = [], 0
    yield chunk
