"""An interview made of the demo's voices. Speech played backwards is its contact language."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pytest
from making import backwards, sentences_of, write_audio

import orature
from orature.audio.stream import SAMPLE_RATE
from orature.encoder.listen import Listener
from orature.progress import QUIET
from orature.voices.learning import learn_voices, read_examples, speech_in


@dataclass(frozen=True)
class Interview:
    audio: Path
    turns: list[tuple[float, float, str]]

    def who(self, segment):
        middle = (segment.start + segment.end) / 2
        return min(self.turns, key=lambda turn: abs((turn[0] + turn[1]) / 2 - middle))[2]


def joined(path, turns, pause):
    ends = np.cumsum([len(samples) / SAMPLE_RATE + pause for _, samples in turns])
    audio = np.concatenate(
        [np.pad(samples, (0, round(pause * SAMPLE_RATE))) for _, samples in turns]
    )
    names = [name for name, _ in turns]
    return Interview(write_audio(path, audio), list(zip([0, *ends], ends, names, strict=False)))


@pytest.fixture(scope="session")
def talk(tmp_path_factory):
    """Two speakers who leave no pause that would end an utterance."""
    turns = [(name, sentences_of(name)[n]) for n in range(6) for name in ("Ana", "Beto")]
    return joined(tmp_path_factory.mktemp("talk") / "talk.wav", turns, 0.1)


@pytest.fixture(scope="session")
def interview(tmp_path_factory):
    questions, answers = backwards(sentences_of("Beto")[10:15]), sentences_of("Ana")
    turns = [turn for n in range(5) for turn in (("asked", questions[n]), ("Ana", answers[n]))]
    return joined(tmp_path_factory.mktemp("interview") / "interview.wav", turns, 0.9)


@pytest.fixture(scope="session")
def examples(tmp_path_factory):
    folder = tmp_path_factory.mktemp("examples")
    for number, samples in enumerate(backwards(sentences_of("Beto")[:10])):
        write_audio(folder / f"{number}.wav", samples)
    return folder


@pytest.fixture(scope="session")
def bilingual(demo, model, examples):
    network, listener = model.voices.network, Listener(model.encoder)
    speech = speech_in(
        network, orature.read_corpus(demo / "corpus").utterances, listener, [], QUIET, ""
    )
    voices = learn_voices(network, speech, read_examples(examples), listener, [], QUIET)
    return replace(model, voices=voices)
