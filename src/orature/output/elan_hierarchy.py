"""The tiers of a user's ELAN file: which hold transcripts and words, and whose they are."""

from collections.abc import Callable, Iterator
from itertools import chain, count
from pathlib import Path
from xml.etree.ElementTree import Element

import regex

from orature.corpus.elan import MAX_REFERENCE_DEPTH
from orature.corpus.media import folded
from orature.corpus.records import OTHER_TIER
from orature.corpus.tiers import Tier, TierChoice, speaker_in
from orature.errors import OratureError
from orature.output.elan_document import ASSOCIATION, SYMBOLIC_PARTS, Document

# What linguists call a transcript's tier, the surest names first.
_TRANSCRIPT_NAMES = (
    r"orth\w*|ort|tx|txt|transcri[cpçs]\w*|transkrip\w*|trs",
    r"utterances?|speech|spch|text|texte|texto|phrases?|sentences?",
)
_OTHER_NAMES = (
    r"ft|gls|gloss\w*|transl\w*|trad\w*|notes?|nt|comments?|title|paragraph|confidence|language"
    r"|draft|phone"
)
# ELAN names the tiers that it imports from FLEx as in `A_phrase-txt-mdw`.
_FLEX_SPEAKER = regex.compile(r"^[^_@]*(?=_(?:paragraph|[\p{L} ]+-\p{L}+-))")
_WORD_NAMES = r"words?|wd|wrd|wort|w[öo]rter|mots?|palabras?|tok|tokens?"
_ID_NAMES = r"ref|id|segnum"


class Hierarchy:
    """`transcripts` has a tier for each of the file's speakers."""

    def __init__(self, document: Document, choice: TierChoice, path: Path) -> None:
        self._document = document
        self._tiers = {tier.attrib["TIER_ID"]: tier for tier in document.root.iterfind("TIER")}
        types = document.root.iterfind("LINGUISTIC_TYPE")
        self._types = {kind.attrib["LINGUISTIC_TYPE_ID"]: kind for kind in types}
        self.transcripts = self._chosen(choice, path)

    def constraint(self, tier: Element) -> str:
        return self._type(tier).get("CONSTRAINTS", "")

    def lineage(self, tier: Element) -> list[Element]:
        """From its root down to itself."""
        tiers = [tier]
        while parent := tiers[0].get("PARENT_REF"):
            if len(tiers) > MAX_REFERENCE_DEPTH:
                raise ValueError(f"tiers loop, or nest more than {MAX_REFERENCE_DEPTH} deep")
            tiers.insert(0, self._tiers[parent])
        return tiers

    def word_tiers(self, transcript: Element, parent: Element) -> list[Element]:
        """Those under `parent`, which is the transcript's tier or one above it."""
        whose = (speaker_of(transcript), "")
        return [
            tier
            for tier in self._children(parent)
            if self.constraint(tier) != ASSOCIATION and not self._is_coded(tier)
            if _is_called(_role(tier), _WORD_NAMES) and speaker_of(tier) in whose
            if tier not in self.lineage(transcript)
        ]

    def holds_ids(self, tier: Element) -> bool:
        return _is_called(_role(tier), _ID_NAMES)

    def copy_for(self, speaker: str) -> Element:
        """Give a speaker empty copies of the first speaker's tiers. Returns the transcript's."""
        pattern, copies = self.transcripts[0], dict[Element, Element]()
        theirs = {t for other in self.transcripts[1:] for t in self.lineage(other)}
        theirs -= set(self.lineage(pattern))
        waiting: list[tuple[Element, Element | None]] = [(self.lineage(pattern)[0], None)]
        for tier, parent in waiting:
            name = _renamed(tier, speaker) if speaker else tier.attrib["TIER_ID"]
            names = chain([name], (f"{name}#{number}" for number in count(2)))
            name = next(name for name in names if name not in self._tiers)
            copy = self._document.add_tier(
                name, tier.attrib["LINGUISTIC_TYPE_REF"], speaker, parent
            )
            copy.attrib |= {k: v for k, v in tier.items() if k not in (*copy.keys(), "PARTICIPANT")}
            self._tiers[name] = copies[tier] = copy
            waiting += [(child, copy) for child in self._children(tier) if child not in theirs]
        return copies[pattern]

    def _type(self, tier: Element) -> Element:
        return self._types.get(tier.attrib["LINGUISTIC_TYPE_REF"], Element("undeclared"))

    def _is_coded(self, tier: Element) -> bool:
        return "CONTROLLED_VOCABULARY_REF" in self._type(tier).attrib

    def _children(self, parent: Element) -> Iterator[Element]:
        name = parent.attrib["TIER_ID"]
        return (tier for tier in self._tiers.values() if tier.get("PARENT_REF") == name)

    def _chosen(self, choice: TierChoice, path: Path) -> list[Element]:
        tiers = [t for t in self._tiers.values() if not self._is_coded(t) and not sets_aside(t)]
        chosen = [tier for tier in tiers if choice.accepts(_described(tier))]
        for name in [choice.names] if isinstance(choice.names, str) else choice.names:
            if not any(TierChoice([name]).accepts(_described(tier)) for tier in chosen):
                raise OratureError(f"{path}: has no tier {name} for text. Check --tier.")
        if not choice.names:
            unfit = f"{_OTHER_NAMES}|{_WORD_NAMES}|{_ID_NAMES}|morph\\w*"
            chosen = _evident([tier for tier in chosen if not _is_called(_role(tier), unfit)])
        if not chosen:
            raise OratureError(
                f"{path}: it is not clear which tier takes the transcript. Add one in ELAN, or "
                f"name it with --tier, with * for the speaker: {', '.join(self._tiers)}."
            )
        for tier in chosen:
            if SYMBOLIC_PARTS in map(self.constraint, self.lineage(tier)):
                raise OratureError(
                    f"{path}: {tier.attrib['TIER_ID']} holds parts with no times of their own, so "
                    "it cannot take utterances. Name another tier with --tier, or add one in ELAN."
                )
        return chosen


def sets_aside(tier: Element) -> bool:
    return tier.attrib["TIER_ID"].startswith(OTHER_TIER)


def speaker_of(tier: Element) -> str:
    return tier.get("PARTICIPANT") or speaker_in(tier.attrib["TIER_ID"])


def names_of(tier: Element) -> set[str]:
    """All that the tier's speaker may be called in a model."""
    name = tier.attrib["TIER_ID"]
    return set(map(folded, (speaker_of(tier), speaker_in(name), name))) - {""}


def _described(tier: Element) -> Tier:
    kind = tier.attrib["LINGUISTIC_TYPE_REF"]
    return Tier(tier.attrib["TIER_ID"], [], kind, tier.get("PARTICIPANT", ""))


def _renamed(tier: Element, speaker: str) -> str:
    name, old = tier.attrib["TIER_ID"], tier.get("PARTICIPANT")
    if _FLEX_SPEAKER.match(name):
        return _FLEX_SPEAKER.sub(lambda _: speaker.replace("_", " "), name, count=1)
    if old and "@" not in name:
        apart = rf"(?<![\p{{L}}\d]){regex.escape(old)}(?![\p{{L}}\d])"
        if (renamed := regex.sub(apart, lambda _: speaker, name, count=1)) != name:
            return renamed
    return f"{name.partition('@')[0]}@{speaker}"


def _role(tier: Element) -> str:
    """Its name without its speaker."""
    return folded(_renamed(tier, ""))


def _is_called(name: str, names: str) -> bool:
    return any(regex.fullmatch(names, part) for part in regex.split(r"\P{L}+", folded(name)))


def _evident(tiers: list[Element]) -> list[Element]:
    """The tiers that play one role for different speakers, if only one role can be meant."""

    def called(label: Callable[[Element], str]) -> list[Element]:
        each = ([t for t in tiers if _is_called(label(t), names)] for names in _TRANSCRIPT_NAMES)
        return next(filter(None, each), [])

    if not (found := called(_role)):
        roots = [tier for tier in tiers if not tier.get("PARENT_REF")]
        found = called(lambda tier: _described(tier).kind) or roots
        # ELAN begins every file with this tier, and people leave it there.
        found = [t for t in found if len(t) or t.attrib["TIER_ID"] != "default"] or found
        found = [*filter(speaker_of, found)] or found
    speakers = [speaker_of(tier) for tier in found]
    return found if len(set(speakers)) == len(speakers) else []
