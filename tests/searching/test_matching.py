from itertools import product

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from orature.phone_recognition.sounds import vectors_of
from orature.phone_recognition.warping import traced, warped
from orature.searching import ranking
from orature.searching.index import Stretch
from orature.searching.spoken import SpokenPattern


@given(st.integers(1, 4), st.integers(1, 6), st.integers(0, 1000))
def test_warping_finds_the_best_of_all_paths(length, steps, seed):
    similarities = np.random.default_rng(seed).random((length, steps), np.float32)

    def total(path):
        moves = np.diff(path)
        allowed = ((moves >= 0) & (moves <= 2)).all()
        return (
            similarities[range(length), path].sum() - 0.03 * (moves != 1).sum() if allowed else -9
        )

    totals = warped(similarities.copy())
    best = max(total(list(path)) for path in product(range(steps), repeat=length))
    path = traced(totals, np.array([totals[-1].argmax()]))[0]
    np.testing.assert_allclose([totals[-1].max(), total(path)], best, atol=1e-5)


def stretch_of(number, codes):
    times = np.append(np.arange(len(codes)) / 25, [np.nan] * 2).astype(np.float32)
    return Stretch(np.full(len(times), number, np.int32), times, np.pad(codes, ((0, 2), (0, 0))))


@given(st.integers(0, 2990))
def test_a_match_is_found_wherever_chunks_are_cut_but_never_across_recordings(at):
    codes = np.random.default_rng(0).normal(0, 32, (3000, 64)).clip(-127, 127).astype(np.int8)
    word = codes[at : at + 10]
    archive = [stretch_of(0, word[:5]), stretch_of(1, word[5:]), stretch_of(2, codes)]
    before, ranking._CHUNK_STEPS = ranking._CHUNK_STEPS, 100
    try:
        best, second = ranking.best_matches(SpokenPattern.of(vectors_of(word)), archive, 2, 1)
    finally:
        ranking._CHUNK_STEPS = before
    assert (best.recording, round(best.start * 25), round(best.end * 25)) == (2, at, at + 10)
    assert second.score < best.score and (second.recording == 2 or second.end <= 0.21)
