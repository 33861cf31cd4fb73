"""Files that users of other tools have had trouble with."""

import struct
import unicodedata

import numpy as np
import pytest
from making import clip, write_audio, write_table

import orature
from orature.audio.stream import duration
from orature.spelling.lexicon import read_lexicon, tokenised
from orature.spelling.speller import Speller


def heard(model, audio):
    results = orature.transcribe(model, audio)
    assert not results.problems
    return [transcript.text for transcript in results.transcripts]


@pytest.mark.parametrize(
    ("gains", "codec", "rate"),
    [
        ([1], "pcm_s24le", 96_000),
        ([1], "pcm_s32le", 48_000),
        ([1], "pcm_f32le", 44_100),
        ([1], "pcm_s16le", 8_000),
        ([0, 1], "pcm_s16le", 44_100),
        ([1, -1], "pcm_s16le", 44_100),
        ([0.0002], "pcm_s24le", 48_000),
    ],
)
def test_any_depth_rate_wiring_or_level(model, tmp_path, gains, codec, rate):
    samples, text = clip(1)
    assert heard(model, write_audio(tmp_path / "a.wav", np.outer(gains, samples), codec, rate)) == [
        text
    ]


@pytest.mark.parametrize("stated", [0, 2000, 10**9, 2**32 - 1])
def test_a_wav_header_with_the_wrong_length(model, tmp_path, stated):
    samples, text = clip(1)
    content = bytearray((file := write_audio(tmp_path / "a.wav", samples)).read_bytes())
    struct.pack_into("<I", content, content.index(b"data") + 4, stated)
    struct.pack_into("<I", content, 4, min(stated + 36, 2**32 - 1))
    file.write_bytes(content)
    assert duration(file) == pytest.approx(len(samples) / 16_000, abs=0.02)
    assert heard(model, file) == [text]


def test_a_file_replaced_under_its_name_is_heard_anew(model, tmp_path):
    for number in (0, 1):
        file = write_audio(
            tmp_path / "a.wav", np.resize(np.pad(clip(number)[0], (0, 64_000)), 80_000)
        )
        assert heard(model, file) == [clip(number)[1]]
        assert orature.search(clip(number)[1].split()[0], file, model=model).hits[0].start < 0.5


def test_one_name_in_two_folders_other_scripts_and_macos_litter(model, tmp_path):
    for number, folder in enumerate(("día 1", "день 2")):
        write_audio(tmp_path / "in" / folder / "録音 ŋ.wav", clip(number)[0])
        (tmp_path / "in" / folder / "._録音 ŋ.wav").write_bytes(b"\0\5\26\7")
    assert not orature.transcribe(model, tmp_path / "in", tmp_path / "out").problems
    read = orature.read_corpus(tmp_path / "out").utterances
    assert [(u.path.parent.name, u.text) for u in read] == [
        ("día 1", clip(0)[1]),
        ("день 2", clip(1)[1]),
    ]


def test_a_tone_mark_is_one_symbol_in_either_form(tmp_path):
    for form in ("NFC", "NFD"):
        audio = write_audio(tmp_path / f"{form}.wav", clip(0)[0])
        write_table(tmp_path / f"{form}.tsv", (audio, unicodedata.normalize(form, "wá")))
    assert orature.check([*tmp_path.glob("*.tsv")]).symbols == {"w": 2, "á": 2}


def test_a_lexicon_with_no_last_newline_and_a_phone_that_is_never_heard(demo, tmp_path):
    words = {
        w
        for u in orature.read_corpus(demo / "corpus").utterances
        for w in orature.Rules().apply(u.text).words
    }
    lines = [f"{word} {' '.join(word)}" for word in sorted(words)]
    (lexicon := tmp_path / "lexicon.txt").write_text("\n".join([*lines, "qa ʘ a"]), "utf-8")
    assert "qa" in Speller(tokenised(read_lexicon(lexicon, orature.Rules()))).lexicon
    notes = []
    progress = type("Notes", (orature.Progress,), {"note": staticmethod(notes.append)})()
    first, dev = (demo / "corpus" / f"story-{number}.eaf" for number in (1, 2))
    result = orature.train(
        first, tmp_path / "model", dev=dev, lexicon=lexicon, effort=0.05, progress=progress
    )
    assert result.dev.cer < 40 and any("ʘ" in note for note in notes)


def test_a_bare_stream_is_measured_and_not_guessed_at(tmp_path):
    samples = np.concatenate([clip(0)[0], np.zeros(16_000 * 20)])
    assert duration(write_audio(tmp_path / "a.aac", samples, "aac")) == pytest.approx(
        len(samples) / 16_000, abs=0.2
    )


@pytest.mark.parametrize("output", ["out", "out.tsv"])
def test_a_second_run_does_only_the_recording_that_failed(model, tmp_path, output):
    write_audio(tmp_path / "in" / "b.wav", clip(1)[0])
    (tmp_path / "in" / "a.wav").write_text("half copied")
    assert len(orature.transcribe(model, tmp_path / "in", tmp_path / output).problems) == 1
    write_audio(tmp_path / "in" / "a.wav", clip(0)[0])
    assert not orature.transcribe(model, tmp_path / "in", tmp_path / output).problems
    assert [u.text for u in orature.read_corpus(tmp_path / output).utterances] == [
        clip(n)[1] for n in (0, 1)
    ]
