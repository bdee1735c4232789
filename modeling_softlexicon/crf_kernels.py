"""The CRF's loops, compiled where numba is installed. `crf_recursions` has plain twins of the recursions."""

import numpy as np

from .compiling import compiled


@compiled
def _sparse(matrix: np.ndarray, absent: float) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Compress the rows: most transitions are forbidden. Unsigned indices spare a check for negative ones."""
    bounds, columns = np.zeros(len(matrix) + 1, np.uint64), np.empty(matrix.size, np.uint64)
    values, count = np.empty(matrix.size), 0
    for row in range(len(matrix)):
        for column in range(len(matrix)):
            columns[count], values[count] = column, matrix[row, column]
            count += matrix[row, column] != absent
        bounds[row + 1] = count
    return bounds, columns, values


@compiled
def forward_backward(
    potentials: np.ndarray, lengths: np.ndarray, transitions: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rows, width, states = potentials.shape
    alphas, betas, scales = np.zeros_like(potentials), np.zeros_like(potentials), np.ones((rows, width))
    into, sources, into_weights = _sparse(transitions.T, 0.0)
    out_of, targets, out_weights = _sparse(transitions, 0.0)
    carried = np.empty(states)
    for row in range(rows):
        for t in range(lengths[row]):
            scale = 0.0
            for state in range(states):
                arriving = 0.0 if t else 1.0
                if t:
                    for edge in range(into[state], into[state + 1]):
                        arriving += carried[sources[edge]] * into_weights[edge]
                alphas[row, t, state] = arriving * potentials[row, t, state]
                scale += alphas[row, t, state]
            scales[row, t], inverse = scale, 1 / scale
            for state in range(states):
                carried[state] = alphas[row, t, state] = alphas[row, t, state] * inverse
        for t in range(lengths[row] - 1, -1, -1):
            for state in range(states):
                leaving = 1.0 if t == lengths[row] - 1 else 0.0
                if not leaving:
                    for edge in range(out_of[state], out_of[state + 1]):
                        leaving += carried[targets[edge]] * out_weights[edge]
                betas[row, t, state] = leaving
            inverse = 1 / scales[row, t]
            for state in range(states):
                carried[state] = potentials[row, t, state] * betas[row, t, state] * inverse
    return alphas, betas, scales


@compiled
def viterbi(scores: np.ndarray, lengths: np.ndarray, transitions: np.ndarray) -> np.ndarray:
    rows, width, states = scores.shape
    paths, best = np.zeros((rows, width), np.int64), np.empty((width, states))
    into, sources, weights = _sparse(transitions.T, -np.inf)
    for row in range(rows):
        if lengths[row] == 0:
            continue
        best[0] = scores[row, 0]
        for before in range(lengths[row] - 1):
            for state in range(states):
                top = -np.inf
                for edge in range(into[state], into[state + 1]):
                    top = max(top, best[before, sources[edge]] + weights[edge])
                best[before + 1, state] = top + scores[row, before + 1, state]
        state = paths[row, lengths[row] - 1] = best[lengths[row] - 1].argmax()
        for t in range(lengths[row] - 2, -1, -1):
            top = -np.inf
            for edge in range(into[state], into[state + 1]):
                if best[t, sources[edge]] + weights[edge] > top:
                    paths[row, t], top = sources[edge], best[t, sources[edge]] + weights[edge]
            state = paths[row, t]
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

    `sums` is what `forward_backward` gives. `label_of` numbers each state's label, -1 for O, and `opens`
    marks the states that begin an entity.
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
    """Give each character's scores, less the highest of them, and the transitions."""
    scores = emissions.astype(np.float64)
    rows, width, states = scores.shape
    for row in range(rows):
        for state in range(states):
            scores[row, 0, state] += parameters[0][state] if allowed[0][state] else -np.inf
            scores[row, lengths[row] - 1, state] += parameters[1][state] if allowed[1][state] else -np.inf
        for t in range(width):
            peak = -np.inf
            for state in range(states):
                peak = max(peak, scores[row, t, state])
            for state in range(states):
                scores[row, t, state] -= peak
    return scores, np.where(allowed[2], parameters[2], -np.inf)


@compiled
def _read_rows(
    paths: np.ndarray,
    potentials: np.ndarray,
    lengths: np.ndarray,
    weights: np.ndarray,
    label_of: np.ndarray,
    opens: np.ndarray,
) -> list[tuple[int, int, int, int, float]]:
    """Sum one row at a time, which stays in the cache, and only the rows that hold an entity."""
    found = []
    for row in range(len(paths)):
        if paths[row].any():
            one = slice(row, row + 1)
            sums = forward_backward(potentials[one], lengths[one], weights)
            entities = read_entities(paths[one], potentials[one], weights, sums, label_of, opens)
            for _, start, end, label, probability in entities:
                found.append((row, start, end, label, probability))
    return found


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
    potentials, weights = np.exp(scores, out=scores), np.exp(transitions)  # numba's own exp is far slower
    return _read_rows(paths, potentials, lengths, weights, label_of, opens)
