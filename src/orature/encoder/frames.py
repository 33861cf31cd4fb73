"""An encoder's output for one window, at a byte a value."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

FRAMES_PER_SECOND = 50

Features = NDArray[np.float32]


@dataclass(frozen=True)
class Frames:
    """Each channel has its own range, since a few are a hundred times wider than the rest."""

    codes: NDArray[np.uint8]
    low: Features
    step: Features

    @classmethod
    def of(cls, values: Features) -> "Frames":
        low = values.min(0)
        step = (values.max(0) - low) / 255 + np.float32(1e-8)
        return cls(((values - low) / step + 0.5).astype(np.uint8), low, step)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> "Frames":
        return Frames(self.codes[rows], self.low, self.step)

    def values(self) -> Features:
        return np.asarray(self.codes * self.step + self.low, np.float32)
