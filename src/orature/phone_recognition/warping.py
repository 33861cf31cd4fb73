"""Subsequence dynamic time warping. A step of the pattern covers 0, 1 or 2 steps of speech."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from orature.encoder.frames import Features

_WARP_COST = np.float32(0.03)


def warped(similarities: Features) -> Features:
    """Turn similarities (pattern step, speech step, ...) into best totals so far, in place."""
    best = np.empty_like(similarities[0])
    for before, totals in pairwise(similarities):
        best[:2] = before[:2]
        np.maximum(before[2:], before[:-2], out=best[2:])
        best -= _WARP_COST
        np.maximum(best[1:], before[:-1], out=best[1:])
        totals += best
    return similarities


def traced(totals: Features, ends: NDArray[np.int64]) -> NDArray[np.int64]:
    """For the match that ends at each of `ends`, the speech step of each pattern step."""
    path = [ends]
    for before in totals[-2::-1]:
        steps = np.stack([np.maximum(path[-1] - move, 0) for move in (1, 0, 2)])
        reached = np.take_along_axis(before[None], steps, 1)
        reached[1:] -= _WARP_COST
        path.append(np.take_along_axis(steps, reached.argmax(0)[None], 0)[0])
    return np.stack(path[::-1], -1)
