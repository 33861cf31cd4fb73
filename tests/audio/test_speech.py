import numpy as np
import pytest
from making import STORY, STORY_TEXT, clip, samples_of

import orature
from orature.audio.speech import LONGEST_WINDOW_SECONDS, split_at_pauses
from orature.audio.stream import SAMPLE_RATE


def spans(blocks):
    return [(w.start, w.start + len(w.samples), w.speech) for w in split_at_pauses(blocks)]


def test_each_sentence_gets_a_window_and_no_sample_is_lost():
    story = samples_of(STORY)
    windows = list(split_at_pauses([story]))
    assert np.array_equal(np.concatenate([window.samples for window in windows]), story)
    middles = [(w.start + len(w.samples) / 2) / SAMPLE_RATE for w in windows if w.speech]
    sentences = orature.read_corpus(STORY_TEXT).utterances
    assert middles == pytest.approx([sum(s.span) / 2 for s in sentences], abs=0.4)


def test_the_size_of_the_blocks_changes_nothing():
    assert spans(np.array_split(samples_of(STORY), 37)) == spans([samples_of(STORY)])


def test_speech_with_no_pause_is_cut_into_bounded_windows():
    found = spans([clip(0)[0][3000:-6000]] * 40)
    assert max(end - start for start, end, _ in found) <= LONGEST_WINDOW_SECONDS * SAMPLE_RATE
    assert all(speech for _, _, speech in found)


def test_windows_come_before_the_stream_ends():
    def endless():
        while True:
            yield samples_of(STORY)

    assert next(split_at_pauses(endless())).start == 0
