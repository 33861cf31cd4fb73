import random
from collections import defaultdict

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import STORY, write_table

import orature
from orature.topics.patterns import PatternSpotter, find_patterns
from orature.topics.speech import Speech

WORDS = {"fish": "a s w e b i", "rain": "m b v u a l", "road": "n z e l a k"}


def table_of(path, count, seed):
    draw = random.Random(seed)

    def noise():
        return " ".join(draw.choices("ptkmnaeiousl", k=15))

    rows = [(t, f"{noise()} {word} {noise()}") for t, word in WORDS.items() for _ in range(count)]
    return write_table(path, *rows, header="topic\tphones")


@given(st.lists(st.tuples(st.text("ab", max_size=14), st.integers(0, 1)), min_size=1, max_size=6))
def test_patterns_recur_in_one_topic_and_in_no_other(labelled):
    holders = defaultdict(set)
    for row, (text, _) in enumerate(labelled):
        for run in (text[at : at + n] for n in range(5, 11) for at in range(len(text) - n + 1)):
            holders[run].add(row)
    topics = {run: {labelled[row][1] for row in rows} for run, rows in holders.items()}
    true = {run for run, rows in holders.items() if len(rows) > 1 and len(topics[run]) == 1}
    answers = [Speech.of_phones(list(text)) for text, _ in labelled]
    keywords = find_patterns(answers, np.array([label for _, label in labelled]))
    found = [keyword.text.replace(" ", "") for keyword in keywords]
    assert set(found) <= true and all(any(r in f or f in r for f in found) for r in true)
    assert all(topics[run] == {keyword.topic} for run, keyword in zip(found, keywords, strict=True))
    for (text, _), answer in zip(labelled, answers, strict=True):
        heard = PatternSpotter(keywords).spot(answer)
        assert all(text[int(each.start) : int(each.end)] == found[each.keyword] for each in heard)
        assert {found[each.keyword] for each in heard} == {run for run in found if run in text}


@pytest.mark.parametrize("how", ["ngrams", "svm", "english", "scratch", "source"])
def test_a_table_of_phones_needs_no_audio(tmp_path, how):
    options = {
        "english": {"method": "cnn"},
        "scratch": {"transfer": False},
        "source": {"source": table_of(tmp_path / "source.tsv", 10, 2)},
    }.get(how, {"method": how})
    train, model = table_of(tmp_path / "train.tsv", 20, 0), tmp_path / "model"
    orature.train_topics(train, model, orature.TopicOptions(**options))
    score = orature.evaluate_topics(test := table_of(tmp_path / "test.tsv", 10, 1), model)
    assert score.accuracy >= 90 and score.keyword_f1 > 95
    assert score.pattern_f1 is None if how in ("ngrams", "svm") else score.pattern_f1 > 50
    assert {k.topic: k.text for k in orature.topic_keywords(model) if k.rank == 1} == WORDS
    orature.predict_topics(model, test, tmp_path / "out.tsv")
    assert len((tmp_path / "out.tsv").read_text("utf-8").splitlines()) == 31
    with pytest.raises(orature.OratureError, match="orature phones"):
        orature.predict_topics(model, STORY)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"input": "mfcc"}, "needs recordings"),
        ({"input": "x"}, "no such input"),
        ({"method": "detectors"}, "use ngrams"),
        ({"method": "svm", "alpha": 0.5}, "cnn only"),
        ({"alpha": 2}, "at most 1"),
    ],
)
def test_options_that_do_not_fit(tmp_path, options, cause):
    with pytest.raises(orature.OratureError, match=cause):
        orature.evaluate_topics(
            table_of(tmp_path / "t.tsv", 3, 0), None, orature.TopicOptions(**options)
        )
