"""A warning for training at BERT's learning rate, at which this model learns nothing."""

from torch import Tensor
from transformers.utils import logging

logger = logging.get_logger("transformers.softlexicon")

LEAST_STEP = 1e-4  # Adam moves a weight by up to the learning rate
FIRST_VERDICT = 4  # updates


class LearningWatch:
    """A model is not told its learning rate, so this reads it off the weights, until it is high enough."""

    def __init__(self) -> None:
        self.is_done = False
        self.weights: Tensor | None = None
        self.steps: list[float] = []

    def see(self, weights: Tensor) -> None:
        if self.is_done:
            return
        before, self.weights = self.weights, weights.detach().to("cpu", copy=True).float()
        if before is None or before.shape != weights.shape:
            return
        if step := (self.weights - before).abs().max().item():
            self.steps.append(step)
        self.is_done = step >= LEAST_STEP
        if self.is_done or len(self.steps) < FIRST_VERDICT:
            return
        is_warming_up = self.steps[-1] > 1.2 * self.steps[len(self.steps) // 2 - 1]
        if not is_warming_up:
            self.is_done = True
            logger.warning(
                f"The weights move by only {self.steps[-1]:.0e} a step, so this model will barely learn. "
                "A rate such as 2e-5 suits BERT. Set learning_rate=4e-3, or 1e-3 to train a model further."
            )
