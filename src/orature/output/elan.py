"""Write ELAN files (EAF 3.0)."""

import mimetypes
import os
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, datetime
from itertools import count
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element, SubElement

import regex

from orature.corpus.records import DRAFTS, MACHINE, Kind, Segment, Transcript, Word
from orature.output.layout import lanes

_AUTHOR = "Orature"
_SCHEMA = {
    "xmlns:xsi": "http://www.w3.org/2001/XMLSchema-instance",
    "xsi:noNamespaceSchemaLocation": "http://www.mpi.nl/tools/elan/EAFv3.0.xsd",
}
_UNTIMED = "Symbolic_Association"
_NOT_IN_XML = regex.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


class _Document:
    def __init__(self, media: Path, destination: Path, kind: Kind, tagged: bool) -> None:
        types = {kind.segments: "", kind.words: "Included_In", kind.measure: _UNTIMED}
        types |= {MACHINE: _UNTIMED} if kind == DRAFTS else {}
        types |= {"language": _UNTIMED} if tagged else {}
        self._types = {name: constraint for name, constraint in types.items() if name}
        date = datetime.now(UTC).isoformat(timespec="seconds")
        self.root = Element(
            "ANNOTATION_DOCUMENT", _SCHEMA, AUTHOR=_AUTHOR, DATE=date, FORMAT="3.0", VERSION="3.0"
        )
        self.header = SubElement(self.root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        SubElement(self.header, "MEDIA_DESCRIPTOR", _link(media, destination))
        self.slots = SubElement(self.root, "TIME_ORDER")
        self.numbers = count(1)

    def tier(self, name: str, kind: str, speaker: str, parent: Element | None = None) -> Element:
        tier = SubElement(self.root, "TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=kind)
        tier.set("ANNOTATOR", _AUTHOR)
        if speaker:
            tier.set("PARTICIPANT", speaker)
        if parent is not None:
            tier.set("PARENT_REF", parent.attrib["TIER_ID"])
        return tier

    def add(self, item: Segment | Word, tier: Element, notes: dict[Element, str]) -> None:
        """`notes` holds the tiers that depend on `tier`, and the format of each one's value."""
        slots = {"TIME_SLOT_REF1": self._slot(item.start), "TIME_SLOT_REF2": self._slot(item.end)}
        parent = self._annotate(tier, "ALIGNABLE_ANNOTATION", item.text, slots)
        for child, value in notes.items():
            self._annotate(child, "REF_ANNOTATION", value.format(item), {"ANNOTATION_REF": parent})

    def _slot(self, seconds: float) -> str:
        name = f"ts{len(self.slots) + 1}"
        SubElement(
            self.slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(round(seconds * 1000))
        )
        return name

    def _annotate(self, tier: Element, tag: str, text: str, links: dict[str, str]) -> str:
        name = f"a{next(self.numbers)}"
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, links, ANNOTATION_ID=name)
        SubElement(annotation, "ANNOTATION_VALUE").text = text
        return name

    def finish(self) -> str:
        self.slots[:] = sorted(self.slots, key=lambda slot: int(slot.attrib["TIME_VALUE"]))
        last = SubElement(self.header, "PROPERTY", NAME="lastUsedAnnotationId")
        last.text = str(next(self.numbers) - 1)
        for name, constraint in self._types.items():
            kind = SubElement(self.root, "LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=name)
            kind.set("TIME_ALIGNABLE", "false" if constraint == _UNTIMED else "true")
            if constraint:
                kind.set("CONSTRAINTS", constraint)
        for constraint in filter(None, self._types.values()):
            SubElement(self.root, "CONSTRAINT", STEREOTYPE=constraint)
        ElementTree.indent(self.root)
        body = _NOT_IN_XML.sub("\ufffd", ElementTree.tostring(self.root, encoding="unicode"))
        return f'<?xml version="1.0" encoding="UTF-8"?>\n{body}\n'


def _link(media: Path, destination: Path) -> dict[str, str]:
    # ELAN draws a waveform only for this exact type, whatever the system calls WAV files.
    is_wav = media.suffix.lower() == ".wav"
    kind = "audio/x-wav" if is_wav else mimetypes.guess_type(media.name)[0] or "unknown"
    link = {"MEDIA_URL": media.as_uri(), "MIME_TYPE": kind}
    with suppress(ValueError):  # There is no relative path to another Windows drive.
        relative = Path(os.path.relpath(media, destination.parent)).as_posix()
        relative = regex.sub(r"[%#?\[\]]", lambda sign: f"%{ord(sign[0]):02X}", relative)
        link["RELATIVE_MEDIA_URL"] = relative if relative.startswith("../") else f"./{relative}"
    return link


def elan(transcript: Transcript, destination: Path) -> str:
    """A tier of segments and one of their words for each speaker, with confidences under each."""
    kind = transcript.kind
    document = _Document(transcript.path, destination, kind, tagged := transcript.tagged)
    for suffix, segments in lanes(transcript).items():
        speaker = segments[0].speaker if segments else ""
        whole = document.tier(kind.segments + suffix, kind.segments, speaker)
        levels: list[tuple[str, Element, Sequence[Segment | Word]]]
        levels = [(kind.segments, whole, segments)]
        if kind.words:
            parts = document.tier(kind.words + suffix, kind.words, speaker, whole)
            levels += [(kind.words, parts, [word for each in segments for word in each.words])]
        for name, tier, items in levels:
            values = {MACHINE: "{.mark}"} if kind == DRAFTS and tier is whole else {}
            values |= {kind.measure: "{.confidence:.2f}"} if kind.measure else {}
            values |= {"language": "{.language}"} if tagged and tier is not whole else {}
            notes = {
                document.tier(f"{name}-{note}{suffix}", note, speaker, tier): value
                for note, value in values.items()
            }
            for item in items:
                document.add(item, tier, notes)
    return document.finish()
