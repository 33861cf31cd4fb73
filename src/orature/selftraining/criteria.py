"""Which guessed sentences to learn from, and which of their words. Dev sets the thresholds."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from rapidfuzz.distance import Levenshtein

from orature.errors import OratureError
from orature.lm.ngram import GARBAGE, Floats, Sentence
from orature.scoring.edits import matched_positions
from orature.selftraining.guesses import Guess
from orature.selftraining.structures import Tags, induced_tags, structure

_MEASURES = ("posterior", "risk", "unknown", "length")
CRITERIA = (*_MEASURES, "three-words", "structure", "word-risk", "learned", "confidence", "none")
DEFAULT_CRITERIA = ("learned", "confidence")

# The learned mix keeps sentences up to this many times the mean error, and the others up to it.
_LEARNED_TOLERANCE = 2.0
_DOUBTFUL_SHARE = 0.1
_RIDGE = 3.0

Dev = Sequence[tuple[Guess, Sentence]]
"""Guesses with their true words."""


def checked_criteria(names: str | Sequence[str]) -> list[str]:
    listed = (
        ",".join([names] if isinstance(names, str) else names).lower().replace(",", " ").split()
    )
    if unknown := [name for name in listed if name not in CRITERIA]:
        raise OratureError(f"“{unknown[0]}” is no criterion. Use {', '.join(CRITERIA)}.")
    return listed or [*DEFAULT_CRITERIA]


@dataclass(frozen=True)
class Picker:
    """A sentence must meet all of `criteria`. With no `tags`, word classes are induced."""

    criteria: Sequence[str]
    transcripts: Sequence[Sentence]
    tags: Tags | None = None

    def pick(self, guesses: Sequence[Guess], dev: Dev = ()) -> list[list[str]]:
        """Each guess's words, with `<garbage>` for the doubtful ones; none if it is passed over.

        With no `dev`, the errors that the guesses expect of themselves stand in for true ones.
        """
        said = [guess for guess in guesses if guess.words]
        if not said:
            return [[] for _ in guesses]
        evidence = _Evidence.of([pair for pair in dev if pair[0].words], said)
        sentences = [*map(evidence.word_filter(self.criteria), said)]
        kept = self._kept(said, sentences, evidence)
        picked = (
            words if keep and {*words} != {GARBAGE} else []
            for words, keep in zip(sentences, kept, strict=True)
        )
        return [next(picked) if guess.words else [] for guess in guesses]

    def measures(self, guesses: Sequence[Guess]) -> Floats:
        """A column for each of `_MEASURES`, and three of confidences. More is always better."""
        known = {word for sentence in self.transcripts for word in sentence}
        return np.array(
            [
                (
                    guess.posterior ** (1 / len(guess.words)),
                    -guess.risk / len(guess.words),
                    -np.mean([word not in known for word in guess.words]),
                    np.log(len(guess.words)),
                    np.mean(guess.confidences),
                    np.mean(np.log(np.add(guess.confidences, 0.01))),
                    min(guess.confidences),
                )
                for guess in guesses
            ]
        )

    def _kept(
        self, guesses: Sequence[Guess], sentences: Sequence[Sentence], dev: "_Evidence"
    ) -> NDArray[np.bool_]:
        ours, theirs = self.measures(guesses), self.measures(dev.guesses)
        kept = np.ones(len(guesses), bool)
        for column, name in enumerate(_MEASURES):
            if name in self.criteria:
                scores = theirs[:, column]
                least = (
                    np.median(scores)
                    if name == "length"
                    else _threshold(scores, dev.errors, dev.sizes)
                )
                kept &= ours[:, column] >= least
        if "three-words" in self.criteria:
            kept &= [len(guess.words) >= 3 for guess in guesses]
        if "structure" in self.criteria:
            tags = self.tags or induced_tags([*self.transcripts, *(g.words for g in guesses)])
            seen = {structure(sentence, tags) for sentence in self.transcripts}
            kept &= [structure(sentence, tags) not in seen for sentence in sentences]
        if "learned" in self.criteria:
            mix = _fitted(theirs, -dev.errors / dev.sizes, dev.sizes)
            kept &= ours @ mix >= _threshold(
                theirs @ mix, dev.errors, dev.sizes, _LEARNED_TOLERANCE
            )
        return kept


@dataclass(frozen=True)
class _Evidence:
    """Guesses, their errors out of their sizes, and how wrong each of their words is."""

    guesses: Sequence[Guess]
    errors: Floats
    sizes: Floats
    wrong_words: Floats

    @classmethod
    def of(cls, dev: Dev, otherwise: Sequence[Guess]) -> "_Evidence":
        if not dev:
            errors, sizes = np.array([(g.risk, len(g.words)) for g in otherwise]).T
            return cls(otherwise, errors, sizes, np.concatenate([g.word_risks for g in otherwise]))
        texts = [(" ".join(guess.words), " ".join(truth)) for guess, truth in dev]
        errors, sizes = np.array(
            [(Levenshtein.distance(a, b), max(len(a), len(b))) for a, b in texts], float
        ).T
        right = np.concatenate([matched_positions(guess.words, truth) for guess, truth in dev])
        return cls([guess for guess, _ in dev], errors, sizes, 1.0 - right)

    def word_filter(self, criteria: Sequence[str]) -> Callable[[Guess], list[str]]:
        most_risk, least_confidence = np.inf, -np.inf
        if "word-risk" in criteria:
            risks = np.concatenate([guess.word_risks for guess in self.guesses])
            most_risk = -_threshold(-risks, self.wrong_words, np.ones(len(risks)))
        if "confidence" in criteria:
            chances = np.concatenate([guess.confidences for guess in self.guesses])
            least_confidence = np.quantile(chances, min(_DOUBTFUL_SHARE, self.wrong_words.mean()))
        return lambda guess: [
            word if risk <= most_risk and chance >= least_confidence else GARBAGE
            for word, risk, chance in zip(
                guess.words, guess.word_risks, guess.confidences, strict=True
            )
        ]


def _threshold(scores: Floats, errors: Floats, sizes: Floats, tolerance: float = 1.0) -> float:
    """The score above which errors fall furthest short of `tolerance` times their usual number."""
    spare = tolerance * errors.sum() / sizes.sum() * sizes - errors
    levels, level_of = np.unique(scores, return_inverse=True)
    from_each_level_up = np.bincount(level_of, spare)[::-1].cumsum()[::-1]
    return float(levels[from_each_level_up.argmax()])


def _fitted(measures: Floats, targets: Floats, weights: Floats) -> Floats:
    """Ridge regression, on measures that are brought to one scale."""
    spread = measures.std(0) + 1e-9
    standard = (measures - np.average(measures, 0, weights)) / spread
    weighted = standard.T * weights / weights.mean()
    ridge = _RIDGE * np.eye(len(spread))
    return np.asarray(np.linalg.solve(weighted @ standard + ridge, weighted @ targets) / spread)
