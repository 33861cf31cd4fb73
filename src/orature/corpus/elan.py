"""Read ELAN annotation files."""

import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import regex

from orature.corpus.media import MediaFinder, absolute, local
from orature.corpus.records import Utterance
from orature.corpus.tiers import Tier
from orature.corpus.xml_files import parsed

ROOT = "ANNOTATION_DOCUMENT"
MAX_REFERENCE_DEPTH = 50


@dataclass
class _Annotation:
    start_ms: int | None
    end_ms: int | None
    text: str


def read_tiers(path: Path, finder: MediaFinder) -> list[Tier]:
    """Every tier, in the recording's own time.

    Annotations with no time of their own (symbolic subdivisions, or slots with no time) are joined
    into the shortest stretch whose ends are known, since a guessed time would cut through speech.
    """
    with parsed(path, ROOT, "ELAN") as document:
        return _tiers(path, document, finder)


def recording_of(path: Path, finder: MediaFinder) -> Path:
    """The recording that an ELAN file annotates."""
    with parsed(path, ROOT, "ELAN") as document:
        return media_of(path, document, finder)[0]


def _tiers(path: Path, document: Element, finder: MediaFinder) -> list[Tier]:
    media, origin_ms = media_of(path, document, finder)
    times = {
        slot.attrib["TIME_SLOT_ID"]: int(value) if (value := slot.get("TIME_VALUE")) else None
        for slot in document.iterfind("TIME_ORDER/TIME_SLOT")
    }
    by_id = {e.attrib["ANNOTATION_ID"]: e for e in document.iterfind("TIER/ANNOTATION/*")}
    coded = {
        kind.get("LINGUISTIC_TYPE_ID")
        for kind in document.iterfind("LINGUISTIC_TYPE[@CONTROLLED_VOCABULARY_REF]")
    }
    tiers = []
    for tier in document.iterfind("TIER"):
        name, kind = tier.attrib["TIER_ID"], tier.get("LINGUISTIC_TYPE_REF", "")
        utterances = []
        for found in _timed(_annotations(tier, by_id, times)):
            start = max(0, (found.start_ms or 0) + origin_ms) / 1000
            end = None if found.end_ms is None else (found.end_ms + origin_ms) / 1000
            if end is None or end > start:
                text = " ".join(found.text.split())
                source = f"{path}, tier {name} at {start:.2f} s"
                utterances.append(Utterance(media, start, end, text, source=source))
        tiers.append(Tier(name, utterances, kind, tier.get("PARTICIPANT", ""), kind in coded))
    return tiers


def _annotations(
    tier: Element, by_id: dict[str, Element], times: dict[str, int | None]
) -> list[_Annotation]:
    texts: dict[Element, list[str]] = {}
    for element in _in_spoken_order(tier.findall("ANNOTATION/*")):
        anchor = element
        for _ in range(MAX_REFERENCE_DEPTH):
            if anchor.tag != "REF_ANNOTATION":
                break
            anchor = by_id[anchor.attrib["ANNOTATION_REF"]]
        else:
            raise ValueError(f"references loop, or nest more than {MAX_REFERENCE_DEPTH} deep")
        texts.setdefault(anchor, []).append(element.findtext("ANNOTATION_VALUE") or "")
    return [
        _Annotation(
            times[anchor.attrib["TIME_SLOT_REF1"]],
            times[anchor.attrib["TIME_SLOT_REF2"]],
            " ".join(parts),
        )
        for anchor, parts in texts.items()
    ]


def _in_spoken_order(elements: list[Element]) -> list[Element]:
    """Subdivisions are ordered by their links to each other, not by their place in the file."""
    following = {e.get("PREVIOUS_ANNOTATION"): e for e in elements}
    ordered = []
    for first in (e for e in elements if not e.get("PREVIOUS_ANNOTATION")):
        element: Element | None = first
        while element is not None:
            ordered.append(element)
            element = following.pop(element.attrib["ANNOTATION_ID"], None)
    return ordered if len(ordered) == len(elements) else elements


def _timed(annotations: list[_Annotation]) -> list[_Annotation]:
    joined: list[_Annotation] = []
    for annotation in annotations:
        last = joined[-1] if joined else None
        if last and last.end_ms is None and annotation.start_ms is None:
            last.end_ms, last.text = annotation.end_ms, f"{last.text} {annotation.text}"
            continue
        if last and last.end_ms is None:
            last.end_ms = annotation.start_ms
        elif last and annotation.start_ms is None:
            annotation.start_ms = last.end_ms
        joined.append(annotation)
    return sorted(joined, key=lambda annotation: annotation.start_ms or 0)


def media_of(path: Path, document: Element, finder: MediaFinder) -> tuple[Path, int]:
    """The recording, and the time in it (ms) at which the annotations' clock starts."""
    links = document.findall("HEADER/MEDIA_DESCRIPTOR")
    links.sort(key=lambda link: not link.get("MIME_TYPE", "").startswith("audio"))
    guesses: list[tuple[Path, int]] = []
    for link in links:
        origin = int(link.get("TIME_ORIGIN") or 0)
        for found, exact in targets(path, link, "MEDIA_URL", finder):
            if exact:
                return found, origin
            guesses.append((found, origin))
    origin = int(links[0].get("TIME_ORIGIN") or 0) if links else 0
    guesses += [(found, origin) for found in finder.named(path.parent, path.stem)]
    if links and (names := _linked(links[0].get("MEDIA_URL", ""))):
        guesses.append((path.parent / PurePosixPath(names[0]).name, origin))
    return guesses[0] if guesses else (finder.beside(path), 0)


def targets(
    path: Path, link: Element, key: str, finder: MediaFinder
) -> Iterator[tuple[Path, bool]]:
    """The files that a link in `path` may lead to, best first, and whether the suffix is right."""
    relative, full = (_linked(link.get(name, "")) for name in (f"RELATIVE_{key}", key))
    beside = [PurePosixPath(name).name for name in full + relative]
    # A copy beside the file goes before the full link, which may lead to another copy's media.
    for name in relative + beside + full:
        if os.path.isfile(found := finder.spelled(path.parent / name)):
            yield absolute(found), True
    for name in beside:
        yield from ((found, False) for found in finder.named(path.parent, Path(name).stem))


def _linked(url: str) -> list[str]:
    """The paths that a link may mean: ELAN escapes spaces in some versions, and not in others."""
    names = []
    for spelling in (url, unquote(url)):
        # Leading slashes are reduced to one, so that a link never names a network share.
        name = regex.sub(r"^/+", "/", local(spelling).removeprefix("file:"))
        names.append(regex.sub(r"^/(?=\.\.?/|[A-Za-z]:)", "", name))
    return [*filter(None, dict.fromkeys(names))]
