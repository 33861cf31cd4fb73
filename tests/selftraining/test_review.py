import re

import pytest
from making import STORY, STORY_TEXT, run

import orature
from orature.corpus.records import Segment, Word
from orature.selftraining.review import most_instructive


def segment(text, confidence):
    return Segment.of(tuple(Word(word, 0, 1, confidence) for word in text.split()), 0, 1)


def test_it_prefers_what_is_doubtful_recurs_and_is_not_yet_chosen():
    listed = [("sure", 0.99)] * 3 + [("noise", 0.0)] + [("often", 0.3)] * 3 + [("twice", 0.3)] * 2
    segments = [segment(*each) for each in listed]
    assert [segments[row].text for row in most_instructive(segments, 2)] == ["often", "twice"]


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid", "tsv", "jsonl"])
def test_only_changed_or_approved_drafts_are_trained_on(demo, tmp_path, suffix):
    (tmp_path / STORY.name).write_bytes(STORY.read_bytes())
    file = tmp_path / f"{STORY.stem}.{suffix}"
    (transcript,) = orature.review(
        demo / "model", tmp_path / STORY.name, file, minutes=0.4
    ).transcripts
    drafts = transcript.segments
    assert len(drafts) > 3 and 18 < sum(s.end - s.start for s in drafts) <= 24
    assert orature.check(file).left_out == {"machine-made and unchecked": len(drafts)}
    with pytest.raises(orature.OratureError, match="no usable utterance"):
        orature.train(file, tmp_path / "model")

    content = file.read_text("utf-8").replace(drafts[0].text, "corrected")
    content = content.replace(drafts[1].mark, "OK").replace(
        drafts[2].mark, "a misplaced correction"
    )
    file.write_text(content.replace(drafts[3].text, "ok"), "utf-8")
    taken = [u.text for u in orature.read_corpus(file).utterances if not u.unchecked]
    assert taken == ["corrected", drafts[1].text]
    with pytest.raises(orature.OratureError, match="new name"):
        orature.review(demo / "model", STORY, file, minutes=1, force=True)


@pytest.mark.parametrize("names", [(), ("text",)])
def test_drafts_join_a_corpus_with_other_tiers_and_are_not_offered_again(demo, tmp_path, names):
    settings = {"minutes": 0.2, "tiers": orature.TierChoice(names)}
    (first,) = orature.review(demo / "model", STORY, tmp_path, **settings).transcripts
    both = [demo / "corpus", tmp_path]
    report = orature.check(both, tiers=settings["tiers"])
    assert report.utterances == 99 + len(first.segments) and not report.problems
    (second,) = orature.review(demo / "model", STORY, corpus=both, **settings).transcripts
    assert not set(first.segments) & set(second.segments)


def test_transcribed_speech_is_passed_over(demo, tmp_path):
    arguments = "review", demo / "model", STORY, "--minutes", 5, "-o", tmp_path / "out.tsv"
    assert "nothing was written" in run(*arguments, "--corpus", STORY_TEXT).stderr
    assert re.search(r"\d+ drafts", run(*arguments).stderr)
