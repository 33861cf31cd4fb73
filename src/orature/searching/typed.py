"""Match typed phones or letters against a recogniser's likeliest units."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import ClassVar

import numpy as np
from numpy.typing import NDArray

from orature.acoustic.head import Head
from orature.decoding.ctc import BLANK, WORD_END
from orature.encoder.frames import Features, Frames
from orature.phone_recognition.sounds import FRAMES_PER_STEP
from orature.searching.index import Stretch

_KEPT_UNITS = 5
_LARGEST_CHANCE = 255
_LEAST_CHANCE = 2e-3
# In nats: to miss one of the pattern's units, to pass over one that it lacks, and to wait a step.
_DELETION, _INSERTION, _WAITING = 4.5, 4.0, 0.1
_BREAK_COST = 1e3
_STEPS_PER_UNIT = 8


def likeliest_units(head: Head, frames: Frames) -> NDArray[np.uint16]:
    """For each step, a row of units and one of the roots of their chances. The blank is first."""
    chances = np.exp(head.log_probs(frames))
    chances[:, BLANK] += chances[:, WORD_END]
    chances[:, WORD_END] = 0
    firsts = np.arange(0, len(chances), FRAMES_PER_STEP)
    pooled = np.maximum.reduceat(chances, firsts)
    pooled[:, BLANK] = 2
    units = (-pooled).argsort(1)[:, : _KEPT_UNITS + 1]
    pooled[:, BLANK] = np.minimum.reduceat(chances[:, BLANK], firsts)
    roots = np.rint(np.sqrt(np.take_along_axis(pooled, units, 1)) * _LARGEST_CHANCE)
    return np.stack([units, roots], 1).astype(np.uint16)


@dataclass(frozen=True)
class TypedPattern:
    likeness: Features
    """For each typed symbol, how far each of the recogniser's units can stand for it."""
    trail: ClassVar[int] = 2
    """A unit is marked for a moment only, so its sound goes on for some steps."""

    @property
    def reach(self) -> int:
        return _STEPS_PER_UNIT * len(self.likeness)

    def reversed(self) -> "TypedPattern":
        return replace(self, likeness=self.likeness[::-1])

    def scores(self, stretch: Stretch) -> Features:
        """The geometric mean of the symbols' chances, in the best match that ends at each step."""
        units = stretch.codes[:, 0, 1:].T.astype(np.intp, order="C")
        chances = np.square(stretch.codes[:, 1].T.astype(np.float32, order="C") / _LARGEST_CHANCE)
        breaks = stretch.breaks
        passing = np.minimum(-np.log(chances[0] + 1e-9), _INSERTION)
        totals = ended = np.zeros(len(stretch))
        for likeness in self.likeness:
            costs = -np.log((likeness[units] * chances[1:]).sum(0) + _LEAST_CHANCE)
            costs[breaks] = _BREAK_COST
            ended = np.minimum(costs + np.append(totals[0], totals[:-1]), totals + _DELETION)
            # Steps after a symbol are its own, or blank, or an insertion: the cheapest of these.
            after = np.where(breaks, _BREAK_COST, np.minimum(passing, costs) + _WAITING)
            waited = np.cumsum(after, dtype=np.float64)
            totals = waited + np.minimum.accumulate(ended - waited)
        ended[breaks] = _BREAK_COST
        return np.exp(-np.maximum(ended, 0) / len(self.likeness)).astype(np.float32)

    def refined(self, stretch: Stretch, ends: Sequence[int], scores: Features) -> "TypedPattern":
        return self
