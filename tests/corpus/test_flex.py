import pytest
from lxml import etree
from making import STORY, STORY_TEXT

import orature
from orature.corpus.texts import read_sentences

FLEXTEXT = """<document version="2"><interlinear-text><item type="title" lang="en">Title</item>
<paragraphs><paragraph><phrases><phrase><item type="segnum" lang="en">1</item><words>
<word><item type="txt" lang="xx-fonipa">wa˥</item><item type="txt" lang="xx">Wa\u0301</item>
<morphemes><morph><item type="txt" lang="xx">w-</item></morph></morphemes></word>
<word><item type="punct" lang="xx">,</item></word>
<word><item type="txt" lang="xx-fonipa">adi</item><item type="txt" lang="xx">adí</item>
<item type="gls" lang="en">is</item></word></words><item type="gls" lang="en">He is</item></phrase>
<phrase><item type="txt" lang="xx">La <run lang="xx">kala</run></item><words/></phrase>
</phrases></paragraph></paragraphs></interlinear-text></document>"""


def form(text, lang="xx"):
    return f'<form lang="{lang}"><text>{text}</text></form>'


LIFT = f"""<lift version="0.13">
<entry><lexical-unit>{form("o<span>mo</span>ro")}{form("a.wav", "xx-Zxxx-x-audio")}</lexical-unit>
<variant>{form("moro")}</variant><sense><gloss lang="en"><text>person</text></gloss>
<example>{form("Omoro adí.")}<translation>{form("Someone is", "en")}</translation></example>
</sense></entry>
<entry><lexical-unit>{form("ta")}</lexical-unit><trait name="morph-type" value="suffix"/></entry>
<entry><lexical-unit>{form("-dz-")}</lexical-unit><citation>{form("idzá")}</citation></entry>
<entry dateDeleted="2020-01-01"><lexical-unit>{form("gone")}</lexical-unit></entry></lift>"""


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    ("name", "content", "expected"),
    [
        ("a.FlexText", FLEXTEXT, ["wá adí", "la kala"]),
        ("a.lift", LIFT, ["omoro", "moro", "omoro adí", "idzá"]),
    ],
)
def test_only_the_language_itself_is_read(tmp_path, encoding, name, content, expected):
    (tmp_path / name).write_text(content, encoding)
    assert [" ".join(s) for s in read_sentences(tmp_path / name, orature.Rules())] == expected


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.lift", FLEXTEXT, "not a sound FLEx file"),
        ("a.lift", "<lift>" + "<a>" * 5000, "nest more than 100"),
        ("a.xml", f'<?xml version="1.0"?>{LIFT}', "is XML"),
    ],
    ids=["another kind", "deep", "another name"],
)
def test_what_is_not_flex_is_named(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(orature.OratureError, match=cause):
        read_sentences(tmp_path / name, orature.Rules())


def test_an_export_has_times_speakers_and_its_media(model, tmp_path):
    file = tmp_path / "a.flextext"
    (found,) = orature.transcribe(model, STORY, file, writing_system="mdw").transcripts
    tree = etree.parse(file)
    phrase, media = tree.find(".//phrase"), tree.find(".//media")
    assert dict(phrase.attrib) == {
        "begin-time-offset": str(round(found.segments[0].start * 1000)),
        "end-time-offset": str(round(found.segments[0].end * 1000)),
        "speaker": orature.read_corpus(STORY_TEXT).utterances[0].speaker,
        "media-file": media.get("guid"),
    }
    assert media.get("location") == STORY.as_uri() and set(tree.xpath("//@lang")) == {"mdw"}
    assert [" ".join(s) for s in read_sentences(file, model.rules)] == [
        s.text for s in found.segments
    ]
    file.write_text(FLEXTEXT, "utf-8")
    with pytest.raises(orature.OratureError, match="a person's annotations"):
        orature.transcribe(model, STORY, file, force=True)
