"""A CRF's states and the moves between them, and decoding without torch."""

from collections.abc import Iterable, Sequence

import numpy as np

from .crf_kernels import decode
from .tags import CLOSING, OPENING, Span, spans_to_tags, split_tag, tag_names

Found = tuple[int, int, int, int, float]  # an entity's row, start, end, label number and probability
PARAMETERS = ("start_transitions", "end_transitions", "transitions")


class States:
    """BMES or BIO states for some labels. O is state 0."""

    def __init__(self, labels: list[str], scheme: str) -> None:
        self.labels, self.scheme = labels, scheme
        self.states = tag_names(labels, scheme)
        # numpy, because loading builds modules on the meta device and would leave tensors empty.
        prefixes, names = zip(*map(split_tag, self.states), strict=True)
        self.label_of = np.array([labels.index(name) if name else -1 for name in names])
        self.opens = np.isin(prefixes, list(OPENING))
        is_outside, closes = self.label_of < 0, np.isin(prefixes, list(CLOSING))
        self.may_start = is_outside | self.opens
        self.may_end = is_outside | closes | (scheme == "BIO")
        continues = (self.label_of[:, None] == self.label_of) & ~closes[:, None] & ~self.may_start
        self.may_follow = self.may_end[:, None] & self.may_start | continues

    def allowed(self, spans: Iterable[Span], unknown: np.ndarray) -> np.ndarray:
        """Give the states that a partly labelled text leaves open, as [length, states].

        `spans` are certain and do not overlap. `unknown` is [length, labels], and is true where an entity of
        that label may lie unmarked.
        """
        allowed = np.where(self.label_of >= 0, unknown[:, self.label_of], True)
        spans = list(spans)
        for _, end, _ in spans:  # BIO states could run on
            allowed[end : end + 1] &= self.may_start
        for start, end, label in spans:
            path = spans_to_tags([(0, end - start, label)], end - start, self.scheme)
            allowed[start:end] = False
            allowed[range(start, end), list(map(self.states.index, path))] = True
        return allowed

    def decode(
        self, parameters: Sequence[np.ndarray], emissions: np.ndarray, lengths: np.ndarray
    ) -> list[Found]:
        """Find the entities on the best paths, by row and then by start. It needs numba."""
        allowed = self.may_start, self.may_end, self.may_follow
        return decode(emissions, lengths, tuple(parameters), allowed, self.label_of, self.opens)
