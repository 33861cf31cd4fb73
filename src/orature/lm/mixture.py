"""A mixture of word models over one vocabulary, whose weights may follow the current language."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from orature.files import read_text, write_text
from orature.lm.kneser_ney import estimate
from orature.lm.languages import LANGUAGE_FILES, Languages
from orature.lm.ngram import (
    RESERVED,
    START_ID,
    UNKNOWN_ID,
    Floats,
    Ints,
    NgramModel,
    Sentence,
    flatten,
)
from orature.lm.text import Text
from orature.lm.words import WORD_ORDER, WordModel
from orature.text.rules import han_apart

# The weight of each part before any tuning: at the start, and after a matrix, an embedded and an
# unknown word.
_USUAL_WEIGHTS = {
    "matrix": (0.45, 0.6, 0.08, 0.4),
    "embedded": (0.3, 0.03, 0.62, 0.3),
    "switched": (0.25, 0.37, 0.3, 0.3),
    "mixed": (0.5, 0.5, 0.5, 0.5),
}
_AT_START, _AFTER_MATRIX, _AFTER_EMBEDDED, _AFTER_UNKNOWN = range(4)
_UNDECIDED = -1
_DECISIVE_LOG_ODDS = 2.0
_PRIOR_WORDS, _ROUNDS = 10, 30
_SPELLING = "mixing-spelling.safetensors"
MIXED_FILES = (
    "mixing.json",
    _SPELLING,
    *(f"mixing-{n}.safetensors" for n in _USUAL_WEIGHTS),
    *LANGUAGE_FILES,
)


class Vocabulary:
    """What the parts of a mixture share, so that each is a distribution over the same words."""

    def __init__(self, words: Iterable[str], spelling: NgramModel) -> None:
        self.words, self.spelling = sorted(words), spelling
        self._base = np.exp(spelling.log_probs(self.words))

    def model(self, text: Text) -> NgramModel:
        return estimate(
            text.sentences, WORD_ORDER, text.weights, lambda _: self._base, also_known=self.words
        )


@dataclass(frozen=True)
class MixedModel:
    parts: Mapping[str, NgramModel]
    spelling: NgramModel
    weights: Floats
    """A column for each part. A row for each context, or one row for all."""
    contexts: Ints
    """The context that each word of the vocabulary sets for the next."""
    languages: Languages | None

    @classmethod
    def of(
        cls,
        parts: Mapping[str, NgramModel],
        vocabulary: Vocabulary,
        languages: Languages | None,
        by_language: bool,
    ) -> "MixedModel":
        weights = np.array([_USUAL_WEIGHTS[name] for name in parts]).T
        contexts = np.full(len(RESERVED) + len(vocabulary.words), _UNDECIDED)
        contexts[START_ID] = _AT_START
        if languages and by_language:
            lean = languages.lean(vocabulary.words)
            sides = np.where(lean > 0, _AFTER_EMBEDDED, _AFTER_MATRIX)
            contexts[len(RESERVED) :] = np.where(abs(lean) > _DECISIVE_LOG_ODDS, sides, _UNDECIDED)
            contexts[UNKNOWN_ID] = _AFTER_UNKNOWN
        else:
            weights = weights[:1]
        return cls(
            parts, vocabulary.spelling, weights / weights.sum(1, keepdims=True), contexts, languages
        )

    @cached_property
    def open_vocabulary(self) -> WordModel:
        return WordModel(next(iter(self.parts.values())), self.spelling)

    def evidence(self, sentences: Sequence[Sentence]) -> tuple[Floats, Ints, Ints]:
        """For each word and end: each part's probability, its context, and its sentence."""
        tokens, sentence_of = flatten(sentences, self.open_vocabulary.words.ids)
        chances = np.exp(np.column_stack([p.token_log_probs(tokens) for p in self.parts.values()]))
        # A word that both languages have leaves the context as it was.
        own = self.contexts[tokens]
        decided = np.maximum.accumulate(np.where(own == _UNDECIDED, 0, np.arange(len(own))))
        counted = tokens != START_ID
        return chances[counted], np.roll(own[decided], 1)[counted], sentence_of[counted]

    def log_probs(self, sentences: Sequence[Sentence]) -> Floats:
        """The log probability of each sentence, whose Han words may be whole or apart."""
        sentences = [*map(han_apart, sentences)]
        chances, contexts, sentence_of = self.evidence(sentences)
        mixed = np.log((chances * self.weights[contexts]).sum(1))
        return np.bincount(sentence_of, mixed) + self.open_vocabulary.spelling_log_probs(sentences)

    def tuned(self, held_out: Sequence[tuple[Floats, Ints, Ints]]) -> "MixedModel":
        """With the weights under which that evidence is likeliest."""
        chances, contexts, _ = map(np.concatenate, zip(*held_out, strict=True))
        weights = self.weights
        for _round in range(_ROUNDS):
            shares = chances * weights[contexts]
            counts = _PRIOR_WORDS * self.weights
            np.add.at(counts, contexts, shares / shares.sum(1, keepdims=True))
            weights = counts / counts.sum(1, keepdims=True)
        return replace(self, weights=weights)

    def save(self, folder: Path) -> None:
        facts = {"parts": list(self.parts), "weights": self.weights.tolist()}
        write_text(
            folder / MIXED_FILES[0], json.dumps(facts | {"contexts": self.contexts.tolist()})
        )
        for name, model in {**self.parts, "spelling": self.spelling}.items():
            model.save(folder / f"mixing-{name}.safetensors")
        if self.languages:
            self.languages.save(folder)

    @classmethod
    def load(cls, folder: Path) -> "MixedModel":
        facts = json.loads(read_text(folder / MIXED_FILES[0]))
        names = sorted(facts["parts"], key=list(_USUAL_WEIGHTS).index)
        return cls(
            {name: NgramModel.load(folder / f"mixing-{name}.safetensors") for name in names},
            NgramModel.load(folder / _SPELLING),
            np.array(facts["weights"]),
            np.array(facts["contexts"]),
            Languages.load(folder) if (folder / LANGUAGE_FILES[0]).exists() else None,
        )
