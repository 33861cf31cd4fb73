import gzip

import pytest
from making import Eaf, write_table

import orature
from orature.progress import QUIET
from orature.topics.labels import learnable_topics, read_labelled


def labelled(source, marks=None, tier=()):
    corpus = read_labelled(source, orature.TierChoice(tier), marks, QUIET)
    return [(u.path.stem, u.start, u.end, u.topic) for u in corpus.utterances]


def test_spellings_are_merged_and_unlabelled_rows_left_out(tmp_path):
    topics = ["Café noir", "cafe\u0301  NOIR", "Café noir", "", "tea", "cafénoir"]
    rows = ((f"{n}.wav", topic) for n, topic in enumerate(topics))
    table = write_table(tmp_path / "t.tsv", *rows, header="Path\tTopic")
    assert [row[3] for row in labelled(table)] == [*["Café noir"] * 3, "tea", "Café noir"]
    (tmp_path / "t.tsv.gz").write_bytes(gzip.compress(table.read_bytes()))
    assert labelled(tmp_path / "t.tsv.gz") == labelled(table) == labelled(tmp_path)


def test_a_folder_for_each_topic(tmp_path):
    for name in ("fish/a.wav", "fish/2019/b.MP3", "rain/c.wav", "loose.wav", "rain/._c.wav"):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    assert [row[::3] for row in labelled(tmp_path)] == [("b", "fish"), ("a", "fish"), ("c", "rain")]


def test_a_question_marks_the_answer_that_follows_it(tmp_path):
    asked = (0, 2000, "fish"), (20000, 23000, "rain"), (40000, 41000, ""), (60000, 62000, "fish")
    path = Eaf().tier("q", *asked).tier("tx", (3000, 9000, "words")).write(tmp_path / "talk.eaf")
    answers = [(2, 20, "fish"), (23, 40, "rain"), (62, None, "fish")]
    assert [row[1:] for row in labelled(path, tier=["q"])] == answers
    assert labelled(path, "answers", ["q"])[0][1:] == (0, 2, "fish")


def test_a_tier_that_could_be_either_and_a_table_that_cannot_be_read(tmp_path):
    path = Eaf().tier("t", (0, 8000, "fish"), (20000, 28000, "rain")).write(tmp_path / "talk.eaf")
    with pytest.raises(orature.OratureError, match="--marks"):
        labelled(path)
    (tmp_path / "labels.csv").write_text("path,topic\na.wav,pêche", "cp1252")
    with pytest.raises(orature.OratureError, match="UTF-8"):
        labelled(tmp_path)


def test_a_tier_that_covers_the_answers(tmp_path):
    path = Eaf().tier("t", (0, 9000, "fish"), (10000, 50000, "rain")).write(tmp_path / "talk.eaf")
    assert [row[1:] for row in labelled(path)] == [(0, 9, "fish"), (10, 50, "rain")]


@pytest.mark.parametrize(
    ("topics", "cause"),
    [
        ("aaa", "only one topic"),
        ("aab", "only one topic"),
        ("abc", "no topic has"),
        ("  ", "no answer"),
    ],
)
def test_too_few_topics(tmp_path, topics, cause):
    rows = ((f"{n}.wav", topic) for n, topic in enumerate(topics))
    table = write_table(tmp_path / "t.tsv", *rows, header="path\ttopic")
    with pytest.raises(orature.OratureError, match=cause):
        learnable_topics(read_labelled(table, orature.TierChoice(), None, QUIET).utterances, QUIET)
