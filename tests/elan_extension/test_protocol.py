"""Play ELAN's part: read the description, start its command, and speak the protocol."""

import os
import subprocess
from xml.etree import ElementTree
from xml.sax.saxutils import escape

import pytest
from making import STORY, run

import orature


@pytest.fixture
def extension(tmp_path):
    (tmp_path / "ELAN 7 é" / "app" / "extensions").mkdir(parents=True)
    assert run("elan", "install", tmp_path / "ELAN 7 é").returncode == 0
    return tmp_path / "ELAN 7 é" / "app" / "extensions" / "orature"


def recognise(extension, task, **given):
    described = ElementTree.parse(extension / f"{task}.cmdi").find(".//RECOGNIZER")
    names = [each.text for each in described if each.tag != "recognizer" and each.get("info")]
    lines = "".join(
        f'<param name="{name}">{escape(str(given.get(name, "")))}</param>' for name in names
    )
    result = subprocess.run(
        described.find("recognizer").get("runWin" if os.name == "nt" else "runLinux").split(),
        input=f'<?xml version="1.0" encoding="UTF-8"?>\n<PARAM>{lines}</PARAM>'.encode(),
        cwd=extension,
        env={name: value for name, value in os.environ.items() if name not in ("PATH", "LANG")},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
    )
    return result.stdout.decode("ascii").splitlines()


@pytest.mark.parametrize(("task", "parts"), [("transcribe", "word"), ("phones", "phone")])
def test_tiers_come_back(demo, model, extension, tmp_path, task, parts):
    (output := tmp_path / "ŋ & out.xml").touch()
    *progress, last = recognise(
        extension, task, source=STORY, model=demo / "model" / "model.json", tiers=output
    )
    assert last == "RESULT: DONE." and progress
    assert all(line.startswith("PROGRESS: 0.") for line in progress)
    utterances, words = ElementTree.parse(output).iterfind("TIER")
    expected = (
        orature.transcribe(model, STORY) if task == "transcribe" else orature.phones(STORY)
    ).transcripts[0]
    assert words.get("columns").partition("@")[0] == parts
    assert [(int(span.get("start")), span.findtext("v")) for span in utterances] == [
        (round(segment.start * 1000), segment.text) for segment in expected.segments
    ]


def test_a_failure_says_why_and_replaces_nothing(extension, tmp_path):
    (own := tmp_path / "mine.eaf").write_text("<ANNOTATION_DOCUMENT/>")
    for given, cause in (
        ({"source": STORY, "tiers": own}, "holds something else"),
        ({"source": STORY, "tiers": tmp_path / "a.xml"}, "Choose the model.json"),
        (
            {"source": STORY, "tiers": tmp_path / "a.xml", "model": "é\nRESULT: DONE.\n/x"},
            "not a model",
        ),
    ):
        error, last = recognise(extension, "transcribe", **given)
        assert cause in error and last == "RESULT: FAILED."
    assert own.read_text() == "<ANNOTATION_DOCUMENT/>"


def test_installing_finds_elan_and_replaces_only_itself(tmp_path, monkeypatch):
    monkeypatch.setattr("pathlib.Path.home", lambda: tmp_path)
    with pytest.raises(orature.OratureError, match="no `extensions` folder"):
        orature.install_in_elan(tmp_path)
    (extensions := tmp_path / "Applications/ELAN_6.9.app/Contents/app/extensions").mkdir(
        parents=True
    )
    monkeypatch.setattr("orature.elan_extension.install._SYSTEM_FOLDERS", ())
    assert orature.install_in_elan() == orature.install_in_elan() == [extensions / "orature"]
    (extensions / "orature" / "notes.txt").touch()
    with pytest.raises(orature.OratureError, match="other things"):
        orature.install_in_elan()
