"""From a classifier's scores to the chance of each topic, and of none of them."""

from dataclasses import dataclass

import numpy as np

from orature.encoder.frames import Features
from orature.lm.ngram import Floats, Ints

# The share of speech that is expected to be on none of the topics.
_OFF_TOPIC = 0.1
_PULL = 0.2


@dataclass(frozen=True)
class Calibration:
    weights: list[float]
    """One for each of the classifier's ways of scoring."""
    none: float

    def chances(self, scores: Features) -> Floats:
        """The last is the chance of none of the topics."""
        logits = np.append(self.weights @ scores.astype(float), self.none)
        return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))

    @classmethod
    def of(cls, scores: Features, labels: Ints) -> "Calibration":
        """From held-out scores (answer, way, topic).

        An answer stands for off-topic speech too, once its own topic is struck out.
        """
        from scipy.optimize import minimize

        scale = scores.std((0, 2)) + 1e-6
        own = np.eye(scores.shape[2], dtype=bool)[labels]

        def loss(settings: Floats) -> float:
            logits = np.einsum("w,awt->at", settings[:-1] / scale, scores)
            others = np.logaddexp(
                np.logaddexp.reduce(np.where(own, -np.inf, logits), 1), settings[-1]
            )
            on_topic, off_topic = (
                np.logaddexp(others, logits[own]) - logits[own],
                others - settings[-1],
            )
            total = ((1 - _OFF_TOPIC) * on_topic + _OFF_TOPIC * off_topic).sum()
            return float(
                total + _PULL * ((settings[:-1] - 1) ** 2).sum() + 0.01 * settings[-1] ** 2
            )

        # A way of scoring never counts against the topic that it favours.
        bounds = [*[(0.05, None)] * len(scale), (None, None)]
        best = minimize(loss, np.ones(len(scale) + 1), bounds=bounds).x
        return cls((best[:-1] / scale).tolist(), float(best[-1]))
