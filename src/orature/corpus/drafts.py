"""Tell the drafts that `review` wrote from what a person has changed or approved."""

import unicodedata
from dataclasses import replace

from orature.corpus.records import DRAFTS, MACHINE, Utterance
from orature.corpus.tiers import Tier

MARK_TIER = f"{DRAFTS.segments}-{MACHINE}"


def same_text(one: str, other: str) -> bool:
    """Saving a file may change its Unicode form and its spaces, and that is no correction."""
    return unicodedata.normalize("NFC", one).split() == unicodedata.normalize("NFC", other).split()


def with_drafts_marked(tiers: list[Tier]) -> list[Tier]:
    """Without the tiers of marks, and with each utterance that still equals its mark unchecked."""
    marking = [tier for tier in tiers if tier.name.partition("@")[0] == MARK_TIER]
    marks = [mark for tier in marking for mark in tier.utterances]

    def marked(utterance: Utterance) -> Utterance:
        start, end = utterance.span
        # Splitting an annotation copies its text, and leaves the mark on one of the halves.
        near = (mark for mark in marks if mark.start <= end and start <= mark.span[1])
        return replace(utterance, unchecked=any(same_text(m.text, utterance.text) for m in near))

    if not marking:
        return tiers
    rest = (tier for tier in tiers if tier not in marking)
    return [replace(tier, utterances=[*map(marked, tier.utterances)]) for tier in rest]
