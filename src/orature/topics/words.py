"""From detectors, many of which hear parts of one word, to a few keywords with edges and names."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.encoder.frames import Features
from orature.lm.ngram import Ints
from orature.topics.classifier import Examples
from orature.topics.detectors import totals_for
from orature.topics.discovery import Bank, Discovery
from orature.topics.speech import Speech

_KEYWORDS_PER_TOPIC = 6
_MARGIN_STEPS, _FEWEST_STEPS = 8, 5
# A word reaches as far as its occurrences agree, at this share of their agreement in its middle.
_EDGE = 0.4
_MOST_SHARED, _DOUBTFUL = 0.3, 0.15


@dataclass(frozen=True)
class FoundWord:
    topic: int
    text: str
    bank: Bank
    column: int
    lead: int
    trail: int
    """How many steps the word begins before its detector's match, and ends after it."""
    least_match: float


class WordFinder:
    def __init__(self, discovery: Discovery, examples: Examples) -> None:
        self._discovery, self._examples = discovery, examples
        self._sounding = np.concatenate([_sounding(answer) for answer in examples.answers])
        self._taken = np.zeros(len(self._sounding), bool)

    def words(self, banks: Sequence[Bank], topic: int) -> list[FoundWord]:
        """Best first. A detector that fires where a better one does is passed over."""
        own = [(bank, int(c)) for bank in banks for c in np.flatnonzero(bank.topics == topic)]
        words: dict[str, FoundWord] = {}
        for bank, column in sorted(own, key=lambda each: -each[0].ranking.worth[each[1]]):
            if len(words) < _KEYWORDS_PER_TOPIC and (word := self._word(bank, column, topic)):
                self._take(word)
                words.setdefault(word.text, word)
        return list(words.values())

    def _word(self, bank: Bank, column: int, topic: int) -> FoundWord | None:
        members, starts = bank.ranking.members, self._discovery.starts
        least = float(bank.matches[members[0, members[1] == column], column].min(initial=2))
        answers = np.flatnonzero(
            (self._examples.labels == topic) & (bank.matches[:, column] >= least)
        )
        if len(answers) < 2:
            return None
        templates = bank.templates[:, [column] * len(answers)]
        paths = self._discovery.paths(templates, answers, bank.ends[answers, column])
        margin = np.arange(1, _MARGIN_STEPS + 1)
        wide = np.hstack([paths[:, :1] - margin[::-1], paths, paths[:, -1:] + margin])
        wide = wide.clip(starts[answers, None], starts[answers + 1, None] - 1)
        first, last = _edges(self._discovery.values[wide], self._sounding[wide])
        shared = max(self._taken[paths].mean(), self._taken[wide[:, first : last + 1]].mean())
        if shared > _MOST_SHARED:
            return None
        spans = zip(answers.tolist(), wide[:, [first, last]] - starts[answers, None], strict=True)
        text = _name([self._examples.answers[row].steps(a, b + 1) for row, (a, b) in spans])
        lead, trail = _MARGIN_STEPS - first, last + 1 + _MARGIN_STEPS - wide.shape[1]
        return FoundWord(topic, text, bank, column, lead, trail, least) if text else None

    def _take(self, word: FoundWord) -> None:
        """Mark every occurrence within its topic, doubtful ones too."""
        template = word.bank.templates[:, [word.column]]
        for row in np.flatnonzero(self._examples.labels == word.topic).tolist():
            scores = totals_for(template, self._examples.answers[row].values)[-1, :, 0] / len(
                template
            )
            taken = self._taken[self._discovery.starts[row] : self._discovery.starts[row + 1]]
            peaks = (scores >= np.roll(scores, 1)) & (scores >= np.roll(scores, -1))
            for after in np.flatnonzero(peaks & (scores > word.least_match - _DOUBTFUL)) + 1:
                taken[max(after - len(template) - word.lead, 0) : after + word.trail] = True


def _sounding(speech: Speech) -> Ints:
    """1 for each step that lies within a phone."""
    begun, ended = (np.searchsorted(side, speech.times + 0.02) for side in speech.phone_spans.T)
    return np.asarray(begun > ended, np.int64)


def _edges(occurrences: Features, sounding: Ints) -> tuple[int, int]:
    """Pauses agree too, so they are discounted."""
    count = len(occurrences)
    agreement = ((occurrences.sum(0) ** 2).sum(1) - count) / (count * (count - 1))
    agreement *= sounding.mean(0) > 0.4
    middle = agreement[_MARGIN_STEPS:-_MARGIN_STEPS]
    gains = np.append(0, np.cumsum(agreement - _EDGE * np.quantile(middle, 0.85)))
    runs = (
        (first, last)
        for first in range(len(agreement) - _MARGIN_STEPS - _FEWEST_STEPS + 1)
        for last in range(max(first, _MARGIN_STEPS) + _FEWEST_STEPS - 1, len(agreement))
    )
    return max(runs, key=lambda run: gains[run[1] + 1] - gains[run[0]])


def _name(occurrences: Sequence[Speech]) -> str:
    """The phones of the occurrence that is most like the others."""
    readings = [occurrence.phones.tolist() for occurrence in occurrences[:50]]
    return " ".join(
        min(
            readings, key=lambda own: sum(Levenshtein.normalized_distance(own, r) for r in readings)
        )
    )
