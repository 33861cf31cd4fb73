"""Batches for training: which speech goes together, and how it is distorted."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from orature.acoustic.examples import CODES_PER_DEVIATION, Example
from orature.encoder.frames import FRAMES_PER_SECOND, Features
from orature.lm.ngram import Ints

Row = list[Example]
"""Examples that are heard one after another."""

# Phrases from different sentences are joined, so the head cannot learn the sentences by heart.
_CHANCE_OF_CUT = 0.4
_SHORTEST_ROW = int(2.2 * FRAMES_PER_SECOND)
_STRETCH = 0.15
_MASKED_TIME, _LONGEST_MASK = 0.2, 7
_MASKED_CHANNELS = 0.2
# oneDNN compiles a kernel for each new shape, so lengths are rounded up to few values.
_LENGTH_STEP = 16


@dataclass(frozen=True)
class Batch:
    frames: Features
    lengths: list[int]
    units: Ints
    unit_counts: list[int]


def length_of(row: Row) -> int:
    return sum(len(example.codes) for example in row)


def planned(sentences: Sequence[Row], frames: int, random: Generator) -> Iterator[list[Row]]:
    """Endless batches of about `frames` frames, each of rows that are alike in length."""
    pool: list[Row] = []
    pooled = 0
    for row in _rows(sentences, random):
        pool.append(row)
        pooled += length_of(row)
        if pooled >= 12 * frames:
            batches: list[list[Row]] = [[]]
            for member in sorted(pool, key=length_of):
                if batches[-1] and (len(batches[-1]) + 0.5) * length_of(member) > frames:
                    batches.append([])
                batches[-1].append(member)
            yield from (batches[index] for index in random.permutation(len(batches)))
            pool, pooled = [], 0


def _rows(sentences: Sequence[Row], random: Generator) -> Iterator[Row]:
    row: Row = []
    while True:
        phrases: list[Row] = []
        for words in sentences:
            for index, word in enumerate(words):
                if index == 0 or random.random() < _CHANCE_OF_CUT:
                    phrases.append([])
                phrases[-1].append(word)
        for index in random.permutation(len(phrases)):
            row += phrases[index]
            if length_of(row) >= _SHORTEST_ROW:
                yield row
                row = []


def distorted(rows: Sequence[Row], random: Generator, noise: float = 1.0) -> Batch:
    """The rows at a random pace, with random stretches and channels hidden: `noise` times more."""
    hidden_time, hidden_channels = _MASKED_TIME * noise, _MASKED_CHANNELS * noise
    stretched = [np.concatenate([_stretched(part, random) for part in row]) for row in rows]
    lengths = [len(codes) for codes in stretched]
    channels = stretched[0].shape[1]
    frames = np.zeros(
        (len(rows), -(-max(lengths) // _LENGTH_STEP) * _LENGTH_STEP, channels), np.float32
    )
    for padded, codes in zip(frames, stretched, strict=True):
        kept = random.random(channels) > hidden_channels
        scale = kept * np.float32(1 / CODES_PER_DEVIATION / (1 - hidden_channels))
        np.multiply(codes, scale, out=padded[: len(codes)])
        masks = random.poisson(len(codes) * hidden_time / ((1 + _LONGEST_MASK) / 2))
        for start in random.integers(len(codes), size=masks):
            padded[start : start + random.integers(_LONGEST_MASK) + 1] = 0
    units = [np.concatenate([part.units for part in row]) for row in rows]
    return Batch(frames, lengths, np.concatenate(units), [len(row) for row in units])


def _stretched(example: Example, random: Generator) -> NDArray[np.int8]:
    pace = np.exp(random.uniform(-_STRETCH, _STRETCH))
    return np.asarray(example.codes)[
        np.arange(random.random(), len(example.codes) - 1e-6, pace).astype(np.int64)
    ]
