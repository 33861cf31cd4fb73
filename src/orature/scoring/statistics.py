"""Intervals and significance for error rates."""

from collections.abc import Sequence

import numpy as np

_DRAWS = 2000


def rate(errors: Sequence[int], lengths: Sequence[int]) -> float:
    """Errors in percent of the reference's length."""
    return 100 * sum(errors) / max(sum(lengths), 1)


def bootstrap_interval(errors: Sequence[int], lengths: Sequence[int]) -> tuple[float, float]:
    """The 95% interval of the error rate, from drawing utterances again with replacement."""
    random = np.random.default_rng(0)
    table = np.array([errors, lengths])
    draws = (table[:, random.integers(len(errors), size=len(errors))].sum(1) for _ in range(_DRAWS))
    low, high = np.percentile([100 * wrong / max(all_, 1) for wrong, all_ in draws], [2.5, 97.5])
    return float(low), float(high)


def paired_p_value(errors: Sequence[int], other_errors: Sequence[int]) -> float:
    """The chance of so large a difference if each utterance's two results could be swapped."""
    random = np.random.default_rng(0)
    differences = np.subtract(errors, other_errors)
    swapped = (differences @ random.choice((-1, 1), len(differences)) for _ in range(_DRAWS))
    observed = abs(differences.sum())
    return (1 + sum(bool(abs(total) >= observed) for total in swapped)) / (1 + _DRAWS)


def share_interval(right: int, total: int) -> tuple[float, float]:
    """Wilson's 95% interval in percent. Unlike a bootstrap, it has a width when all are right."""
    squared = 1.96**2
    middle = (right + squared / 2) / (total + squared)
    reach = (squared * (right * (total - right) / total + squared / 4)) ** 0.5 / (total + squared)
    return max(100 * (middle - reach), 0), min(100 * (middle + reach), 100)
