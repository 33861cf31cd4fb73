"""How much of an n-gram model's probability goes to each class of word, after any history."""

import numpy as np

from orature.lm.ngram import Floats, Ints, NgramModel, histories


class ClassMasses:
    def __init__(self, model: NgramModel, classes: Ints, count: int) -> None:
        """`classes` has a number below `count` for each token."""
        self._model, size = model, len(model.vocabulary)
        lower = np.exp(model.levels[0].log_probs)
        # A table for each length of history, with a row for each n-gram of that length.
        self._tables: list[Floats] = [np.bincount(classes, lower, count)[None].astype(np.float64)]
        shorter = np.zeros(size, np.int64)
        for below, level in zip(model.levels, model.levels[1:], strict=False):
            history, token = np.divmod(level.keys, size)
            suffixes = below.find(shorter[history] * size + token)
            backoff, chances = np.exp(below.backoffs), np.exp(level.log_probs)
            own = chances - backoff[history] * lower[suffixes]
            cells = np.bincount(history * count + classes[token], own, len(backoff) * count)
            self._tables.append(
                cells.reshape(-1, count) + backoff[:, None] * self._tables[-1][shorter]
            )
            lower, shorter = chances, suffixes

    def before(self, tokens: Ints) -> Floats:
        """A row for each of the ids that `flatten` gives: the masses after the tokens before it."""
        masses, rows = self._tables[0].repeat(len(tokens), 0), tokens
        for table, level in zip(self._tables[1:], self._model.levels[1:], strict=True):
            history = histories(rows, tokens)
            masses[history >= 0] = table[history[history >= 0]]
            rows = level.find(history * len(self._model.vocabulary) + tokens)
        return masses
