"""The default classifier in use: stretches of sound that mark a topic, matched approximately."""

from collections.abc import Iterator

import numpy as np

from orature.encoder.frames import Features
from orature.lm.ngram import Ints
from orature.phone_recognition.warping import traced, warped
from orature.topics.classifier import Classifier
from orature.topics.speech import Occurrence, Speech

LENGTHS = (7, 12)
"""In steps of 40 ms: about two syllables, and about three."""

# So many steps and templates at once fit in the processor's cache.
_CHUNK_STEPS, _BLOCK = 400, 256
_KNEE, _SHARPNESS = 2, 3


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
        return np.asarray(fired @ arrays["weights"] + arrays["biases"])

    def spot(self, speech: Speech) -> list[Occurrence]:
        return [found for length in LENGTHS for found in self._spot(speech, length)]

    def _spot(self, speech: Speech, length: int) -> Iterator[Occurrence]:
        lengths, columns, leads, trails = self.arrays["keyword_places"].T
        keywords = np.flatnonzero(lengths == length)
        totals = totals_for(self.arrays[f"templates{length}"][:, columns[keywords]], speech.values)
        for row, keyword in enumerate(keywords.tolist()):
            least, deviation = self.arrays["keyword_scales"][keyword]
            margins = (totals[-1, :, row] / length - least) / deviation
            while margins[end := int(margins.argmax())] > 0:
                first = traced(totals[..., row], np.array([end]))[0, 0]
                span = speech.unbroken_span(first - leads[keyword], end + trails[keyword])
                yield Occurrence(keyword, *span, float(1 / (1 + np.exp(-2 * margins[end]))))
                margins[max(end - length, 0) : end + length] = 0
