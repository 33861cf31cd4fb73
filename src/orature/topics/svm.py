"""Linear support vector machines: on counts of phone runs, or on the statistics of steps."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from orature.encoder.cache import Arrays
from orature.encoder.frames import Features
from orature.topics.classifier import Classifier, Examples
from orature.topics.linear import fitted
from orature.topics.ngrams import all_runs, looked_up
from orature.topics.patterns import find_patterns
from orature.topics.speech import Speech

TRIPHONES = (3,)
SHORT_AND_LONG_RUNS = (1, 2, 3, 4, 5, 6)

_MOST_RUNS = 60_000


class Svm(Classifier):
    def scores(self, speech: Speech) -> Features:
        columns, values = _features(speech, self.arrays)
        return np.asarray(values @ self.arrays["weights"][columns] + self.arrays["biases"])


def _statistics(speech: Speech) -> Features:
    return np.concatenate([speech.values.mean(0), speech.values.std(0)])


def _features(speech: Speech, arrays: Arrays) -> tuple[NDArray[np.intp], Features]:
    """The columns that are not zero, and their values."""
    if "runs" not in arrays:
        standard = (_statistics(speech) - arrays["mean"]) / arrays["deviation"]
        return np.arange(len(standard)), standard / np.sqrt(len(standard), dtype=np.float32)
    runs, counts = np.unique(
        all_runs(speech.phones, arrays["lengths"].tolist()), return_counts=True
    )
    known, columns = looked_up(runs, arrays["runs"])
    values = (1 + np.log(counts[known], dtype=np.float32)) * arrays["rarity"][columns]
    return columns, values / (np.linalg.norm(values) + np.float32(1e-9))


def train_svm(examples: Examples, lengths: Sequence[int] | None) -> Svm:
    return Svm(svm_arrays(examples, lengths), find_patterns(examples.answers, examples.labels))


def svm_arrays(examples: Examples, lengths: Sequence[int] | None) -> Arrays:
    """On runs of phones of these `lengths`, weighted by TF-IDF; with none, on the steps."""
    from scipy.sparse import csr_matrix
    from sklearn.svm import LinearSVC

    if lengths:
        arrays = _telling_runs(examples, lengths)
    else:
        table = np.array([_statistics(answer) for answer in examples.answers])
        arrays = {"mean": table.mean(0), "deviation": table.std(0) + np.float32(1e-6)}
    columns, values = zip(*(_features(answer, arrays) for answer in examples.answers), strict=True)
    starts = np.cumsum([0, *map(len, columns)])
    shape = len(columns), len(arrays["runs" if lengths else "mean"])
    matrix = csr_matrix((np.concatenate(values), np.concatenate(columns), starts), shape)
    machine = LinearSVC(C=3, dual=True, tol=0.1, random_state=0)
    weights, biases = fitted(machine, matrix, examples.labels, examples.topics)
    return arrays | {"weights": weights, "biases": biases}


def _telling_runs(examples: Examples, lengths: Sequence[int]) -> Arrays:
    """The runs that are in several answers and, if there are too many, most tied to a topic."""
    own = [np.unique(all_runs(answer.phones, lengths)) for answer in examples.answers]
    runs, counts = np.unique(np.concatenate(own), return_counts=True)
    runs, counts = runs[counts > 1], counts[counts > 1]
    surprise = np.zeros(len(runs))
    for topic in np.unique(examples.labels):
        rows = np.flatnonzero(examples.labels == topic)
        found = looked_up(np.sort(np.concatenate([own[row] for row in rows])), runs)[1]
        inside, expected = np.bincount(found, minlength=len(runs)), counts * len(rows) / len(own)
        surprise = np.maximum(surprise, (inside - expected) / np.sqrt(expected + 1))
    kept = np.sort((-surprise).argsort(kind="stable")[:_MOST_RUNS])
    rarity = np.log((1 + len(own)) / counts[kept]).astype(np.float32)
    return {"runs": runs[kept], "rarity": rarity, "lengths": np.array(lengths)}
