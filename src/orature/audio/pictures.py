"""Waveforms and spectrograms, as bytes to draw."""

import numpy as np
from numpy.typing import NDArray

from orature.audio.stream import Samples

BANDS = 128
_RANGE_DECIBELS = 60
# 8 ms, which shows formants and not harmonics.
_WINDOW = np.hanning(128)


def envelope(samples: Samples, columns: int) -> NDArray[np.uint8]:
    """The loudest sample in each column, from 0 to 255."""
    sizes = np.abs(samples) if len(samples) else np.zeros(1)
    peaks = np.maximum.reduceat(sizes, np.arange(columns) * len(sizes) // columns)
    return np.asarray((peaks / max(np.quantile(peaks, 0.99), 1e-9)).clip(0, 1) * 255, np.uint8)


def spectrogram(samples: Samples, columns: int) -> NDArray[np.uint8]:
    """A row for each band, from 8 kHz down. Each column is the mean of four windows."""
    emphasised = np.pad(np.diff(samples, prepend=0), len(_WINDOW) // 2)
    starts = np.arange(4 * columns) * len(samples) // (4 * columns)
    windows = np.lib.stride_tricks.sliding_window_view(emphasised, len(_WINDOW))[starts]
    powers = np.abs(np.fft.rfft(windows * _WINDOW, 2 * BANDS)[:, :0:-1]) ** 2
    decibels = 10 * np.log10(powers.reshape(columns, 4, BANDS).mean(1).T + 1e-20)
    shades = 1 + (decibels - max(decibels.max(), -100)) / _RANGE_DECIBELS
    return np.asarray(shades.clip(0, 1) * 255, np.uint8)
