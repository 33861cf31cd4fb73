import shutil

import numpy as np
import pytest
from lxml import etree
from making import STORY, STORY_TEXT, clip, run, samples_of, write_audio

import orature
from orature.audio.stream import SAMPLE_RATE

ARCHIVE = STORY.parents[1] / "corpus"


@pytest.fixture(scope="module")
def words(model):
    """Every word of the training stories and of the new one, with its recording."""
    results = orature.align(model, [ARCHIVE, STORY_TEXT])
    return [(t.path, w) for t in results.transcripts for s in t.segments for w in s.words]


@pytest.fixture(scope="module")
def sought(words):
    """The long word of the new story that the training stories have most often."""
    own = [word for path, word in words if path == STORY and len(word.text) >= 6]
    return max(own, key=lambda word: sum(word.text in other.text for _, other in words))


def precision(found, words, text):
    places = [(path, word) for path, word in words if text in word.text and path != STORY]
    return np.mean(
        [
            any(
                path == hit.path and w.start < (hit.start + hit.end) / 2 < w.end
                for path, w in places
            )
            for hit in found.hits[: len(places)]
        ]
    )


def test_a_word_in_its_own_file_with_silence_around_it(words, sought, tmp_path):
    cut = samples_of(STORY)[int(sought.start * SAMPLE_RATE) : int(sought.end * SAMPLE_RATE)]
    found = orature.search(write_audio(tmp_path / "q.wav", np.pad(cut, 8000)), ARCHIVE)
    assert precision(found, words, sought.text) >= 0.7
    scores = [hit.score for hit in found.hits]
    assert len(scores) == 100 and scores == sorted(scores, reverse=True)


def test_a_span_finds_itself_first_and_then_others(words, sought):
    span = {"start": sought.start, "end": sought.end}
    assert precision(orature.search(STORY, ARCHIVE, **span), words, sought.text) >= 0.7
    best = orature.search(STORY, STORY, **span).hits[0]
    assert (best.start, best.end) == pytest.approx((sought.start, sought.end), abs=0.15)


def test_typed_phones_and_typed_words(words, sought, model):
    ipa = sought.text.replace("ch", "tʃ").replace("ñ", "ɲ")
    assert precision(orature.search(ipa, ARCHIVE), words, sought.text) >= 0.5
    found = orature.search(sought.text.upper(), ARCHIVE, model=model)
    assert precision(found, words, sought.text) >= 0.7


def test_a_word_that_the_model_never_saw(words, model):
    known = model.decoder.word_models[0].knows
    new = max((w for p, w in words if p == STORY and not known(w.text)), key=lambda w: len(w.text))
    best = orature.search(new.text, STORY, model=model).hits[0]
    assert (best.start, best.end) == pytest.approx((new.start, new.end), abs=0.25)


def test_the_archive_is_encoded_once_but_a_replaced_file_again(tmp_path, monkeypatch):
    monkeypatch.setenv("ORATURE_CACHE_GB", "1")
    recording = write_audio(tmp_path / "a.wav", clip(0)[0])
    first = orature.search("mana", recording)
    with monkeypatch.context() as patch:
        patch.setattr("orature.encoder.listen.Listener._places", None)
        assert orature.search("mana", recording) == first
        assert orature.search(STORY, recording, start=1, end=1.5).hits
    shutil.copyfile(write_audio(tmp_path / "b.wav", clip(1)[0]), recording)
    assert orature.search("mana", recording) != first


def test_the_command_writes_a_table_or_tiers_and_goes_on_past_a_bad_file(tmp_path):
    done = run("search", "/kuna/", STORY, "gone.wav", "-o", tmp_path / "a.tsv", "--limit", 3)
    header, *rows = (tmp_path / "a.tsv").read_text("utf-8").splitlines()
    assert (header, len(rows), done.returncode) == ("path\tstart\tend\tscore", 3, 1)
    assert "gone.wav" in done.stderr
    for force in (False, True):
        orature.search("/kuna/", STORY, tmp_path / "tiers", limit=3, force=force)
    tiers = etree.parse(tmp_path / "tiers" / "story-10.eaf").xpath("TIER")
    assert {tier.get("TIER_ID"): len(tier) for tier in tiers} == {"hit": 3, "hit-score": 3}


def test_no_hits_give_an_empty_table(tmp_path):
    orature.search("kuna", write_audio(tmp_path / "a.wav", np.zeros(16000)), tmp_path / "a.tsv")
    assert (tmp_path / "a.tsv").read_text() == "path\tstart\tend\tscore\n"


@pytest.mark.parametrize(
    ("query", "options", "cause"),
    [
        ("", {}, "empty"),
        (" ?! ", {}, "empty"),
        ("слово", {}, "--model"),
        ("a" * 101, {}, "over 100"),
        ("gone.wav", {}, "no such recording"),
        (STORY, {}, "over 10 s"),
        (STORY, {"start": 900.0}, "past the recording's end"),
        (STORY, {"start": 2.0, "end": 1.0}, "ends before"),
        (np.zeros(8000), {}, "silent"),
        (np.random.default_rng(0).normal(0, 1e-3, 8000), {}, "silent"),
    ],
)
def test_queries_that_make_no_sense(tmp_path, query, options, cause):
    if isinstance(query, np.ndarray):
        query = write_audio(tmp_path / "q.wav", query)
    with pytest.raises(orature.OratureError, match=cause):
        orature.search(query, STORY, **options)
