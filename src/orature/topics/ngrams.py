"""Runs of phones as 64-bit hashes, so that millions can be counted at once."""

import zlib
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray

Hashes = NDArray[np.uint64]

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def hashed_runs(phones: NDArray[np.str_], lengths: Sequence[int]) -> Iterator[tuple[int, Hashes]]:
    """For each length, the hash of the run that starts at each place."""
    symbols, places = np.unique(phones, return_inverse=True)
    codes = np.array([zlib.crc32(symbol.encode()) + 1 for symbol in symbols.tolist()], np.uint64)
    runs = singles = codes[places]
    for length in range(1, max(lengths) + 1):
        if length in lengths:
            yield length, runs
        runs = runs[:-1] * _MULTIPLIER + singles[length:]


def all_runs(phones: NDArray[np.str_], lengths: Sequence[int]) -> Hashes:
    return np.concatenate([runs for _, runs in hashed_runs(phones, lengths)])


def looked_up(runs: Hashes, known: Hashes) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Which of `runs` are in the sorted array `known`, and where."""
    places = np.searchsorted(known, runs)
    inside = np.flatnonzero(places < len(known))
    found = inside[known[places[inside]] == runs[inside]]
    return found, places[found]
