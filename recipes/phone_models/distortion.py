"""Copies of a clip that sound like other voices, rooms and microphones."""

import numpy as np
from numpy.random import Generator
from scipy.fft import irfft, next_fast_len, rfft

from orature.audio.stream import SAMPLE_RATE, Samples, at_speed


def distorted(samples: Samples, draw: Generator) -> tuple[Samples, float]:
    """The copy, and its speed."""
    speed = round(float(np.exp(draw.uniform(-0.2, 0.2))), 2)
    return in_another_room(at_speed(samples, speed), draw), speed


def in_another_room(samples: Samples, draw: Generator) -> Samples:
    """The same voice, with another microphone, echo and noise."""
    size = next_fast_len(len(samples) + SAMPLE_RATE // 2, real=True)
    spectrum = rfft(samples, size) * _colour(size, 6, draw)
    if draw.random() < 0.35:
        spectrum *= rfft(_room(draw), size)
    if draw.random() < 0.1:
        spectrum[size // 4 :] *= 0.01  # A telephone or an 8 kHz recording.
    if draw.random() < 0.5:
        noise = rfft(draw.standard_normal(size, np.float32)) * _colour(size, 10, draw)
        level = np.linalg.norm(spectrum) / np.linalg.norm(noise) * 10 ** -draw.uniform(0.5, 1.8)
        spectrum += noise * level
    return irfft(spectrum, size)[: len(samples)].astype(np.float32)


def _colour(size: int, decibels: float, draw: Generator) -> Samples:
    corners = np.array([0, 200, 500, 1000, 1800, 3000, 5000, 8000]) / SAMPLE_RATE * size
    gains = 10 ** (draw.normal(0, decibels, len(corners)) / 20)
    return np.interp(np.arange(size // 2 + 1), corners, gains).astype(np.float32)


def _room(draw: Generator) -> Samples:
    times = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    echoes = draw.standard_normal(len(times)) * 10 ** (-3 * times / draw.uniform(0.15, 0.6))
    echoes *= draw.uniform(0.15, 0.9) / np.linalg.norm(echoes)
    echoes[0] = 1
    return echoes.astype(np.float32)
