"""Small steps on sparse matrices that SciPy has no name for."""

from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

TINY = 1e-6


def with_data(matrix: csr_array, data: np.ndarray) -> csr_array:
    return csr_array((data.astype(np.float32), matrix.indices, matrix.indptr), matrix.shape)


def weighted(matrix: csr_array, weights: np.ndarray) -> csr_array:
    """Multiply each column by its weight."""
    return kept(with_data(matrix, matrix.data * weights[matrix.indices]), TINY)


def divided(matrix: csr_array, divisors: np.ndarray) -> csr_array:
    """Divide each row by its divisor."""
    return with_data(matrix, matrix.data / np.repeat(divisors + TINY, np.diff(matrix.indptr)))


def normalised(matrix: csr_array) -> csr_array:
    return divided(matrix, np.sqrt(with_data(matrix, matrix.data**2).sum(1)))


def kept(matrix: csr_array, least: float) -> csr_array:
    """Drop the values under `least`."""
    chosen = matrix.data >= least
    bounds = np.concatenate([[0], chosen.cumsum()]).astype(matrix.indices.dtype)[matrix.indptr]
    return csr_array((matrix.data[chosen], matrix.indices[chosen], bounds), matrix.shape)


def largest(matrix: csr_array, count: int) -> csr_array:
    """Keep the `count` largest values of each row."""
    places = [
        np.arange(start, end)
        if end - start <= count
        else start + matrix.data[start:end].argpartition(-count)[-count:]
        for start, end in pairwise(matrix.indptr.tolist())
    ]
    chosen, bounds = np.concatenate(places), np.cumsum([0, *map(len, places)], dtype=matrix.indices.dtype)
    return csr_array((matrix.data[chosen], matrix.indices[chosen], bounds), matrix.shape)


def powered(matrix: csr_array, power: float) -> csr_array:
    return with_data(matrix, matrix.data**power)


def holders(matrix: csr_array) -> np.ndarray:
    """Count the rows that have each column."""
    return np.bincount(matrix.indices, minlength=matrix.shape[1]).astype(np.float32)


def rarities(matrix: csr_array) -> np.ndarray:
    return np.log((matrix.shape[0] + 10) / (holders(matrix) + 5)).astype(np.float32)
