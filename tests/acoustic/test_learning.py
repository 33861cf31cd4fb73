"""The trainer on made-up frames, in which each unit has a noisy vector of its own."""

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from orature import OratureError, Progress
from orature.acoustic import trainer
from orature.acoustic.examples import Example, in_even_parts
from orature.acoustic.trainer import Budget, Trainer
from orature.muon import muon_step

UNITS = ["", "▁", *"abcdefgh"]
SOUNDS = np.random.default_rng(0).normal(0, 16, (len(UNITS), 16))


def example(seed, words, true_text=True):
    random = np.random.default_rng(seed)
    units = np.column_stack(
        [random.integers(2, len(UNITS), (words, 4)), np.ones(words, int)]
    ).ravel()
    heard = np.column_stack([units, 0 * units]).ravel()
    frames = SOUNDS[np.repeat(heard, random.integers(1, 7, len(heard)))]
    codes = (frames + random.normal(0, 8, frames.shape)).clip(-127, 127).astype(np.int8)
    return Example(codes, units if true_text else example(seed + 999, words).units)


class Listening(Progress):
    def __init__(self, stop_at=None):
        self.notes, self.steps, self.stop_at = [], 0, stop_at

    def note(self, message):
        self.notes.append(message)

    def update(self, stage, fraction):
        self.steps += 1
        if self.steps == self.stop_at:
            raise KeyboardInterrupt


@pytest.fixture
def train(tmp_path, monkeypatch):
    monkeypatch.setattr(trainer, "_FEWEST_FIRST_STEPS", 30)

    def weights(cache, progress, seed=0, words=5, true_text=True, steps=20):
        monkeypatch.setenv("ORATURE_CACHE", str(tmp_path / cache))
        examples = [example(n, words, true_text) for n in range(400 // words)]
        dev = [example(500, 40, true_text)]
        network = Trainer(
            examples, dev, UNITS, Budget(steps, 800), seed=seed, progress=progress
        ).train()
        return torch.cat([parameter.flatten() for parameter in network.parameters()])

    return weights


def test_a_seed_repeats_and_an_interrupted_run_resumes_to_the_same_weights(train, monkeypatch):
    whole, resumed = Listening(), Listening()
    expected = train("a", whole)
    assert not torch.equal(train("a", Listening(), seed=1), expected)
    monkeypatch.setattr("orature.acoustic.steps._SAVE_EVERY_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train("b", Listening(stop_at=whole.steps - 5))
    assert torch.equal(train("b", resumed), expected)
    assert resumed.steps == 5


def test_annotations_too_long_to_learn_from_whole_converge(train, monkeypatch):
    monkeypatch.setattr(trainer, "_LONGEST_UNALIGNED", 400)
    progress = Listening()
    train("a", progress, words=25, steps=80)
    assert float(progress.notes[-1].split(": ")[1].split("%")[0]) < 15


def test_text_that_does_not_match_is_tried_again_and_then_refused(train):
    progress = Listening()
    with pytest.raises(OratureError, match="did not converge"):
        train("a", progress, true_text=False)
    assert "Attempt 3 of 3 did not converge." in progress.notes


@given(st.integers(1, 30), st.integers(10, 400))
def test_even_parts_lose_nothing_and_keep_words_whole(words, longest):
    whole = example(0, words)
    parts = in_even_parts(whole, longest)
    assert np.array_equal(np.concatenate([part.codes for part in parts]), whole.codes)
    assert np.array_equal(np.concatenate([part.units for part in parts]), whole.units)
    assert all(part.units[-1] == 1 for part in parts)


def test_muon_moves_equally_far_in_every_direction():
    generator = torch.Generator().manual_seed(0)
    gradient = torch.randn(8, 32, generator=generator) * torch.linspace(1, 10, 8)[:, None]
    weight = torch.zeros(8, 32)
    muon_step(weight, gradient, torch.zeros(8, 32), 1.0)
    assert torch.linalg.svdvals(weight).tolist() == pytest.approx([1] * 8, abs=0.35)
    assert (weight * gradient).sum() < 0
