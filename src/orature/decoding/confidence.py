"""The chance that each word is right, by logistic regression on what the search saw."""

from collections.abc import Mapping, Sequence

import numpy as np

from orature.decoding.ctc import BLANK, WORD_END
from orature.decoding.rescoring import Words, softmax
from orature.decoding.search import LogProbs
from orature.lm.ngram import Floats, Ints
from orature.lm.words import WordModel
from orature.scoring.edits import matched_positions

# Calibration is pulled towards these, which matters when the dev set is small or has few errors.
# They are the mean of the fits on the Mboshi and Killkan dev sets.
STARTING_WEIGHTS = {
    "constant": -0.6,
    "posterior": 0.2,
    "flattened posterior": 0.2,
    "neighbours": 0.05,
    "utterance": 0.05,
    "overruled": -0.3,
    "doubt": -0.6,
    "weakest unit": 0.2,
    "length": 0.6,
    "known": 1.1,
    "frequency": 0.0,
    "context": 0.05,
    "word end": -0.9,
}
_PULL = 3.0
_FLATTENING = 0.35


def _logit(chances: Floats) -> Floats:
    return np.asarray(np.log((chances + 0.005) / (1.005 - chances)))


def word_evidence(
    words: Words,
    hypotheses: Sequence[Words],
    scores: Floats,
    log_probs: LogProbs,
    units: Sequence[int],
    unit_frames: Ints,
    bounds: Ints,
    lexicon: WordModel,
) -> Floats:
    """A row for each word, with a column for each of `STARTING_WEIGHTS`.

    `bounds` holds the index of each word's first unit, and then the number of units.
    """
    agrees = np.array([matched_positions(words, other) for other in hypotheses])
    posterior, flattened = (_logit(softmax(scores * s) @ agrees) for s in (1, _FLATTENING))
    beside = np.pad(flattened, 1, constant_values=_logit(np.ones(1))[0])

    path = np.full(len(log_probs), BLANK)
    for unit, (start, end) in zip(units, unit_frames.tolist(), strict=True):
        path[start:end] = unit
    followed = log_probs[np.arange(len(path)), path].astype(np.float64)
    starts = np.append(0, unit_frames[bounds[1:-1], 0])
    overruled = np.add.reduceat(log_probs.max(1) - followed, starts)
    doubt = np.add.reduceat(-(np.exp(log_probs) * log_probs)[:, BLANK + 1 :].sum(1), starts)
    peaks = np.array([followed[start:end].max() for start, end in unit_frames.tolist()])
    known = np.array([lexicon.knows(word) for word in words])
    unigrams = lexicon.words.levels[0].log_probs[[lexicon.words.ids.get(word, 0) for word in words]]
    beginnings = [words[:count] for count in range(len(words) + 1)]
    in_context = np.diff(lexicon.words.log_probs(beginnings, ended=False))
    # The mark for a word's end may be spread over the frames around it.
    ending = [
        np.exp(log_probs[max(start - 3, 0) : end + 3, WORD_END]).sum()
        for start, end in unit_frames[bounds[1:] - 1].tolist()
    ]
    columns = (
        np.ones(len(words)),
        posterior,
        flattened,
        np.minimum(beside[:-2], beside[2:]),
        np.full(len(words), flattened.mean()),
        np.log1p(overruled),
        np.log1p(doubt),
        np.exp(np.minimum.reduceat(peaks, bounds[:-1])),
        np.log(np.diff(bounds)),
        known,
        np.where(known, unigrams + 8, 0) / 2,
        in_context / 2 + 2,
        np.minimum(ending, 1),
    )
    return np.column_stack(columns)


def confidences(evidence: Floats, weights: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-(evidence @ weights).clip(-30, 30))))


def calibrated_weights(
    evidence: Floats, correct: Sequence[bool], starting: Mapping[str, float] = STARTING_WEIGHTS
) -> Floats:
    """Fit the regression, in steps that cannot overshoot (Böhning's bound on the curvature)."""
    start = np.array([*starting.values()])
    curvature = np.linalg.inv(evidence.T @ evidence / 4 + _PULL * np.eye(len(start)))
    weights = start.copy()
    for _ in range(300):
        misses = confidences(evidence, weights) - np.array(correct)
        weights -= curvature @ (evidence.T @ misses + _PULL * (weights - start))
    return weights
