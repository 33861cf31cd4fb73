import json
import shutil

import numpy as np
import pytest
from lxml import etree, html
from making import run, samples_of, write_audio, write_table
from rapidfuzz.distance import Levenshtein

import orature


def rows_of(table):
    return [line.split("\t") for line in table.read_text("utf-8").splitlines()[1:]]


def test_topics_are_told_in_a_new_voice(answers, topic_model):
    score = orature.evaluate_topics(answers.test, topic_model)
    assert score.accuracy >= 85 and score.interval[0] < score.accuracy <= score.interval[1]
    assert score.keyword_f1 > 50 and set(score.confusions) == set(answers.topics)


def test_speech_on_no_topic_and_silence(answers, topic_model, tmp_path):
    silence = write_audio(tmp_path / "silence.wav", np.zeros(32000))
    found = orature.predict_topics(topic_model, [silence, *answers.off_topic]).transcripts
    silent, *chances = (dict(each.segments[0].ranking)["none of these"] for each in found)
    assert silent == 1 and np.median(chances) > 0.25
    on_topic = orature.predict_topics(topic_model, answers.test).transcripts
    assert np.median([dict(each.segments[0].ranking)["none of these"] for each in on_topic]) < 0.05


def test_a_result_depends_on_no_other_recording_nor_on_the_models_place(
    answers, topic_model, tmp_path
):
    together = orature.predict_topics(topic_model, answers.test).transcripts
    moved = shutil.copytree(topic_model, tmp_path / "moved")
    (alone,) = orature.predict_topics(moved, together[7].path).transcripts[0].segments
    assert (alone.ranking, alone.words) == (
        together[7].segments[0].ranking,
        together[7].segments[0].words,
    )
    assert sum(chance for _, chance in alone.ranking) == pytest.approx(1, abs=0.01)


def test_a_table_has_a_row_for_each_row_even_repeats_and_failures(answers, topic_model, tmp_path):
    listed = [rows_of(answers.test)[n] for n in (0, 14, 0)]
    listed.insert(1, [str(tmp_path / "gone.wav"), "", ""])
    table = write_table(tmp_path / "in.tsv", *(row[:1] for row in listed), header="path")
    assert run("topics", "predict", topic_model, table, "-o", tmp_path / "a.tsv").returncode == 1
    assert (tmp_path / "a.tsv").read_text("utf-8").startswith("path\ttopic\tconfidence\t")
    assert [row[:2] for row in rows_of(tmp_path / "a.tsv")] == [[row[0], row[2]] for row in listed]


def test_a_long_recording_gets_a_timeline_in_elan(answers, topic_model, tmp_path):
    rows = rows_of(answers.test)
    long = write_audio(
        tmp_path / "long.wav", np.concatenate([samples_of(tmp_path / r[0]) for r in rows])
    )
    (found,) = orature.predict_topics(topic_model, long, tmp_path / "long.eaf").transcripts
    assert [s.text for s in found.segments if s.text != "none of these"] == answers.topics
    assert all(s.start <= w.start < w.end <= s.end for s in found.segments for w in s.words)
    tiers = etree.parse(tmp_path / "long.eaf").xpath("TIER[*]/@TIER_ID")
    assert sorted(tiers) == ["keyword", "keyword-confidence", "topic", "topic-confidence"]


def test_the_best_keyword_is_the_topics_word_and_can_be_heard(answers, topic_model, tmp_path):
    assert run("topics", "keywords", topic_model, "-o", tmp_path).returncode == 0
    for topic, rank, keyword, path, *_ in rows_of(tmp_path / "keywords.tsv"):
        heard = keyword.replace(" ", "").replace("tʃ", "ch")
        assert topic in path
        assert rank != "1" or topic == max(
            answers.topics, key=lambda t: Levenshtein.normalized_similarity(t, heard)
        )
    page = html.fromstring((tmp_path / "keywords.html").read_bytes())
    assert page.xpath("//h2/text()") == sorted(answers.topics) and page.xpath("//button/audio")
    assert "already exists" in run("topics", "keywords", topic_model, "-o", tmp_path).stderr


def test_cross_validation_keeps_speakers_apart(answers):
    done = run("topics", "evaluate", answers.train, answers.test, "--json")
    score = json.loads(done.stdout)
    assert score["speakers_apart"] and score["answers"] == 45 and score["accuracy"] >= 80


@pytest.mark.parametrize(
    ("options", "least"),
    [
        ({"input": "mfcc"}, 60),
        ({"input": "mfcc", "method": "svm"}, 45),
        ({"input": "encoder", "method": "cnn"}, 90),
        ({"input": "english", "method": "svm"}, 90),
        ({"input": "clusters", "alpha": 0.5}, 90),
        ({"input": "ipa"}, 90),
    ],
)
def test_each_input_and_method_learns_saves_and_loads(
    answers, tmp_path, monkeypatch, options, least
):
    monkeypatch.setattr("orature.topics.cnn_training._MOST_PASSES", 20)
    orature.train_topics(answers.train, tmp_path / "model", orature.TopicOptions(**options))
    found = orature.predict_topics(tmp_path / "model", answers.train).transcripts
    best = [next(t for t, _ in each.segments[0].ranking if t in answers.topics) for each in found]
    assert 100 * np.mean(np.equal(best, [row[2] for row in rows_of(answers.train)])) >= least


def test_the_smallest_corpus_and_labels_that_look_like_markup(answers, tmp_path):
    rows = rows_of(answers.train)
    labelled = [
        (rows[n][0], topic) for n, topic in ((0, "=<b>"), (1, "=<B>"), (10, "x"), (11, "x"))
    ]
    table = write_table(tmp_path / "t.tsv", *labelled, (rows[20][0], "lone"), header="path\ttopic")
    assert orature.train_topics(table, tmp_path / "model").topics == ["=<b>", "x"]
    orature.topic_keywords(tmp_path / "model", tmp_path / "k.html")
    assert html.fromstring((tmp_path / "k.html").read_bytes()).xpath("//h2/text()") == ["=<b>", "x"]
    found = orature.predict_topics(tmp_path / "model", table, tmp_path / "out.tsv")
    assert rows_of(tmp_path / "out.tsv")[0][1] == " =<b>"
    assert found.transcripts[0].segments[0].confidence < 0.99


def test_damage_and_foreign_files_are_refused(answers, topic_model, tmp_path):
    copy = shutil.copytree(topic_model, tmp_path / "copy")
    (copy / "topics.safetensors").write_bytes(b"")
    with pytest.raises(orature.OratureError, match="damaged"):
        orature.TopicModel.load(copy)
    (copy / "notes.txt").write_text("mine")
    with pytest.raises(orature.OratureError, match="other things"):
        orature.train_topics(answers.train, copy, force=True)
