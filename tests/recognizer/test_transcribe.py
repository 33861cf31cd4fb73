import json
import shutil
from dataclasses import replace

import numpy as np
import pytest
from making import STORY, STORY_TEXT, Eaf, clip, samples_of, write_audio, write_table

import orature
from orature.audio.stream import SAMPLE_RATE


def text_of(model, path):
    (transcript,) = orature.transcribe(model, path).transcripts
    return transcript.text


def test_the_demo_transcribes_a_new_recording(demo):
    assert orature.score(demo / "new", demo / "transcripts").cer < 5


def test_words_are_timed_in_order_within_their_sentences(model):
    (transcript,) = orature.transcribe(model, STORY).transcripts
    sentences = orature.read_corpus(STORY_TEXT).utterances
    for segment, sentence in zip(transcript.segments, sentences, strict=True):
        times = [time for word in segment.words for time in (word.start, word.end)]
        assert times == sorted(times)
        assert segment.start <= times[0] and times[-1] <= segment.end
        assert times[0] == pytest.approx(sentence.start + 0.15, abs=0.15)
        assert all(0 <= word.confidence <= 1 for word in segment.words)


def test_results_do_not_depend_on_cores_or_on_the_cache(model, tmp_path, monkeypatch):
    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path))
    assert orature.transcribe(model, STORY, jobs=1) == orature.transcribe(model, STORY, jobs=3)


def test_a_word_that_training_never_had_is_spelled(model):
    said = {
        w
        for u in orature.read_corpus(STORY_TEXT).utterances
        for w in model.rules.apply(u.text).words
    }
    new = {word for word in said if not model.decoder.word_models[0].knows(word)}
    assert len(new & set(text_of(model, STORY).split())) > len(new) / 2


def test_quiet_audio_in_opposite_phase_gives_the_same_words(model, tmp_path):
    samples, _ = clip(0)
    awkward = write_audio(tmp_path / "b.wav", np.outer([1e-3, -1e-3], samples), "pcm_f32le", 44_100)
    assert text_of(model, awkward) == text_of(model, write_audio(tmp_path / "a.wav", samples)) != ""


def melody(seconds):
    time = np.arange(SAMPLE_RATE // 2) / SAMPLE_RATE
    notes = 220 * 2 ** (np.random.default_rng(0).choice([0, 2, 4, 7, 9, 12], 2 * seconds) / 12)
    tones = (sum(np.sin(2 * np.pi * k * note * time) / k for k in range(1, 7)) for note in notes)
    return np.concatenate([tone * np.exp(-3 * time) / 4 for tone in tones])


@pytest.mark.parametrize(
    "samples",
    [
        np.zeros(30 * SAMPLE_RATE),
        np.random.default_rng(0).normal(0, 0.1, 30 * SAMPLE_RATE),
        melody(30),
        np.ones(3),
    ],
    ids=["silence", "noise", "music", "an instant"],
)
def test_what_is_not_speech_gives_no_words(model, tmp_path, samples):
    assert text_of(model, write_audio(tmp_path / "a.wav", samples)) == ""


def test_speech_that_the_model_cannot_follow_gets_low_confidence(model, tmp_path):
    def confidence(path):
        (transcript,) = orature.transcribe(model, path).transcripts
        return np.mean([segment.confidence for segment in transcript.segments])

    backwards = write_audio(tmp_path / "a.wav", samples_of(STORY)[::-1])
    assert confidence(backwards) < confidence(STORY) - 0.2


def test_a_table_keeps_its_rows_and_their_order(model, tmp_path):
    first, second = orature.read_corpus(STORY_TEXT).utterances[:2]
    quiet = write_audio(tmp_path / "quiet.wav", np.zeros(SAMPLE_RATE))
    rows = [(STORY, *second.span), (quiet, 0, 1), (STORY, *first.span)]
    table = write_table(tmp_path / "in.tsv", *rows, header="path\tstart\tend")
    orature.transcribe(model, table, tmp_path / "out.tsv")
    found = orature.read_corpus(tmp_path / "out.tsv").utterances
    assert [(u.path, *u.span) for u in found] == rows
    assert [bool(u.text) for u in found] == [True, False, True]


def test_the_corpus_own_apostrophe_is_written(model, tmp_path):
    samples, text = clip(0)
    vocabulary = [token.replace("a", "'") for token in model.decoder.tokens.vocabulary]
    decoder = replace(
        model.decoder,
        tokens=replace(model.decoder.tokens, vocabulary=vocabulary),
        units=[unit.replace("a", "'") for unit in model.decoder.units],
    )
    heard = text_of(
        replace(model, decoder=decoder, apostrophe="’"), write_audio(tmp_path / "a.wav", samples)
    )
    assert heard.count("’") == text.count("a") > 0


def test_a_moved_model_works_with_an_empty_cache(demo, model, tmp_path, monkeypatch):
    expected = text_of(model, STORY)
    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path / "cache"))
    assert text_of(shutil.copytree(demo / "model", tmp_path / "módèle ŋ"), STORY) == expected


def test_damage_to_any_file_of_a_model_is_named(demo, tmp_path):
    folder = shutil.copytree(demo / "model", tmp_path / "copy")
    manifest = json.loads((folder / "model.json").read_text("utf-8"))
    for name in [*manifest["files"], "model.json"]:
        content = (folder / name).read_bytes()
        (folder / name).write_bytes(content[: len(content) // 2])
        with pytest.raises(orature.OratureError, match="damaged"):
            orature.Model.load(folder)
        (folder / name).write_bytes(content)
    (folder / "model.json").write_text(json.dumps(manifest | {"format_version": 99}))
    with pytest.raises(orature.OratureError, match="newer Orature"):
        orature.Model.load(folder)


def test_segments_that_await_their_text_are_transcribed(model, tmp_path):
    first = orature.read_corpus(STORY_TEXT).utterances[0]
    eaf = Eaf(f'<MEDIA_DESCRIPTOR MEDIA_URL="{STORY.as_uri()}"/>')
    path = eaf.tier("tx", (round(first.start * 1000), round(first.end * 1000), "")).write(
        tmp_path / "a.eaf"
    )
    (transcript,) = orature.transcribe(model, path, tiers=orature.TierChoice(["tx"])).transcripts
    (segment,) = transcript.segments
    assert (segment.start, segment.end) == first.span and segment.words


def test_force_spares_a_persons_annotations_beside_the_recording(model, tmp_path):
    folder = shutil.copytree(STORY.parent, tmp_path / "new")
    (problem,) = orature.transcribe(model, folder, folder, force=True).problems
    assert "a person's annotations" in problem
    assert (folder / STORY_TEXT.name).read_bytes() == STORY_TEXT.read_bytes()
