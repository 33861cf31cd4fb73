"""From posteriors to timed words: search, rescore, choose, and judge each word."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from orature.decoding.confidence import STARTING_WEIGHTS, confidences, word_evidence
from orature.decoding.ctc import align_units, log_likelihoods, word_bounds
from orature.decoding.graph import Graph
from orature.decoding.rescoring import least_risk, softmax
from orature.decoding.search import FULL, Breadth, LogProbs, n_best, without_idle_frames
from orature.lm.mixture import MixedModel
from orature.lm.ngram import RESERVED, Floats, Ints, NgramModel
from orature.lm.recurrent import RecurrentModel
from orature.lm.words import WordModel
from orature.spelling.tokens import BOUNDARY, unit_of, words_of

_FIXED_EVIDENCE = 5


@dataclass(frozen=True)
class Weights:
    """What is tuned on dev data."""

    acoustic_scale: float
    """The weight of the sound against the graph, in the search."""
    rescoring: list[float]
    """For the sound, the word count, the token count, the two token models, and each word model."""
    confidence: dict[str, float] = field(default_factory=STARTING_WEIGHTS.copy)


@dataclass(frozen=True)
class Hypotheses:
    """An n-best list. `evidence` has a column for each of the rescoring weights."""

    words: list[list[str]]
    units: list[list[int]]
    evidence: Floats


@dataclass(frozen=True)
class Choice:
    words: list[str]
    units: list[int]
    unit_frames: Ints
    bounds: Ints
    evidence: Floats
    """For each word's confidence."""


@dataclass(frozen=True)
class Decoder:
    """The graph's output labels are the ids of `tokens`, whose full order rescores the lattice."""

    graph: Graph
    units: Sequence[str]
    tokens: NgramModel
    recurrent: RecurrentModel
    word_models: Sequence[WordModel]
    weights: Weights
    mixed: MixedModel | None = None
    """One more model for rescoring, in a recogniser of two languages."""

    def __post_init__(self) -> None:
        if (
            len(self.weights.rescoring)
            != _FIXED_EVIDENCE + len(self.word_models) + bool(self.mixed)
            or self.weights.confidence.keys() != STARTING_WEIGHTS.keys()
            or not {*map(unit_of, self.tokens.vocabulary[len(RESERVED) :])} <= {*self.units}
        ):
            raise ValueError("the weights or the units do not fit the language models")

    @cached_property
    def unit_ids(self) -> dict[str, int]:
        return {unit: index for index, unit in enumerate(self.units)}

    def hypotheses(self, log_probs: LogProbs, breadth: Breadth = FULL) -> Hypotheses:
        busy = without_idle_frames(log_probs)
        found = n_best(self.graph, busy, self.weights.acoustic_scale, breadth) or [[]]
        whole = (self._whole_words([self.tokens.vocabulary[i] for i in ids]) for ids in found)
        tokens = list(dict.fromkeys(whole))
        words = [words_of(sequence) for sequence in tokens]
        units = [[self.unit_ids[unit_of(token)] for token in sequence] for sequence in tokens]
        columns = [
            log_likelihoods(busy, units),
            np.array([*map(len, words)]),
            np.array([*map(len, tokens)]),
            self.tokens.log_probs(tokens),
            self.recurrent.log_probs(tokens),
            *(model.log_probs(words) for model in (*self.word_models, self.mixed) if model),
        ]
        return Hypotheses(words, units, np.column_stack(columns))

    @staticmethod
    def _whole_words(tokens: list[str]) -> tuple[str, ...]:
        """Backing off lets the graph write empty words, or stop inside a word."""
        kept: list[str] = []
        word: list[str] = []
        for token in (*tokens, BOUNDARY):
            word.append(token)
            if token == BOUNDARY:
                kept += word if words_of(word)[0] else []
                word = []
        return tuple(kept)

    def choose(self, log_probs: LogProbs, hypotheses: Hypotheses) -> Choice | None:
        """The hypothesis of least risk, with its timing; `None` if it has no words."""
        scores = hypotheses.evidence @ self.weights.rescoring
        best = least_risk(hypotheses.words, softmax(scores))
        words, units = hypotheses.words[best], hypotheses.units[best]
        if not words or (unit_frames := align_units(log_probs, units)) is None:
            return None
        bounds = word_bounds(units)
        evidence = word_evidence(
            words,
            hypotheses.words,
            scores,
            log_probs,
            units,
            unit_frames,
            bounds,
            self.word_models[0],
        )
        return Choice(words, units, unit_frames, bounds, evidence)

    def best_under(self, word_model: WordModel, hypotheses: Hypotheses) -> list[str]:
        """The likeliest hypothesis, were `word_model` to take the place of the decoder's own."""
        evidence = hypotheses.evidence.copy()
        evidence[:, _FIXED_EVIDENCE] = word_model.log_probs(hypotheses.words)
        return hypotheses.words[(evidence @ self.weights.rescoring).argmax()]

    def confidences(self, choice: Choice) -> Floats:
        """The chance that each word is right."""
        weights = [self.weights.confidence[name] for name in STARTING_WEIGHTS]
        return confidences(choice.evidence, np.array(weights))
