"""A small classifier. scikit-learn fits it, and NumPy runs it, which starts fast and needs no pickle."""

from typing import NamedTuple

import numpy as np

MEMBERS = 3  # networks whose log-odds are averaged
HIDDEN = 64
BATCH = 256
LEAST_STEPS = 600
WIDEST = 6  # standard deviations; a feature is never read further from what was learned


class Network(NamedTuple):
    mean: np.ndarray  # [features]
    spread: np.ndarray  # [features]
    hidden_weights: np.ndarray  # [features, units]
    hidden_biases: np.ndarray  # [units]
    weights: np.ndarray  # [units]
    bias: np.ndarray  # [1]

    def chances(self, features: np.ndarray) -> np.ndarray:
        hidden = _scaled(features, self.mean, self.spread) @ self.hidden_weights + self.hidden_biases
        log_odds = hidden.clip(0, out=hidden) @ self.weights + self.bias
        return 1 / (1 + np.exp(-log_odds.clip(-30, 30)))


def fit_network(features: np.ndarray, right: np.ndarray, epochs: int, decay: float) -> Network:
    """The members become one wide network, whose output is their mean."""
    from sklearn.neural_network import MLPClassifier

    mean, spread = features.mean(0, dtype=float).astype(np.float32), features.std(0) + np.float32(0.02)
    scaled, batch = _scaled(features, mean, spread), min(BATCH, len(features))
    members = [
        MLPClassifier(
            (HIDDEN,),
            alpha=decay,
            batch_size=batch,
            learning_rate_init=0.002,
            random_state=np.random.RandomState(seed),
        )
        for seed in range(MEMBERS)
    ]
    epochs = max(epochs, LEAST_STEPS * batch // len(features))
    for member in members:
        for _ in range(epochs):  # `fit` would warn that it has not converged
            member.partial_fit(scaled, right, classes=[False, True])
    return Network(
        mean,
        spread,
        np.hstack([member.coefs_[0] for member in members]),
        np.hstack([member.intercepts_[0] for member in members]),
        np.hstack([member.coefs_[1][:, 0] for member in members]) / MEMBERS,
        np.mean([member.intercepts_[1] for member in members], axis=0),
    )


def _scaled(features: np.ndarray, mean: np.ndarray, spread: np.ndarray) -> np.ndarray:
    scaled = features - mean
    scaled /= spread
    return scaled.clip(-WIDEST, WIDEST, out=scaled)
