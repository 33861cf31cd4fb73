"""The sentences that a language model learns from, and how much each counts."""

from collections.abc import Sequence
from dataclasses import dataclass

from orature.lm.ngram import Sentence
from orature.lm.words import WordModel

_WEIGHTS = (0.03, 0.1, 0.3, 1.0)


@dataclass(frozen=True)
class Text:
    sentences: Sequence[Sentence]
    weights: Sequence[float]

    @classmethod
    def of(cls, sentences: Sequence[Sentence]) -> "Text":
        return cls(sentences, [1.0] * len(sentences))

    def plus(self, more: Sequence[Sentence], weight: float) -> "Text":
        return Text([*self.sentences, *more], [*self.weights, *[weight] * len(more)])

    def best_weight(self, more: Sequence[Sentence], dev: Sequence[Sentence]) -> float:
        """The weight for `more` under which `dev` has the least perplexity."""

        def fit(weight: float) -> float:
            text = self.plus(more, weight)
            return float(WordModel.train(text.sentences, text.weights).log_probs(dev).sum())

        return max(_WEIGHTS, key=fit) if more else 0.0

    def with_outside(self, more: Sequence[Sentence], dev: Sequence[Sentence]) -> "Text":
        """With text from elsewhere, at its best weight."""
        # Text exported from the corpus holds the dev sentences, which would mislead all tuning.
        held_out = set(map(tuple, dev))
        more = [sentence for sentence in more if tuple(sentence) not in held_out]
        return self.plus(more, self.best_weight(more, dev))


NO_TEXT = Text((), ())
