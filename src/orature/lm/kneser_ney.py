"""Interpolated modified Kneser-Ney estimation, with a weight for each sentence.

A weight below one is the chance that the sentence occurred, and every count is replaced by its
expectation (Zhang and Chiang 2014). Whole weights give exactly the model of repeated sentences.
"""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from orature.lm.ngram import (
    GARBAGE,
    RESERVED,
    START_ID,
    UNKNOWN_ID,
    Floats,
    Ints,
    Level,
    NgramModel,
    Sentence,
    flatten,
    histories,
)

# For an order with too few n-grams to estimate its discounts from.
_FALLBACK_DISCOUNTS = np.array([0.5, 1.0, 1.5])
_NEVER = -99 * np.log(10)
_TINY = 1e-30
_CERTAIN = 0.999


@dataclass(frozen=True)
class _Counts:
    """For each n-gram, its expected count and the chances that the count is 0, 1, 2, 3 or 4."""

    expected: Floats
    chances: Floats


def estimate(
    sentences: Sequence[Sentence],
    order: int,
    weights: Sequence[float] | None = None,
    base: Callable[[Sequence[str]], Floats] | None = None,
    most_ngrams: float = float("inf"),
    also_known: Iterable[str] = (),
) -> NgramModel:
    """The model of these tokenised sentences.

    `base` gives each token's probability before any counting, and `<unk>` gets what it leaves
    over. Without it, all tokens start equal. Orders above the second are left out where they would
    bring the model past `most_ngrams`. No n-gram that holds `<garbage>` is counted. Tokens that
    are `also_known` join the vocabulary with no count.
    """
    weight = np.ones(len(sentences)) if weights is None else np.asarray(weights, np.float64)
    if len(weight) != len(sentences) or (weight < 0).any() or not weight.any():
        raise ValueError("Give sentences, and a weight of zero or more for each.")
    sentences = [sentence for sentence, kept in zip(sentences, weight > 0, strict=True) if kept]
    seen = {token for sentence in sentences for token in sentence}.union(also_known)
    vocabulary = [*RESERVED, *sorted(seen - {*RESERVED, GARBAGE})]
    size = len(vocabulary)
    tokens, sentence_of = flatten(sentences, {token: i for i, token in enumerate(vocabulary)})
    weight = weight[weight > 0][sentence_of] * (tokens != START_ID)

    real = tokens != UNKNOWN_ID
    keys, rows, suffixes = [np.arange(size)], [np.where(real, tokens, -1)], [np.arange(size)]
    for _ in range(1, order):
        history = histories(rows[-1], tokens)
        at = np.flatnonzero((history >= 0) & real)
        if not len(at):
            break
        unique, first, inverse = np.unique(history[at] * size + tokens[at], True, True)
        if len(keys) > 1 and sum(map(len, keys)) + len(unique) > most_ngrams:
            break
        keys.append(unique)
        suffixes.append(rows[-1][at[first]])
        rows.append(np.full_like(tokens, -1))
        rows[-1][at] = inverse

    # A lower order counts the contexts that an n-gram follows, unless it begins a sentence.
    counts: list[_Counts] = []
    for n in reversed(range(len(keys))):
        direct = (rows[n] >= 0) & (rows[n + 1] < 0) if counts else rows[n] >= 0
        events, chances = rows[n][direct], weight[direct]
        if counts:
            events = np.concatenate([events, suffixes[n + 1]])
            chances = np.concatenate([chances, 1 - counts[0].chances[:, 0]])
        counts.insert(0, _count(events, chances, len(keys[n])))

    levels: list[Level] = []
    lower = np.full(size, 1 / (size - 1))
    if base is not None:
        known = base(vocabulary[len(RESERVED) :])
        lower = np.concatenate([[_TINY, _TINY, 1 - known.sum()], known])
    for level_keys, suffix, count in zip(keys, suffixes, counts, strict=True):
        history = level_keys // size
        discounted = _discounted(count)
        total = np.bincount(history, count.expected, len(lower))
        freed = np.bincount(history, discounted, len(lower))
        backoff = np.divide(freed, total, out=np.ones(len(lower)), where=total > 0)
        lower = (count.expected - discounted) / total[history] + backoff[history] * lower[suffix]
        if levels:
            levels[-1].backoffs[:] = np.log(backoff)
        levels.append(Level(level_keys, np.log(lower), np.zeros(len(lower))))
    levels[0].log_probs[START_ID] = _NEVER
    return NgramModel(vocabulary, levels)


def _count(events: Ints, weights: Floats, size: int) -> _Counts:
    """Each event adds its weight's whole part for certain, and one more by chance."""
    whole = np.floor(weights + 1 - _CERTAIN)
    chance = (weights - whole).clip(0)
    certain = np.bincount(events, whole, size).astype(np.int64)
    # Newton's identities turn sums of powers of the odds into the chance of exactly k successes.
    powers = [np.bincount(events, (chance / (1 - chance)) ** k, size) for k in range(1, 5)]
    exactly = [np.exp(np.bincount(events, np.log1p(-chance), size))]
    for k in range(1, 5):
        exactly.append(np.mean([(-1) ** i * exactly[k - 1 - i] * powers[i] for i in range(k)], 0))
    wanting = np.arange(5) - certain[:, None]
    chances = np.take_along_axis(np.stack(exactly, 1).clip(0, 1), wanting.clip(0), 1) * (
        wanting >= 0
    )
    return _Counts(np.add(certain, np.bincount(events, chance, size), dtype=np.float64), chances)


def _discounted(counts: _Counts) -> Floats:
    """How much of each n-gram's count is given to the order below."""
    n = counts.chances[:, 1:].sum(0)
    discounts = _FALLBACK_DISCOUNTS
    if (n >= 1).all():
        k = np.arange(1, 4)
        estimated = k - (k + 1) * n[0] / (n[0] + 2 * n[1]) * n[1:] / n[:-1]
        if (estimated > 0).all():
            discounts = estimated
    more = (1 - counts.chances[:, :3].sum(1)).clip(0)
    return np.asarray(np.column_stack([counts.chances[:, 1:3], more]) @ discounts)
