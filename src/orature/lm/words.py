"""A word model with an open vocabulary: an unknown word pays for its spelling."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from orature.lm.kneser_ney import estimate
from orature.lm.ngram import GARBAGE, RESERVED, Floats, NgramModel, Sentence

WORD_ORDER = 3
SPELLING_ORDER = 6


@dataclass(frozen=True)
class WordModel:
    """A word n-gram model whose `<unk>` is shared out by a letter n-gram model of single words."""

    words: NgramModel
    spelling: NgramModel

    @classmethod
    def train(
        cls, sentences: Sequence[Sentence], weights: Sequence[float], order: int = WORD_ORDER
    ) -> "WordModel":
        seen = {word for sentence in sentences for word in sentence}
        spelling = _spelling_of(sorted(seen - {GARBAGE}))
        words = estimate(sentences, order, weights, lambda w: np.exp(spelling.log_probs(w)))
        return cls(words, spelling)

    @classmethod
    def around(cls, words: NgramModel) -> "WordModel":
        """Open the vocabulary of a word model that another program made."""
        return cls(words, _spelling_of(words.vocabulary[len(RESERVED) :]))

    @cached_property
    def _log_share_of_unknown(self) -> float:
        known = self.spelling.log_probs(self.words.vocabulary[len(RESERVED) :])
        return float(np.log1p(-np.exp(known).sum()))

    def knows(self, word: str) -> bool:
        return word in self.words.ids

    def log_probs(self, sentences: Sequence[Sentence]) -> Floats:
        """The log probability of each sentence."""
        return self.words.log_probs(sentences) + self.spelling_log_probs(sentences)

    def spelling_log_probs(self, sentences: Sequence[Sentence]) -> Floats:
        """For each sentence, the log probability that its `<unk>`s are the words that they are."""
        unknown = list({word for words in sentences for word in words if not self.knows(word)})
        costs = self.spelling.log_probs(unknown) - self._log_share_of_unknown
        spelled = dict(zip(unknown, costs.tolist(), strict=True))
        spelling = [sum(spelled.get(word, 0.0) for word in words) for words in sentences]
        return np.array(spelling, np.float64)


def _spelling_of(words: Sequence[str]) -> NgramModel:
    # Each word counts once, since new words look like rare ones.
    return estimate(words, SPELLING_ORDER)
