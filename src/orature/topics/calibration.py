"""From a classifier's scores to the chance of each topic, and of none of them."""

from dataclasses import dataclass

import numpy as np

from orature.encoder.frames import Features
from orature.lm.ngram import Floats, Ints

# The share of speech that is expected to be on none of the topics.
_OFF_TOPIC = 0.07
# It keeps a few answers that all come out right from making every later one certain.
_PULL = 0.2


@dataclass(frozen=True)
class Calibration:
    scale: float
    none: float

    def chances(self, scores: Features) -> Floats:
        """The last is the chance of none of the topics."""
        logits = np.append(self.scale * scores.astype(float), self.none)
        return np.asarray(np.exp(logits - np.logaddexp.reduce(logits)))

    @classmethod
    def of(cls, scores: Features, labels: Ints) -> "Calibration":
        """From held-out scores (answer, topic).

        An answer stands for off-topic speech too, once its own topic is struck out.
        """
        from scipy.optimize import minimize

        spread = float(scores.std()) + 1e-6
        own = np.eye(scores.shape[1], dtype=bool)[labels]

        def loss(settings: Floats) -> float:
            logits = scores * settings[0] / spread
            others = np.logaddexp(
                np.logaddexp.reduce(np.where(own, -np.inf, logits), 1), settings[-1]
            )
            on_topic, off_topic = (
                np.logaddexp(others, logits[own]) - logits[own],
                others - settings[-1],
            )
            total = ((1 - _OFF_TOPIC) * on_topic + _OFF_TOPIC * off_topic).sum()
            return float(total + _PULL * (settings[0] - 1) ** 2 + 0.01 * settings[-1] ** 2)

        best = minimize(loss, np.ones(2), bounds=[(0.05, None), (None, None)]).x
        return cls(float(best[0] / spread), float(best[1]))
