import json
from dataclasses import replace
from pathlib import Path

import pytest
from lxml import etree
from making import STORY

from orature import OratureError, Segment, TierChoice, Transcript, Word, read_corpus
from orature.corpus.records import HITS, PHONES, TOPICS
from orature.output.destination import Destination
from orature.output.layout import distinct_names

WORDS = (Word("=wá", 1.0, 1.5, 0.9), Word('<b>&"', 1.5, 2.0, 0.5))
FIRST = Segment.of(WORDS, 0.9, 2.1)
TRANSCRIPT = Transcript(STORY, (FIRST,))
CROWD = Transcript(STORY, tuple(replace(FIRST, speaker=name) for name in ("A", "A", "B\x01")))
OTHER_KINDS = [
    Transcript(STORY, (replace(FIRST, score=0.5),), kind) for kind in (PHONES, HITS, TOPICS)
]


def written(path, transcript=TRANSCRIPT, **options):
    destination = Destination(path, [transcript.path], **options)
    destination.add(transcript)
    destination.finish()
    return path


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid", "tsv", "jsonl"])
def test_what_is_written_reads_back(tmp_path, suffix):
    (u,) = read_corpus(written(tmp_path / f"story-10.{suffix}")).utterances
    assert (u.path.stem, u.span, u.text) == ("story-10", (0.9, 2.1), '=wá <b>&"')


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid"])
def test_word_and_confidence_tiers(tmp_path, suffix):
    path = written(tmp_path / f"a.{suffix}")
    found = read_corpus(path, TierChoice(["word", "word-confidence"])).utterances
    assert [u.text for u in found] == ["=wá", '<b>&"', "0.90", "0.50"]
    assert [u.span for u in found] == [(1, 1.5), (1.5, 2)] * 2


@pytest.mark.parametrize("transcript", [TRANSCRIPT, CROWD, Transcript(STORY, ()), *OTHER_KINDS])
def test_elan_is_valid(tmp_path, formats, transcript):
    schema = etree.XMLSchema(file=formats / "elan" / "EAFv3.0.xsd")
    assert schema.validate(etree.parse(written(tmp_path / "a.eaf", transcript))), schema.error_log


def test_overlapping_segments_get_tiers_of_their_own(tmp_path):
    tiers = etree.parse(written(tmp_path / "a.eaf", CROWD)).xpath("TIER[not(@PARENT_REF)]/@TIER_ID")
    assert tiers == ["utterance@A", "utterance@A#2", "utterance@B\ufffd"]


@pytest.mark.parametrize(
    ("suffix", "expected"),
    [
        ("tsv", f'path\tstart\tend\ttext\tconfidence\n{STORY}\t0.900\t2.100\t =wá <b>&"\t0.700\n'),
        ("ctm", 'story-10 1 1.000 0.500 =wá 0.900\nstory-10 1 1.500 0.500 <b>&" 0.500\n'),
        ("srt", '1\n00:00:00,900 --> 00:00:02,100\n=wá <\u2060b\u2060>&"\n\n'),
        ("vtt", 'WEBVTT\n\n00:00:00.900 --> 00:00:02.100\n=wá &lt;b&gt;&amp;"\n\n'),
    ],
)
def test_text_stays_text(tmp_path, suffix, expected):
    assert written(tmp_path / f"a.{suffix}").read_text("utf-8") == expected


def test_json_lines_hold_the_words(tmp_path):
    record = json.loads(written(tmp_path / "a.jsonl").read_text("utf-8"))
    assert record["words"][0] == {"text": "=wá", "start": 1, "end": 1.5, "confidence": 0.9}


def test_long_utterances_become_several_cues(tmp_path):
    words = tuple(Word("abcdefghi", n, n + 1, 1.0) for n in range(20))
    text = written(tmp_path / "a.srt", Transcript(STORY, (Segment.of(words, 0, 20),))).read_text()
    assert (text.count("-->"), text.count("abcdefghi")) == (3, 20)


def test_nothing_is_replaced_without_force_and_inputs_never_are(tmp_path):
    path = tmp_path / "a.eaf"
    path.write_text("mine")
    with pytest.raises(OratureError, match="--force"):
        written(path)
    with pytest.raises(OratureError, match="one of the inputs"):
        written(path, force=True, inputs=[path.resolve()])
    assert path.read_text() == "mine"
    assert "Orature" in written(path, force=True).read_text("utf-8")
    assert (tmp_path / "a.eaf.1.bak").read_text() == "mine"


@pytest.mark.parametrize("suffix", ["eaf", "TextGrid"])
def test_corrections_are_read_with_no_options_and_outlive_force(tmp_path, suffix):
    path = written(tmp_path / f"story-10.{suffix}", CROWD)
    assert list(tmp_path.iterdir()) == [written(path, CROWD, force=True)]
    path.write_text(path.read_text("utf-8").replace("=wá", "mended", 1), "utf-8")
    corpus = read_corpus(path)
    assert [u.text.split()[0] for u in corpus.utterances] == ["mended", "=wá", "=wá"]
    assert not corpus.problems
    written(path, CROWD, force=True)
    assert "mended" in path.with_name(f"{path.name}.1.bak").read_text("utf-8")


def test_recordings_with_one_name_get_different_files():
    paths = [Path("/r", name) for name in ("x/a.wav", "y/a.wav", "y/A.mp4", "y/b.1.wav")]
    names = [name.as_posix() for name in distinct_names(paths).values()]
    assert names == ["x/a", "y/a.wav", "y/A.mp4", "y/b.1"]
