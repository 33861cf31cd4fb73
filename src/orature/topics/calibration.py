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
        return np.asarray(np.exp(_log_chances(scores, self.scale, self.none)))

    @classmethod
    def of(cls, scores: Features, labels: Ints, backwards: Features) -> "Calibration":
        """From held-out scores (answer, topic).

        Off-topic speech is stood in for by the same answers: played `backwards`, which keeps the
        voice but no word, and with their own topic scoring as the others do.
        """
        from scipy.optimize import minimize

        own = np.eye(scores.shape[1], dtype=bool)[labels]
        levelled = np.where(own, scores.mean(1, where=~own, keepdims=True), scores)
        off_topic = np.vstack([backwards, levelled])
        spread = float(scores.std(1).mean()) + 1e-6

        def loss(settings: Floats) -> float:
            scale, none = settings[0] / spread, settings[1]
            total = (1 - _OFF_TOPIC) * _log_chances(scores, scale, none)[:, :-1][own].sum()
            total += _OFF_TOPIC / 2 * _log_chances(off_topic, scale, none)[:, -1].sum()
            return float(_PULL * (settings[0] - 1) ** 2 + _PULL / 20 * none**2 - total)

        best = minimize(loss, np.ones(2), bounds=[(0.05, None), (None, None)]).x
        return cls(float(best[0] / spread), float(best[1]))


def _log_chances(scores: Features, scale: float, none: float) -> Floats:
    centred = scores.astype(float) - scores.mean(-1, keepdims=True)
    logits = np.insert(scale * centred, scores.shape[-1], none, -1)
    return np.asarray(logits - np.logaddexp.reduce(logits, -1, keepdims=True))
