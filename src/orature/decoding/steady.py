"""The best sequence of labels when every change of label has a cost."""

from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orature.lm.ngram import Ints


def steady_paths(scores: NDArray[np.floating[Any]], cost_of_change: float) -> Ints:
    """`scores` has time first and labels last. Any axes between hold separate sequences."""
    totals = scores.copy()
    for before, row in pairwise(totals):
        row += np.maximum(before, before.max(-1, keepdims=True) - cost_of_change)
    path, stays = totals.argmax(-1), totals >= totals.max(-1, keepdims=True) - cost_of_change
    sequences = tuple(np.indices(path.shape[1:]))
    for time in range(len(path) - 2, -1, -1):
        later = path[time + 1]
        path[time] = np.where(stays[(time, *sequences, later)], later, path[time])
    return np.asarray(path, np.int64)
