import gzip
import json

import numpy as np
import pytest
from making import run

import orature
from orature.lm.languages import Languages
from orature.lm.ngram import UNKNOWN
from orature.mixing.building import MIXINGS
from orature.mixing.parallel import read_parallel

MIXED = [
    "kunan casa roja purin",
    "ayer puka runa shamun",
    "hatun wasi corre",
    "kayna perro negro viene",
]


@pytest.fixture(scope="module")
def models(parallel, tmp_path_factory):
    folder = tmp_path_factory.mktemp("lm")
    (folder / "mixed.txt").write_text("\n".join(MIXED * 2))
    return {
        m: orature.train_lm(folder / "mixed.txt", folder / m, parallel=parallel, mixing=m)
        for m in MIXINGS
    }


@pytest.mark.parametrize("mixing", MIXINGS)
@pytest.mark.parametrize("history", ["", "puka", "kunan casa", "new", "casa new wasi"])
def test_all_have_one_vocabulary_and_sum_to_one(models, mixing, history):
    model = models[mixing].model
    vocabulary = model.open_vocabulary.words.vocabulary
    assert vocabulary == models["interpolate"].model.open_vocabulary.words.vocabulary
    words, total = history.split(), 0
    for following in ([], *([word] for word in vocabulary[vocabulary.index(UNKNOWN) :])):
        total += model.chances(model.evidence([words + following]))[len(words)]
    assert total == pytest.approx(1)


def test_the_constraint_forbids_a_switch_inside_an_inversion(models):
    found = models["constrained"].switches("Kunan puka wasi purin.", samples=20)
    assert [phrase for phrase, _ in found.phrases] == ["kunan", "puka wasi", "purin"]
    assert found.samples and all("puka wasi" in s or "casa rojo" in s for s in found.samples)
    assert any("puka casa" in s for s in models["anywhere"].switches("puka wasi", 9).samples)
    allowed, forbidden = (
        ["kayna", "conejo", "bello", "tiyan"],
        ["kayna", "sumak", "conejo", "tiyan"],
    )
    odds = {
        name: -np.diff(lm.model.log_probs([allowed, forbidden]))[0] for name, lm in models.items()
    }
    assert odds["constrained"] > odds["anywhere"] + 1


def test_switches_never_seen_are_predicted_better_than_by_interpolation(models, tmp_path):
    (tmp_path / "test").write_text(
        "tutaman/qu bosque/es bello/es tiyan/qu\nhoy/es yana/qu killa/qu"
    )
    found = {name: model.perplexity(tmp_path / "test") for name, model in models.items()}
    assert (found["constrained"].words, found["constrained"].unknown_words) == (7, 0)
    assert found["constrained"].perplexity < 0.85 * found["interpolate"].perplexity


def test_commands_on_plain_text_with_han_characters(tmp_path):
    (tmp_path / "text").write_text("我用phone打电话\n你好\n", "utf-8")
    assert run("lm", "train", tmp_path / "text", "-o", tmp_path / "lm").returncode == 0
    (tmp_path / "new").write_text("我 好 phones", "utf-8")
    seen, new = (
        json.loads(run("lm", "perplexity", tmp_path / "lm", tmp_path / n, "--json").stdout)
        for n in ("text", "new")
    )
    assert (seen["words"], new["unknown_words"]) == (8, 1) and seen["perplexity"] < new[
        "perplexity"
    ]
    assert "--parallel" in run("lm", "switches", tmp_path / "lm", "你好").stderr


def test_stems_under_native_suffixes_are_tagged(pairs):
    matrix = [a.split() for a, _ in pairs] + [
        [f"{n}{s}"] for n in ("wasi", "runa", "killa") for s in ("pi", "kuna")
    ]
    languages = Languages.learn(("qu", "es", "both"), matrix, [b.split() for _, b in pairs])
    assert languages.tags(["wasipi", "bosquepi", "hombre", "perrokuna"]) == [
        "qu",
        "both",
        "es",
        "both",
    ]
    assert languages.tags([]) == []


def read(path, links=None):
    return read_parallel(path, links, orature.Rules(), orature.Progress())


def test_other_ways_to_save_parallel_text(pairs, parallel, tmp_path):
    text = "My pairs\r\n\r\nqu;es\r\n" + "".join(f"{a.upper()};{b}\r\n\r\n" for a, b in pairs)
    (tmp_path / "p.csv.gz").write_bytes(gzip.compress(text.encode("utf-16")))
    assert read(tmp_path / "p.csv.gz") == read(parallel)


def test_given_links_are_used(pairs, parallel, tmp_path):
    (tmp_path / "links").write_text("0-0\n" * len(pairs))
    model = orature.train_lm((), tmp_path / "lm", parallel=parallel, links=tmp_path / "links")
    assert model.switches("purin").phrases == [("purin", [])]
    for text, cause in (
        ("0-0\n", "a line for each pair"),
        ("0-9\n" * len(pairs), "line 1: the links"),
    ):
        (tmp_path / "links").write_text(text)
        with pytest.raises(orature.OratureError, match=cause):
            read(parallel, tmp_path / "links")


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda pairs: pairs[:9], "too few"),
        (lambda pairs: pairs[:300] + [(a, "") for a, _ in pairs[300:]], "only one side"),
        (
            lambda pairs: [(a, b) for (a, _), (_, b) in zip(pairs[25:], pairs, strict=False)],
            "shifted",
        ),
        (lambda pairs: pairs[:300] + [(b, a) for a, b in pairs[300:]], "swapped"),
        (lambda pairs: [(b, a) for a, b in pairs], "swapped"),
        (lambda pairs: [(a, f"{b}\tmore") for a, b in pairs], "too many cells"),
    ],
)
def test_faulty_parallel_text_is_named(pairs, tmp_path, change, cause):
    (tmp_path / "p.tsv").write_text("qu\tes\n" + "".join(f"{a}\t{b}\n" for a, b in change(pairs)))
    (tmp_path / "text").write_text("puka wasi purin")
    with pytest.raises(orature.OratureError, match=cause):
        orature.train_lm(tmp_path / "text", tmp_path / "lm", parallel=tmp_path / "p.tsv")
