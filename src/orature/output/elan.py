"""Write ELAN files (EAF 3.0) with Orature's own tiers."""

from collections.abc import Sequence
from pathlib import Path
from xml.etree.ElementTree import Element

from orature.corpus.records import DRAFTS, MACHINE, OTHER, OTHER_TIER, Segment, Transcript, Word
from orature.output.elan_document import ASSOCIATION, INCLUDED, Document
from orature.output.layout import lanes, other_language_lanes


def elan(transcript: Transcript, destination: Path) -> str:
    """A tier of segments and one of their words for each speaker, with confidences under each."""
    kind, document = transcript.kind, Document.empty()
    document.begin(transcript.path, destination)

    def tier(name: str, kind: str, constraint: str, parent: Element | None = None) -> Element:
        document.add_type(kind, constraint)
        return document.add_tier(name + suffix, kind, speaker, parent)

    for suffix, segments in lanes(transcript).items():  # noqa: B007
        speaker = segments[0].speaker if segments else ""
        whole = tier(kind.segments, kind.segments, "")
        levels: list[tuple[str, Element, Sequence[Segment | Word]]]
        levels = [(kind.segments, whole, segments)]
        if kind.words:
            parts = tier(kind.words, kind.words, INCLUDED, whole)
            levels += [(kind.words, parts, [word for each in segments for word in each.words])]
        for name, level, items in levels:
            values = {MACHINE: "{.mark}"} if kind == DRAFTS and level is whole else {}
            values |= {kind.measure: "{.confidence:.2f}"} if kind.measure else {}
            values |= (
                {"language": "{.language}"} if transcript.tagged and level is not whole else {}
            )
            notes = {tier(f"{name}-{n}", n, ASSOCIATION, level): v for n, v in values.items()}
            for item in items:
                slots = document.slot(item.start), document.slot(item.end)
                annotation = document.add_timed(level, item.text, *slots)
                for note, value in notes.items():
                    if item.confidence is not None or "confidence" not in value:
                        document.add_reference(note, value.format(item), annotation)
    add_other_language(document, transcript.segments)
    return document.text()


def add_other_language(document: Document, segments: Sequence[Segment]) -> None:
    """Turns in the contact language go on tiers of their own, which are never trained on."""
    known = {tier.get("TIER_ID"): tier for tier in document.root.iterfind("TIER")}
    for suffix, turns in other_language_lanes(segments).items():
        document.add_type(OTHER_TIER)
        tier = known.get(OTHER_TIER + suffix)
        if tier is None:
            tier = document.add_tier(OTHER_TIER + suffix, OTHER_TIER, turns[0].speaker, None)
        for turn in turns:
            document.add_timed(tier, OTHER, document.slot(turn.start), document.slot(turn.end))
