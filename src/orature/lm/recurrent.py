"""A small LSTM over tokens, which sees likenesses between words that n-grams cannot."""

from collections.abc import Mapping, Sequence

import numpy as np

from orature.lm.ngram import END_ID, Floats, Ints, Sentence, flatten
from orature.runtime import open_session


def padded(sentences: Sequence[Sentence], ids: Mapping[str, int]) -> tuple[Ints, Ints]:
    """A row of token ids for each sentence, between start and end marks, and each row's length."""
    tokens, sentence_of = flatten(sentences, ids)
    lengths = np.bincount(sentence_of)
    rows = np.full((len(lengths), lengths.max()), END_ID)
    rows[np.arange(lengths.max()) < lengths[:, None]] = tokens
    return rows, lengths


class RecurrentModel:
    """`network` gives the log probability of each token in a row but the first."""

    def __init__(self, network: bytes, ids: Mapping[str, int]) -> None:
        self.network, self._ids = network, ids
        self._session = open_session(network)

    def log_probs(self, sentences: Sequence[Sentence]) -> Floats:
        """The log probability of each sentence."""
        rows, lengths = padded(sentences, self._ids)
        log_probs = self._session.run(None, {"input": rows})[0]
        real = np.arange(1, rows.shape[1]) < lengths[:, None]
        return np.asarray((log_probs * real).sum(1), np.float64)
