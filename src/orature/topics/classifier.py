"""What every method of telling topics apart has in common."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from orature.encoder.cache import Arrays
from orature.encoder.frames import Features
from orature.lm.ngram import Ints
from orature.parallel import ordered_map
from orature.topics.patterns import PatternSpotter
from orature.topics.speech import Keyword, Occurrence, Speech


@dataclass(frozen=True)
class Examples:
    answers: Sequence[Speech]
    labels: Ints
    topics: int

    def part(self, rows: Ints) -> "Examples":
        return Examples([self.answers[row] for row in rows], self.labels[rows], self.topics)


@dataclass(frozen=True)
class Classifier(ABC):
    """All that it has learned is in `arrays` and `keywords`, which is how it is saved."""

    arrays: Arrays
    keywords: list[Keyword]

    @abstractmethod
    def scores(self, speech: Speech) -> Features:
        """One for each topic."""

    def all_scores(self, answers: Sequence[Speech], jobs: int | None) -> list[Features]:
        return list(ordered_map(self.scores, answers, jobs))

    def spot(self, speech: Speech) -> list[Occurrence]:
        """Where its keywords are heard."""
        return self._spotter.spot(speech)

    @cached_property
    def _spotter(self) -> PatternSpotter:
        return PatternSpotter(self.keywords)
