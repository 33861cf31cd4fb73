import json
import shutil
from dataclasses import replace
from itertools import groupby, pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from making import STORY, STORY_TEXT, run, sentences_of, write_audio, write_table

import orature
from orature.batch.regrouping import Lengths, regrouped
from orature.decoding.steady import steady_paths
from orature.encoder.listen import Listener
from orature.progress import QUIET
from orature.voices.learning import speech_in
from orature.voices.model import VOICE_FILES, Voices


def segments(model, audio, **options):
    results = orature.transcribe(model, audio, **options)
    assert not results.problems
    return results.transcripts[0].segments


def turn_order(found):
    return [speaker for speaker, _ in groupby(segment.speaker for segment in found)]


def knowing(model, utterances):
    speech = speech_in(model.voices.network, utterances, Listener(model.encoder), [], QUIET, "")
    return replace(model, voices=Voices.of(model.voices.network, speech))


def test_known_speakers_get_their_turns_and_no_word_is_lost(model, talk):
    found = segments(model, talk.audio)
    assert turn_order(found) == ["Ana", "Beto"] * 6
    assert all(a.end <= b.start for a, b in pairwise(found))
    assert all(s.start <= w.start and w.end <= s.end for s in found for w in s.words)
    plain = segments(model, talk.audio, speakers=False)
    assert [w for s in found for w in s.words] == [w for s in plain for w in s.words]
    assert turn_order(plain) == [""]


def test_a_new_voice_is_not_forced_onto_a_known_one(demo, model, talk):
    ana = [u for u in orature.read_corpus(demo / "corpus").utterances if u.speaker == "Ana"]
    assert turn_order(segments(knowing(model, ana), talk.audio)) == ["Ana", "unknown-1"] * 6
    nobody = knowing(model, [replace(u, speaker="Unknown-1") for u in ana])
    assert turn_order(segments(nobody, talk.audio)) == ["unknown-1", "unknown-2"] * 6
    assert turn_order(segments(nobody, STORY)) == [""]


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid", "tsv"])
def test_speakers_read_back(model, talk, suffix):
    orature.transcribe(model, talk.audio, talk.audio.with_suffix(f".{suffix}"))
    read = orature.read_corpus(talk.audio.with_suffix(f".{suffix}")).utterances
    assert turn_order(sorted(read, key=lambda u: u.start)) == ["Ana", "Beto"] * 6


def test_a_row_keeps_its_speaker_or_gets_one(model, talk, tmp_path):
    rows = [
        (talk.audio, a, b, given) for (a, b, _), given in zip(talk.turns, ("Zoe", ""), strict=False)
    ]
    table = write_table(tmp_path / "rows.tsv", *rows, header="path\tstart\tend\tspeaker")
    assert turn_order(segments(model, table)) == ["Zoe", "Beto"]


def test_a_microphone_stands_for_a_speaker_even_when_both_talk(model, tmp_path):
    ana, beto = (sentences_of(name)[:3] for name in ("Ana", "Beto"))
    tracks = np.zeros((2, 16_000 * 26), np.float32)
    for track, own, starts in zip(tracks, (ana, beto), ((0, 10, 20), (5, 15, 20.5)), strict=True):
        for samples, start in zip(own, starts, strict=True):
            track[int(start * 16_000) :][: len(samples)] = samples
    # Each picks up the other at -16 dB, and the second has a much lower gain.
    audio = write_audio(tmp_path / "two.wav", np.array([[1, 0.15], [0.03, 0.2]]) @ tracks)
    found = segments(model, audio, channels=["Left", "Right"])
    for name, track in zip(("Left", "Right"), tracks, strict=True):
        alone = segments(model, write_audio(tmp_path / f"{name}.wav", track))
        own = [segment for segment in found if segment.speaker == name]
        assert [s.text for s in own[:2]] == [s.text for s in alone[:2]]
        assert [s.start for s in own] == pytest.approx([s.start for s in alone], abs=0.4)
    assert "has 2 channels" in orature.transcribe(model, audio, channels=["A"]).problems[0]
    same = write_audio(tmp_path / "same.wav", tracks[[0, 0]])
    assert "same sound" in orature.transcribe(model, same, channels=["A", "B"]).problems[0]


def test_pause_and_longest_shape_the_utterances(model):
    usual, long, short = (
        segments(model, STORY, **options)
        for options in ({}, {"pause": 5, "longest": 20}, {"longest": 1.5})
    )
    assert len(long) < len(usual) / 2 and len(short) > len(usual)
    assert max(s.seconds for s in long) <= 20
    assert all(s.seconds <= 1.5 or len(s.words) == 1 for s in short)
    with pytest.raises(orature.OratureError, match="--pause 0"):
        orature.transcribe(model, STORY, pause=0)


@given(
    st.lists(
        st.tuples(st.integers(0, 30), st.integers(1, 9), st.sampled_from("AAAB")), max_size=30
    ),
    st.floats(0.1, 2),
    st.floats(0.5, 8),
)
def test_regrouping_keeps_every_word_with_its_speaker(plan, pause, longest):
    before, clock = [], 0
    for gap, length, speaker in plan:
        word = orature.Word(speaker, (clock + gap) / 10, (clock := clock + gap + length) / 10)
        before.append(replace(orature.Segment.of((word,), word.start, word.end), speaker=speaker))
    after = regrouped(before, Lengths(pause, longest))
    assert [w for s in after for w in s.words] == [s.words[0] for s in before]
    assert all(w.text == s.speaker for s in after for w in s.words)
    assert all(b.start - a.end < pause for s in after for a, b in pairwise(s.words))
    assert all(a.end <= b.start for a, b in pairwise(after))
    assert all(s.seconds <= longest + 0.002 or len(s.words) == 1 for s in after)


@given(arrays(float, (5, 3), elements=st.integers(-5, 5)), st.integers(0, 4))
def test_the_steady_path_is_the_best(scores, cost):
    def worth(path):
        return scores[range(5), path].sum() - cost * np.count_nonzero(np.diff(path))

    assert worth(steady_paths(scores, cost)) == max(map(worth, product(range(3), repeat=5)))


def test_speakers_new_to_the_model_are_scored_apart(demo, tmp_path):
    first, second = orature.read_corpus(STORY_TEXT).utterances[:2]
    header = "path\tstart\tend\tspeaker\ttext"
    rows = [(STORY, *first.span, "ana"), (STORY, *second.span, "Zoe")]
    truth = write_table(tmp_path / "a.tsv", *((*row, "a b") for row in rows), header=header)
    heard = write_table(tmp_path / "b.tsv", (*rows[0], "a b"), (*rows[1], "a c"), header=header)
    score = orature.score(truth, heard, model=demo / "model")
    assert (score.heard_speakers.wer, score.new_speakers.wer) == (0, 50)
    assert "never heard in training" in run("score", truth, heard, "--model", demo / "model").stdout


def test_a_model_of_format_1_opens_and_names_nobody(demo, model, tmp_path):
    old = shutil.copytree(demo / "model", tmp_path / "old", ignore=lambda *_: VOICE_FILES)
    manifest = json.loads((old / "model.json").read_bytes())
    files = {name: digest for name, digest in manifest["files"].items() if name not in VOICE_FILES}
    del manifest["training"]["speakers"]
    (old / "model.json").write_text(json.dumps(manifest | {"format_version": 1, "files": files}))
    assert segments(old, STORY) == segments(model, STORY, speakers=False)
    with pytest.raises(orature.OratureError, match="does not list its speakers"):
        orature.score(STORY_TEXT, STORY_TEXT, model=old)
