"""Tell the drafts that `review` wrote from what a person has changed or approved."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from orature.corpus.records import APPROVAL, DRAFTS, MACHINE, Utterance, draft_mark
from orature.corpus.tiers import Tier

MARK_TIER = f"{DRAFTS.segments}-{MACHINE}"
_MARK_WORD = draft_mark("").split()[0]


def is_unchecked(text: str, mark: str) -> bool:
    """Anything but `ok` typed over a mark rejects the draft, as does `ok` typed over its text."""
    mark = mark.strip().lower()
    if mark in ("", APPROVAL):
        return False
    return mark == draft_mark(text) or mark.split()[0] != _MARK_WORD or text.lower() == APPROVAL


def with_drafts_marked(tiers: list[Tier]) -> list[Tier]:
    """Without the tiers of marks, and with the utterances that they belong to judged by them."""
    marking = {tier.name: tier for tier in tiers if tier.name.partition("@")[0] == MARK_TIER}

    def judged(utterance: Utterance, marks: Tier) -> Utterance:
        (start, end), text = utterance.span, utterance.text
        first = bisect_left(marks.utterances, start, key=lambda mark: mark.span[1])
        near = marks.utterances[
            first : bisect_right(marks.utterances, end, key=lambda mark: mark.start)
        ]
        own = (mark for mark in near if mark.start < end and start < mark.span[1])
        # Splitting an annotation copies its text, and leaves the mark on one of the halves.
        copied = any(mark.text == draft_mark(text) for mark in near)
        return replace(utterance, unchecked=copied or any(is_unchecked(text, m.text) for m in own))

    def marked(tier: Tier) -> Tier:
        if marks := marking.get(tier.name.replace(DRAFTS.segments, MARK_TIER, 1)):
            return replace(
                tier, utterances=[judged(u, marks) for u in tier.utterances], drafts=True
            )
        return tier

    return [marked(tier) for tier in tiers if tier.name not in marking]


def uncorrected_results(tiers: list[Tier]) -> Iterator[tuple[Path, tuple[float, float], str]]:
    """The utterances from `transcribe` that still read as their words do."""
    named = {tier.name: tier for tier in tiers}
    for tier in (tier for tier in tiers if tier.is_result and not tier.drafts):
        words, chances = (
            named.get(tier.name.replace("utterance", n, 1)) for n in ("word", "word-confidence")
        )
        starts = [word.start for word in words.utterances] if words and chances else []
        for utterance in tier.utterances if words and starts else ():
            first, after = (bisect_left(starts, time) for time in utterance.span)
            if words and utterance.text == " ".join(
                word.text for word in words.utterances[first:after]
            ):
                yield utterance.path, utterance.span, utterance.text
