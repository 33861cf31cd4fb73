"""Training examples: standardised frames with their units, and ways to cut them up."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orature.decoding.ctc import word_bounds
from orature.encoder.frames import FRAMES_PER_SECOND, Features, Frames
from orature.encoder.spill import Rows
from orature.lm.ngram import Ints

CODES_PER_DEVIATION = 16
LARGEST_DEVIATION = 127 / CODES_PER_DEVIATION
_SILENCE_KEPT = int(0.4 * FRAMES_PER_SECOND)


@dataclass(frozen=True)
class Standardiser:
    mean: Features
    deviation: Features

    @classmethod
    def of(cls, windows: Sequence[Frames]) -> "Standardiser":
        stride = sum(map(len, windows)) // 20_000 + 1
        sample = [window[n % stride :: stride].values() for n, window in enumerate(windows)]
        values = np.concatenate(sample)
        return cls(values.mean(0), values.std(0) + np.float32(1e-4))

    def codes(self, frames: Frames) -> NDArray[np.int8]:
        """Standard scores at a byte each, so that hours of them fit in a laptop's memory."""
        scale = CODES_PER_DEVIATION / self.deviation
        scores = np.asarray(frames.codes) * (frames.step * scale) + (frames.low - self.mean) * scale
        return np.asarray(np.rint(scores).clip(-127, 127), np.int8)


@dataclass(frozen=True)
class Example:
    codes: Rows
    units: Ints

    def part(self, frames: Sequence[int], units: Sequence[int]) -> "Example":
        return Example(self.codes[frames[0] : frames[1]], self.units[units[0] : units[1]])


def in_even_parts(example: Example, longest: int) -> list[Example]:
    """Parts of about `longest` frames at most, cut on the guess that speech has an even pace."""
    count = -(-len(example.codes) // longest)
    bounds = word_bounds(example.units)
    cuts = np.unique(bounds[np.searchsorted(bounds, np.linspace(0, bounds[-1], count + 1))])
    frames = cuts * len(example.codes) // bounds[-1]
    return [example.part(*where) for where in zip(pairwise(frames), pairwise(cuts), strict=True)]


def in_words(example: Example, unit_frames: Ints) -> list[Example]:
    """An example for each word, from an alignment. The middles of long pauses are left out."""
    bounds = word_bounds(example.units)
    starts, ends = unit_frames[bounds[:-1], 0], unit_frames[bounds[1:] - 1, 1]
    borders = np.concatenate([[0], (ends[:-1] + starts[1:]) // 2, [len(example.codes)]])
    starts = np.maximum(borders[:-1], starts - _SILENCE_KEPT)
    ends = np.minimum(borders[1:], ends + _SILENCE_KEPT)
    spans = zip(np.column_stack([starts, ends]).tolist(), pairwise(bounds), strict=True)
    return [example.part(*where) for where in spans]
