"""An answer as the classifiers take it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from orature.corpus.records import Seconds
from orature.encoder.frames import Features
from orature.lm.ngram import Floats
from orature.phone_recognition.sounds import STEPS_PER_SECOND


@dataclass(frozen=True)
class Speech:
    """Steps of 40 ms and phones, without the pauses. Phones from a table have no steps."""

    values: Features
    times: Floats
    phones: NDArray[np.str_]
    phone_spans: Floats

    @classmethod
    def of_phones(cls, phones: Sequence[str]) -> "Speech":
        """A phone's place in the string stands for its time."""
        spans = np.arange(len(phones))[:, None] + np.arange(2.0)
        return cls(np.zeros((0, 0), np.float32), np.zeros(0), np.array(phones, str), spans)

    @classmethod
    def joined(cls, parts: Sequence["Speech"]) -> "Speech":
        if not parts:
            return cls.of_phones([])
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    def kept(self, steps: NDArray[np.bool_], phones: NDArray[np.bool_]) -> "Speech":
        return Speech(
            self.values[steps], self.times[steps], self.phones[phones], self.phone_spans[phones]
        )

    def between(self, turns: Sequence[tuple[Seconds, Seconds]]) -> list["Speech"]:
        """What lies before, between and after the turns, where that is anything."""
        borders = np.ravel(turns)
        steps, phones = (
            borders.searchsorted(t, "right") for t in (self.times, self.phone_spans.mean(1))
        )
        parts = (self.kept(steps == n, phones == n) for n in range(0, len(borders) + 1, 2))
        return [part for part in parts if len(part.times) and len(part.phones)]

    def backwards(self) -> "Speech":
        return replace(self, values=self.values[::-1].copy(), phones=self.phones[::-1])

    def span(self, first: int, last: int) -> tuple[Seconds, Seconds]:
        """The times of a run of steps."""
        return float(self.times[first]), float(self.times[last]) + 1 / STEPS_PER_SECOND

    def unbroken_span(self, first: int, last: int) -> tuple[Seconds, Seconds]:
        """As `span`, but within the speech, and not across a pause that was left out."""
        steps = np.arange(first, max(first, last) + 1).clip(0, len(self.times) - 1)
        jumps = np.flatnonzero(np.diff(self.times[steps]) > 2 / STEPS_PER_SECOND)
        longest = max(np.split(steps, jumps + 1), key=len)
        return self.span(longest[0], longest[-1])

    def steps(self, first: int, after: int) -> "Speech":
        start, end = self.span(first, min(after, len(self.times)) - 1)
        phones = slice(*np.searchsorted(self.phone_spans[:, 0], (start - 0.03, end - 0.03)))
        own = slice(first, after)
        return Speech(
            self.values[own], self.times[own], self.phones[phones], self.phone_spans[phones]
        )


@dataclass(frozen=True)
class Keyword:
    topic: int
    text: str


@dataclass(frozen=True)
class Occurrence:
    keyword: int
    start: Seconds
    end: Seconds
    strength: float
    """From 0 to 1."""
