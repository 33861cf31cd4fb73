"""A mixture of word models over one vocabulary, whose weights may follow the current language."""

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np

from orature.files import read_text, write_text
from orature.lm.kneser_ney import estimate
from orature.lm.languages import LANGUAGE_FILES, Languages
from orature.lm.masses import ClassMasses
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

CONTEXTS = (
    "at the start",
    "in the matrix language",
    "back in the matrix language",
    "in the embedded language",
    "after a switch",
    "further into a switch",
    "after an unknown word",
)
# The weight of each part in each context, before any tuning.
_USUAL_WEIGHTS = {
    "matrix": (0.45, 0.6, 0.5, 0.02, 0.25, 0.1, 0.4),
    "embedded": (0.3, 0.03, 0.03, 0.73, 0.3, 0.6, 0.3),
    "switched": (0.25, 0.37, 0.47, 0.25, 0.45, 0.3, 0.3),
    "mixed": (0.5,) * len(CONTEXTS),
}
_CLASSES = _EDGE, _MATRIX, _EMBEDDED, _UNKNOWN, _EITHER = range(5)
_DECISIVE_LOG_ODDS = 2.0
# How many words the starting weights count for: those of the parts, and then of their classes.
_PRIOR_WORDS, _PRIOR_WORDS_BY_CLASS = 10, 20
_ROUNDS = 25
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


class Evidence(NamedTuple):
    """A row for each word and each sentence's end."""

    chances: Floats
    """Its probability under each part."""
    masses: Floats
    """What each part gave there to each class of word."""
    classes: Ints
    contexts: Ints
    sentences: Ints


@dataclass(frozen=True)
class MixedModel:
    """A part may be trusted more for one language's words than for the other's.

    The weighted sum is divided by its total over all words, so it is a distribution.
    """

    parts: Mapping[str, NgramModel]
    spelling: NgramModel
    weights: Floats
    """By context, part and class. Plain interpolation has one context and one class."""
    classes: Ints
    """Of each word in the vocabulary."""
    languages: Languages | None

    @classmethod
    def of(
        cls,
        parts: Mapping[str, NgramModel],
        vocabulary: Vocabulary,
        languages: Languages | None,
        by_language: bool,
    ) -> "MixedModel":
        weights = np.array([_USUAL_WEIGHTS[name] for name in parts]).T[:, :, None]
        weights = weights / weights.sum(1, keepdims=True)
        classes = np.full(len(RESERVED) + len(vocabulary.words), _EDGE)
        if not (languages and by_language):
            return cls(parts, vocabulary.spelling, weights[:1], classes, languages)
        lean = languages.lean(vocabulary.words)
        sides = np.where(lean > 0, _EMBEDDED, _MATRIX)
        classes[len(RESERVED) :] = np.where(abs(lean) > _DECISIVE_LOG_ODDS, sides, _EITHER)
        classes[UNKNOWN_ID] = _UNKNOWN
        return cls(parts, vocabulary.spelling, weights.repeat(len(_CLASSES), 2), classes, languages)

    @cached_property
    def open_vocabulary(self) -> WordModel:
        return WordModel(next(iter(self.parts.values())), self.spelling)

    @cached_property
    def _masses(self) -> list[ClassMasses]:
        return [ClassMasses(p, self.classes, self.weights.shape[2]) for p in self.parts.values()]

    def evidence(self, sentences: Sequence[Sentence]) -> Evidence:
        tokens, sentence_of = flatten(sentences, self.open_vocabulary.words.ids)
        columns = (
            np.exp(np.column_stack([part.token_log_probs(tokens) for part in self.parts.values()])),
            np.stack([masses.before(tokens) for masses in self._masses], 1),
            self.classes[tokens],
            np.roll(_contexts(self.classes[tokens]), 1),
            sentence_of,
        )
        return Evidence(*(column[tokens != START_ID] for column in columns))

    def chances(self, evidence: Evidence) -> Floats:
        shares, totals = _weighed(evidence, self.weights)
        return np.asarray(shares.sum(1) / totals)

    def log_probs(self, sentences: Sequence[Sentence]) -> Floats:
        """The log probability of each sentence, whose Han words may be whole or apart."""
        sentences = [*map(han_apart, sentences)]
        evidence = self.evidence(sentences)
        known = np.bincount(evidence.sentences, np.log(self.chances(evidence)))
        return known + self.open_vocabulary.spelling_log_probs(sentences)

    def tuned(self, held_out: Sequence[Evidence]) -> "MixedModel":
        """With the weights under which that evidence is likeliest."""
        evidence = Evidence(*map(np.concatenate, zip(*held_out, strict=True)))
        weights = _fitted(evidence, self.weights, _PRIOR_WORDS, by_class=False)
        return replace(
            self, weights=_fitted(evidence, weights, _PRIOR_WORDS_BY_CLASS, by_class=True)
        )

    def save(self, folder: Path) -> None:
        facts = {"parts": list(self.parts), "weights": self.weights.tolist()}
        write_text(folder / MIXED_FILES[0], json.dumps(facts | {"classes": self.classes.tolist()}))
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
            np.array(facts["classes"]),
            Languages.load(folder) if (folder / LANGUAGE_FILES[0]).exists() else None,
        )


def _contexts(classes: Ints) -> Ints:
    """The index in `CONTEXTS` after each word. One that both languages have changes nothing."""

    def latest(*wanted: int) -> Ints:
        return np.maximum.accumulate(np.isin(classes, wanted) * np.arange(len(classes)))

    edge, matrix, embedded = latest(_EDGE), latest(_MATRIX), latest(_EMBEDDED)
    has_both = np.minimum(matrix, embedded) > edge
    just_switched = np.append(False, matrix[:-1] > embedded[:-1])[embedded]
    cases = {
        6: classes == _UNKNOWN,
        0: np.maximum(matrix, embedded) <= edge,
        2: has_both & (matrix > embedded),
        1: matrix > embedded,
        4: has_both & just_switched,
        5: has_both,
    }
    return np.select(list(cases.values()), list(cases), 3)


def _weighed(evidence: Evidence, weights: Floats) -> tuple[Floats, Floats]:
    """Each part's weighted probability of each word, and the total over all parts and words."""
    shares = evidence.chances * weights[evidence.contexts, :, evidence.classes]
    return shares, np.einsum("npc,npc->n", evidence.masses, weights[evidence.contexts])


def _fitted(evidence: Evidence, start: Floats, prior_words: float, by_class: bool) -> Floats:
    """Scale each weight by what it explained over what it was expected to, until the two agree."""
    in_context = np.eye(len(start))[evidence.contexts].T
    in_class = np.eye(start.shape[2])[evidence.classes]
    weights, prior = start, prior_words / start.shape[2]
    for _ in range(_ROUNDS):
        shares, totals = _weighed(evidence, weights)
        explained = (shares / shares.sum(1, keepdims=True))[:, :, None] * in_class[:, None]
        counts, offered = (
            np.tensordot(in_context, x, 1)
            for x in (explained, evidence.masses / totals[:, None, None])
        )
        counts, offered = counts + prior * start, offered + prior
        if not by_class:
            counts, offered = (
                x.sum(2, keepdims=True).repeat(start.shape[2], 2) for x in (counts, offered)
            )
        weights = counts / offered
    return weights
