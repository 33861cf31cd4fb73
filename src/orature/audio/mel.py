"""Whisper's log-mel spectrogram, at the audio's true length."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from orature.audio.stream import SAMPLE_RATE, Samples

_WINDOW = 400
_HOP = 160
_HANN = np.hanning(_WINDOW + 1)[:-1].astype(np.float32)


@cache
def mel_filters(bands: int) -> NDArray[np.float32]:
    """Triangular filters of equal area on Slaney's scale: linear to 1 kHz, logarithmic above."""
    log_step = np.log(6.4) / 27
    mels = np.linspace(0, 15 + np.log(SAMPLE_RATE / 2 / 1000) / log_step, bands + 2)
    edges = np.where(mels < 15, mels * 200 / 3, 1000 * np.exp((mels - 15) * log_step))
    hertz = np.fft.rfftfreq(_WINDOW, 1 / SAMPLE_RATE)[:, None]
    low, peak, high = edges[:-2], edges[1:-1], edges[2:]
    triangles = np.minimum((hertz - low) / (peak - low), (high - hertz) / (high - peak))
    return np.asarray(triangles.clip(0) * 2 / (high - low), np.float32)


def power_spectrum(samples: Samples) -> NDArray[np.float32]:
    """One row every 10 ms. The encoder's own graph applies the filters and the logarithm."""
    padded = np.pad(samples, _WINDOW // 2, mode="reflect")
    windows = np.lib.stride_tricks.sliding_window_view(padded, _WINDOW)[::_HOP][:-1]
    spectrum = np.fft.rfft(windows * _HANN)
    return np.asarray(spectrum.real**2 + spectrum.imag**2, np.float32)
