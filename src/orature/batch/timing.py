"""From the frames at which units were heard to the times of words."""

from collections.abc import Sequence

import numpy as np

from orature.corpus.records import Seconds
from orature.encoder.frames import FRAMES_PER_SECOND
from orature.lm.ngram import Floats, Ints

# CTC marks a unit for a moment only, so a word reaches beyond its first and last marks.
_LEAD: Seconds = 0.02
_TRAIL: Seconds = 0.14


def frame_times(start: Seconds, frames: int) -> Floats:
    return start + np.arange(frames, dtype=np.float64) / FRAMES_PER_SECOND


def word_times(
    unit_frames: Ints, bounds: Ints, times: Floats, end: Seconds
) -> Sequence[tuple[Seconds, Seconds]]:
    """Each word's start and end, to the millisecond: in order, and within the audio."""
    last_letters = np.maximum(bounds[1:] - 2, bounds[:-1])
    starts = np.maximum(times[unit_frames[bounds[:-1], 0]] - _LEAD, times[0])
    # Words that begin at the audio's very start, or at the seam of two windows, must not coincide.
    least = np.arange(len(starts)) * 0.002
    starts = np.maximum.accumulate(starts - least) + least
    ends = np.minimum(times[unit_frames[last_letters, 1] - 1] + _TRAIL, np.append(starts[1:], end))
    return [(round(a, 3), round(b, 3)) for a, b in zip(starts.tolist(), ends.tolist(), strict=True)]
