"""What a hospital's examples say of each unit and entry: counts and neighbours, with no weights."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from softlexicon.terms.coding.matrices import (
    divided,
    holders,
    kept,
    normalised,
    powered,
    rarities,
    weighted,
)
from softlexicon.terms.coding.units import Views, of_kinds

SHARPNESS = 4  # a sum of fourth powers stands in for a maximum, which no matrix product gives
LEAST_SHARE = 0.1  # of a unit's examples, for an entry or a word to go with it
SLIGHT = 0.04  # a unit of less weight in the mean of an entry's examples is dropped


class Labelled(NamedTuple):
    views: Views
    labels: csr_array  # [views, entries]

    def only(self, chosen: np.ndarray) -> "Labelled":
        """Keep the views of the names that a mask chooses."""
        rows = np.flatnonzero(chosen[self.views.owners])
        return Labelled(Views(self.views.units[rows], self.views.owners[rows]), self.labels[rows])


class Memory:
    def __init__(self, examples: Labelled, entries: csr_array) -> None:
        views, self.labels = examples
        self.uses = holders(self.labels[views.is_whole])  # [entries]
        units, labels = views.units[views.is_part], self.labels[views.is_part]
        by_unit, counts = units.T.tocsr(), holders(units)
        self.entry_shares = _shares(by_unit @ labels, counts)  # [units, entries]

        # A unit that goes with few codes says much. One that no example has only makes the name a stranger.
        purity = np.sqrt(powered(self.entry_shares, 2 / SHARPNESS).sum(1))
        self.weights = rarities(views.units) * (0.15 + purity) * (1 + of_kinds("words"))
        vectors = normalised(weighted(views.units, self.weights))
        self.examples = vectors.T.tocsr()  # [units, views]
        self.centres = kept(normalised(labels.T.tocsr() @ vectors[views.is_part]), SLIGHT)  # [entries, units]

        single = of_kinds("characters", "words")
        coded = labels @ entries
        coded.data[:] = 1  # [parts, units]: the units of each part's codes
        self.unit_shares = _shares(by_unit @ weighted(coded, single), counts)

        # How odd it is that a name's unit is missing from its codes, or a code's unit from its name.
        both = holders(units * coded)
        self.loss_of_name_unit = single * -np.log((counts - both + 1) / (counts + 2))
        self.loss_of_entry_unit = single * -np.log((holders(coded) - both + 0.6) / (holders(coded) + 3))


def _shares(together: csr_array, counts: np.ndarray) -> csr_array:
    return powered(kept(divided(together, counts + 1.5), LEAST_SHARE), SHARPNESS)
