"""A linear classifier: fitted by scikit-learn, and used without it."""

import warnings
from typing import Any

import numpy as np

from orature.encoder.frames import Features
from orature.lm.ngram import Ints

_NEVER = -10


def fitted(estimator: Any, features: Any, labels: Ints, topics: int) -> tuple[Features, Features]:
    """Weights (a column for each topic) and biases. A topic with no examples is never chosen."""
    weights = np.zeros((features.shape[1], topics), np.float32)
    biases = np.full(topics, _NEVER, np.float32)
    seen = np.unique(labels)
    biases[seen] = 0
    if len(seen) > 1 and features.shape[1]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # Users can do nothing about a slow convergence.
            estimator.fit(features, labels)
        # With two classes there is one column, which is for the second.
        signs = np.array([-1, 1]) if len(seen) == 2 else 1
        weights[:, seen], biases[seen] = (
            np.atleast_2d(estimator.coef_).T * signs,
            estimator.intercept_ * signs,
        )
    return weights, biases
