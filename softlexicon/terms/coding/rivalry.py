"""Describes each likely candidate by the others of its name: which compete with it, and which add to it."""

import numpy as np
from scipy.sparse import csr_array

from softlexicon.terms.coding.features import Candidates, Describer
from softlexicon.terms.coding.matrices import TINY, normalised, weighted

BLOCK = 100_000  # comparisons at once, which bounds the memory


def rivalry(describer: Describer, candidates: Candidates, chances: np.ndarray) -> np.ndarray:
    """Give [pairs, features], from each pair's chance of being right when taken alone."""
    names, entries = candidates.names, candidates.entries
    sizes = np.bincount(names)
    same_name = csr_array((np.ones(len(names)), (np.arange(len(names)), names)), (len(names), len(sizes)))
    ours, theirs = (same_name @ same_name.T).sorted_indices().nonzero()  # each two candidates of one name
    starts = np.flatnonzero(np.diff(ours, prepend=-1))
    rivals = chances[theirs] * (ours != theirs)
    same_kind = describer.is_morphology[entries[ours]] == describer.is_morphology[entries[theirs]]

    def cosines(vectors: csr_array) -> np.ndarray:
        unit = normalised(vectors)
        blocks = np.array_split(np.arange(len(ours)), 1 + len(ours) // BLOCK)
        return np.concatenate([(unit[ours[block]] * unit[theirs[block]]).sum(1) for block in blocks])

    kinships = [
        np.ones(len(ours)),
        same_kind & (candidates.parts[ours] == candidates.parts[theirs]),
        describer.categories[entries[ours]] == describer.categories[entries[theirs]],
        cosines(candidates.shared),
        cosines(weighted(describer.entries[entries], describer.rarities)),
    ]
    features = [chances, np.log(chances + TINY) - np.log(1 - chances + 1e-3)]
    for kinship in kinships:
        total, best = np.add.reduceat(rivals * kinship, starts), np.maximum.reduceat(rivals * kinship, starts)
        ahead = np.add.reduceat(kinship * (rivals > chances[ours]), starts)
        features += [np.log1p(total), best, chances / (chances + total + TINY), np.log1p(ahead)]
    return np.array(features, np.float32).T
