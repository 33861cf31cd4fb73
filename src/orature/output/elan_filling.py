"""Put results into a copy of a user's ELAN file, or into a template, under its own tiers."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from orature.corpus import elan
from orature.corpus.media import MediaFinder, folded
from orature.corpus.records import OTHER_TIER, Seconds, Segment, Transcript, Utterance, Word
from orature.corpus.tiers import TierChoice
from orature.corpus.timeline import Span, Timeline
from orature.corpus.xml_files import parsed
from orature.output.elan import add_other_language
from orature.output.elan_document import (
    ASSOCIATION,
    INCLUDED,
    SYMBOLIC_PARTS,
    Document,
    link_relatively,
    slots_of,
)
from orature.output.elan_hierarchy import Hierarchy, names_of, speaker_of

_LINKS = {"MEDIA_DESCRIPTOR": "MEDIA_URL", "LINKED_FILE_DESCRIPTOR": "LINK_URL"}


@dataclass(frozen=True)
class _Blank:
    """An utterance that awaits its text. `annotations` go down the tier's lineage, if not all."""

    tier: Element
    annotations: list[Element]
    span: Span


class OwnFile:
    """A user's `.eaf`, or with `media`, only the structure of an `.eaf` or `.etf`. Use it once."""

    def __init__(self, path: Path, tiers: TierChoice, media: Path | None = None) -> None:
        self.path, self._is_template = path, media is not None
        with parsed(path, elan.ROOT, "ELAN", comments=True) as root:
            origin_ms = 0
            if media is None:
                media, origin_ms = elan.media_of(path, root, MediaFinder())
            else:
                _keep_only_structure(root)
            self.media, self._document = media, Document(root, origin_ms / 1000)
            self._hierarchy = Hierarchy(self._document, tiers, path)
            self._children = _children_of(root, self._document)
            self._blanks = [b for tier in self._hierarchy.transcripts for b in self._blank(tier)]

    def blanks(self) -> list[Utterance]:
        """The stretches that the user has segmented, and not transcribed."""
        return [
            Utterance(self.media, *b.span, speaker=speaker_of(b.tier), source=self._place(b))
            for b in self._blanks
        ]

    def filled(self, texts: dict[int, Segment], found: Sequence[Segment], destination: Path) -> str:
        """`texts` are for the blanks, by number. Of `found`, what nobody has annotated is added."""
        tiers = self._tiers_by_speaker(found)
        new = list(self._outside_annotations(found))
        for number, segment in texts.items():
            if segment.text:
                self._write(self._blanks[number], segment)
        self._add([segment for segment in new if segment.text], tiers)
        add_other_language(self._document, new)
        if self._is_template:
            self._document.begin(self.media, destination)
        else:
            self._keep_links(destination)
        return self._document.text()

    def _place(self, blank: _Blank) -> str:
        return f"{self.path}, tier {blank.tier.attrib['TIER_ID']} at {blank.span[0]:.2f} s"

    def _blank(self, tier: Element) -> Iterator[_Blank]:
        lineage = self._hierarchy.lineage(tier)
        chains = [[annotation] for annotation in lineage[0].iterfind("ANNOTATION/*")]
        for chain in chains:
            if len(chain) < len(lineage):
                if below := self._children.get((chain[-1], lineage[len(chain)])):
                    chains += [[*chain, child] for child in below]
                    continue
            elif "".join(chain[-1].itertext()).strip():
                continue
            span = self._document.span(_nearest_timed(chain))
            if span and span[1] > max(span[0], 0):
                yield _Blank(tier, chain, (max(span[0], 0), span[1]))

    def _timeline(self, *tiers: Element, also: Sequence[Span] = ()) -> Timeline:
        roots = {self._hierarchy.lineage(tier)[0] for tier in tiers}
        annotations = (each for root in roots for each in root.iterfind("ANNOTATION/*"))
        return Timeline([*also, *filter(None, map(self._document.span, annotations))])

    def _outside_annotations(self, segments: Sequence[Segment]) -> Iterator[Segment]:
        tiers = self._document.root.iterfind("TIER")
        set_aside = [tier for tier in tiers if tier.attrib["TIER_ID"].startswith(OTHER_TIER)]
        before = (0.0, self._document.origin)
        return self._timeline(*self._hierarchy.transcripts, *set_aside, also=[before]).outside(
            segments
        )

    def _tiers_by_speaker(self, segments: Sequence[Segment]) -> dict[str, list[Element]]:
        """By name or, for a voice that the user has annotated already, by where they put it."""
        transcripts = self._hierarchy.transcripts
        timelines = {tier: self._timeline(tier) for tier in transcripts}
        speakers = list(dict.fromkeys(segment.speaker for segment in segments if segment.text))
        found: dict[str, list[Element]] = {}
        for speaker in speakers:
            shared: Counter[Element] = Counter()
            for segment in (each for each in segments if each.speaker == speaker):
                for tier, timeline in timelines.items():
                    if timeline.shared(segment.start, segment.end) > segment.seconds / 2:
                        shared[tier] += 1
            named = [tier for tier in transcripts if folded(speaker) in names_of(tier)]
            used = [tier for tier, times in shared.items() if times > shared.total() / 2]
            nameless = [tier for tier in transcripts if len(speakers) == 1 and not speaker_of(tier)]
            found[speaker] = (named or used or nameless or transcripts[: not speaker])[:1]
        return found

    def _add(self, segments: Sequence[Segment], tiers: dict[str, list[Element]]) -> None:
        taken: dict[Element, Timeline] = {}
        used = {each.text for each in self._document.root.iter("ANNOTATION_VALUE")}
        ids = (name for n in count(1) if (name := f"{self.media.stem}.{n:03}") not in used)

        def timeline(tier: Element) -> Timeline:
            return taken.setdefault(self._hierarchy.lineage(tier)[0], Timeline())

        for segment in sorted(segments, key=lambda segment: segment.start):
            own, span = tiers[segment.speaker], (segment.start, segment.end)
            tier = next((tier for tier in own if not timeline(tier).shared(*span)), None)
            if tier is None:
                own.append(tier := self._hierarchy.copy_for(segment.speaker))
            timeline(tier).add(span)
            root = self._hierarchy.lineage(tier)[0]
            label = next(ids) if root is not tier and self._hierarchy.holds_ids(root) else ""
            annotation = self._document.add_timed(root, label, *map(self._document.slot, span))
            self._write(_Blank(tier, [annotation], span), segment)

    def _write(self, blank: _Blank, segment: Segment) -> None:
        lineage, chain = self._hierarchy.lineage(blank.tier), list(blank.annotations)
        for tier in lineage[len(chain) :]:
            chain += self._under(chain[-1], tier, [Word("", *blank.span)], blank.span)
        chain[-1][:] = [Element("ANNOTATION_VALUE")]
        chain[-1][0].text = segment.text
        for tier, annotation in reversed([*zip(lineage, chain, strict=True)]):
            for words in self._hierarchy.word_tiers(blank.tier, tier):
                if (annotation, words) not in self._children:
                    self._under(annotation, words, segment.words, blank.span)
            if self._hierarchy.constraint(tier) != ASSOCIATION:
                break

    def _under(
        self, parent: Element, tier: Element, words: Sequence[Word], span: Span
    ) -> list[Element]:
        """Annotations of the kind that the tier's type asks for."""
        document, constraint = self._document, self._hierarchy.constraint(tier)
        added: list[Element] = []
        if constraint in (ASSOCIATION, SYMBOLIC_PARTS):
            for word in words:
                added.append(document.add_reference(tier, word.text, parent, *added[-1:]))
            return added

        def slot(time: Seconds) -> str:
            return document.slot(min(max(time, span[0]), span[1]))

        if constraint == INCLUDED:
            return [document.add_timed(tier, w.text, slot(w.start), slot(w.end)) for w in words]
        first, last = slots_of(parent)
        borders = pairwise([first, *(slot(word.start) for word in words[1:]), last])
        return [document.add_timed(tier, w.text, *b) for w, b in zip(words, borders, strict=False)]

    def _keep_links(self, destination: Path) -> None:
        """A link that led to its file only from the original's folder must do so from the copy."""
        for tag, key in _LINKS.items():
            for link in self._document.header.iterfind(tag):
                target, _ = next(elan.targets(self.path, link, key, MediaFinder()), (None, None))
                alone = tag == "MEDIA_DESCRIPTOR" and len(self._document.header.findall(tag)) == 1
                target = target or (self.media if alone and self.media.is_file() else None)
                reached = (
                    found for found, _ in elan.targets(destination, link, key, MediaFinder())
                )
                if target and next(reached, None) != target:
                    link_relatively(link, f"RELATIVE_{key}", target, destination)


def into_template(template: Path, tiers: TierChoice, transcript: Transcript, file: Path) -> str:
    return OwnFile(template, tiers, transcript.path).filled({}, transcript.segments, file)


def _keep_only_structure(root: Element) -> None:
    for element in (*root.iterfind("TIER"), *root.iterfind("TIME_ORDER")):
        del element[:]
    for header in root.iterfind("HEADER"):
        header[:] = [e for e in header if e.tag not in _LINKS and e.get("NAME") != "URN"]
    root[:] = [element for element in root if element.tag != "REF_LINK_SET"]


def _nearest_timed(chain: list[Element]) -> Element:
    return next((each for each in reversed(chain) if each.tag != "REF_ANNOTATION"), chain[0])


def _children_of(root: Element, document: Document) -> dict[tuple[Element, Element], list[Element]]:
    """For an annotation and a tier below its own, the annotations there that depend on it."""
    tiers = {tier.attrib["TIER_ID"]: tier for tier in root.iterfind("TIER")}
    by_id = {each.attrib["ANNOTATION_ID"]: each for each in root.iterfind("TIER/ANNOTATION/*")}
    found: dict[tuple[Element, Element], list[Element]] = {}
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
