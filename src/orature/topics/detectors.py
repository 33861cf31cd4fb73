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

_CHUNK_STEPS = 400
_KNEE, _SHARPNESS = 2, 3
# No single word may outweigh all the others.
_MOST_EVIDENCE = 6


def totals_for(templates: Features, values: Features) -> Features:
    """`templates` has the axes (step, template, value), and the result (step, template, time)."""
    flat = templates.reshape(-1, values.shape[1]) @ values.T
    return warped(flat.reshape(*templates.shape[:2], len(values)))


def best_matches(templates: Features, values: Features) -> tuple[Features, Ints]:
    """Each template's best mean similarity, and the step at which that match ends."""
    best, ends = np.full(templates.shape[1], -1, np.float32), np.zeros(templates.shape[1], np.int64)
    for chunk in range(0, len(values), _CHUNK_STEPS):
        first = max(chunk - 2 * len(templates), 0)
        scores = totals_for(templates, values[first : chunk + _CHUNK_STEPS])[-1] / len(templates)
        ends = np.where(scores.max(1) > best, first + scores.argmax(1), ends)
        best = np.maximum(best, scores.max(1))
    return best, ends


def standard_scores(matches: Features, mean: Features, deviation: Features) -> Features:
    """Less the answer's own mean, which takes out its length, its voice and its room."""
    scores = (matches - mean) / deviation
    return np.asarray(scores - scores.mean(-1, keepdims=True))


def firing(scores: Features) -> Features:
    return np.asarray(np.logaddexp(0, _SHARPNESS * (scores - _KNEE)) / _SHARPNESS)


class Detectors(Classifier):
    def scores(self, speech: Speech) -> Features:
        """By summed likelihood ratios, which suit rare words, and by logistic regression."""
        arrays = self.arrays
        matches = [best_matches(arrays[f"templates{n}"], speech.values)[0] for n in LENGTHS]
        scores = standard_scores(np.concatenate(matches), arrays["mean"], arrays["deviation"])
        expected, share = arrays["expected"], arrays["share"]
        if_present = np.minimum(expected * (scores - expected / 2), _MOST_EVIDENCE)
        ratios = np.log(1 - share + share * np.exp(if_present)) @ arrays["votes"]
        return np.stack([ratios, firing(scores) @ arrays["weights"] + arrays["biases"]])

    def spot(self, speech: Speech) -> list[Occurrence]:
        return [found for length in LENGTHS for found in self._spot(speech, length)]

    def _spot(self, speech: Speech, length: int) -> Iterator[Occurrence]:
        lengths, columns, leads, trails = self.arrays["keyword_places"].T
        keywords = np.flatnonzero(lengths == length)
        totals = totals_for(self.arrays[f"templates{length}"][:, columns[keywords]], speech.values)
        for row, keyword in enumerate(keywords.tolist()):
            least, deviation = self.arrays["keyword_scales"][keyword]
            margins = (totals[-1, row] / length - least) / deviation
            while margins[end := int(margins.argmax())] > 0:
                first = traced(totals[:, row], np.array([end]))[0, 0]
                span = speech.unbroken_span(first - leads[keyword], end + trails[keyword])
                yield Occurrence(keyword, *span, float(1 / (1 + np.exp(-2 * margins[end]))))
                margins[max(end - length, 0) : end + length] = 0
