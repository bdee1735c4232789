"""Terms that must always or never be tagged, as limits on the CRF's path."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor

from .crf import ConstrainedCRF, Found
from .tags import keep_longest, spans_to_tags


@dataclass
class Constraints:
    """`forced` and `blocked` are the tokenizer's exact lexicons.

    A forced term is an entity of its type wherever it stands; of two that overlap, the longer wins. Neither a
    blocked term nor a part of it is ever an entity, but a longer entity may hold it: blocking 胃 leaves 胃癌.
    """

    crf: ConstrainedCRF
    forced: Any
    blocked: Any

    def __post_init__(self) -> None:
        for word, _, types in self.forced:
            if len(types) != 1 or types[0] not in self.crf.labels:
                raise ValueError(
                    f"The forced term {word!r} needs exactly one of the model's labels as its type "
                    f"({', '.join(self.crf.labels)}); it has {', '.join(types) or 'none'}."
                )
        for index in np.flatnonzero(self.blocked.indices_of(self.forced.words) >= 0):
            raise ValueError(
                f"{self.forced.words[index]!r} is both forced and blocked. Remove it from one list."
            )

    def entities(self, texts: list[str], emissions: Tensor, lengths: Tensor) -> list[Found]:
        """Decode with the forced terms pinned, and again with O pinned wherever a blocked term was tagged."""
        emissions = emissions.to("cpu", torch.float32, copy=True)
        stops = [self.blocked.find(text) for text in texts]
        forced = [self._force(*row) for row in zip(texts, stops, emissions, strict=True)]
        while True:
            found = self.crf.entities(emissions, lengths)
            offences = [(row, stop) for row, *span in found for stop in stops[row] if _holds(stop, span)]
            if not offences:
                return found
            for row, (start, end, _) in offences:
                for position in set(range(start, end)) - forced[row]:
                    self._pin(emissions[row], position, ["O"])

    def _force(self, text: str, stops: list, emissions: Tensor) -> set[int]:
        """Pin the forced terms that no blocked one holds, and give their positions."""
        terms = [(start, end, self.forced.types_of(index)[0]) for start, end, index in self.forced.find(text)]
        terms = keep_longest(term for term in terms if not any(_holds(stop, term) for stop in stops))
        states = spans_to_tags(terms, len(text), self.crf.scheme)
        for start, end, _ in terms:
            self._pin(emissions, start, states[start:end])
            emissions[end : end + 1, torch.as_tensor(~self.crf.may_start)] = -torch.inf  # BIO could run on
        return {position for start, end, _ in terms for position in range(start, end)}

    def _pin(self, emissions: Tensor, start: int, states: list[str]) -> None:
        emissions[start : start + len(states)] = -torch.inf
        for position, state in enumerate(states, start):
            emissions[position, self.crf.states.index(state)] = 0


def _holds(outer: Any, inner: Any) -> bool:
    return outer[0] <= inner[0] and inner[1] <= outer[1]
