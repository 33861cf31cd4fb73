import time

import numpy as np
import pytest
import torch
import transformers
from making import STORY, clip, samples_of, write_audio

from orature import OratureError, Utterance
from orature.audio.stream import levelled
from orature.encoder.cache import FrameCache
from orature.encoder.encoder import DEFAULT_ENCODER, Encoder
from orature.encoder.listen import Listener


def likeness(ours, theirs):
    ours, theirs = ((x - x.mean(0)) / x.std(0) for x in (ours, theirs))
    return (ours * theirs).mean()


def test_whisper_frames_match_transformers(encoder):
    samples = samples_of(STORY)[: 30 * 16_000]
    extractor = transformers.WhisperFeatureExtractor.from_pretrained(DEFAULT_ENCODER)
    mel = extractor(levelled(samples), sampling_rate=16_000, return_tensors="pt").input_features
    with torch.no_grad():
        reference = transformers.WhisperModel.from_pretrained(DEFAULT_ENCODER).encoder
        states = reference(mel, output_hidden_states=True).hidden_states
    expected = torch.cat([states[2], states[4]], 2)[0].numpy()
    assert likeness(encoder.encode(samples).values(), expected) > 0.95
    assert len(encoder.origin.revision) == 40


def test_wav2vec2_frames_match_transformers():
    name, samples = "facebook/wav2vec2-base-960h", samples_of(STORY)[: 5 * 16_000]
    heard = torch.from_numpy(np.pad(levelled(samples), 40))[None]
    with torch.no_grad():
        reference = transformers.Wav2Vec2Model.from_pretrained(name)
        states = reference(heard / heard.std(), output_hidden_states=True).hidden_states
    expected = torch.cat([states[4], states[8]], 2)[0].numpy()
    assert len(expected) == 250
    assert likeness(Encoder.named(name).encode(samples).values(), expected) > 0.9


def test_an_encoder_from_a_folder_is_made_anew_when_the_folder_changes(tmp_path):
    sizes = {"d_model": 24, "encoder_layers": 3, "decoder_layers": 1, "num_mel_bins": 128}
    prints = set()
    for _ in range(2):
        transformers.WhisperModel(transformers.WhisperConfig(**sizes)).save_pretrained(tmp_path)
        encoder = Encoder.named(str(tmp_path))
        prints.add(encoder.fingerprint)
    assert len(prints) == 2
    assert encoder.encode(np.ones(16_000, np.float32)).values().shape == (50, 48)


def test_a_folder_with_another_kind_of_model_is_refused(tmp_path):
    transformers.BertConfig().save_pretrained(tmp_path)
    with pytest.raises(OratureError, match="Whisper or wav2vec"):
        Encoder.named(str(tmp_path))


@pytest.fixture
def listen(encoder, tmp_path, monkeypatch):
    """Gives a recording's frames, and how many windows had to be encoded for them."""
    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path / "cache"))
    calls, encode = [], encoder.encode
    monkeypatch.setattr(encoder, "encode", lambda *a, **k: calls.append(1) or encode(*a, **k))

    def frames(path):
        calls.clear()
        (heard,) = Listener(encoder).map(lambda window: window.frames.values(), [Utterance(path)])
        return np.concatenate(heard.results[0]).tobytes(), len(calls)

    return frames


def test_the_cache_follows_content_and_not_names(listen, tmp_path):
    first, encoded = listen(write_audio(tmp_path / "a.wav", clip(0)[0]))
    assert encoded == 1
    assert listen((tmp_path / "a.wav").rename(tmp_path / "b.wav")) == (first, 0)
    other, encoded = listen(write_audio(tmp_path / "b.wav", clip(1)[0]))
    assert encoded == 1 and other != first


def test_damaged_frames_are_made_again(listen, tmp_path):
    first, _ = listen(STORY)
    largest = max((tmp_path / "cache").glob("frames/*/*"), key=lambda file: file.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:-9])
    assert listen(STORY) == (first, 1)


def test_the_cache_keeps_to_its_limit_and_keeps_what_is_used(tmp_path, monkeypatch):
    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path))
    monkeypatch.setenv("ORATURE_CACHE_GB", "0.001")
    cache = FrameCache()
    for key in "abcdefgh":
        cache.put(key, {"x": np.zeros(300_000, np.uint8)})
        time.sleep(0.02)
        assert cache.get("a")
    assert [key for key in "abcdefgh" if key in cache] == ["a", "g", "h"]
