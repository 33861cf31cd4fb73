"""Match a spoken example: subsequence dynamic time warping on sound vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from orature.encoder.frames import Features
from orature.phone_recognition.sounds import vectors_of
from orature.phone_recognition.warping import traced, warped
from orature.searching.index import Stretch

_BREAK_COST = 1e3
# A word's end is coloured by whatever followed it.
_LAST_WEIGHTS = (0.6, 0.2)
# Feedback from the best hits, which are in the archive's own voices and surroundings.
_TRUST_WITHIN, _FEEDBACK, _CONTRAST, _SURELY_WRONG_FROM = 0.03, 1.5, 0.6, 20
_IDENTICAL = 0.9


@dataclass(frozen=True)
class SpokenPattern:
    vectors: Features
    """Scaled by each step's weight."""
    original: "SpokenPattern | None" = None
    """What a refined pattern was at first. Copies of that still come before all else."""
    trail: ClassVar[int] = 0

    @classmethod
    def of(cls, vectors: Features) -> "SpokenPattern":
        weights = np.ones(len(vectors), np.float32)
        weights[-len(_LAST_WEIGHTS) :] = _LAST_WEIGHTS
        return cls(vectors * (weights / weights.mean())[:, None])

    @property
    def reach(self) -> int:
        return 2 * len(self.vectors)

    def reversed(self) -> "SpokenPattern":
        return SpokenPattern(self.vectors[::-1].copy(), self.original and self.original.reversed())

    def scores(self, stretch: Stretch) -> Features:
        """The mean similarity of the best match that ends at each step."""
        scores = np.asarray(self._totals(stretch)[-1] / len(self.vectors))
        if self.original is None:
            return scores
        before = self.original.scores(stretch)
        return np.where(before >= _IDENTICAL, before, scores.clip(max=1) * np.float32(_IDENTICAL))

    def _totals(self, stretch: Stretch) -> Features:
        similarities = self.vectors @ vectors_of(stretch.codes).T
        similarities[:, stretch.breaks] = -_BREAK_COST
        return warped(similarities)

    def refined(self, stretch: Stretch, ends: Sequence[int], scores: Features) -> "SpokenPattern":
        """Moved toward its best matches, which come first, and away from the rest."""
        # The example itself may lie in the archive, and has nothing new to teach.
        others = scores < _IDENTICAL
        if np.count_nonzero(others) <= 2 * _SURELY_WRONG_FROM:
            return self
        scores = scores[others]
        matches = vectors_of(stretch.codes[traced(self._totals(stretch), np.array(ends)[others])])
        trust = np.exp((scores - scores[0]) / _TRUST_WITHIN)
        change = np.tensordot(trust / trust.sum(), matches, 1)
        change -= _CONTRAST * matches[_SURELY_WRONG_FROM : 6 * _SURELY_WRONG_FROM].mean(0)
        weights = np.linalg.norm(self.vectors, axis=1, keepdims=True)
        moved = self.vectors + _FEEDBACK * change * weights
        return SpokenPattern(moved * weights / np.linalg.norm(moved, axis=1, keepdims=True), self)
