import time
from itertools import groupby, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from orature.decoding.confidence import STARTING_WEIGHTS, calibrated_weights, confidences
from orature.decoding.ctc import align_units, log_likelihoods
from orature.decoding.graph import build_graph
from orature.decoding.rescoring import least_risk, softmax, tuned_weights
from orature.decoding.search import FULL, n_best
from orature.lm.kneser_ney import estimate

SEEDS = st.integers(0, 10**6)
SEQUENCES = st.lists(st.integers(1, 2), max_size=4)


def posteriors(seed, frames, units, sharpness=1.5):
    scores = np.random.default_rng(seed).normal(0, sharpness, (frames, units))
    return np.log(softmax(scores)).astype(np.float32)


def timings(log_probs):
    """Brute force: the log probability of each path, by the units that it collapses to."""
    found = {}
    for path in product(range(log_probs.shape[1]), repeat=len(log_probs)):
        units = tuple(unit for unit, _ in groupby(path) if unit)
        found.setdefault(units, []).append(log_probs[range(len(path)), path].sum())
    return found


@given(SEEDS, st.lists(SEQUENCES, min_size=1, max_size=4))
def test_likelihoods_equal_brute_force(seed, sequences):
    log_probs = posteriors(seed, 5, 3)
    every = timings(log_probs)
    expected = [np.exp(every.get(tuple(units), [])).sum() for units in sequences]
    assert np.exp(log_likelihoods(log_probs, sequences)) == pytest.approx(expected, rel=1e-4)


@given(SEEDS, SEQUENCES.filter(len))
def test_alignment_is_the_best_path_or_none(seed, units):
    log_probs = posteriors(seed, 5, 3)
    scores, frames = timings(log_probs).get(tuple(units)), align_units(log_probs, units)
    assert (frames is None) == (scores is None)
    if scores:
        path = np.zeros(5, int)
        for unit, (start, end) in zip(units, frames, strict=True):
            path[start:end] = unit
        assert log_probs[range(5), path].sum() == pytest.approx(max(scores), abs=1e-4)


@given(SEEDS)
def test_the_search_ranks_sequences_as_brute_force_does(seed):
    grammar = estimate(["abab", "aab", "b", "ba"], 1)
    log_probs = posteriors(seed, 6, 3)
    total = {
        units: max(scores)
        + grammar.log_probs([[" ab"[unit] for unit in units]])[0]
        + len(units) / 2
        for units, scores in timings(log_probs).items()
    }
    found = n_best(
        build_graph(grammar, [[1], [2]], 3, bonus=0.5), log_probs, 1.0, FULL._replace(hypotheses=3)
    )
    scores = sorted((total[tuple(token - 2 for token in tokens)] for tokens in found), reverse=True)
    assert len({*map(tuple, found)}) == len(found) > 0
    assert scores == pytest.approx(sorted(total.values(), reverse=True)[: len(found)], abs=0.3)


def test_a_long_history_decides_between_equal_sounds():
    grammar = estimate([["x", "a", "yy"]] * 9 + [["yy", "a", "x"]] * 9, 3)
    graph = build_graph(grammar, [[1], [2], [3, 3]], 4)
    frames = [[0, 0, 1, 0], [0, 1, 0, 0], [0, 0, 1, 1], [1, 0, 1, 0], [0, 0, 1, 1]]
    (best,) = n_best(
        graph, np.log(np.array(frames, np.float32) + 1e-6), 1.0, FULL._replace(hypotheses=1)
    )
    assert [grammar.vocabulary[token] for token in best] == ["x", "a", "yy"]


@pytest.mark.parametrize("sharpness", [0, 0.01, 1])
def test_search_ends_on_posteriors_that_say_nothing(sharpness):
    text = np.random.default_rng(0).choice([*"abcdefghijklmnopqrst"], (400, 30)).tolist()
    graph = build_graph(estimate(text, 5), [[unit] for unit in range(1, 21)], 21, bonus=1.2)
    began = time.process_time()
    assert n_best(graph, posteriors(0, 600, 21, sharpness), 1.0, FULL._replace(hypotheses=40))
    # Only a guard against running away, which takes minutes.
    assert time.process_time() - began < 60


def test_least_risk_is_not_always_the_likeliest():
    hypotheses = [["x", "y", "z"], ["a", "b", "c"], ["a", "b", "d"], ["a", "e", "c"]]
    assert least_risk(hypotheses, np.array([0.31, 0.23, 0.23, 0.23])) == 1


def test_tuning_finds_the_feature_that_predicts_cost():
    evidence = list(np.random.default_rng(0).normal(size=(200, 8, 3)))
    weights = tuned_weights(evidence, [-rows[:, 2] for rows in evidence], np.array([1.0, 1, 0]))
    assert weights[0] == 1 and abs(weights[1]) < 0.6 and weights[2] > 2


def test_calibration_recovers_the_true_chances():
    random = np.random.default_rng(0)
    evidence = random.normal(size=(8000, len(STARTING_WEIGHTS)))
    chances = confidences(evidence, random.normal(0, 0.5, len(STARTING_WEIGHTS)))
    fitted = calibrated_weights(evidence, random.random(8000) < chances)
    assert np.abs(confidences(evidence, fitted) - chances).mean() < 0.02
