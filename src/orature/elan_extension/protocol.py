"""Run as ELAN's recogniser: parameters in, progress out, and tiers in a file."""

from pathlib import Path
from typing import BinaryIO, TextIO
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import regex

import orature
from orature.corpus.records import OTHER, OTHER_TIER, Transcript
from orature.corpus.xml_files import xml_text
from orature.errors import OratureError
from orature.files import read_bytes, write_text
from orature.output.layout import lanes, other_language_lanes
from orature.progress import Progress

_LONGEST_PARAMETERS = 10**6


class _Lines(Progress):
    def __init__(self, out: TextIO) -> None:
        self._out, self._last = out, ""

    def say(self, kind: str, text: str) -> None:
        """On one line, in ASCII, since ELAN reads in the system's own encoding."""
        line = f"{kind}: {' '.join(text.split())}".encode("ascii", "backslashreplace").decode()
        if line != self._last:
            self._last = line
            print(line, file=self._out, flush=True)

    def update(self, stage: str, fraction: float) -> None:
        # At 1.0, ELAN would load the result before it is written.
        self.say("PROGRESS", f"{min(fraction, 0.99):.2f} {stage}")

    def note(self, message: str) -> None:
        self.say("INFO", message)


def run_for_elan(task: str, parameters: BinaryIO, out: TextIO) -> bool:
    """Returns whether it worked, which the last line also says."""
    lines, done = _Lines(out), False
    try:
        given = _parameters(parameters)
        output = _checked_output(_path(given, "tiers", "a file for the result"))
        source = _path(given, "source", "a recording")
        if task == "phones":
            results = orature.phones(source, progress=lines)
        else:
            model = _path(given, "model", "the model.json in your model's folder")
            results = orature.transcribe(
                model if model.is_dir() else model.parent, source, progress=lines
            )
        if results.problems:
            raise OratureError(results.problems[0])
        write_text(output, _tiers(results.transcripts[0]))
        done = True
    except (OratureError, OSError) as error:
        lines.say("ERROR", str(error))
    finally:
        lines.say("RESULT", "DONE." if done else "FAILED.")
    return done


def _parameters(stream: BinaryIO) -> dict[str, str]:
    try:
        root = ElementTree.fromstring(stream.read(_LONGEST_PARAMETERS))
    except ElementTree.ParseError as error:
        raise OratureError(f"The parameters are not XML ({error}). Run this from ELAN.") from error
    return {
        each.get("name", ""): (each.text or "").strip() for each in root.iterfind(".//{*}param")
    }


def _path(given: dict[str, str], name: str, meaning: str) -> Path:
    if not given.get(name):
        raise OratureError(f"Choose {meaning} among the parameters.")
    return Path(given[name])


def _checked_output(path: Path) -> Path:
    """ELAN makes it empty beforehand, and uses it again in later runs."""
    content = read_bytes(path).strip() if path.exists() else b""
    if content and not regex.match(rb"(<\?xml[^>]*>\s*)?<TIERS?[\s>]", content):
        raise OratureError(f"{path}: holds something else. Choose another file for the result.")
    return path


def _tiers(transcript: Transcript) -> str:
    root = Element("TIERS")

    def add(name: str, spans: list[tuple[float, float, str]]) -> None:
        # A space would start another column, and a time with no dot is in milliseconds.
        tier = SubElement(root, "TIER", columns="_".join(name.split()))
        for start, end, text in spans:
            span = SubElement(
                tier, "span", start=str(round(start * 1000)), end=str(round(end * 1000))
            )
            SubElement(span, "v").text = text

    for suffix, segments in lanes(transcript).items():
        add(transcript.kind.segments + suffix, [(s.start, s.end, s.text) for s in segments])
        add(
            transcript.kind.words + suffix,
            [(w.start, w.end, w.text) for s in segments for w in s.words],
        )
    for suffix, turns in other_language_lanes(transcript.segments).items():
        add(OTHER_TIER + suffix, [(turn.start, turn.end, OTHER) for turn in turns])
    return xml_text(root)
