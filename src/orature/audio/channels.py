"""One microphone for each speaker: a channel, without what it picked up of the others."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import permutations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orature.audio.speech import regrouped, running_mean
from orature.audio.stream import SAMPLE_RATE, Samples, read_channels
from orature.errors import OratureError
from orature.files import identity

STEPS_PER_SECOND = 20
_STEP = SAMPLE_RATE // STEPS_PER_SECOND
_REACH = 3
# In decibels.
_SPEECH_RANGE, _LEAST_CONTRAST, _SAME_SOUND = 28, 8, 0.5


def own_speech(path: Path, channel: int) -> Iterator[Samples]:
    """The channel, silent wherever its own speaker is."""
    speaking, step = who_speaks(path)[:, channel], 0
    for block in _blocks(path):
        after = step + -(-len(block) // _STEP)
        yield block[:, channel] * speaking[step:after].repeat(_STEP)[: len(block)]
        step = after


def who_speaks(path: Path) -> NDArray[np.bool_]:
    """A row for each step, and a column for each channel. Several may speak at once."""
    return _who_speaks(path, identity(path))


@lru_cache(maxsize=4)
def _who_speaks(path: Path, _identity: str) -> NDArray[np.bool_]:
    starts = ((block, np.arange(0, len(block), _STEP)) for block in _blocks(path))
    powers = np.concatenate([np.add.reduceat(block**2, at) for block, at in starts])
    levels = np.array([10 * np.log10(running_mean(own, _REACH) + 1e-9) for own in powers.T])
    loud = levels > np.quantile(levels, 0.98, axis=1, keepdims=True) - _SPEECH_RANGE
    speaking = loud.copy()
    for own, other in permutations(range(len(levels)), 2):
        leads = levels[own] - levels[other]
        least, most = np.quantile(leads[loud[own] | loud[other]], (0.02, 0.98))
        if max(-least, most) < _SAME_SOUND:
            raise OratureError(f"{path}: its channels hold the same sound. Leave out --channel.")
        # The two ends are each speaker alone, whatever the gains; between them, both speak.
        speaking[own] &= leads > (
            least + (most - least) / 3 if most - least > _LEAST_CONTRAST else 0
        )
    lasting = (running_mean(own, _REACH) > 0.99 for own in speaking)
    return np.array([running_mean(own, _REACH + 1) > 0 for own in lasting]).T


def _blocks(path: Path) -> Iterator[Samples]:
    return regrouped(read_channels(path), 40 * _STEP)
