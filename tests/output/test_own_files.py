import shutil
from dataclasses import replace

import pytest
from lxml import etree
from making import STORY, STORY_TEXT, run

import orature
from orature import OratureError, Segment, TierChoice, Word, read_corpus
from orature.output.elan_filling import OwnFile

TEMPLATE = """<ANNOTATION_DOCUMENT AUTHOR="" DATE="2020-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">
<HEADER TIME_UNITS="milliseconds"/><TIME_ORDER/>
<TIER TIER_ID="ref@Ana" LINGUISTIC_TYPE_REF="ref" PARTICIPANT="Ana"/>
<TIER TIER_ID="orth@Ana" LINGUISTIC_TYPE_REF="one" PARTICIPANT="Ana" PARENT_REF="ref@Ana"/>
<TIER TIER_ID="word@Ana" LINGUISTIC_TYPE_REF="parts" PARTICIPANT="Ana" PARENT_REF="orth@Ana"/>
<TIER TIER_ID="ft@Ana" LINGUISTIC_TYPE_REF="one" PARTICIPANT="Ana" PARENT_REF="orth@Ana"/>
<TIER TIER_ID="notes" LINGUISTIC_TYPE_REF="ref"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="ref" TIME_ALIGNABLE="true"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="one" CONSTRAINTS="Symbolic_Association"/>
<LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="parts" CONSTRAINTS="Symbolic_Subdivision"/>
<CONSTRAINT STEREOTYPE="Symbolic_Association"/><CONSTRAINT STEREOTYPE="Symbolic_Subdivision"/>
</ANNOTATION_DOCUMENT>"""
REAL = {
    "childproject-example": "FA1",
    "poio-turkish": "P-Spch",
    "pympi-sample": "text",
    "speach-test": "Person1 (Utterance)",
}


def said(start, speaker=""):
    words = Word("<new>", start + 0.1, start + 0.2), Word("&words", start + 0.2, start + 0.3)
    return replace(Segment.of(words, start, start + 0.4), speaker=speaker)


def on(path, tier):
    return read_corpus(path, TierChoice([tier])).utterances


def facts(path):
    """Every element, with its parent's name, its attributes and its text."""
    return [
        (e.getparent().get("TIER_ID"), e.tag, sorted(e.attrib.items()), (e.text or "").strip())
        for e in etree.parse(path).getroot().iterdescendants()
        if e.get("NAME") != "lastUsedAnnotationId"
    ]


def is_within(part, whole):
    rest = iter(whole)
    return all(fact in rest for fact in part)


@pytest.fixture(scope="module")
def schema(formats):
    return etree.XMLSchema(etree.parse(formats / "elan" / "EAFv3.0.xsd"))


@pytest.fixture
def template(tmp_path):
    (tmp_path / "house.etf").write_text(TEMPLATE)
    return tmp_path / "house.etf"


@pytest.mark.parametrize(("name", "tier"), REAL.items())
def test_everything_in_a_real_file_survives(formats, schema, tmp_path, name, tier):
    tree = etree.parse(formats / "elan" / f"{name}.eaf")
    tree.getroot().insert(0, etree.Comment("keep me"))
    tree.findall(f"TIER[@TIER_ID='{tier}']//ANNOTATION_VALUE")[1].text = ""
    tree.write(source := tmp_path / "own.eaf", encoding="utf-8")
    before, own, copy = on(source, tier), OwnFile(source, TierChoice()), tmp_path / "copy.eaf"
    blanks = own.blanks()
    texts = {
        n: said(blank.start) for n, blank in enumerate(blanks) if f"tier {tier} " in blank.source
    }
    found = [said(before[0].start, "Old"), said(90_000, "Old"), said(90_001, "New & <odd>")]
    found.append(Segment(90_002, 90_003, "", (), "New & <odd>", turn_language="other"))
    copy.write_text(own.filled(texts, found, copy), "utf-8")

    kept = [fact for fact in facts(source) if fact[1] != "ANNOTATION_VALUE" or fact[3]]
    assert is_within(kept, facts(copy))
    after = on(copy, tier)
    assert [u.text or "<new> &words" for u in before] == [u.text for u in after[: len(before)]]
    assert [u.start for u in on(copy, "*odd*") if u.text == "<new> &words"][:1] == [90_001]
    assert [u.span for u in on(copy, "other-language*")] == [(90_002, 90_003)]
    ids = etree.parse(copy).xpath("//@ANNOTATION_ID | //@TIME_SLOT_ID | //@TIER_ID")
    assert len(ids) == len(set(ids))
    assert schema.validate(etree.parse(copy)) or not schema.validate(etree.parse(source))


def test_words_take_the_form_that_their_tier_asks_for(formats, schema, tmp_path):
    own = OwnFile(formats / "elan" / "pympi-sample.eaf", TierChoice(), STORY)
    (tmp_path / "a.eaf").write_text(own.filled({}, [said(1)], tmp_path / "a.eaf"), "utf-8")
    schema.assertValid(etree.parse(tmp_path / "a.eaf"))
    assert [u.span for u in on(tmp_path / "a.eaf", "words-timesub")] == [(1, 1.2), (1.2, 1.4)]
    assert [u.text for u in on(tmp_path / "a.eaf", "words-symsub")] == ["<new> &words"]
    assert [(u.path, u.text) for u in on(tmp_path / "a.eaf", "text")] == [(STORY, "<new> &words")]


def test_a_template_gets_a_hierarchy_for_each_speaker(schema, template, tmp_path):
    segments = [said(1, "ana"), said(2, "Beto"), said(2.1, "Beto")]
    file = tmp_path / "a.eaf"
    file.write_text(OwnFile(template, TierChoice(), STORY).filled({}, segments, file), "utf-8")
    schema.assertValid(tree := etree.parse(file))
    parents = {tier.get("TIER_ID"): tier.get("PARENT_REF") for tier in tree.iterfind("TIER")}
    assert parents["word@Beto"] == parents["ft@Beto"] == "orth@Beto" and len(parents) == 13
    assert [(u.speaker, u.start) for u in on(file, "orth@*")] == [
        ("Ana", 1),
        ("Beto", 2),
        ("Beto", 2.1),
    ]
    assert [u.text for u in on(file, "ref@*")] == [f"story-10.00{n}" for n in (1, 2, 3)]


def test_a_recording_comes_back_in_the_template(demo, template, tmp_path):
    assert (
        run("transcribe", demo / "model", STORY, "--template", template, "-o", tmp_path).returncode
        == 0
    )
    file = tmp_path / "story-10.eaf"
    assert orature.score(STORY_TEXT, file, hypothesis_tiers=TierChoice(["orth@*"])).cer < 10
    assert [u.text for u in on(file, "word@*")] == [u.text for u in on(file, "orth@*")]


@pytest.mark.parametrize("fill", ["all", "empty"])
def test_empty_annotations_are_filled_and_finished_ones_left(model, tmp_path, fill):
    shutil.copy(STORY, tmp_path)
    tree = etree.parse(STORY_TEXT)
    values = tree.findall(".//ANNOTATION_VALUE")
    values[0].text, values[1].text = "My own words!", " "
    del tree.find("TIER")[-3:]
    tree.write(source := tmp_path / "own.eaf", encoding="utf-8")
    content, truth = source.read_bytes(), read_corpus(STORY_TEXT).utterances
    assert not orature.transcribe(model, tmp_path, tmp_path / "out", fill=fill).problems
    found = read_corpus(tmp_path / "out" / "own.eaf").utterances
    assert source.read_bytes() == content and found[0].path == tmp_path / STORY.name
    assert found[0].text == "My own words!" and found[1].span == truth[1].span
    assert found[1].text.split()[0] == model.rules.apply(truth[1].text).words[0]
    assert len(found) == len(truth) - 3 * (fill == "empty")
    assert (
        "one of the inputs"
        in orature.transcribe(model, source, tmp_path, fill=fill, force=True).problems[0]
    )


def test_the_clock_of_the_file_is_kept(tmp_path):
    tree = etree.parse(STORY_TEXT)
    tree.find(".//MEDIA_DESCRIPTOR").set("TIME_ORIGIN", "5000")
    tree.write(file := tmp_path / "a.eaf")
    file.write_text(OwnFile(file, TierChoice()).filled({}, [said(1), said(500)], file), "utf-8")
    assert read_corpus(file).utterances[-1].span == (500, 500.4)
    assert len(read_corpus(file).utterances) == len(read_corpus(STORY_TEXT).utterances) + 1


def test_an_unclear_template_is_refused_before_the_work(template, tmp_path):
    template.write_text(TEMPLATE.replace("orth@", "aa@"))
    with pytest.raises(OratureError, match=r"--tier.*aa@Ana"):
        orature.transcribe("no model", STORY, tmp_path / "out", template=template)
    assert not OwnFile(template, TierChoice(["aa@*"]), STORY).blanks()


def made(tmp_path, *tiers):
    """Each tier is its name, participant, parent, and the texts of annotations at 0, 10, 20 s."""
    slots = "".join(f'<TIME_SLOT TIME_SLOT_ID="t{n}" TIME_VALUE="{5000 * n}"/>' for n in range(6))
    body = ""
    for name, who, parent, *texts in tiers:
        tag, kind = ("REF", "one") if parent else ("ALIGNABLE", "ref")
        body += f'<TIER TIER_ID="{name}" PARTICIPANT="{who}" '
        body += f'PARENT_REF="{parent}" LINGUISTIC_TYPE_REF="{kind}">'
        for n, text in enumerate(texts):
            links = f'ANNOTATION_REF="{parent}{n}" '
            links += f'TIME_SLOT_REF1="t{2 * n}" TIME_SLOT_REF2="t{2 * n + 1}"'
            body += f'<ANNOTATION><{tag}_ANNOTATION ANNOTATION_ID="{name}{n}" {links}>'
            body += f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE></{tag}_ANNOTATION></ANNOTATION>"
        body += "</TIER>"
    head, tail = (
        TEMPLATE[: TEMPLATE.index("<TIME_ORDER")],
        TEMPLATE[TEMPLATE.index("<LINGUISTIC") :],
    )
    (tmp_path / "own.eaf").write_text(f"{head}<TIME_ORDER>{slots}</TIME_ORDER>{body}{tail}")
    return OwnFile(tmp_path / "own.eaf", TierChoice())


@pytest.mark.parametrize(
    ("tiers", "chosen"),
    [
        ([("Beto", "Beto", ""), ("translation", "", "Beto"), ("gesture", "", "", "")], ["Beto"]),
        ([("default", "", ""), ("Beto", "Beto", ""), ("Ana", "Ana", "")], ["Beto", "Ana"]),
        ([("text@B", "", ""), ("transcriber-notes@B", "", "")], ["text@B"]),
        (
            [("utterance@B", "B", ""), ("utterance-confidence@B", "B", "utterance@B")],
            ["utterance@B"],
        ),
        (
            [("A_phrase-segnum-en", "", ""), ("A_phrase-txt-mdw", "", "A_phrase-segnum-en")],
            ["A_phrase-txt-mdw"],
        ),
    ],
)
def test_the_transcript_tier_is_told_from_its_neighbours(tmp_path, tiers, chosen):
    assert made(tmp_path, *tiers).tier_names == chosen


@pytest.mark.parametrize(("apart", "starts"), [(False, [8]), (True, [2, 8])])
def test_an_interjection_does_not_give_its_speaker_anothers_tier(tmp_path, apart, starts):
    own, file = made(tmp_path, ("tx@Ana", "Ana", "", "mine")), tmp_path / "out.eaf"
    file.write_text(own.filled({}, [said(1, "Ana"), said(2, "Beto"), said(8, "Beto")], file, apart))
    assert [u.text for u in on(file, "tx@Ana")] == ["mine"]
    assert [u.start for u in on(file, "tx@Beto")] == starts == [s.start for s in own.written]


def test_a_shared_parent_is_filled_once_for_the_voice_that_is_heard(tmp_path):
    own = made(
        tmp_path, ("ref", "", "", "1", "2"), ("tx@A", "A", "ref", "mine"), ("tx@B", "B", "ref")
    )
    assert [(blank.start, blank.speaker) for blank in own.blanks()] == [(10, "")]
    (file := tmp_path / "out.eaf").write_text(own.filled({0: said(10, "B")}, [], file))
    assert [(u.speaker, u.start) for u in on(file, "tx@*")] == [("A", 0), ("B", 10)]
