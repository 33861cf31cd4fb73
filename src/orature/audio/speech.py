"""Cut a stream of audio at its pauses, with Silero VAD."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.metadata import distribution
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orature.audio.stream import SAMPLE_RATE, Samples, levelled
from orature.runtime import Session, open_session

# Silero judges 32 ms at a time, and also sees the 4 ms before.
_STEP = 512
_CONTEXT = 64

# Raise this when the cuts change, since the cache remembers them.
SPLITTER_VERSION = 1

LONGEST_WINDOW_SECONDS = 12
_LONGEST = LONGEST_WINDOW_SECONDS * SAMPLE_RATE // _STEP
# Steps kept on each side of speech. A pause has to be twice as long to end a window.
_MARGIN = 8
# Doubtful steps join the speech beside them; only a few sure steps make a window speech.
_DOUBTFUL, _SURE, _SURE_STEPS = 0.2, 0.5, 3


@dataclass(frozen=True)
class Window:
    """A stretch that is encoded in one piece. `start` counts samples from the stream's start."""

    start: int
    samples: Samples
    speech: bool


@cache
def _detector() -> Session:
    # Importing the package would import PyTorch, so only its network is taken.
    network = "silero_vad/data/silero_vad_16k_sequence.onnx"
    return open_session(Path(str(distribution("silero-vad").locate_file(network))))


def _judged(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, NDArray[np.float32]]]:
    """Blocks of whole steps (the last may be short), with each step's chance of being speech."""
    hidden = cell = np.zeros((1, 1, 128), np.float32)
    context = np.zeros(_CONTEXT, np.float32)
    for block in regrouped(blocks, _LONGEST * _STEP):
        heard = np.concatenate(
            [context, levelled(block), np.zeros(-len(block) % _STEP, np.float32)]
        )
        context = heard[-_CONTEXT:]
        steps = np.lib.stride_tricks.sliding_window_view(heard, _CONTEXT + _STEP)[::_STEP].copy()
        chances, hidden, cell = _detector().run(None, {"input": steps, "h": hidden, "c": cell})
        yield block, chances


def regrouped(blocks: Iterable[Samples], size: int) -> Iterator[Samples]:
    held = np.zeros(0, np.float32)
    for block in blocks:
        held = np.concatenate([held, block]) if len(held) else block
        while len(held) >= size:
            yield held[:size]
            held = held[size:]
    if len(held):
        yield held


def split_at_pauses(blocks: Iterable[Samples]) -> Iterator[Window]:
    """Consecutive windows that cover the stream. A stream no longer than a window stays whole."""
    samples, chances = np.zeros(0, np.float32), np.zeros(0, np.float32)
    start = 0

    def take(steps: int) -> Window:
        nonlocal samples, chances, start
        speech = np.count_nonzero(chances[:steps] > _SURE) >= _SURE_STEPS
        window = Window(start, samples[: steps * _STEP], bool(speech))
        samples, chances, start = samples[steps * _STEP :], chances[steps:], start + steps * _STEP
        return window

    for block, block_chances in _judged(blocks):
        samples = np.concatenate([samples, block])
        chances = np.concatenate([chances, block_chances])
        while len(chances) > _LONGEST + _MARGIN:
            yield take(_first_cut(chances))
    while len(chances):
        yield take(_first_cut(chances) if start else len(chances))


def _first_cut(chances: NDArray[np.float32]) -> int:
    """Where the speech or the pause at the front ends."""
    near_speech = running_mean(chances > _DOUBTFUL, _MARGIN) > 0
    changes = np.flatnonzero(near_speech != near_speech[0])
    length = int(changes[0]) if len(changes) else len(chances)
    if length <= _LONGEST or not near_speech[0]:
        return min(length, _LONGEST)
    earliest = _LONGEST // 4
    latest = min(_LONGEST, length - earliest)
    return earliest + int(running_mean(chances, 2)[earliest:latest].argmin())


def running_mean(
    values: NDArray[np.float32] | NDArray[np.bool_], reach: int
) -> NDArray[np.float64]:
    width = 2 * reach + 1
    return np.convolve(values, np.ones(width) / width)[reach : reach + len(values)]
