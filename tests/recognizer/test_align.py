import pytest
from making import STORY, STORY_TEXT, clip, write_audio, write_table

import orature


def words_of(results):
    return [word for t in results.transcripts for segment in t.segments for word in segment.words]


def test_a_whole_recording_aligns_as_its_sentences_do(model, tmp_path):
    text = " ".join(u.text for u in orature.read_corpus(STORY_TEXT).utterances)
    whole = words_of(orature.align(model, write_table(tmp_path / "t.tsv", (STORY, text))))
    parts = words_of(orature.align(model, STORY_TEXT, tmp_path / "out.tsv"))
    assert [word.text for word in whole] == list(model.rules.apply(text).words)
    assert [word.start for word in whole] == pytest.approx([word.start for word in parts], abs=0.1)
    assert (tmp_path / "out.tsv").read_text("utf-8").startswith("path\tstart\tend\tword")


def test_markup_unknown_letters_and_unwritten_speech(model, tmp_path):
    samples, text = clip(0)
    audio, (_, *middle, last) = write_audio(tmp_path / "a.wav", samples), text.split()
    plain = words_of(orature.align(model, write_table(tmp_path / "a.tsv", (audio, text))))
    typed = f"[cough] xxx {' '.join(middle)} %e ʘʘ"
    marked = orature.align(model, write_table(tmp_path / "b.tsv", (audio, typed)))
    assert marked.transcripts[0].text == typed
    assert [word.text for word in words_of(marked)] == [*middle, "ʘʘ"] != [*middle, last]
    starts = [word.start for word in words_of(marked)]
    assert starts == pytest.approx([word.start for word in plain[1:]], abs=0.1)


def test_text_too_long_for_its_audio_is_listed_and_the_rest_is_done(model, tmp_path):
    samples, text = clip(0)
    rows = [(write_audio(tmp_path / f"{n}.wav", samples), text * n) for n in (1, 50)]
    results = orature.align(model, write_table(tmp_path / "t.tsv", *rows))
    assert [transcript.text for transcript in results.transcripts] == [text]
    (problem,) = results.problems
    assert "line 3: the text is too long for its audio" in problem
