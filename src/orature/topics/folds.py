"""Split answers for cross-validation."""

import warnings
from collections.abc import Iterator, Sequence

import numpy as np

from orature.corpus.records import Utterance
from orature.lm.ngram import Ints


def folds_of(
    answers: Sequence[Utterance], labels: Ints, count: int, seed: int
) -> tuple[list[tuple[Ints, Ints]], bool]:
    """Rows to train on and rows to hold out, and whether speakers are kept apart.

    They are, if every topic is then left with most of its answers to learn from.
    """
    speakers = [answer.speaker or repr((answer.path, answer.phones)) for answer in answers]
    # Even when they are not, copies of one answer stay together.
    copies = [repr((answer.path, answer.span, answer.phones)) for answer in answers]
    folds = list(_split(speakers, labels, count, seed))
    sizes = np.bincount(labels)
    stranded = sum(
        np.count_nonzero(
            (np.bincount(labels[train], minlength=len(sizes)) < sizes / 5)[labels[held]]
        )
        for train, held in folds
    )
    if folds and stranded <= len(labels) / 10:
        return folds, all(answer.speaker for answer in answers)
    rows = list(map(str, range(len(labels))))
    return list(_split(copies, labels, count, seed)) or list(
        _split(rows, labels, count, seed)
    ), False


def _split(groups: list[str], labels: Ints, count: int, seed: int) -> Iterator[tuple[Ints, Ints]]:
    from sklearn.model_selection import StratifiedGroupKFold

    count = min(count, len(set(groups)), np.bincount(labels).max())
    if count > 1:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # A small topic need not be in every fold.
            folds = list(
                StratifiedGroupKFold(count, shuffle=True, random_state=seed).split(
                    labels, labels, groups
                )
            )
        yield from (fold for fold in folds if len(fold[0]) and len(fold[1]))
