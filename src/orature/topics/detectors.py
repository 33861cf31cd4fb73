"""The default classifier in use: stretches of sound that mark a topic, matched approximately."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from orature.encoder.frames import Features
from orature.lm.ngram import Ints
from orature.phone_recognition.warping import traced, warped
from orature.topics.classifier import Classifier
from orature.topics.speech import Occurrence, Speech
from orature.topics.svm import Svm

LENGTHS = (7, 12)
"""In steps of 40 ms: about two syllables, and about three."""
BY_PHONES = "phones."
"""Marks the arrays of the classifier on runs of phones."""

# So many steps and templates at once fit in the processor's cache.
_CHUNK_STEPS, _BLOCK = 400, 256
_KNEE, _SHARPNESS = 2, 3
_WEIGHT_OF_PHONES = 0.6


def totals_for(templates: Features, values: Features) -> Features:
    """`templates` has the axes (step, template, value), and the result (step, time, template)."""
    return warped(values @ templates.transpose(0, 2, 1))


def best_matches(templates: Features, values: Features) -> tuple[Features, Ints]:
    """Each template's best mean similarity, and the step at which that match ends."""
    length, count = templates.shape[:2]
    best, ends = np.full(count, -1, np.float32), np.zeros(count, np.int64)
    for own in (slice(first, first + _BLOCK) for first in range(0, count, _BLOCK)):
        for chunk in range(0, len(values), _CHUNK_STEPS):
            first = max(chunk - 2 * length, 0)
            totals = totals_for(templates[:, own], values[first : chunk + _CHUNK_STEPS])[-1]
            scores = totals.max(0) / length
            ends[own] = np.where(scores > best[own], first + totals.argmax(0), ends[own])
            best[own] = np.maximum(best[own], scores)
    return best, ends


def firing(matches: Features, mean: Features, deviation: Features) -> Features:
    """How far each match stands out. The answer's own mean holds its length, voice and room."""
    scores = (matches - mean) / deviation
    scores -= scores.mean(-1, keepdims=True)
    return np.asarray(np.logaddexp(0, _SHARPNESS * (scores - _KNEE)) / _SHARPNESS)


class Detectors(Classifier):
    def scores(self, speech: Speech) -> Features:
        arrays = self.arrays
        matches = [best_matches(arrays[f"templates{n}"], speech.values)[0] for n in LENGTHS]
        fired = firing(np.concatenate(matches), arrays["mean"], arrays["deviation"])
        by_sound = fired @ arrays["weights"] + arrays["biases"]
        return np.asarray(by_sound + _WEIGHT_OF_PHONES * self._by_phones.scores(speech))

    @cached_property
    def _by_phones(self) -> Svm:
        """Worse alone, but its errors are other ones, and it suffers less from a new voice."""
        names = (name for name in self.arrays if name.startswith(BY_PHONES))
        return Svm({name.removeprefix(BY_PHONES): self.arrays[name] for name in names}, [])

    def spot(self, speech: Speech) -> list[Occurrence]:
        return [found for length in LENGTHS for found in self._spot(speech, length)]

    def _spot(self, speech: Speech, length: int) -> Iterator[Occurrence]:
        lengths, columns, leads, trails = self.arrays["keyword_places"].T
        keywords = np.flatnonzero(lengths == length)
        templates = self.arrays[f"templates{length}"][:, columns[keywords]]
        least, deviation = self.arrays["keyword_scales"][keywords].T
        for chunk in range(0, len(speech.values), _CHUNK_STEPS):
            at = max(chunk - 3 * length, 0)
            totals = totals_for(templates, speech.values[at : chunk + _CHUNK_STEPS + length])
            margins = (totals[-1] / length - least) / deviation
            for end, column in np.argwhere(margins > 0).tolist():
                around = max(end - length, 0)
                is_peak = around + margins[around : end + length, column].argmax() == end
                if is_peak and 0 <= at + end - chunk < _CHUNK_STEPS:
                    keyword = int(keywords[column])
                    first = at + traced(totals[..., column], np.array([end]))[0, 0] - leads[keyword]
                    span = speech.unbroken_span(first, at + end + trails[keyword])
                    yield Occurrence(
                        keyword, *span, float(1 / (1 + np.exp(-2 * margins[end, column])))
                    )
