"""Train the default classifier: find detectors, and weigh what each says about the topics."""

import numpy as np

from orature.encoder.cache import Arrays
from orature.topics.classifier import Examples
from orature.topics.detectors import BY_PHONES, LENGTHS, Detectors, firing
from orature.topics.discovery import Discovery
from orature.topics.linear import fitted
from orature.topics.speech import Keyword
from orature.topics.svm import SHORT_AND_LONG_RUNS, svm_arrays
from orature.topics.words import WordFinder

# With few answers, a detector's spread is mostly taken to be the usual one.
_USUAL_DEVIATION, _USUAL_ANSWERS = 0.07, 4
# As a share of the variance in the detectors' firing.
_RIDGE = 0.2


def train_detectors(examples: Examples, jobs: int | None, seed: int) -> Detectors:
    from sklearn.linear_model import RidgeClassifier

    discovery, labels = Discovery(examples, jobs, seed), examples.labels
    banks = [discovery.bank(length) for length in LENGTHS]
    matches = np.hstack([bank.matches for bank in banks])
    topics = np.concatenate([bank.topics for bank in banks])

    elsewhere = labels[:, None] != topics
    others = elsewhere.sum(0)
    mean = (matches * elsewhere).sum(0) / np.maximum(others, 1)
    squares = ((matches - mean) ** 2 * elsewhere).sum(0) + _USUAL_ANSWERS * _USUAL_DEVIATION**2
    deviation = np.sqrt(squares / (others + _USUAL_ANSWERS))
    fired = firing(matches, mean, deviation)
    ridge = RidgeClassifier(_RIDGE * float(fired.var(0).sum()) + 1e-6)
    # A class for speech on no topic, or the absence of all other words would count for a topic.
    draw = np.random.default_rng(seed)
    lenders = [draw.choice(np.flatnonzero(labels != own).tolist() or [0]) for own in labels]
    both = np.vstack([fired, np.where(elsewhere, fired, fired[lenders])])
    with_none = np.append(labels, np.full(len(labels), examples.topics))
    weights, biases = (
        part[..., :-1] for part in fitted(ridge, both, with_none, examples.topics + 1)
    )

    finder = WordFinder(discovery, examples)
    words = [word for topic in range(examples.topics) for word in finder.words(banks, topic)]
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
        "weights": weights,
        "biases": biases,
        "keyword_scales": np.reshape(scales, (-1, 2)),
    }
    arrays = {name: array.astype(np.float32) for name, array in arrays.items()}
    arrays["keyword_places"] = np.array(places, np.int64).reshape(-1, 4)
    by_phones = svm_arrays(examples, SHORT_AND_LONG_RUNS)
    arrays |= {BY_PHONES + name: array for name, array in by_phones.items()}
    return Detectors(arrays, [Keyword(word.topic, word.text) for word in words])
