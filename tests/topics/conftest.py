"""Answers made of the demo's sentences. A topic is a word that they hold."""

import random
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pytest
from making import samples_of, write_audio, write_table

import orature
from orature.audio.stream import SAMPLE_RATE
from orature.demonstration.run import CORPUS

HEADER = "path\tspeaker\ttopic"


@dataclass(frozen=True)
class Answers:
    train: Path
    test: Path
    off_topic: list[Path]
    topics: list[str]


@pytest.fixture(scope="session")
def answers(model, tmp_path_factory):
    folder, draw = tmp_path_factory.mktemp("answers"), random.Random(0)
    aligned = orature.align(model, [CORPUS / "corpus", CORPUS / "new"]).transcripts
    words = [
        (
            w.text,
            s.speaker,
            samples_of(t.path)[int(w.start * SAMPLE_RATE) : int(w.end * SAMPLE_RATE)],
        )
        for t in aligned
        for s in t.segments
        for w in s.words
    ]
    voices = sorted({speaker for _, speaker, _ in words})

    def fewest_in_a_voice(text):
        return min(sum(text in w and s == voice for w, s, _ in words) for voice in voices)

    topics = []
    for text in sorted(
        {w for w, _, _ in words if len(w) >= 5}, key=lambda w: (-fewest_in_a_voice(w), w)
    ):
        if len(topics) < 3 and not any(text[:3] in other or other[:3] in text for other in topics):
            topics.append(text)

    def answer(name, voice, topic):
        own = [(text, sound) for text, speaker, sound in words if speaker == voice]
        said = draw.sample([s for text, s in own if not any(t in text for t in topics)], 6)
        said += draw.choices([s for text, s in own if topic in text], k=2) if topic else []
        draw.shuffle(said)
        return write_audio(folder / f"{name}.wav", np.concatenate([np.pad(s, 400) for s in said]))

    def table(name, speakers):
        rows = [
            (answer(f"{name}-{voice}-{topic}-{n}", voice, topic), voice, topic)
            for topic in topics
            for voice in speakers
            for n in range(5)
        ]
        return write_table(folder / f"{name}.tsv", *rows, header=HEADER)

    off_topic = [answer(f"off-{n}", voices[2], "") for n in range(8)]
    return Answers(table("train", voices[:2]), table("test", voices[2:]), off_topic, topics)


@pytest.fixture(scope="session")
def topic_model(answers, tmp_path_factory):
    return orature.train_topics(answers.train, tmp_path_factory.mktemp("topics") / "model").model
