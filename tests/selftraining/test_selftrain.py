import shutil

import numpy as np
import pytest
from making import STORY, STORY_TEXT, run, write_audio

import orature
from orature.files import content_digest


def digests(folder):
    return {file.name: content_digest(file) for file in folder.iterdir()}


@pytest.fixture(scope="module")
def weak(demo, tmp_path_factory):
    """A seed from one story, with two for dev, and the other stories' audio."""
    folder = tmp_path_factory.mktemp("weak")
    stories = sorted((demo / "corpus").glob("*.eaf"))
    orature.train(stories[0], folder / "seed", dev=stories[1:3], effort=0.3)
    return folder / "seed", demo / "corpus", stories[0]


class Notes(orature.Progress):
    def __init__(self, stop_at=None):
        self.notes, self.stages, self.stop_at = [], set(), stop_at

    def update(self, stage, fraction):
        self.stages.add(stage)
        if stage == self.stop_at:
            raise KeyboardInterrupt

    def note(self, message):
        self.notes.append(message)


def test_it_gains_resumes_and_leaves_the_seed_alone(weak, tmp_path):
    seed, new, progress = weak[0], tmp_path / "new", Notes()
    before = digests(seed)
    with pytest.raises(KeyboardInterrupt):
        orature.selftrain(*weak, new, rounds=2, progress=Notes("Round 2: decoding 1/3"))
    assert not new.exists()
    result = orature.selftrain(*weak, new, rounds=2, progress=progress)
    assert "Round 1: decoding" not in progress.stages
    assert any("left out, being in the corpus or in dev" in note for note in progress.notes)
    assert result.gained and result.dev.wer < result.before.wer
    assert 0.85 < result.rounds[1].likeness < 1.2
    assert digests(seed) == before
    assert "<svg" in (new / "report.html").read_text("utf-8")

    old, improved = (orature.Model.load(m).decoder.word_models[0].words for m in (seed, new))
    assert len(improved.vocabulary) > len(old.vocabulary) and "<garbage>" not in improved.ids
    errors = []
    for model in (seed, new):
        orature.transcribe(model, STORY, tmp_path / "out.tsv", force=True)
        errors.append(orature.score(STORY_TEXT, tmp_path / "out.tsv").cer)
    assert errors[1] <= errors[0]


def test_silence_and_a_copy_of_dev_give_back_the_seed(weak, tmp_path):
    seed, stories, corpus = weak
    write_audio(tmp_path / "in" / "silence.wav", np.zeros(80_000))
    shutil.copy(stories / "story-2.opus", tmp_path / "in" / "renamed.opus")
    done = run("selftrain", seed, tmp_path / "in", "--corpus", corpus, "-o", tmp_path / "new")
    assert done.returncode == 0 and "Nothing was gained" in done.stdout
    assert "Round 1: picked 0.0 minutes" in done.stderr
    old, new = digests(seed), digests(tmp_path / "new")
    assert {name for name in new if new[name] != old.get(name)} == {"model.json", "report.html"}


def test_it_refuses_to_replace_the_seed_or_to_forget_its_text(demo, weak, tmp_path):
    with pytest.raises(orature.OratureError, match="model that it starts from"):
        orature.selftrain(*weak, weak[0], force=True)
    with pytest.raises(orature.OratureError, match="--text"):
        orature.selftrain(demo / "model", STORY, weak[2], tmp_path / "new", retrain="language")


def test_bunches(weak, tmp_path):
    result = orature.bunches(*weak, tmp_path / "page.html", count=8, size=20)
    assert len(result.wers) == 8 and result.correlations.keys() == {"length", "unknown", "risk"}
    falls = [fall for _, fall in result.contributions]
    assert falls == sorted(falls, reverse=True)
    assert result.baseline - max(result.wers) - 1e-9 <= falls[-1] <= falls[0]
    assert sum(count for _, count in result.structures) == 0 and result.structures
    assert "Good structures" in (tmp_path / "page.html").read_text("utf-8")
