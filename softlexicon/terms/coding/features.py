"""Gathers the candidate entries for some names, and describes each pair of a name and a candidate."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from softlexicon.terms.coding.code_table import MORPHOLOGY
from softlexicon.terms.coding.matching import Matched, Matcher
from softlexicon.terms.coding.matrices import (
    TINY,
    divided,
    largest,
    normalised,
    powered,
    rarities,
    weighted,
)
from softlexicon.terms.coding.memory import SHARPNESS, Memory
from softlexicon.terms.coding.units import Views, entry_units, name_views, of_kinds, ones_at

NEIGHBOURS = 20
# How many candidates each source gives for one view of a name.
BY_WORDING, BY_BIGRAMS, BY_NEIGHBOURS, BY_UNITS = 12, 8, 12, 8


class Candidates(NamedTuple):
    """Pairs of a name and an entry, in the order of the names."""

    names: np.ndarray
    entries: np.ndarray
    parts: np.ndarray  # the number of the name's part that is most like the entry
    features: np.ndarray  # [pairs, features]
    shared: csr_array  # [pairs, units]: what the name and the entry have in common


class Pairs:
    """Reads the pairs' values out of matrices, once for each view of the pair's name."""

    def __init__(self, views: Views, found: csr_array) -> None:
        owners = ones_at(
            views.owners, np.arange(len(views.owners)), (views.owners[-1] + 1, len(views.owners))
        )
        self.names, self.entries = (owners @ found).sorted_indices().nonzero()
        self.distinct, places = np.unique(self.entries, return_inverse=True)
        self.pair_of, self.view = owners[self.names].nonzero()
        self._place, self.entry = places[self.pair_of], self.entries[self.pair_of]
        self._starts = np.flatnonzero(np.diff(self.pair_of, prepend=-1))
        self._is_part = views.is_part[self.view]

    def read(self, by_entry: csr_array) -> np.ndarray:
        """From [views, entries]."""
        return by_entry[:, self.distinct].toarray()[self.view, self._place]

    def dots(self, of_views: csr_array, of_distinct: csr_array) -> np.ndarray:
        """From [views, units] and [distinct entries, units]."""
        return (of_distinct @ of_views.T).toarray()[self._place, self.view]

    def of_entries(self, of_distinct: np.ndarray) -> np.ndarray:
        return of_distinct[self._place]

    def whole(self, values: np.ndarray) -> np.ndarray:
        return values[self._starts]

    def best_part(self, values: np.ndarray) -> np.ndarray:
        """Give the place of each pair's largest value among the parts."""
        order = np.lexsort((-values, ~self._is_part, self.pair_of))
        return order[self._starts]


class Describer:
    def __init__(self, matcher: Matcher) -> None:
        self.matcher = matcher
        self.entries = entry_units(matcher)
        self.rarities = rarities(self.entries)
        self._weights = [self.rarities * of_kinds(kind) for kind in ("characters", "bigrams", "words")]
        self._by_bigram = normalised(weighted(self.entries, self._weights[1])).T.tocsr()
        self._single_weights = self.rarities * of_kinds("characters", "words")
        self._guesses = of_kinds("guesses")
        codes = [entry.code for entry in matcher.table.entries]
        names = [entry.name for entry in matcher.table.entries]
        _, self.categories = np.unique([code.replace(".", "")[:3] for code in codes], return_inverse=True)
        self.is_morphology = np.array([bool(MORPHOLOGY.match(code)) for code in codes])
        self._in_category = ones_at(
            np.arange(len(codes)), self.categories, (len(codes), self.categories.max() + 1)
        )
        self._traits = np.array(
            [
                self.is_morphology,
                np.log([len(name) for name in names]),
                np.log([len(code) for code in codes]),
                [code.endswith("00") for code in codes],
                [code[-2:] == "01" for code in codes],
                [".9" in code for code in codes],
                ["其他" in name for name in names],
                ["未特指" in name for name in names],
                [name == previous for name, previous in zip(names, ["", *names], strict=False)],
            ],
            np.float32,
        )

    def describe(self, names: Sequence[Matched], memory: Memory) -> Candidates:
        views = name_views(self.matcher, names)
        units = views.units
        worded, assigned = self._by_wording(names)
        vectors = normalised(weighted(units, memory.weights))
        neighbours = largest(vectors @ memory.examples, NEIGHBOURS)
        weights = powered(neighbours, 2 * SHARPNESS)
        nearest = weights @ memory.labels
        by_units = units @ memory.entry_shares
        by_bigrams = weighted(units, self._weights[1]) @ self._by_bigram
        found = largest(worded, BY_WORDING) + assigned + largest(by_bigrams, BY_BIGRAMS)
        pairs = Pairs(views, found + largest(nearest, BY_NEIGHBOURS) + largest(by_units, BY_UNITS))

        entries = self.entries[pairs.distinct]
        common = units[pairs.view] * self.entries[pairs.entry]
        closest = powered(neighbours, 8 * SHARPNESS)
        votes = divided(powered(neighbours, SHARPNESS), powered(neighbours, SHARPNESS).sum(1)) @ memory.labels
        category_votes = (votes @ self._in_category).toarray()[pairs.view, self.categories[pairs.entry]]
        guessed = weighted(units, self._guesses)
        likeness = [
            pairs.read(worded),
            pairs.dots(vectors, memory.centres[pairs.distinct]),
            *self._overlaps(pairs, units, entries, common),
            pairs.read(nearest) ** (0.5 / SHARPNESS),
            pairs.read(closest @ memory.labels) ** (0.125 / SHARPNESS),
            pairs.read(divided(nearest, weights.sum(1) + 1e-4)),
            np.sqrt(pairs.read(votes)),
            category_votes,
            pairs.read(by_units) ** (1 / SHARPNESS),
            *self._learned_overlaps(pairs, units, entries, common, memory),
            pairs.read(guessed @ memory.entry_shares) ** (1 / SHARPNESS),
        ]
        part = pairs.best_part(likeness[0] + likeness[1] + likeness[4])
        graded = np.array(
            [side for values in likeness for side in (pairs.whole(values), values[part])], np.float32
        )
        whole_view, part_view = pairs.whole(pairs.view), pairs.view[part]
        familiarity = neighbours.max(1).toarray()
        sizes = np.log1p(np.diff(units.indptr))
        plain = [
            pairs.read(assigned)[part],
            np.log1p(memory.uses[pairs.entries]),
            memory.uses[pairs.entries] > 0,
            np.log1p(memory.uses @ self._in_category)[self.categories[pairs.entries]],
            np.log(np.bincount(views.owners))[pairs.names],
            *(values[view] for values in (familiarity, sizes) for view in (whole_view, part_view)),
            *self._traits[:, pairs.entries],
            *self._unfounded(names, pairs),
        ]
        rivals = 2 * part_view + self.is_morphology[pairs.entries]
        behind = [_behind_the_best(graded[0::2], pairs.names), _behind_the_best(graded[1::2], rivals)]
        features = np.vstack([graded, *behind, np.array(plain, np.float32)]).T
        shared = weighted(common[pairs.whole(np.arange(len(pairs.view)))], self.rarities)
        return Candidates(pairs.names, pairs.entries, (part_view - whole_view - 1).clip(0), features, shared)

    def _unfounded(self, names: Sequence[Matched], pairs: Pairs) -> np.ndarray:
        """Tell for each pair whether the entry's words, and its code, claim what the name does not say."""
        by_name = np.split(pairs.entries, pairs.names.searchsorted(range(1, len(names))))
        verdicts = []
        for name, entries in zip(names, by_name, strict=True):
            words = (word for match in name.matches for word in match.reworded + match.part.words)
            verdicts.append(self.matcher.claims.unfounded(self.matcher.wording.implied(words), entries))
        return np.hstack(verdicts)

    def _by_wording(self, names: Sequence[Matched]) -> tuple[csr_array, csr_array]:
        """Give the matcher's scores for each view, and the entries that it assigns."""
        scores, assigned = [], []
        for _, matches, _ in names:
            whole: dict[int, float] = {}
            for match in matches:
                whole |= {entry: max(score, whole.get(entry, 0)) for entry, score in match.scores.items()}
            scores += [whole, *(match.scores for match in matches if len(matches) > 1)]
            chosen = [dict.fromkeys(match.assigned, 1.0) for match in matches]
            assigned += chosen if len(matches) == 1 else [{}, *chosen]
        return self._matrix(scores), self._matrix(assigned)

    def _matrix(self, rows: list[dict[int, float]]) -> csr_array:
        values = np.array([value for row in rows for value in row.values()], np.float32)
        columns = np.array([entry for row in rows for entry in row], np.int32)
        bounds = np.cumsum([0, *map(len, rows)], dtype=np.int32)
        return csr_array((values, columns, bounds), (len(rows), self.entries.shape[0]))

    def _overlaps(
        self, pairs: Pairs, units: csr_array, entries: csr_array, common: csr_array
    ) -> Iterator[np.ndarray]:
        """For each kind of unit: how much of the name the entry has, and of the entry the name."""
        for weights in self._weights:
            shared = common @ weights
            yield shared / ((units @ weights)[pairs.view] + TINY)
            yield shared / (pairs.of_entries(entries @ weights) + TINY)

    def _learned_overlaps(
        self, pairs: Pairs, units: csr_array, entries: csr_array, common: csr_array, memory: Memory
    ) -> Iterator[np.ndarray]:
        """The same, where the examples say which units matter and which stand for each other."""
        for loss, of_name in ((memory.loss_of_name_unit, True), (memory.loss_of_entry_unit, False)):
            total = (units @ loss)[pairs.view] if of_name else pairs.of_entries(entries @ loss)
            shared = common @ loss
            yield -np.log1p((total - shared).clip(0))
            yield shared / (total + TINY)
        expected = powered(units @ memory.unit_shares, 1 / SHARPNESS)
        likely = powered(expected, SHARPNESS)
        yield pairs.dots(likely, entries) / (likely.sum(1)[pairs.view] + TINY)
        weights = self._single_weights
        supported = weighted(expected.maximum(units).minimum(1), weights)
        total, shared = pairs.of_entries(entries @ weights), pairs.dots(supported, entries)
        yield shared / (total + TINY)
        yield -np.log1p((total - shared).clip(0))


def _behind_the_best(values: np.ndarray, groups: np.ndarray) -> np.ndarray:
    """Subtract each group's largest from [features, pairs]."""
    order = np.argsort(groups, kind="stable")
    _, starts, places = np.unique(groups[order], return_index=True, return_inverse=True)
    behind = np.empty_like(values)
    behind[:, order] = values[:, order] - np.maximum.reduceat(values[:, order], starts, axis=1)[:, places]
    return behind
