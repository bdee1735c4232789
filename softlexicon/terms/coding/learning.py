"""A ranker that learns from coded names how likely each candidate is to be right."""

from collections.abc import Collection, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import vstack

from softlexicon.terms.coding.features import Candidates, Describer
from softlexicon.terms.coding.matching import Matched
from softlexicon.terms.coding.matrices import normalised, weighted
from softlexicon.terms.coding.memory import Labelled, Memory
from softlexicon.terms.coding.network import Network, fit_network
from softlexicon.terms.coding.rivalry import rivalry
from softlexicon.terms.coding.units import name_views, ones_at, ones_in

FOLDS = 10
MOST_DESCRIBED = 12_000  # examples that fit the networks. All of them are remembered.
CHUNK = 64  # names described at once
PLAUSIBLE = 0.003  # the first network's chance, for a candidate to go on to the second
MOST_RIVALS = 60  # of one name, which go on
ASSIGNED, ASSIGNED_IF_BEST = 0.42, 0.1


class Learned(NamedTuple):
    """All that was learned."""

    examples: Labelled
    first: Network  # judges each candidate alone
    second: Network  # judges it again beside its rivals


class LearnedRanker:
    def __init__(self, describer: Describer, learned: Learned) -> None:
        self.learned, self._describer = learned, describer
        self._memory = Memory(learned.examples, describer.entries)

    def rescore(self, names: Sequence[Matched]) -> None:
        """Put chances in place of the matcher's scores, and assign anew."""
        candidates = self._describer.describe(names, self._memory)
        chances = self.learned.first.chances(candidates.features)
        if len(chances):
            places, features = _second_look(self._describer, candidates, chances)
            chances[places] = self.learned.second.chances(features)
        for match in (match for name in names for match in name.matches):
            match.scores, match.assigned = {}, []
        order = np.argsort(-chances, kind="stable")
        columns = (candidates.names, candidates.parts, candidates.entries, chances)
        seen = set()
        for name, part, entry, chance in zip(*(column[order].tolist() for column in columns), strict=True):
            match = names[name].matches[part]
            match.scores[entry] = chance
            if chance >= (ASSIGNED if name in seen else ASSIGNED_IF_BEST):
                match.assigned.append(entry)
            seen.add(name)


def learn(describer: Describer, names: Sequence[Matched], answers: Sequence[Collection[int]]) -> Learned:
    """Each example is described by a memory that lacks it, as a new name will be."""
    examples = _labelled(describer, names, answers)
    order = np.random.default_rng(0).permutation(len(names))
    described = []
    for fold in range(FOLDS):
        held_out = order[:MOST_DESCRIBED][fold::FOLDS]
        memory = Memory(examples.only(~np.isin(np.arange(len(names)), held_out)), describer.entries)
        for chunk in np.array_split(held_out, 1 + len(held_out) // CHUNK):
            found = describer.describe([names[number] for number in chunk], memory)
            described.append(found._replace(names=chunk[found.names]))
    candidates = _joined(described)
    described.clear()
    pairs = zip(candidates.names.tolist(), candidates.entries.tolist(), strict=True)
    right = np.array([entry in answers[name] for name, entry in pairs])
    first = fit_network(candidates.features, right, epochs=4, decay=0.01)
    places, features = _second_look(describer, candidates, first.chances(candidates.features))
    return Learned(examples, first, fit_network(features, right[places], epochs=10, decay=0.2))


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
