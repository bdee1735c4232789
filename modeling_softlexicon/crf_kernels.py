"""The CRF's loops, compiled where numba is installed. `crf_recursions` has plain twins of the recursions.

The recursions take [width, states, rows], so that one vector instruction serves several rows.
"""

import numpy as np

from .compiling import compiled

# A state, four states that lead to it, and the weights of those moves.
Moves = list[tuple[np.uint64, tuple[np.uint64, ...], tuple[float, ...]]]


@compiled
def _in_fours(matrix: np.ndarray, absent: float) -> Moves:
    """List the moves of a [to, from] matrix, most of which are `absent`. Unsigned indices spare a check."""
    moves: Moves = []
    sources, weights = np.empty(len(matrix) + 3, np.uint64), np.empty(len(matrix) + 3)
    for state in range(len(matrix)):
        sources[:], weights[:], count = 0, absent, 0
        for source in range(len(matrix)):
            if matrix[state, source] != absent:
                sources[count], weights[count] = source, matrix[state, source]
                count += 1
        for first in range(0, count, 4):
            a, b, c, d = sources[first : first + 4]
            p, q, r, s = weights[first : first + 4]
            moves.append((np.uint64(state), (a, b, c, d), (p, q, r, s)))
    return moves


@compiled
def _add_moves(moves: Moves, before: np.ndarray, after: np.ndarray) -> None:
    for state, (a, b, c, d), (p, q, r, s) in moves:
        for row in range(np.uint64(before.shape[1])):
            after[state, row] += (before[a, row] * p + before[b, row] * q) + (
                before[c, row] * r + before[d, row] * s
            )


@compiled
def forward_backward(
    potentials: np.ndarray, lengths: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    width, states, rows = potentials.shape
    alphas, betas, scales = np.zeros_like(potentials), np.zeros_like(potentials), np.zeros((width, rows))
    carried, inverses = np.zeros((states, rows)), np.empty(rows)
    moves = _in_fours(transitions.T, 0.0)
    alphas[:1] = 1
    for t in range(width):
        _add_moves(moves, carried, alphas[t])
        for state in range(states):
            for row in range(rows):
                alphas[t, state, row] *= potentials[t, state, row] if t < lengths[row] else 0.0
                scales[t, row] += alphas[t, state, row]
        for row in range(rows):
            scales[t, row] += t >= lengths[row]
            inverses[row] = 1 / scales[t, row]
        for state in range(states):
            for row in range(rows):
                carried[state, row] = alphas[t, state, row] = alphas[t, state, row] * inverses[row]
    moves = _in_fours(transitions, 0.0)
    carried[:] = 0
    for t in range(width - 1, -1, -1):
        _add_moves(moves, carried, betas[t])
        for row in range(rows):
            inverses[row] = 1 / scales[t, row]
            if t == lengths[row] - 1:
                betas[t, :, row] = 1
        for state in range(states):
            for row in range(rows):
                carried[state, row] = potentials[t, state, row] * betas[t, state, row] * inverses[row]
    return alphas, betas, scales


@compiled
def viterbi(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    """Give the paths as [rows, width]."""
    width, states, rows = scores.shape
    best, before = np.full_like(scores, -np.inf), np.full((states, rows), -np.inf)
    moves = _in_fours(transitions.T, -np.inf)
    best[:1] = 0
    for t in range(width):
        for target, (a, b, c, d), (p, q, r, s) in moves:
            for row in range(np.uint64(rows)):
                top = max(
                    max(before[a, row] + p, before[b, row] + q), max(before[c, row] + r, before[d, row] + s)
                )
                best[t, target, row] = max(best[t, target, row], top)
        for state in range(states):
            for row in range(rows):
                before[state, row] = best[t, state, row] = best[t, state, row] + scores[t, state, row]
    paths = np.zeros((rows, width), np.int64)
    for t in range(width - 1, -1, -1):
        for row in range(rows):
            if t < lengths[row]:
                is_last, following = t == lengths[row] - 1, paths[row, min(t + 1, width - 1)]
                choice, top = 0, -np.inf
                for state in range(states):
                    score = best[t, state, row] + (0.0 if is_last else transitions[state, following])
                    if score > top:
                        choice, top = state, score
                paths[row, t] = choice
    return paths


@compiled
def read_entities(
    paths: np.ndarray,
    potentials: np.ndarray,
    weights: np.ndarray,
    sums: tuple[np.ndarray, ...],
    label_of: np.ndarray,
    opens: np.ndarray,
) -> list[tuple[int, int, int, int, float]]:
    """List (row, start, end, label, probability of exactly that span and label). It also runs uncompiled.

    `sums` is what `forward_backward` gives, and like `potentials` has its rows first. `label_of` numbers each
    state's label, -1 for O, and `opens` marks the states that begin an entity.
    """
    alphas, betas, scales = sums
    inner_states = np.nonzero((label_of >= 0) & ~opens)[0]
    width, found = paths.shape[1], []
    for place in np.nonzero(opens[paths.ravel()])[0]:
        row, start = divmod(place, width)
        state, end = paths[row, start], start + 1
        probability = alphas[row, start, state]
        while end < width and paths[row, end] and not opens[paths[row, end]]:
            following = paths[row, end]
            probability *= weights[state, following] * potentials[row, end, following] / scales[row, end]
            state, end = following, end + 1
        leaving = betas[row, end - 1, state]
        for inner in inner_states:  # BIO states could also have gone on
            if end < width and weights[state, inner]:
                leaving -= (
                    weights[state, inner]
                    * potentials[row, end, inner]
                    * betas[row, end, inner]
                    / scales[row, end]
                )
        found.append(
            (
                int(row),
                int(start),
                int(end),
                int(label_of[state]),
                float(min(max(probability * leaving, 0.0), 1.0)),
            )
        )
    return found


@compiled
def _scores(
    emissions: np.ndarray,
    lengths: np.ndarray,
    parameters: tuple[np.ndarray, ...],
    allowed: tuple[np.ndarray, ...],
) -> tuple[np.ndarray, np.ndarray]:
    """Give each character's scores, less the highest of them, with the rows last; and the transitions."""
    rows, width, states = emissions.shape
    starts, ends = np.where(allowed[0], parameters[0], -np.inf), np.where(allowed[1], parameters[1], -np.inf)
    scores, peaks = np.empty((width, states, rows)), np.empty(rows)
    for t in range(width):
        for row in range(rows):
            for state in range(states):
                scores[t, state, row] = emissions[row, t, state]
            if t == 0:
                scores[t, :, row] += starts
            if t == lengths[row] - 1:
                scores[t, :, row] += ends
        peaks[:] = -np.inf
        for state in range(states):
            for row in range(rows):
                peaks[row] = max(peaks[row], scores[t, state, row])
        for state in range(states):
            for row in range(rows):
                scores[t, state, row] -= peaks[row]
    return scores, np.where(allowed[2], parameters[2], -np.inf)


def decode(
    emissions: np.ndarray,
    lengths: np.ndarray,
    parameters: tuple[np.ndarray, ...],
    allowed: tuple[np.ndarray, ...],
    label_of: np.ndarray,
    opens: np.ndarray,
) -> list[tuple[int, int, int, int, float]]:
    """The twin of `Lattice.entities`, from the emissions on. Both tuples hold start, end and transitions."""
    scores, transitions = _scores(emissions, lengths, parameters, allowed)
    paths = viterbi(scores, lengths, transitions)
    if not paths.any():
        return []
    potentials, weights = np.exp(scores, out=scores), np.exp(transitions)  # numba's own exp is far slower
    alphas, betas, scales = forward_backward(potentials, lengths, weights)
    sums = alphas.transpose(2, 0, 1), betas.transpose(2, 0, 1), scales.T
    return read_entities(paths, potentials.transpose(2, 0, 1), weights, sums, label_of, opens)
