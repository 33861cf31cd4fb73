"""From detectors, many of which hear parts of one word, to a few keywords with edges and names."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.encoder.frames import Features
from orature.lm.ngram import Ints
from orature.topics.classifier import Examples
from orature.topics.discovery import Bank, Discovery
from orature.topics.speech import Speech

_KEYWORDS_PER_TOPIC = 6
_MARGIN_STEPS, _FEWEST_STEPS = 8, 5
# A word reaches as far as its occurrences agree, at this share of their agreement in its middle.
_EDGE = 0.55
_MOST_SHARED = 0.3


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


def find_words(
    banks: Sequence[Bank], discovery: Discovery, examples: Examples
) -> Iterator[FoundWord]:
    """Each topic's best first. A detector that fires where a better one does is passed over."""
    sounding = np.concatenate([_sounding(answer) for answer in examples.answers])
    taken = np.zeros(len(sounding), bool)
    for topic in range(examples.topics):
        own = [(bank, int(c)) for bank in banks for c in np.flatnonzero(bank.topics == topic)]
        texts: list[str] = []
        for bank, column in sorted(own, key=lambda each: -each[0].ranking.worth[each[1]]):
            answers = bank.ranking.members[0, bank.ranking.members[1] == column]
            if len(texts) == _KEYWORDS_PER_TOPIC or not len(answers):
                break
            least = float(bank.matches[answers, column].min())
            answers = np.flatnonzero(
                (examples.labels == topic) & (bank.matches[:, column] >= least)
            )
            templates = bank.templates[:, [column] * len(answers)]
            paths = discovery.paths(templates, answers, bank.ends[answers, column])
            if len(answers) < 2 or taken[paths].mean() > _MOST_SHARED:
                continue
            margin = np.arange(1, _MARGIN_STEPS + 1)
            wide = np.hstack([paths[:, :1] - margin[::-1], paths, paths[:, -1:] + margin])
            wide = wide.clip(
                discovery.starts[answers, None], discovery.starts[answers + 1, None] - 1
            )
            first, last = _edges(discovery.values[wide], sounding[wide])
            spans = wide[:, [first, last]] - discovery.starts[answers, None]
            text = _name(
                [
                    examples.answers[a].steps(s, e + 1)
                    for a, (s, e) in zip(answers.tolist(), spans, strict=True)
                ]
            )
            for start, end in wide[
                :, [min(first, _MARGIN_STEPS), max(last, wide.shape[1] - 1 - _MARGIN_STEPS)]
            ]:
                taken[start : end + 1] = True
            if text and text not in texts:
                texts.append(text)
                trail = last - (wide.shape[1] - 1 - _MARGIN_STEPS)
                yield FoundWord(topic, text, bank, column, _MARGIN_STEPS - first, trail, least)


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
    gains = np.append(0, np.cumsum(agreement - _EDGE * np.quantile(middle, 0.6)))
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
