"""Choosing the transcript among the tiers of ELAN and Praat files."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cached_property
from itertools import accumulate
from pathlib import Path

import regex

from orature.corpus.media import folded
from orature.corpus.records import OTHER_TIER, Seconds, Utterance, rows_by_recording
from orature.errors import OratureError

# Boundaries set by hand often cross by this much, with no speech in common.
OVERLAP_TOLERANCE: Seconds = 0.2

_NOT_LETTER = regex.compile(r"\P{L}")
_NUMBER_OR_ID = regex.compile(r"\P{L}*|\S*(?:[._-]\d+|\d{3}|0\d)")


@dataclass(frozen=True)
class Tier:
    name: str
    utterances: list[Utterance]
    kind: str = ""
    participant: str = ""
    coded: bool = False
    """Whether its values come from a controlled vocabulary."""
    drafts: bool = False
    """Whether `review` wrote it."""

    @property
    def is_result(self) -> bool:
        """Whether it is named as Orature names the transcript of a speaker."""
        return self.name.partition("@")[0] == "utterance"

    @property
    def holds_ids(self) -> bool:
        """Ids differ only in their numbers, unlike words that end in tone numbers."""
        texts = [u.text for u in self.utterances if u.text]
        alike = all(map(_NUMBER_OR_ID.fullmatch, texts))
        return alike and len({_NOT_LETTER.sub("", text) for text in texts}) == 1

    @cached_property
    def letters(self) -> str:
        return _NOT_LETTER.sub("", folded("".join(u.text for u in self.utterances)))


@dataclass(frozen=True)
class TierChoice:
    """Which tiers hold the transcript. Each field lists patterns, where `*` stands for anything."""

    names: Sequence[str] = ()
    types: Sequence[str] = ()
    participants: Sequence[str] = ()
    excluded: Sequence[str] = ()
    """Names of tiers that are passed over."""

    def accepts(self, tier: Tier) -> bool:
        return (
            _matches(tier.name, self.names)
            and _matches(tier.kind, self.types)
            and _matches(tier.participant, self.participants)
        )


ANY_TIER = TierChoice()


def speakers_tiers(utterances: Sequence[Utterance]) -> list[Tier]:
    """For formats that hold nothing but each speaker's transcript."""
    own: dict[str, list[Utterance]] = {}
    for utterance in (u for u in utterances if 0 <= u.start < u.span[1] < math.inf):
        own.setdefault(utterance.speaker, []).append(utterance)
    return [Tier(f"utterance@{name}", said, participant=name) for name, said in own.items()]


def speaker_in(tier_name: str) -> str:
    """By the custom of names such as `orth@Ana`. `#2` marks a second tier for one speaker."""
    return regex.sub(r"#\d+$", "", tier_name.partition("@")[2]).strip()


def _matches(value: str, patterns: Sequence[str]) -> bool:
    listed = [patterns] if isinstance(patterns, str) else patterns
    literal_brackets = (folded(pattern).replace("[", "[[]") for pattern in listed)
    return not listed or any(fnmatchcase(folded(value), pattern) for pattern in literal_brackets)


def _could_be_transcripts(tiers: list[Tier]) -> list[Tier]:
    """Leaves out codes, numbers, ids, and tiers that only cut another's text into words."""
    # In a corrected result, the word tier no longer repeats the utterance tier.
    words_of_utterances = {
        tier.name.replace("utterance", name, 1)
        for tier in tiers
        if tier.is_result
        for name in ("word", "word-language")
    }
    texts = [t for t in tiers if not (t.coded or t.holds_ids or t.name in words_of_utterances)]
    texts = [tier for tier in texts if not tier.name.startswith(OTHER_TIER)]
    return [tier for tier in texts if not any(_cuts_up(tier, other) for other in texts)] or tiers


def _cuts_up(tier: Tier, other: Tier) -> bool:
    start, end = other.utterances[0].span
    finer = len(tier.utterances) > len(other.utterances)
    return finer and start <= tier.utterances[0].start < end and tier.letters == other.letters


def choose(files: dict[Path, list[Tier]], choice: TierChoice) -> tuple[list[Utterance], list[str]]:
    """The utterances on the chosen tiers, and a message for each file that has none of them."""
    utterances: list[Utterance] = []
    problems: list[str] = []
    assumed: dict[str, Path] = {}
    if choice.excluded:
        files = {p: [t for t in files[p] if not _matches(t.name, choice.excluded)] for p in files}
    filled = {path: [tier for tier in tiers if tier.utterances] for path, tiers in files.items()}
    for path, tiers in filled.items():
        candidates = _could_be_transcripts(tiers)
        pool = files[path] if choice.names or choice.types else candidates
        chosen = [tier for tier in pool if choice.accepts(tier)]
        # Drafts join any corpus, whatever its own tiers are called.
        own_choice = TierChoice(participants=choice.participants)
        chosen = chosen or [tier for tier in tiers if tier.drafts and own_choice.accepts(tier)]
        results_only = all(tier.is_result for tier in chosen)
        if not (choice.names or results_only):
            _refuse_rivals(path, chosen, choice, filled)
        if not (choice.names or choice.types or choice.participants) and not all(
            t.drafts for t in chosen
        ):
            assumed.setdefault("utterance" if results_only else folded(chosen[0].name), path)
        if tiers and not chosen and not choice.participants:
            names = ", ".join(tier.name for tier in tiers)
            problems.append(f"{path}: has no such tier. Add one of its tiers by --tier: {names}")
        for tier in chosen:
            others = [
                utterance
                for other in candidates
                if other.participant not in ("", tier.participant) and tier.participant
                if other.kind == tier.kind
                for utterance in other.utterances
            ]
            speaker = tier.participant or speaker_in(tier.name)
            speaker = speaker or (tier.name if len(chosen) > 1 and not tier.is_result else "")
            utterances += _marked(
                [replace(u, speaker=speaker, tier=tier.name) for u in tier.utterances], others
            )
    if len(assumed) > 1:
        where = " and ".join(map(str, list(assumed.values())[:2]))
        raise _ask(f"{where}: the files have different tiers", filled)
    if any(filled.values()) and not utterances:
        raise _ask(f"{next(iter(files))}: no tier with text fits the choice", filled)
    everywhere = [tier for tiers in files.values() for tier in tiers]
    for name in [choice.names] if isinstance(choice.names, str) else choice.names:
        if everywhere and not any(_matches(tier.name, [name]) for tier in everywhere):
            problems.append(f"--tier {name}: no tier has that name. Check its spelling.")
    return utterances, problems


def _refuse_rivals(
    path: Path, chosen: list[Tier], choice: TierChoice, files: dict[Path, list[Tier]]
) -> None:
    if choice.types:
        # One type often serves for the transcript and for its translation, on the same spans.
        keys = [repr(span) for tier in chosen for span in {u.span for u in tier.utterances}]
    else:
        keys = [tier.participant if choice.participants else "" for tier in chosen]
    if len(set(keys)) < len(keys):
        raise _ask(f"{path}: several tiers could be the transcript", files)


@dataclass
class TierSummary:
    name: str
    kind: str
    participant: str
    example: str
    annotations: int = 0


def summaries(files: dict[Path, list[Tier]]) -> list[TierSummary]:
    """One for each name of a tier that holds anything."""
    found: dict[str, TierSummary] = {}
    for tier in (tier for tiers in files.values() for tier in tiers if tier.utterances):
        example = next((u.text for u in tier.utterances if u.text), "")[:40]
        summary = TierSummary(tier.name, tier.kind, tier.participant, example)
        found.setdefault(tier.name, summary).annotations += len(tier.utterances)
    return [*found.values()]


def _ask(cause: str, files: dict[Path, list[Tier]]) -> OratureError:
    listing = ""
    for tier in summaries(files):
        facts = (("type", tier.kind), ("participant", tier.participant))
        known = "".join(f"{label} {value}, " for label, value in facts if value)
        listing += f"\n  {tier.name}: {tier.annotations} annotations, {known}e.g. “{tier.example}”"
    return OratureError(
        f"{cause}. Choose with --tier NAME (repeat it, or use *), --tier-type or --participant. "
        f"The corpus has these tiers:{listing}"
    )


def _marked(utterances: list[Utterance], others: list[Utterance]) -> list[Utterance]:
    spans = sorted(other.span for other in others)
    latest_end = list(accumulate((end for _, end in spans), max))

    def overlapped(start: Seconds, end: Seconds) -> bool:
        begun = bisect_left(spans, (end - OVERLAP_TOLERANCE,))
        return begun > 0 and latest_end[begun - 1] > start + OVERLAP_TOLERANCE

    return [replace(u, overlapped=True) if overlapped(*u.span) else u for u in utterances]


def mark_overlaps(utterances: list[Utterance]) -> list[Utterance]:
    """The utterances, with `overlapped` set on those that share time with another of them."""
    marked = list(utterances)
    for rows in rows_by_recording(utterances).values():
        still_open: list[int] = []
        for row in rows:
            start, end = utterances[row].span
            still_open = [
                r for r in still_open if utterances[r].span[1] > start + OVERLAP_TOLERANCE
            ]
            if still_open and end > start + OVERLAP_TOLERANCE:
                for crossing in (*still_open, row):
                    marked[crossing] = replace(utterances[crossing], overlapped=True)
                still_open = [max(still_open, key=lambda r: utterances[r].span[1])]
            still_open.append(row)
    return marked
