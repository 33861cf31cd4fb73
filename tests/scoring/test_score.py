import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import write_table
from rapidfuzz.distance import Levenshtein

import orature
from orature.scoring.edits import UNITS, count_edits
from orature.text.rules import Spoken

TIMED = "path\tstart\tend\tspeaker\ttext"
WORDS = st.lists(st.text("ab", min_size=1, max_size=2), max_size=5)


@pytest.fixture
def scored(tmp_path):
    def compare(said, heard, header="path\ttext", **options):
        reference = write_table(tmp_path / "ref.tsv", *said, header=header)
        hypothesis = write_table(tmp_path / "hyp.tsv", *heard, header=header)
        return orature.score(reference, hypothesis, **options)

    return compare


@pytest.mark.parametrize(
    ("said", "heard", "wer", "cer", "mer"),
    [
        ("Wá, [cough] adi!", "wa\u0301 ADI", 0, 0, 0),
        ("wá ad", "wa ad", 50, 20, 50),
        ("a'a b", "aa b", 50, 20, 50),
        ("ab cd", "abcd", 100, 20, 100),
        ("我要买 ok", "我买 ok", 50, 100 / 6, 25),
        ("ab xxx cd", "ab any old thing cd", 0, 0, 0),
        ("ab cd xxx", "ab ce more", 50, 20, 50),
        ("ab", "", 100, 100, 100),
    ],
)
def test_rates(scored, said, heard, wer, cer, mer):
    result = scored([("a.wav", said)], [("a.wav", heard)])
    assert (result.wer, result.cer, result.mer) == pytest.approx((wer, cer, mer))


@given(st.lists(WORDS, min_size=1, max_size=4), WORDS)
def test_errors_shared_among_utterances_add_up_to_the_edit_distance(said, heard):
    whole = [word for words in said for word in words]
    references = [Spoken(tuple(words)) for words in said]
    for name, form in (("wer", list), ("cer", " ".join)):
        errors = count_edits(references, heard, UNITS[name]).errors
        assert sum(errors) == Levenshtein.distance(form(whole), form(heard))


@given(WORDS, WORDS)
def test_a_gap_at_the_end_forgives_the_best_ending(said, heard):
    (errors,) = count_edits([Spoken(tuple(said), (len(said),))], heard, UNITS["wer"]).errors
    assert errors == min(Levenshtein.distance(said, heard[:n]) for n in range(len(heard) + 1))


def test_other_segmentation_speakers_and_confusions(scored):
    said = [("a.wav", 0, 2, "A", "wa adi"), ("a.wav", 2, 4, "B", "la kala")]
    heard = [
        ("a.wav", 0, 3, "", "wa adi la"),
        ("a.wav", 3, 4, "", "kola"),
        ("a.wav", 9, 11, "", "ee"),
    ]
    result = scored(said, heard, TIMED)
    assert {name: rates.wer for name, rates in result.speakers.items()} == {"A": 0, "B": 50}
    assert result.word_confusions == [("kala", "kola", 1)]
    assert result.character_confusions == [("a", "o", 1)]


def test_moved_recordings_are_matched_and_missing_ones_count(scored):
    said = [("x/a.wav", "one"), ("y/a.wav", "two"), ("b.wav", "three"), ("c.wav", "four")]
    heard = [("/new/y/a.flac", "two"), ("/new/x/a.flac", "one"), ("/new/b.wav", "three")]
    result = scored(said, heard)
    assert (result.wer, len(result.missing)) == (25, 1)
    with pytest.raises(orature.OratureError, match="none of the reference's recordings"):
        scored(said, [("z.wav", "one")])


def test_interval_and_significance(scored, tmp_path):
    def rows(wrong):
        return [(f"{n}.wav", "no" if n in wrong else "yes") for n in range(100)]

    def p_value(wrong):
        other = write_table(tmp_path / "other.tsv", *rows(wrong))
        return scored(rows([]), rows(range(20)), against=other).against.p_values["wer"]

    assert scored(rows([]), rows(range(20))).intervals["wer"] == pytest.approx((12, 28), abs=1.1)
    assert p_value(range(50)) < 0.001
    assert p_value(range(23)) == pytest.approx(0.25, abs=0.03)
    assert p_value(range(20)) == 1


def test_saying_nothing_over_two_utterances_is_all_wrong_and_no_more(scored):
    said = [("a.wav", 0, 2, "", "ab"), ("a.wav", 2, 4, "", "cd")]
    assert scored(said, [("a.wav", 0, 4, "", "")], TIMED).cer == 100
