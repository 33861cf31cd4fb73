"""Sound vectors: 25 a second, close together for the same sound in different voices."""

from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orature.encoder.frames import Features, Frames
from orature.runtime import open_session

SOUNDS_FILE = "sounds.onnx"
FRAMES_PER_STEP = 2
STEPS_PER_SECOND = 25

Codes = NDArray[np.int8]
"""Unit vectors, at a byte a value."""

# No value of a unit vector in 64 dimensions comes near a half.
_CODES_PER_UNIT = 254


class Embedder:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / SOUNDS_FILE)

    def codes(self, frames: Frames) -> Codes:
        """Any thread may call this."""
        vectors = self._session.run(None, {"input": frames.values()[None]})[0][0]
        return np.asarray(np.rint(vectors * _CODES_PER_UNIT).clip(-127, 127), np.int8)


def vectors_of(codes: Codes) -> Features:
    return np.multiply(codes, np.float32(1 / _CODES_PER_UNIT), dtype=np.float32)
