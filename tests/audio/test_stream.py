import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from making import samples_of, write_audio

from orature import OratureError
from orature.audio.stream import SAMPLE_RATE, at_speed, cut_spans, levelled, read_blocks

TONE = (0.5 * np.sin(np.arange(20 * SAMPLE_RATE) * 2 * np.pi * 440 / SAMPLE_RATE)).astype("f4")


def pitch(samples):
    return np.abs(np.fft.rfft(samples)).argmax() * SAMPLE_RATE / len(samples)


@pytest.mark.parametrize(
    ("name", "codec", "rate", "gains"),
    [
        ("a.wav", "pcm_s24le", 96_000, [1]),
        ("a.wav", "pcm_f32le", 44_100, [1, -1]),
        ("a.wav", "pcm_u8", 8_000, [0, 1]),
        ("a.flac", "flac", 48_000, [0, 0, 0, 1, 0, 0]),
        ("a.mp4", "aac", 48_000, [1, 1]),
        ("ñ a:b.mp3", "mp3", 22_050, [1]),
    ],
)
def test_any_format_gives_the_same_sound(tmp_path, name, codec, rate, gains):
    heard = samples_of(write_audio(tmp_path / name, np.outer(gains, TONE), codec, rate))
    assert len(heard) == pytest.approx(len(TONE), abs=800)
    assert pitch(heard) == pytest.approx(440, abs=1)
    assert heard.std() > 0.05


@pytest.mark.parametrize(
    ("content", "cause"), [(None, "no such"), (b"", "empty"), (b"words" * 99, "cannot be decoded")]
)
def test_bad_audio_names_the_file_and_the_cause(tmp_path, content, cause):
    if content is not None:
        (tmp_path / "bad.wav").write_bytes(content)
    with pytest.raises(OratureError, match=f"bad.wav.*{cause}"):
        list(read_blocks(tmp_path / "bad.wav"))


@given(
    st.lists(st.integers(0, 100), max_size=8),
    st.lists(st.tuples(st.integers(0, 120), st.integers(1, 120)), max_size=6),
)
def test_spans_are_cut_exactly_even_when_they_overlap(cuts, spans):
    samples = np.arange(100, dtype=np.float32)
    spans = sorted((start, start + length) for start, length in spans)
    found = cut_spans(np.split(samples, sorted(cuts)), (np.array(spans) / SAMPLE_RATE).tolist())
    heard = [[sample for block in blocks for sample in block] for blocks in found]
    assert heard == [samples[start:end].tolist() for start, end in spans]


def test_speed_changes_length_and_pitch_together():
    faster = at_speed(TONE, 1.25)
    assert (len(faster), round(pitch(faster))) == (len(TONE) / 1.25, 550)


def test_level_does_not_matter():
    assert levelled(TONE / 1000) == pytest.approx(levelled(TONE), abs=1e-4)


@pytest.mark.parametrize(("name", "codec"), [("a.m4a", "aac"), ("a.flac", "flac")])
def test_a_damaged_stretch_loses_neither_the_rest_nor_its_timing(tmp_path, name, codec):
    path = write_audio(tmp_path / name, TONE, codec)
    content = bytearray(path.read_bytes())
    content[len(content) // 2 : len(content) // 2 + 3000] = bytes(3000)
    path.write_bytes(content)
    assert len(samples_of(path)) == pytest.approx(len(TONE), abs=1100)
