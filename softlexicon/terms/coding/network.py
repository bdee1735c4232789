"""A small classifier. scikit-learn fits it, and NumPy runs it, which starts fast and needs no pickle."""

from typing import NamedTuple

import numpy as np

MEMBERS = 4  # networks whose log-odds are averaged
HIDDEN = 64
BATCH = 256
LEAST_STEPS = 400
BLOCK = 20_000  # pairs judged at once
SURE = 0.9
PRIOR_RIGHT, PRIOR_CASES = 27, 30  # how the surest are taken to fare until the examples show better
WIDEST = 6  # standard deviations; a feature is never read further from what was learned


class Network(NamedTuple):
    mean: np.ndarray  # [features]
    spread: np.ndarray  # [features]
    hidden_weights: np.ndarray  # [features, units]
    hidden_biases: np.ndarray  # [units]
    weights: np.ndarray  # [units]
    bias: np.ndarray  # [1]
    trust: np.ndarray  # [1]: a factor on every chance, as far as the surest proved right

    def log_odds(self, features: np.ndarray) -> np.ndarray:
        hidden = _scaled(features, self.mean, self.spread) @ self.hidden_weights + self.hidden_biases
        return hidden.clip(0, out=hidden) @ self.weights + self.bias

    def chances(self, features: np.ndarray) -> np.ndarray:
        blocks = np.array_split(features, 1 + len(features) // BLOCK)
        return self.trust * _logistic(np.concatenate([self.log_odds(block) for block in blocks]))


def fit_network(
    features: np.ndarray, right: np.ndarray, names: np.ndarray, epochs: int, decay: float
) -> Network:
    """Join several members into one wide network. Each leaves some names out, which calibrate the whole."""
    from sklearn.linear_model import LogisticRegression

    mean, spread = features.mean(0, dtype=float).astype(np.float32), features.std(0) + np.float32(0.02)
    members, unseen_odds = [], np.zeros(len(right))
    for number in range(MEMBERS):
        seen = names % MEMBERS != number
        layers = _fit_member(_scaled(features[seen], mean, spread), right[seen], epochs, decay, seed=number)
        members.append(Network._make([mean, spread, *layers, np.ones(1)]))
        unseen_odds[~seen] = members[-1].log_odds(features[~seen])
    # A right and a wrong pair are added, so that a history without one or the other can be fitted too.
    odds, outcomes = np.append(unseen_odds, [0, 0])[:, None], np.append(right, [True, False])
    calibration = LogisticRegression().fit(odds, outcomes)
    slope, shift = np.float32(calibration.coef_.item()), np.float32(calibration.intercept_.item())
    chances = _logistic(unseen_odds * slope + shift)
    trust = (right[chances > SURE].sum() + PRIOR_RIGHT) / (chances[chances > SURE].sum() + PRIOR_CASES)
    return Network(
        mean,
        spread,
        np.hstack([member.hidden_weights for member in members]),
        np.hstack([member.hidden_biases for member in members]),
        np.hstack([member.weights for member in members]) * slope / MEMBERS,
        np.mean([member.bias for member in members], axis=0) * slope + shift,
        np.array([min(1.0, trust)], np.float32),
    )


def _fit_member(
    scaled: np.ndarray, right: np.ndarray, epochs: int, decay: float, seed: int
) -> list[np.ndarray]:
    """Average the weights of the later epochs, which evens out the noise of the last steps."""
    from sklearn.neural_network import MLPClassifier

    batch, chance = min(BATCH, len(right)), np.random.RandomState(seed)
    member = MLPClassifier(
        (HIDDEN,), alpha=decay, batch_size=batch, learning_rate_init=0.002, random_state=chance
    )
    passed = []
    for _ in range(max(epochs, LEAST_STEPS * batch // len(right))):  # `fit` would warn of not converging
        member.partial_fit(scaled, right, classes=[False, True])
        (hidden_weights, weights), (hidden_biases, bias) = member.coefs_, member.intercepts_
        passed.append([layer.copy() for layer in (hidden_weights, hidden_biases, weights[:, 0], bias)])
    return [np.mean(layer, axis=0) for layer in zip(*passed[len(passed) // 2 :], strict=True)]


def _logistic(log_odds: np.ndarray) -> np.ndarray:
    return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))


def _scaled(features: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    scaled = features - mean
    scaled /= spread
    return scaled.clip(-WIDEST, WIDEST, out=scaled)
