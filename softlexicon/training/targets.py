"""What the CRFs are to learn from a batch of segments."""

from collections.abc import Collection, Sequence

import numpy as np

from modeling_softlexicon.configuration_softlexicon import SoftLexiconConfig
from modeling_softlexicon.states import States
from modeling_softlexicon.tags import spans_to_tags
from softlexicon.training.examples import Segment
from softlexicon.training.nesting import Pair, in_layers


class Targets:
    """`pairs` are the ways in which the data nests."""

    def __init__(self, config: SoftLexiconConfig, pairs: Collection[Pair]) -> None:
        self.layers, self.label_ids = config.entity_layers, config.label2id
        self.states = States(config.entity_labels or [], config.crf_scheme)
        self.numbers = {label: number for number, label in enumerate(self.states.labels)}
        self.may_hold = np.zeros((len(self.numbers),) * 2, bool)  # [outer label, inner label]
        for outer, inner in pairs if self.layers > 1 else ():
            self.may_hold[self.numbers[outer], self.numbers[inner]] = True

    def __call__(self, segments: Sequence[Segment], width: int) -> dict[str, np.ndarray]:
        """Give the model's arguments. One path a text costs half as much as a sum over those allowed."""
        if all(segment.is_complete for segment in segments):
            ids = np.full((len(segments), self.layers, width), -100)
            for row, (text, spans, *_) in zip(ids, segments, strict=True):
                for layer, own in zip(row, in_layers(spans, self.layers), strict=True):
                    layer[: len(text)] = [self.label_ids[tag] for tag in spans_to_tags(own, len(text))]
            return {"labels": ids[:, 0]} | ({"inner_tags": ids[:, 1:]} if self.layers > 1 else {})
        allowed = np.ones((len(segments), self.layers, width, len(self.states.states)), bool)
        for row, segment in zip(allowed, segments, strict=True):
            row[:, : len(segment.text)] = self._allowed(segment)
        return {"allowed_states": allowed}

    def _allowed(self, segment: Segment) -> np.ndarray:
        unknown = np.zeros((len(segment.text), len(self.numbers)), bool)
        unknown[:, [self.numbers[label] for label in segment.unmarked_labels if label in self.numbers]] = True
        if segment.unreviewed is not None:
            unknown[segment.unreviewed] = True
        layers = in_layers(segment.spans, self.layers)
        allowed = np.stack([self.states.allowed(spans, unknown) for spans in layers])
        # An entity that nobody marked may lie around a marked one, or inside it.
        for start, end, label in layers[0] if self.layers > 1 else ():
            around = unknown[start : end + 1] & self.may_hold[:, self.numbers[label]]
            inside = unknown[start:end] & self.may_hold[self.numbers[label]] | (not segment.shows_inner)
            allowed[0, start : end + 1, 1:] |= self.states.allowed((), around)[:, 1:]
            if inside.any():
                allowed[1:, start:end] |= self.states.allowed((), inside)
        return allowed
