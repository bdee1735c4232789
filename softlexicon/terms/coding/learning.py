"""A ranker that learns from coded names how likely each candidate is to be right."""

from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from softlexicon.terms.coding.features import Candidates, Describer
from softlexicon.terms.coding.matching import Matched
from softlexicon.terms.coding.matrices import normalised, weighted
from softlexicon.terms.coding.memory import Labelled, Memory
from softlexicon.terms.coding.network import Network, fit_network
from softlexicon.terms.coding.part_scoring import Match
from softlexicon.terms.coding.rivalry import rivalry
from softlexicon.terms.coding.units import name_views, ones_at, ones_in

FOLDS = 10
STRANGERS, STRANGE_FOLDS = 0.2, 4  # the share of the examples that is described twice
DEPARTMENT_SIZE = 30  # neighbouring categories
AMPLE = 4000  # examples. With fewer, the networks' weights are held closer to zero.
MOST_DESCRIBED = 8_000  # examples that fit the networks. All of them are remembered.
MOST_PARTS = 12  # of a name that is described as one. The work grows with their square.
CHUNK = 100  # parts described at once
PLAUSIBLE = 0.005  # the first network's chance, for a candidate to go on to the second
MOST_RIVALS = 60  # of one name, which go on
ENOUGH_COMPOUNDS = 30  # examples with several codes
FAMILIAR = 8  # examples in a chapter, which is the codes of one first character
ASSIGNED, ASSIGNED_IF_BEST = 0.45, 0.1


class Learned(NamedTuple):
    """All that was learned."""

    examples: Labelled
    first: Network  # judges each candidate alone
    second: Network  # judges it again beside its rivals


class LearnedRanker:
    def __init__(self, describer: Describer, learned: Learned) -> None:
        self.learned, self._describer = learned, describer
        self._memory = Memory(learned.examples, describer.entries)
        _, chapters = np.unique(
            [entry.code[0] for entry in describer.matcher.table.entries], return_inverse=True
        )
        self._is_familiar = (np.bincount(chapters, self._memory.uses) >= FAMILIAR)[chapters]
        # A history of single procedures cannot teach how the parts of one name bear on each other.
        views = learned.examples.views
        is_compound = views.is_whole & (np.diff(learned.examples.labels.indptr) > 1)
        self._parts_at_once = MOST_PARTS if is_compound.sum() >= ENOUGH_COMPOUNDS else 1

    def rescore(self, names: Sequence[Matched]) -> None:
        """Put chances in place of the matcher's scores, and assign anew."""
        pieces = [
            name._replace(matches=name.matches[start : start + self._parts_at_once])
            for name in names
            for start in range(0, len(name.matches), self._parts_at_once)
        ]
        for chunk in _chunks(pieces, range(len(pieces))):
            self._rescore([pieces[number] for number in chunk])

    def _rescore(self, names: Sequence[Matched]) -> None:
        candidates = self._describer.describe(names, self._memory)
        chances = self.learned.first.chances(candidates.features)
        if len(chances):
            places, features = _second_look(self._describer, candidates, chances)
            chances[places] = self.learned.second.chances(features)
        bounds = candidates.names.searchsorted(range(len(names) + 1)).tolist()
        found = list(
            zip(chances.tolist(), candidates.entries.tolist(), candidates.parts.tolist(), strict=True)
        )
        for name, (start, end) in zip(names, pairwise(bounds), strict=True):
            self._assign(name.matches, sorted(found[start:end], reverse=True))

    def _assign(self, matches: list[Match], ranked: list[tuple[float, int, int]]) -> None:
        """In a chapter that the examples hardly touch, the wording's choice stands."""
        worded = {entry for match in matches for entry in match.assigned}
        is_strange = bool(worded) and not any(self._is_familiar[entry] for entry in worded)
        for match in matches:
            match.scores, match.assigned = {}, []
        for rank, (chance, entry, part) in enumerate(ranked):
            matches[part].scores[entry] = chance
            if entry in worded if is_strange else chance >= (ASSIGNED if rank else ASSIGNED_IF_BEST):
                matches[part].assigned.append(entry)


def learn(describer: Describer, names: Sequence[Matched], answers: Sequence[Collection[int]]) -> Learned:
    """Each example is described by a memory that lacks it, as a new name will be."""
    examples = _labelled(describer, names, answers)
    candidates, right = _described(describer, names, answers, examples)
    caution = max(1.0, AMPLE / len(names))
    first = fit_network(candidates.features, right, candidates.names, epochs=4, decay=0.01 * caution)
    places, features = _second_look(describer, candidates, first.chances(candidates.features))
    second = fit_network(features, right[places], candidates.names[places], epochs=12, decay=0.12 * caution)
    return Learned(examples, first, second)


def _described(
    describer: Describer, names: Sequence[Matched], answers: Sequence[Collection[int]], examples: Labelled
) -> tuple[Candidates, np.ndarray]:
    """Give the examples' candidates, and which of them are right."""
    described = []
    numbers: list[int] = []
    for held_out, remembered in _folds(describer, answers):
        memory = Memory(examples.only(remembered), describer.entries)
        for chunk in _chunks(names, held_out.tolist()):
            found = describer.describe([names[number] for number in chunk], memory)
            described.append(found._replace(names=found.names + len(numbers)))
            numbers += chunk
    candidates = _joined(described)
    pairs = zip(candidates.names.tolist(), candidates.entries.tolist(), strict=True)
    return candidates, np.array([entry in answers[numbers[name]] for name, entry in pairs])


def _folds(
    describer: Describer, answers: Sequence[Collection[int]]
) -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Yield the numbers of some examples, and a mask of those that may be remembered beside them."""
    numbers = np.arange(len(answers))
    order = np.random.default_rng(0).permutation(numbers)[:MOST_DESCRIBED]
    for fold in range(FOLDS):
        yield order[fold::FOLDS], ~np.isin(numbers, order[fold::FOLDS])
    # Some are described again as if from a department that has no history, so that wording keeps its say.
    departments = (
        describer.categories[[min(entries) for entries in answers]] // DEPARTMENT_SIZE % STRANGE_FOLDS
    )
    strangers = order[: int(STRANGERS * len(order))]
    for department in range(STRANGE_FOLDS):
        if (departments != department).any():
            yield strangers[departments[strangers] == department], departments != department


def _chunks(names: Sequence[Matched], numbers: Sequence[int]) -> list[list[int]]:
    chunks: dict[int, list[int]] = {}
    for number, parts in zip(
        numbers, accumulate(len(names[number].matches) for number in numbers), strict=True
    ):
        chunks.setdefault(parts // CHUNK, []).append(number)
    return list(chunks.values())


def _joined(described: list[Candidates]) -> Candidates:
    *arrays, shared = zip(*described, strict=True)
    return Candidates._make([*map(np.concatenate, arrays), vstack(shared)])


def _second_look(
    describer: Describer, candidates: Candidates, chances: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Choose each name's plausible candidates, and describe them beside each other."""
    order = np.lexsort((-chances, candidates.names))
    names = candidates.names[order]
    ranks = np.arange(len(order)) - names.searchsorted(names)
    places = order[(ranks < 2) | ((chances[order] >= PLAUSIBLE) & (ranks < MOST_RIVALS))]
    chosen = Candidates(*(column[places] for column in candidates))
    return places, np.hstack([chosen.features, rivalry(describer, chosen, chances[places])])


def _labelled(describer: Describer, names: Sequence[Matched], answers: Sequence[Collection[int]]) -> Labelled:
    """Label a whole name with all its codes, and each part with those that are most like it."""
    views = name_views(describer.matcher, names)
    labels = ones_in(answers, describer.entries.shape[0])[views.owners]
    rows, entries = labels.nonzero()
    vectors = normalised(weighted(views.units, describer.rarities))
    likeness = (vectors[rows] * describer.entries[entries]).sum(1) * views.is_part[rows]
    _, answer = np.unique(views.owners[rows] * labels.shape[1] + entries, return_inverse=True)
    best = np.zeros(answer.max() + 1)
    np.maximum.at(best, answer, likeness)
    chosen = views.is_whole[rows] | (likeness >= 0.9 * best[answer])
    return Labelled(views, ones_at(rows[chosen], entries[chosen], labels.shape))
