"""Find the annotations in a user's ELAN file that await their text."""

from bisect import bisect_left
from collections.abc import Iterator
from dataclasses import dataclass, replace
from xml.etree.ElementTree import Element

from orature.corpus.timeline import Span
from orature.output.elan_document import (
    Document,
    slots_of,
)
from orature.output.elan_hierarchy import Hierarchy

Children = dict[tuple[Element, Element], list[Element]]


@dataclass(frozen=True)
class Blank:
    """An utterance that awaits its text. `annotations` go down the tier's lineage, if not all."""

    tier: Element
    annotations: list[Element]
    span: Span
    anyones: bool = False


def blanks_in(document: Document, hierarchy: Hierarchy, children: Children) -> Iterator[Blank]:
    """Where speakers' tiers share a parent, it is blank once, and only if none has used it."""
    transcripts = hierarchy.transcripts
    under: dict[Element, list[Blank]] = {}
    for blank in (
        blank for tier in transcripts for blank in _blanks_on(tier, document, hierarchy, children)
    ):
        under.setdefault(blank.annotations[-1], []).append(blank)
    for blank, *others in under.values():
        parent = hierarchy.lineage(blank.tier)[len(blank.annotations) - 1]
        sharing = [tier for tier in transcripts if parent in hierarchy.lineage(tier)]
        if len(sharing) == 1 + len(others):
            yield replace(blank, anyones=bool(others))


def _blanks_on(
    tier: Element, document: Document, hierarchy: Hierarchy, children: Children
) -> Iterator[Blank]:
    lineage = hierarchy.lineage(tier)
    chains = [[annotation] for annotation in lineage[0].iterfind("ANNOTATION/*")]
    for chain in chains:
        if len(chain) < len(lineage):
            if below := children.get((chain[-1], lineage[len(chain)])):
                chains += [[*chain, child] for child in below]
                continue
        elif "".join(chain[-1].itertext()).strip():
            continue
        span = document.span(_nearest_timed(chain))
        if span and span[1] > max(span[0], 0):
            yield Blank(tier, chain, (max(span[0], 0), span[1]))


def _nearest_timed(chain: list[Element]) -> Element:
    return next((each for each in reversed(chain) if each.tag != "REF_ANNOTATION"), chain[0])


def children_of(root: Element, document: Document) -> Children:
    """For an annotation and a tier below its own, the annotations there that depend on it."""
    tiers = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    by_id = {each.attrib["ANNOTATION_ID"]: each for each in root.iterfind("TIER/ANNOTATION/*")}
    found: Children = {}
    for tier in (tier for tier in tiers.values() if tier.get("PARENT_REF")):
        parents = tiers[tier.attrib["PARENT_REF"]].findall("ANNOTATION/*")
        by_slot = {slots_of(parent)[0]: parent for parent in parents}
        timed = {span: parent for parent in parents if (span := document.span(parent))}
        spans = sorted(timed)
        for child in tier.iterfind("ANNOTATION/*"):
            if child.tag == "REF_ANNOTATION":
                parent = by_id.get(child.attrib["ANNOTATION_REF"])
            elif (span := document.span(child)) and spans:
                parent = timed[spans[max(bisect_left(spans, (sum(span) / 2,)) - 1, 0)]]
            else:
                parent = by_slot.get(slots_of(child)[0])
            if parent is not None:
                found.setdefault((parent, tier), []).append(child)
    return found
