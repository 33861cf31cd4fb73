"""Mel-frequency cepstral coefficients, the features that baselines use."""

import numpy as np
from numpy.typing import NDArray

from orature.audio.mel import mel_filters, power_spectrum
from orature.audio.stream import Samples, levelled

_BANDS, _COEFFICIENTS = 26, 13
_COSINES = np.cos(np.pi / _BANDS * np.outer(np.arange(_BANDS) + 0.5, np.arange(_COEFFICIENTS)))


def mfcc(samples: Samples) -> NDArray[np.float32]:
    """13 coefficients with their first and second differences, every 10 ms."""
    cepstra = np.log(power_spectrum(levelled(samples)) @ mel_filters(_BANDS) + 1e-7) @ _COSINES
    deltas = _slopes(cepstra)
    return np.hstack([cepstra, deltas, _slopes(deltas)], dtype=np.float32)


def _slopes(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """By regression over two frames on each side."""
    padded = np.pad(values, ((2, 2), (0, 0)), mode="edge")
    return (padded[3:-1] - padded[1:-3] + 2 * (padded[4:] - padded[:-4])) / 10
