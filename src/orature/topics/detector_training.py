"""Train the default classifier: find detectors, and weigh what each says about the topics."""

import numpy as np

from orature.encoder.cache import Arrays
from orature.topics.classifier import Examples
from orature.topics.detectors import LENGTHS, Detectors, firing, standard_scores
from orature.topics.discovery import Discovery
from orature.topics.linear import fitted
from orature.topics.speech import Keyword
from orature.topics.words import find_words

# With few answers, a detector's spread is mostly taken to be the usual one.
_USUAL_DEVIATION, _USUAL_ANSWERS = 0.07, 4
# Another voice matches less well than the voices that the detector was made from.
_IN_ANOTHER_VOICE = 0.8
_SHARES = 0.05, 0.7
_REGULARISATION = 0.05


def train_detectors(examples: Examples, jobs: int | None, seed: int) -> Detectors:
    from sklearn.linear_model import LogisticRegression

    discovery, labels = Discovery(examples, jobs, seed), examples.labels
    banks = [discovery.bank(length) for length in LENGTHS]
    matches = np.hstack([bank.matches for bank in banks])
    topics = np.concatenate([bank.topics for bank in banks])
    depths = np.concatenate([bank.ranking.depth for bank in banks])

    elsewhere = labels[:, None] != topics
    others = elsewhere.sum(0)
    mean = (matches * elsewhere).sum(0) / np.maximum(others, 1)
    squares = ((matches - mean) ** 2 * elsewhere).sum(0) + _USUAL_ANSWERS * _USUAL_DEVIATION**2
    deviation = np.sqrt(squares / (others + _USUAL_ANSWERS))
    scores = standard_scores(matches, mean, deviation)

    best_within = -np.sort(-np.where(elsewhere, -np.inf, scores), 0)
    sizes = np.bincount(labels)[topics]
    counted = np.minimum(depths // 2 + 2, sizes)
    typical = best_within.cumsum(0)[counted - 1, np.arange(len(topics))] / counted
    # Detectors that fire together share one vote.
    standard = (scores - scores.mean(0)) / (scores.std(0) + 1e-6)
    together = np.maximum(standard.T @ standard / len(scores), 0) ** 2 * (topics[:, None] == topics)
    regression = LogisticRegression(C=_REGULARISATION, max_iter=200)
    weights, biases = fitted(regression, firing(scores), labels, examples.topics)

    words = list(find_words(banks, discovery, examples))
    offsets = dict(
        zip(LENGTHS, np.cumsum([0, *(len(bank.topics) for bank in banks)]), strict=False)
    )
    places = [(len(word.bank.templates), word.column, word.lead, word.trail) for word in words]
    spreads = [deviation[offsets[len(word.bank.templates)] + word.column] for word in words]
    scales = [(w.least_match - 1e-3, spread) for w, spread in zip(words, spreads, strict=True)]
    arrays: Arrays = {
        **{f"templates{len(bank.templates)}": bank.templates for bank in banks},
        "mean": mean,
        "deviation": deviation,
        "expected": _IN_ANOTHER_VOICE * np.maximum(typical, 0),
        "share": np.clip(depths / sizes, *_SHARES),
        "votes": np.eye(examples.topics)[topics] / np.maximum(together.sum(1), 1)[:, None],
        "weights": weights,
        "biases": biases,
        "keyword_scales": np.reshape(scales, (-1, 2)),
    }
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    arrays["keyword_places"] = np.array(places, np.int64).reshape(-1, 4)
    return Detectors(arrays, [Keyword(word.topic, word.text) for word in words])
