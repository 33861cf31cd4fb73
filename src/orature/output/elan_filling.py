"""Put results into a copy of a user's ELAN file, or into a template, under its own tiers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from itertools import count, pairwise
from pathlib import Path
from xml.etree.ElementTree import Element

from orature.corpus import elan
from orature.corpus.media import MediaFinder, folded
from orature.corpus.records import Seconds, Segment, Transcript, Utterance, Word
from orature.corpus.tiers import TierChoice
from orature.corpus.timeline import Span, Timeline
from orature.corpus.xml_files import parsed
from orature.output.elan import add_other_language
from orature.output.elan_blanks import Blank, blanks_in, children_of
from orature.output.elan_document import (
    ASSOCIATION,
    INCLUDED,
    SYMBOLIC_PARTS,
    Document,
    link_relatively,
    slots_of,
)
from orature.output.elan_hierarchy import Hierarchy, names_of, sets_aside, speaker_of

_LINKS = {"MEDIA_DESCRIPTOR": "MEDIA_URL", "LINKED_FILE_DESCRIPTOR": "LINK_URL"}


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
            self._children = children_of(root, self._document)
            self._blanks = [*blanks_in(self._document, self._hierarchy, self._children)]
        self.written: list[Segment] = []

    @property
    def tier_names(self) -> list[str]:
        return [tier.attrib["TIER_ID"] for tier in self._hierarchy.transcripts]

    def blanks(self) -> list[Utterance]:
        """The stretches that the user has segmented, and not transcribed."""
        speakers = ("" if blank.anyones else speaker_of(blank.tier) for blank in self._blanks)
        return [
            Utterance(self.media, *blank.span, speaker=speaker, source=self._place(blank))
            for blank, speaker in zip(self._blanks, speakers, strict=True)
        ]

    def filled(
        self,
        texts: dict[int, Segment],
        found: Sequence[Segment],
        destination: Path,
        apart: bool = False,
    ) -> str:
        """`texts` are for the blanks, by number. Of `found`, what nobody has annotated is added.

        Speakers who were heard `apart`, on their own microphones, are surely named and may overlap.
        """
        tiers = self._tiers_by_speaker([*found, *texts.values()], [] if apart else found)
        new = self._not_annotated(found, tiers if apart else None)
        for number, segment in texts.items():
            blank = self._blanks[number]
            if segment.text:
                root = self._hierarchy.lineage(blank.tier)[0]
                own = [t for t in tiers[segment.speaker] if root in self._hierarchy.lineage(t)]
                self._write(
                    replace(blank, tier=own[0]) if blank.anyones and own else blank, segment
                )
        self._add([segment for segment in new if segment.text], tiers)
        unmarked = self._timeline(*self._set_aside()).outside(texts.values())
        add_other_language(self._document, sorted([*new, *unmarked], key=lambda s: s.start))
        if self._is_template:
            self._document.begin(self.media, destination)
        else:
            self._document.sign()
            self._keep_links(destination)
        return self._document.text()

    def _place(self, blank: Blank) -> str:
        return f"{self.path}, tier {blank.tier.attrib['TIER_ID']} at {blank.span[0]:.2f} s"

    def _timeline(self, *tiers: Element, also: Sequence[Span] = ()) -> Timeline:
        roots = {self._hierarchy.lineage(tier)[0] for tier in tiers}
        annotations = (each for root in roots for each in root.iterfind("ANNOTATION/*"))
        return Timeline([*also, *filter(None, map(self._document.span, annotations))])

    def _set_aside(self) -> list[Element]:
        return [*filter(sets_aside, self._document.root.iterfind("TIER"))]

    def _not_annotated(
        self, segments: Sequence[Segment], own: dict[str, list[Element]] | None
    ) -> list[Segment]:
        """On each speaker's `own` tiers, or on anybody's: an interviewer's may not be chosen."""
        transcripts, before = self._hierarchy.transcripts, [(0.0, self._document.origin)]
        kinds = {self._hierarchy.lineage(t)[0].get("LINGUISTIC_TYPE_REF") for t in transcripts}
        alike = (
            t for t in self._document.root.iterfind("TIER") if t.get("LINGUISTIC_TYPE_REF") in kinds
        )
        anybodys = [*transcripts, *self._set_aside(), *filter(speaker_of, alike)]
        new: list[Segment] = []
        for speaker in dict.fromkeys(segment.speaker for segment in segments):
            theirs = [tier for tier in anybodys if folded(speaker) in names_of(tier)]
            tiers = anybodys if own is None else [*own[speaker], *theirs]
            new += self._timeline(*tiers, also=before).outside(
                s for s in segments if s.speaker == speaker
            )
        return new

    def _tiers_by_speaker(
        self, segments: Sequence[Segment], evidence: Sequence[Segment]
    ) -> dict[str, list[Element]]:
        """By name or, for a voice that the user has annotated already, by where they put it."""
        transcripts = self._hierarchy.transcripts
        shared: dict[Element, Counter[str]] = {tier: Counter() for tier in transcripts}
        for tier, counts in shared.items():
            timeline = self._timeline(tier)
            counts.update(
                s.speaker for s in evidence if timeline.shared(s.start, s.end) > s.seconds / 2
            )
        talking = {segment.speaker for segment in segments if segment.text}
        found: dict[str, list[Element]] = {}
        for speaker in dict.fromkeys(segment.speaker for segment in segments):
            everywhere = sum(counts[speaker] for counts in shared.values())
            # A named tier is this voice's only if most of it is, and no voice has its name.
            used = [
                tier
                for tier, counts in shared.items()
                if counts[speaker] > everywhere / 2
                and not names_of(tier) & set(map(folded, talking))
                if counts[speaker] > counts.total() / 2 or not speaker_of(tier)
            ]
            named = [tier for tier in transcripts if folded(speaker) in names_of(tier)]
            nameless = [tier for tier in transcripts if len(talking) == 1 and not speaker_of(tier)]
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
            self._write(Blank(tier, [annotation], span), segment)

    def _write(self, blank: Blank, segment: Segment) -> None:
        lineage, chain = self._hierarchy.lineage(blank.tier), list(blank.annotations)
        for tier in lineage[len(chain) :]:
            chain += self._under(chain[-1], tier, [Word("", *blank.span)], blank.span)
        self.written.append(segment)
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
