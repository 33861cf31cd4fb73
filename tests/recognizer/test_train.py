import json

import pytest
from making import STORY, STORY_TEXT, write_table

import orature
from orature.demonstration.run import CORPUS
from orature.lm.arpa import write_arpa
from orature.lm.kneser_ney import estimate


def test_the_model_records_its_dev_set_and_its_encoder(demo):
    dev = orature.read_corpus(demo / "model" / "dev.jsonl").utterances
    assert len({u.path for u in dev}) == 1 and len(dev) == 11
    manifest = json.loads((demo / "model" / "model.json").read_text("utf-8"))
    assert manifest["encoder"]["name"] == "openai/whisper-base"
    suffixes = {file.suffix for file in (demo / "model").iterdir()}
    assert suffixes == {
        ".json",
        ".jsonl",
        ".toml",
        ".safetensors",
        ".onnx",
        ".arpa",
        ".fst",
        ".tsv",
    }


def test_long_annotations_with_a_lexicon_more_text_and_a_bad_file(tmp_path, monkeypatch):
    """One run covers many options, since each run takes a minute."""
    monkeypatch.setattr("orature.acoustic.trainer._FEWEST_FIRST_STEPS", 100)
    rules = orature.Rules("remove = ['#\\w+']")
    stories = {}
    for utterance in orature.read_corpus(CORPUS / "corpus").utterances:
        stories[utterance.path] = f"{stories.get(utterance.path, '')} {utterance.text} #zzz"
    table = write_table(
        tmp_path / "t.tsv", *stories.items(), ("gone.wav", "pa"), (STORY, "xxx zzz")
    )
    words = sorted(set(rules.apply(" ".join(stories.values())).words))
    entries = [f"{w} {' '.join(w.replace('ch', '1').upper())}" for w in words[::2]]
    (tmp_path / "lexicon").write_text("\n".join(entries), "utf-8")
    (tmp_path / "text").write_text("papapa tatata\nqqq\n")
    write_arpa(estimate([["kokoko", "pa"]], 2), tmp_path / "lm.arpa")

    (tmp_path / "letters.csv").write_text("letter,ipa\n1,tʃ", "utf-8")

    files = {
        "letters": tmp_path / "letters.csv",
        "text": tmp_path / "text",
        "lexicon": tmp_path / "lexicon",
        "arpa": tmp_path / "lm.arpa",
    }
    result = orature.train(table, tmp_path / "model", rules=rules, effort=0.3, **files)
    (problem,) = result.problems
    assert "gone.wav" in problem

    model = orature.Model.load(result.model)
    assert "1" in model.decoder.units and not {"z", "Z", "C"} & set(model.decoder.units)
    assert model.letters["1"] == ["tʃ"] and model.letters["M"][0] == "m"
    own, outside = model.decoder.word_models
    assert own.knows("papapa") and outside.knows("kokoko")
    assert model.rules.apply("pa #tag").text == "pa"
    orature.transcribe(model, STORY, tmp_path / "out.tsv")
    assert orature.score(STORY_TEXT, tmp_path / "out.tsv").cer < 12
    assert not orature.align(model, STORY_TEXT).problems


def test_force_replaces_only_a_model(demo, tmp_path):
    with pytest.raises(orature.OratureError, match="--force"):
        orature.train(demo / "corpus", demo / "model")
    (tmp_path / "notes.eaf").write_text("mine")
    with pytest.raises(orature.OratureError, match="other things than a model"):
        orature.train(demo / "corpus", tmp_path, force=True)


def test_dev_audio_is_never_trained_on(tmp_path):
    with pytest.raises(orature.OratureError, match="nothing is left to train on"):
        orature.train(STORY_TEXT, tmp_path / "model", dev=STORY_TEXT)
    assert not list(tmp_path.iterdir())
