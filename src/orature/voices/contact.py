"""Tell turns in a contact language from those in the corpus's own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orature.encoder.frames import Features
from orature.lm.ngram import Floats
from orature.voices.network import STEP, unit

_HALF_SURE = 1.5
_SHARPNESS = 5.0
# Anyone may switch language, so no speaker's habit counts for more than the last of these.
_PRIOR, _PRIOR_TURNS, _LEAST_PRIOR = 0.35, 3, 0.2
_ROUNDS = 5


@dataclass(frozen=True)
class Contact:
    """Along `direction`, the languages lie 2 apart, and `offset` puts their border at 0."""

    direction: Features
    offset: Features

    @classmethod
    def of(cls, main: Sequence[Features], other: Sequence[Features]) -> "Contact":
        """Each is a turn's language vectors."""
        ours, theirs = (unit(np.array([t.sum(0) for t in own])).mean(0) for own in (main, other))
        direction = 2 * (theirs - ours) / max(np.square(theirs - ours).sum(), 1e-6)
        border = (ours + theirs) @ direction / 2
        return cls(direction.astype(np.float32), np.array([-border], np.float32))

    def evidence(self, sums: Features, steps: Floats) -> Floats:
        """The log of how much likelier each turn is in the other language."""
        sureness = steps * STEP / (steps * STEP + _HALF_SURE)
        return np.asarray(_SHARPNESS * sureness * (unit(sums) @ self.direction + self.offset))

    def are_other(self, turns: Sequence[Features], voices: Sequence[object]) -> NDArray[np.bool_]:
        """A doubtful turn is taken to be in the language that its speaker mostly uses."""
        sums, steps = np.array([t.sum(0) for t in turns]), np.array([*map(len, turns)], float)
        evidence = self.evidence(sums, steps)
        owners = np.unique([*map(str, voices)], return_inverse=True)[1]
        priors = np.full(len(turns), _PRIOR)
        for _ in range(_ROUNDS):
            chances = priors / (priors + (1 - priors) * np.exp(-evidence.clip(-30, 30)))
            others = np.bincount(owners, chances)[owners] - chances
            priors = (others + _PRIOR * _PRIOR_TURNS) / (
                np.bincount(owners)[owners] - 1 + _PRIOR_TURNS
            )
            priors = priors.clip(_LEAST_PRIOR, 1 - _LEAST_PRIOR)
        return np.asarray(chances > 0.5)
