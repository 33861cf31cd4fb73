import json
import re
from collections import Counter

import numpy as np
import pytest
from lxml import etree, html
from making import STORY, STORY_TEXT, run, write_audio
from rapidfuzz.distance import Levenshtein

import orature
from orature.demonstration.run import CORPUS
from orature.phone_recognition.clusters import Clusters
from orature.phone_recognition.inventory import Inventory
from orature.phone_recognition.models import SHIPPED
from orature.phone_recognition.reading import Phone
from orature.phonetics.alphabets import ALPHABETS
from orature.phonetics.ipa import base_letters

INVENTORY = "p t k m n ɲ s l tʃ f a e i o u"


def phones_of(results):
    return [w for t in results.transcripts for segment in t.segments for w in segment.words]


def error(symbols):
    texts = (orature.Rules().apply(u.text).text for u in orature.read_corpus(STORY_TEXT).utterances)
    said = "".join(texts).replace("ch", "tʃ").translate(str.maketrans("ñé", "ɲe", " "))
    return Levenshtein.distance("".join(map(base_letters, symbols)), said) / len(said)


def test_phones_of_an_unknown_language_are_mostly_right_and_in_order():
    phones = phones_of(orature.phones(STORY))
    assert error(phone.text for phone in phones) < 0.4
    times = [time for phone in phones for time in (phone.start, phone.end)]
    assert times == sorted(times) and all(0 < phone.confidence <= 1 for phone in phones)


def test_an_inventory_limits_the_phones_and_adds_no_error(tmp_path):
    (tmp_path / "own.txt").write_text(INVENTORY, "utf-8")
    free, own = (
        [phone.text for phone in phones_of(orature.phones(STORY, inventory=inventory))]
        for inventory in (None, tmp_path / "own.txt")
    )
    assert set(own) <= set(INVENTORY.split()) and error(own) <= error(free)
    assert set(free) - set(INVENTORY.split())


@pytest.mark.parametrize(
    "text",
    ["m b mb a", "\ufeffPhonemes\r\n/m/, /b/;[mb]\r\n\r\n# vowels\r\na\r\n˥ ˩", "A\nMB\nB\nM"],
)
def test_inventories_as_people_type_them(tmp_path, text):
    (tmp_path / "own").write_text(text, "utf-8")
    heard = [Phone(symbol, at, at + 1, 0.9) for at, symbol in enumerate("mpɑmab")]
    fitted = Inventory.read(tmp_path / "own").fitted(heard)
    assert [phone.symbol for phone in fitted] == ["mb", "a", "m", "a", "b"]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no single"),
        ("a sh", "ʃ for sh"),
        ("a N", "SAMPA"),
        ("a\nп", "line 2"),
        ("a " * 1001, "over"),
    ],
)
def test_bad_inventories_are_named(tmp_path, text, cause):
    (tmp_path / "own").write_text(text, "utf-8")
    with pytest.raises(orature.OratureError, match=cause):
        Inventory.read(tmp_path / "own")


@pytest.mark.parametrize("units", ALPHABETS)
def test_foreign_recognisers_write_their_own_units(units):
    heard = [phone.text for phone in phones_of(orature.phones(STORY, units=units))]
    assert error(part for unit in heard for part in ALPHABETS[units][unit]) < 0.65


def test_clusters_are_saved_reused_and_charted(tmp_path):
    saved, chart = tmp_path / "clusters.json", tmp_path / "chart.html"
    audio = [STORY, CORPUS / "corpus" / "story-1.opus"]
    found = orature.phones(audio, units="clusters", save_clusters=saved, chart=chart)
    again = orature.phones(STORY, clusters=saved)
    assert again.transcripts == found.transcripts[:1]
    assert error(phone.text for phone in phones_of(again)) < 0.4
    page = html.fromstring(chart.read_bytes())
    counts = {name.text: int(name.getnext().text) for name in page.xpath("//b")}
    assert counts == Counter(phone.text for phone in phones_of(found))
    assert all(source.startswith("data:audio/wav") for source in page.xpath("//@src"))
    assert len(page.xpath("//button/audio")) >= len(counts)


def test_clusters_take_voicing_from_english_and_aspiration_from_mandarin():
    pairs = {("b", "p"): 50, ("p", "p"): 40, ("p", "pʰ"): 30, ("ɑ", "a"): 90, ("æ", "a"): 20}
    names = [cluster.name for cluster in Clusters.of(Counter(pairs)).clusters]
    assert names == ["a", "b", "p", "pʰ"]


def test_force_replaces_no_foreign_file(tmp_path):
    for option, name in (("chart", "mine.html"), ("save_clusters", "mine.json")):
        (tmp_path / name).write_text("mine")
        with pytest.raises(orature.OratureError, match=name):
            orature.phones(STORY, force=True, **{option: tmp_path / name})


def test_silence_has_no_phones_and_no_clusters(tmp_path):
    silence = write_audio(tmp_path / "a.wav", np.zeros(32000))
    assert not phones_of(orature.phones(silence))
    with pytest.raises(orature.OratureError, match="too little speech"):
        orature.phones(silence, units="clusters")


def test_every_format(tmp_path):
    count = len(phones_of(orature.phones(STORY)))
    files = {s: tmp_path / f"a.{s}" for s in ("eaf", "TextGrid", "jsonl", "ctm", "srt", "vtt")}
    for file in files.values():
        orature.phones(STORY, file)
    texts = {suffix: file.read_text("utf-8") for suffix, file in files.items()}
    assert len(etree.parse(files["eaf"]).xpath("TIER[@TIER_ID='phone']/*")) == count
    assert (
        len(orature.read_corpus(files["TextGrid"], orature.TierChoice(["phone"])).utterances)
        == count
    )
    assert sum(len(json.loads(line)["phones"]) for line in texts["jsonl"].splitlines()) == count
    assert (
        len(texts["ctm"].splitlines()) == count and "-->" in texts["srt"] and "-->" in texts["vtt"]
    )


def test_the_command_and_another_encoder(tmp_path):
    assert run("phones", STORY, "-o", tmp_path / "a.tsv").returncode == 0
    header, first, *_ = (tmp_path / "a.tsv").read_text("utf-8").splitlines()
    assert header == "path\tstart\tend\ttext\tconfidence" and re.search(r"\t\S+ \S+ ", first)
    refusal = run("phones", STORY, "-o", tmp_path / "b.tsv", "--encoder", "openai/whisper-tiny")
    assert refusal.returncode == 1 and "recipes/phone_models" in refusal.stderr


def test_the_shipped_models_are_small():
    assert sum(file.stat().st_size for file in SHIPPED.rglob("*")) < 15e6
