"""An encoder's output for one window, at a byte a value."""

import zlib
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orature.encoder.spill import Rows

FRAMES_PER_SECOND = 50
PACKED_BYTES_PER_SECOND = 17_000
_DEVIATIONS_PER_STEP, _MIDDLE = 0.7, 128

Features = NDArray[np.float32]


@dataclass(frozen=True)
class Frames:
    """Each channel has its own range, since a few are a hundred times wider than the rest."""

    codes: Rows
    low: Features
    step: Features

    @classmethod
    def of(cls, values: Features) -> "Frames":
        low = values.min(0)
        step = (values.max(0) - low) / 255 + np.float32(1e-8)
        return cls(((values - low) / step + 0.5).astype(np.uint8), low, step)

    @classmethod
    def coarse(cls, values: Features) -> "Frames":
        """About 2.5 bits a value once packed. What reads frames averages such noise away."""
        # On a grid, so that `low` holds it exactly.
        mean = (np.rint(values.mean(0) * 1024) / 1024).astype(np.float16)
        centred = values - mean
        deviation = np.sqrt(np.einsum("tc,tc->c", centred, centred) / len(values))
        # No value of a window lies 40 deviations from its mean, so the codes fit in a byte.
        step = (deviation * _DEVIATIONS_PER_STEP + 1e-3).astype(np.float16)
        return cls._around((centred / step + (_MIDDLE + 0.5)).astype(np.uint8), mean, step)

    @classmethod
    def _around(cls, codes: NDArray[np.uint8], mean: NDArray[Any], step: NDArray[Any]) -> "Frames":
        return cls(codes, mean - _MIDDLE * step.astype(np.float32), step.astype(np.float32))

    def packed(self) -> dict[str, NDArray[Any]]:
        """For coarse frames."""
        packer = zlib.compressobj(strategy=zlib.Z_HUFFMAN_ONLY)
        codes = np.frombuffer(
            packer.compress(np.asarray(self.codes).tobytes()) + packer.flush(), np.uint8
        )
        scales = np.array([self.low + _MIDDLE * self.step, self.step], np.float16)
        return {"codes": codes, "scales": scales}

    @classmethod
    def unpacked(cls, arrays: dict[str, NDArray[Any]]) -> "Frames":
        mean, step = arrays["scales"]
        codes = np.frombuffer(zlib.decompress(arrays["codes"].tobytes()), np.uint8)
        return cls._around(codes.reshape(-1, len(step)), mean, step)

    def __len__(self) -> int:
        return len(self.codes)

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> "Frames":
        return Frames(self.codes[rows], self.low, self.step)

    def values(self) -> Features:
        return np.asarray(np.asarray(self.codes) * self.step + self.low, np.float32)
