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
    path = [totals[-1].argmax(-1)]
    for row in totals[-2::-1]:
        staying = np.take_along_axis(row, np.expand_dims(path[-1], -1), -1)[..., 0]
        path.append(np.where(staying >= row.max(-1) - cost_of_change, path[-1], row.argmax(-1)))
    return np.array(path[::-1])
