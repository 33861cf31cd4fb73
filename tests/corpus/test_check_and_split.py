from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_audio, write_table

import orature
from orature.corpus.tiers import OVERLAP_TOLERANCE, mark_overlaps
from orature.corpus.usable import split_off_dev


def test_check_reports_what_training_would_see(tmp_path):
    write_audio(tmp_path / "a.wav", np.zeros(36 * 16_000))
    table = write_table(
        tmp_path / "t.tsv",
        ("a.wav", 0, 18, "A", "Aaaaaa [laughs] ø!"),
        ("a.wav", 20, 25, "A", "b"),
        ("a.wav", 24, 28, "B", "c"),
        ("a.wav", 30, 33, "B", "xxx d"),
        ("a.wav", 40, 41, "B", "a"),
        ("gone.wav", "", "", "B", "a"),
        header="path\tstart\tend\tspeaker\ttext",
    )
    report = orature.check(table)
    assert (report.hours * 3600, report.usable_hours * 3600) == pytest.approx((30, 18))
    assert report.speakers == pytest.approx({"A": 23 / 3600, "B": 7 / 3600})
    assert report.symbols == {"a": 8, "ø": 1}
    assert report.rare_symbols == {"ø": f"{table}, line 2"}
    assert report.removed_symbols == {"[": 1, "]": 1, "!": 1}
    assert report.preview[0] == ("Aaaaaa [laughs] ø!", "aaaaaa ø")
    assert report.left_out == {"overlapping": 2, "unintelligible": 1}
    assert report.overlaps == [f"{table}, line 3", f"{table}, line 4"]
    assert report.missing_media == [str(tmp_path / "gone.wav")]
    assert "line 6: starts after the end" in report.problems[-1]


def test_an_end_far_past_the_recording_is_a_problem(tmp_path):
    write_audio(tmp_path / "a.wav", np.zeros(16_000))
    table = write_table(tmp_path / "t.tsv", ("a.wav", 900, "wa"), header="path\tend\ttext")
    assert "ends after the end of a.wav" in orature.check(table).problems[0]


@given(st.lists(st.tuples(st.integers(0, 20), st.integers(1, 9)), max_size=8))
def test_overlaps_equal_brute_force(spans):
    found = mark_overlaps([orature.Utterance(Path("a"), s, s + n) for s, n in spans])
    for u in found:
        shared = (min(u.end, o.end) - max(u.start, o.start) for o in found if o is not u)
        assert u.overlapped == any(seconds > OVERLAP_TOLERANCE for seconds in shared)


@given(
    st.lists(st.tuples(st.integers(0, 9), st.integers(0, 30)), min_size=1, max_size=60),
    st.integers(),
)
def test_dev_shares_no_sentence_and_no_recording_with_training(rows, seed):
    utterances = [
        orature.Utterance(Path(str(p)), n, n + 1, str(t)) for n, (p, t) in enumerate(rows)
    ]
    split = split_off_dev(utterances, [1.0] * len(rows), seed)
    train, dev = ([utterances[row] for row in side] for side in (split.train, split.dev))
    assert dev
    assert not {u.text for u in train} & {u.text for u in dev}
    assert not (split.whole_recordings and {u.path for u in train} & {u.path for u in dev})


def test_a_single_recording_gives_up_its_last_tenth():
    utterances = [orature.Utterance(Path("a"), n, n + 1, str(n)) for n in range(30)]
    assert split_off_dev(utterances, [1.0] * 30, 0).dev == [27, 28, 29]
