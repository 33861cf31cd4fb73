"""Weigh the evidence for each hypothesis, and choose the one of least Bayes risk."""

from collections.abc import Sequence

import numpy as np
from rapidfuzz.distance import Levenshtein
from rapidfuzz.process import cdist

from orature.lm.ngram import Floats

Words = Sequence[str]

# A wrong letter costs this share of a wrong word, so that both error rates fall.
_LETTER_COST = 0.5
_TUNING_STEPS = 200
# The pull towards the starting weights, which keeps a small dev set from leading them astray.
_PULL = 2.0


def softmax(scores: Floats) -> Floats:
    odds = np.exp(scores - scores.max(-1, keepdims=True))
    return np.asarray(odds / odds.sum(-1, keepdims=True))


def losses(hypotheses: Sequence[Words], references: Sequence[Words]) -> Floats:
    """The cost of writing each hypothesis (rows) when each reference (columns) was said."""
    texts = ([" ".join(words) for words in side] for side in (hypotheses, references))
    letters = cdist(*texts, scorer=Levenshtein.distance, dtype=np.float64)
    words = cdist(hypotheses, references, scorer=Levenshtein.distance, dtype=np.float64)
    return np.asarray(words + _LETTER_COST * letters)


def least_risk(hypotheses: Sequence[Words], posteriors: Floats) -> int:
    """The hypothesis whose expected loss against all of them is least."""
    return int((losses(hypotheses, hypotheses) @ posteriors).argmin())


def tuned_weights(evidence: Sequence[Floats], costs: Sequence[Floats], start: Floats) -> Floats:
    """The weights that minimise expected cost over n-best lists. The first stays as it is."""
    longest = max(map(len, costs))
    table = np.stack(
        [np.pad(rows - rows[0], ((0, longest - len(rows)), (0, 0))) for rows in evidence]
    )
    cost = np.stack([np.pad(row, (0, longest - len(row))) for row in costs])
    absent = np.where(np.arange(longest) < np.array([*map(len, costs)])[:, None], 0, -np.inf)
    weights, steps, last = start.copy(), np.full(len(start), 0.05), np.zeros(len(start))
    steps[0] = 0
    for _ in range(_TUNING_STEPS):
        posteriors = softmax(table @ weights + absent)
        excess = posteriors * (cost - (posteriors * cost).sum(1, keepdims=True))
        slope = np.sign(np.tensordot(excess, table, 2) + 2 * _PULL * (weights - start))
        # Resilient propagation: only signs count, since the features differ greatly in scale.
        steps = (steps * np.where(slope * last < 0, 0.5, 1.2)).clip(max=0.2)
        weights, last = weights - steps * slope, slope
    return weights
