"""The paper's network in use: filters, a maximum over time, and outputs for topics and keywords."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from orature.encoder.cache import Arrays
from orature.encoder.frames import Features
from orature.topics.classifier import Classifier
from orature.topics.ngrams import all_runs, looked_up
from orature.topics.speech import Speech

WIDTH, CHANNELS, FILTERS = 8, 32, 256
# Short patterns must be able to lie anywhere within a filter, also at an answer's edge.
PADDING = WIDTH // 2

_LEAST_CHANCE = 0.1


def network_input(speech: Speech, arrays: Arrays) -> NDArray[Any]:
    """Steps less their own mean or, for phones, each one's row of the table (0 if it has none)."""
    if "symbols" not in arrays:
        return np.asarray((speech.values - speech.values.mean(0)) / arrays["deviation"])
    rows = np.zeros(len(speech.phones), np.int64)
    known, places = looked_up(all_runs(speech.phones, [1]), arrays["symbols"])
    rows[known] = places + 1
    return rows


class Cnn(Classifier):
    def scores(self, speech: Speech) -> Features:
        return self._output(speech, "topics")

    def guessed_patterns(self, speech: Speech) -> set[int]:
        """The keywords that the keyword output takes the speech to hold."""
        chances = np.exp((scores := self._output(speech, "keywords")) - np.logaddexp.reduce(scores))
        return set(np.flatnonzero(chances[1:] > _LEAST_CHANCE).tolist())

    def _output(self, speech: Speech, name: str) -> Features:
        given, table = network_input(speech, self.arrays), self.arrays["embedding"]
        embedded = table[given] if given.ndim == 1 else given @ table
        padded = np.pad(embedded, ((PADDING, PADDING), (0, 0)))
        windows = sliding_window_view(padded, WIDTH, axis=0).reshape(-1, CHANNELS * WIDTH)
        peaks = (windows @ self.arrays["filters"].reshape(FILTERS, -1).T).max(0)
        hidden = np.maximum(peaks + self.arrays["thresholds"], 0)
        return np.asarray(self.arrays[f"{name}.weight"] @ hidden + self.arrays[f"{name}.bias"])
