"""An ELAN document to add tiers and annotations to. What it holds already stays as it is."""

import mimetypes
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from datetime import UTC, datetime
from itertools import accumulate, count
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

import regex

from orature.corpus.elan import ROOT
from orature.corpus.records import Seconds
from orature.corpus.xml_files import xml_text

AUTHOR = "Orature"
ASSOCIATION, INCLUDED = "Symbolic_Association", "Included_In"
SYMBOLIC_PARTS, TIMED_PARTS = "Symbolic_Subdivision", "Time_Subdivision"

_SCHEMA = "{http://www.w3.org/2001/XMLSchema-instance}noNamespaceSchemaLocation"
_ORDER = ("LICENSE", "HEADER", "TIME_ORDER", "TIER", "LINGUISTIC_TYPE", "LOCALE", "LANGUAGE")
_ORDER_OF = {tag: place for place, tag in enumerate((*_ORDER, "CONSTRAINT"))}
_LAST_ID = "lastUsedAnnotationId"


class Document:
    """`origin` is the time in the recording at which the annotations' clock starts."""

    def __init__(self, root: Element, origin: Seconds = 0.0) -> None:
        self.root, self.origin = root, origin
        self.header, self._slots = self._only("HEADER"), self._only("TIME_ORDER")
        self._times = {
            slot.attrib["TIME_SLOT_ID"]: int(value)
            for slot in self._slots.iterfind("TIME_SLOT")
            if (value := slot.get("TIME_VALUE"))
        }
        self._last_id = self.header.find(f"PROPERTY[@NAME='{_LAST_ID}']")
        used = [each.get("ANNOTATION_ID", "") for each in root.iterfind("TIER/ANNOTATION/*")]
        used += [] if self._last_id is None else [self._last_id.text or ""]
        self._numbers = _numbers_after(used)
        self._slot_numbers = _numbers_after(slot.get("TIME_SLOT_ID", "") for slot in self._slots)

    @classmethod
    def empty(cls) -> "Document":
        root = Element(ROOT, {_SCHEMA: "http://www.mpi.nl/tools/elan/EAFv3.0.xsd"})
        root.attrib |= {"FORMAT": "3.0", "VERSION": "3.0"}
        SubElement(root, "HEADER", MEDIA_FILE="", TIME_UNITS="milliseconds")
        return cls(root)

    def begin(self, media: Path, destination: Path) -> None:
        """Make it a new document about `media`."""
        self.root.attrib |= {"AUTHOR": AUTHOR, "DATE": f"{datetime.now(UTC):%Y-%m-%dT%H:%M:%SZ}"}
        # ELAN draws a waveform only for this exact type, whatever the system calls WAV files.
        is_wav = media.suffix.lower() == ".wav"
        kind = "audio/x-wav" if is_wav else mimetypes.guess_type(media.name)[0] or "unknown"
        link = Element("MEDIA_DESCRIPTOR", MEDIA_URL=media.as_uri(), MIME_TYPE=kind)
        link_relatively(link, "RELATIVE_MEDIA_URL", media, destination)
        self.header.insert(0, link)

    def sign(self) -> None:
        """Mark a copy of somebody's file as a result, which `--force` may then replace."""
        if self.header.find("PROPERTY[@NAME='generator']") is None:
            SubElement(self.header, "PROPERTY", NAME="generator").text = AUTHOR

    def _only(self, tag: str) -> Element:
        found = self.root.find(tag)
        return self._placed(Element(tag)) if found is None else found

    def _placed(self, element: Element) -> Element:
        """The schema fixes the order of the kinds of element."""
        rank = _ORDER_OF[element.tag]
        earlier = (n for n, e in enumerate(self.root, 1) if _ORDER_OF.get(e.tag, 99) <= rank)
        self.root.insert(max(earlier, default=0), element)
        return element

    def add_tier(self, name: str, kind: str, speaker: str, parent: Element | None) -> Element:
        tier = Element("TIER", TIER_ID=name, LINGUISTIC_TYPE_REF=kind, ANNOTATOR=AUTHOR)
        if speaker:
            tier.set("PARTICIPANT", speaker)
        if parent is not None:
            tier.set("PARENT_REF", parent.attrib["TIER_ID"])
        return self._placed(tier)

    def add_type(self, name: str, constraint: str = "") -> None:
        """Unless there is one of that name."""
        if any(t.get("LINGUISTIC_TYPE_ID") == name for t in self.root.iterfind("LINGUISTIC_TYPE")):
            return
        kind = self._placed(Element("LINGUISTIC_TYPE", LINGUISTIC_TYPE_ID=name))
        kind.set("TIME_ALIGNABLE", "false" if constraint == ASSOCIATION else "true")
        if constraint:
            kind.set("CONSTRAINTS", constraint)
            if self.root.find(f"CONSTRAINT[@STEREOTYPE='{constraint}']") is None:
                self._placed(Element("CONSTRAINT", STEREOTYPE=constraint))

    def slot(self, seconds: Seconds) -> str:
        name = f"ts{next(self._slot_numbers)}"
        self._times[name] = max(round((seconds - self.origin) * 1000), 0)
        SubElement(self._slots, "TIME_SLOT", TIME_SLOT_ID=name, TIME_VALUE=str(self._times[name]))
        return name

    def span(self, annotation: Element) -> tuple[Seconds, Seconds] | None:
        """In the recording's time, if the annotation has both its ends."""
        start, end = (self._times.get(slot) for slot in slots_of(annotation))
        if start is None or end is None:
            return None
        return start / 1000 + self.origin, end / 1000 + self.origin

    def add_timed(self, tier: Element, text: str, first_slot: str, last_slot: str) -> Element:
        links = {"TIME_SLOT_REF1": first_slot, "TIME_SLOT_REF2": last_slot}
        return self._annotate(tier, "ALIGNABLE_ANNOTATION", text, links)

    def add_reference(
        self, tier: Element, text: str, parent: Element, previous: Element | None = None
    ) -> Element:
        links = {"ANNOTATION_REF": parent.attrib["ANNOTATION_ID"]}
        if previous is not None:
            links["PREVIOUS_ANNOTATION"] = previous.attrib["ANNOTATION_ID"]
        return self._annotate(tier, "REF_ANNOTATION", text, links)

    def _annotate(self, tier: Element, tag: str, text: str, links: dict[str, str]) -> Element:
        name = f"a{next(self._numbers)}"
        annotation = SubElement(SubElement(tier, "ANNOTATION"), tag, links, ANNOTATION_ID=name)
        SubElement(annotation, "ANNOTATION_VALUE").text = text
        return annotation

    def text(self) -> str:
        self._sort_slots()
        if self._last_id is None:
            self._last_id = SubElement(self.header, "PROPERTY", NAME=_LAST_ID)
        self._last_id.text = str(next(self._numbers) - 1)
        return xml_text(self.root)

    def _sort_slots(self) -> None:
        """A slot with no time has only its place to go by, so it stays after the one before it."""
        own = (self._times.get(slot.get("TIME_SLOT_ID", "")) for slot in self._slots)
        times = [*accumulate(own, lambda last, time: last if time is None else time, initial=0)]
        order = sorted(range(len(self._slots)), key=lambda place: times[place + 1] or 0)
        self._slots[:] = [self._slots[place] for place in order]


def slots_of(annotation: Element) -> tuple[str, str]:
    return annotation.get("TIME_SLOT_REF1", ""), annotation.get("TIME_SLOT_REF2", "")


def link_relatively(link: Element, attribute: str, target: Path, destination: Path) -> None:
    with suppress(ValueError):  # There is no relative path to another Windows drive.
        relative = Path(os.path.relpath(target, destination.parent)).as_posix()
        relative = regex.sub(r"[%#?\[\]]", lambda sign: f"%{ord(sign[0]):02X}", relative)
        link.set(attribute, relative if relative.startswith("../") else f"./{relative}")


def _numbers_after(names: Iterable[str]) -> Iterator[int]:
    numbers = (int(found[0]) for name in names if (found := regex.search(r"[0-9]{1,9}$", name)))
    return count(max(numbers, default=0) + 1)
