"""Clips of many voices and languages, encoded alone and as turns that share a room."""

import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.random import Generator
from phone_models.distortion import in_another_room
from phone_models.material import Clip, shippable

from orature.audio.stream import SAMPLE_RATE, Samples, at_speed, levelled
from orature.encoder.encoder import Encoder
from orature.encoder.frames import FRAMES_PER_SECOND, Frames
from orature.parallel import ordered_map

# Every third speaker of these is left out, to be tested on.
PARTLY_HELD_OUT = ("fr", "es", "de", "ru")
_FRAME = SAMPLE_RATE // FRAMES_PER_SECOND
_LONGEST_TURN = 5 * SAMPLE_RATE
_SPEEDS = (0.86, 0.92, 1.09, 1.16)
_COPIES = 4


@dataclass(frozen=True)
class Turn:
    frames: Frames
    voice: str
    language: str


def is_held_out(clip: Clip) -> bool:
    return clip.language in PARTLY_HELD_OUT and zlib.crc32(clip.speaker.encode()) % 3 == 0


def training_clips(data: Path) -> list[Clip]:
    return [c for c in shippable(data) if c.corpus != "mandarin" and not is_held_out(c)]


def turns_of(clips: list[Clip], encoder: Encoder) -> list[Turn]:
    """Each clip four times: as it is, in another room, and twice as a higher or deeper voice."""
    sounds = list(ordered_map(lambda clip: levelled(clip.samples()), clips))
    draw, groups = np.random.default_rng(0), []
    for copy in range(_COPIES):
        order = draw.permutation(len(clips)).tolist()
        while order:
            size = draw.choice([1, 1, 2, 3])
            groups.append((copy, order[-size:]))
            del order[-size:]

    def encoded(number: int) -> list[Turn]:
        (copy, rows), own = groups[number], np.random.default_rng(number)
        speeds = [_speed_of(clips[row]) if copy > 1 else 1 for row in rows]
        parts = [
            _excerpt(at_speed(sounds[row], speed) if speed != 1 else sounds[row], own)
            for row, speed in zip(rows, speeds, strict=True)
        ]
        joined = np.concatenate(parts)
        frames = encoder.encode(in_another_room(joined, own) if copy else joined)
        ends = np.cumsum([len(part) // _FRAME for part in parts])
        return [
            Turn(frames[start:end], f"{clips[row].speaker} {speed}", clips[row].language)
            for row, speed, start, end in zip(rows, speeds, [0, *ends], ends, strict=False)
        ]

    return [turn for turns in ordered_map(encoded, range(len(groups))) for turn in turns]


def _speed_of(clip: Clip) -> float:
    return _SPEEDS[zlib.crc32(clip.speaker.encode()) // 15 % len(_SPEEDS)]


def _excerpt(samples: Samples, draw: Generator) -> Samples:
    """Its speech, with a little of the silence around it, in whole frames."""
    steps = samples[: len(samples) // _FRAME * _FRAME].reshape(-1, _FRAME)
    powers = np.convolve(steps.var(1), np.ones(5), "same")
    loud = np.flatnonzero(powers >= 0.01 * powers.max())
    first, last = max(loud[0] - draw.integers(20), 0), loud[-1] + 1 + draw.integers(20)
    first += draw.integers(max(min(last, len(steps)) - first - _LONGEST_TURN // _FRAME, 0) + 1)
    return steps[first:last].ravel()[:_LONGEST_TURN] * np.float32(draw.uniform(0.4, 1))
