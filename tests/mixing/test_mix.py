import csv

import pytest
from making import STORY, STORY_TEXT, write_table

import orature


def is_foreign(word):
    return bool({"e", "é", "o", "ó"} & set(word))


@pytest.fixture(scope="module")
def mixed(demo, tmp_path_factory):
    """The demo's words with mid vowels play the embedded language."""
    folder = tmp_path_factory.mktemp("mix")
    utterances = orature.read_corpus(demo / "corpus").utterances
    words = [orature.Rules().apply(u.text).words for u in utterances]
    foreign = sorted({word for own in words for word in own if is_foreign(word)})
    translations = [
        " ".join(w if is_foreign(w) else foreign[sum(map(ord, w)) % len(foreign)] for w in own)
        for own in words
    ]
    rows = (
        (u.path, u.start, u.end, u.text, t) for u, t in zip(utterances, translations, strict=True)
    )
    corpus = write_table(folder / "corpus.tsv", *rows, header="path\tstart\tend\ttext\ttranslation")
    speech = write_table(
        folder / "speech.tsv",
        *((u.path, u.start, u.end, u.text.replace("ch", "ç")) for u in utterances[:22]),
        header="path\tstart\tend\ttext",
    )
    return orature.mix(demo / "model", corpus, folder / "model", embedded_speech=speech, effort=0.2)


def test_the_new_model_has_more_units_and_tags_every_word(mixed, model, tmp_path):
    new = orature.Model.load(mixed.model)
    assert list(new.decoder.units) == [*model.decoder.units, "ç"]
    for suffix in ("tsv", "eaf", "TextGrid", "jsonl"):
        (transcript,) = orature.transcribe(new, STORY, tmp_path / f"out.{suffix}").transcripts
        assert "language" in (tmp_path / f"out.{suffix}").read_text("utf-8")
    assert orature.score(STORY_TEXT, tmp_path / "out.eaf").cer < 12
    words = [word for segment in transcript.segments for word in segment.words]
    assert {word.language for word in words} <= set(mixed.tags)
    with (tmp_path / "out.tsv").open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            assert [item.split("/")[0] for item in row["word_languages"].split()] == row[
                "text"
            ].split()
            assert row["language"] in mixed.tags
    assert not orature.align(new, STORY_TEXT).problems


def test_it_needs_something_in_the_second_language(demo, tmp_path):
    with pytest.raises(orature.OratureError, match="--embedded-text"):
        orature.mix(demo / "model", demo / "corpus", tmp_path / "new")
