"""Which utterances can be learned from, and which of them to hold out."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from orature.corpus.records import Seconds, Utterance, rows_by_recording
from orature.corpus.tiers import OVERLAP_TOLERANCE
from orature.corpus.timeline import Span, Timeline
from orature.files import content_digest
from orature.text.rules import Spoken

_END_TOLERANCE: Seconds = 2
_DEV_SHARE = 0.1
_LONGEST_DEV: Seconds = 15 * 60
# Holding out a recording that is more than this share of the corpus would cost too much.
_LARGEST_RECORDING_SHARE = 0.4


def reason_to_leave_out(utterance: Utterance, spoken: Spoken) -> str:
    """Why the utterance cannot be trained on; empty if it can."""
    if utterance.unchecked:
        return "machine-made and unchecked"
    if spoken.gaps:
        return "unintelligible"
    if not spoken.words:
        return "no words"
    return "overlapping" if utterance.overlapped else ""


def past_the_end(utterance: Utterance, audio_end: Seconds | None) -> str:
    """A message if the utterance lies beyond its recording's end; otherwise empty."""
    starts_within = audio_end is not None and utterance.start < audio_end
    if starts_within and (utterance.end or 0) <= (audio_end or 0) + _END_TOLERANCE:
        return ""
    return (
        f"{utterance.source}: {'ends' if starts_within else 'starts'} after the end of "
        f"{utterance.path.name}. Check that times are in seconds, and the recording's name."
    )


def text_too_long(utterance: Utterance, symbols: int, seconds: Seconds) -> str:
    return (
        f"{utterance.source}: the text is too long for its audio ({symbols} symbols in "
        f"{seconds:.2f} s of {utterance.path.name}). Correct the times or the text."
    )


class Stretches:
    """Tells whether audio is among some utterances', even in a copy of their recording."""

    def __init__(self, utterances: Sequence[Utterance]) -> None:
        self._digest = cache(content_digest)
        spans: dict[str, list[Span]] = {}
        for utterance in (u for u in utterances if u.path.is_file()):
            spans.setdefault(self._digest(utterance.path), []).append(utterance.span)
        self._timelines = {digest: Timeline(own) for digest, own in spans.items()}

    def hold(self, path: Path, start: Seconds, end: Seconds) -> bool:
        timeline = self._timelines.get(self._digest(path), Timeline())
        return timeline.shared(start, end) > min(OVERLAP_TOLERANCE, (end - start) / 2)


@dataclass(frozen=True)
class Split:
    train: list[int]
    dev: list[int]
    whole_recordings: bool


def split_off_dev(utterances: Sequence[Utterance], seconds: Sequence[Seconds], seed: int) -> Split:
    """Hold out about a tenth, by whole recordings. No text is on both sides.

    If every recording is too large a share, the end of the longest one is held out instead.
    """
    recordings = list(rows_by_recording(utterances).values())
    random.Random(seed).shuffle(recordings)
    total = sum(seconds)
    wanted = min(total * _DEV_SHARE, _LONGEST_DEV)

    def length(rows: list[int]) -> Seconds:
        return sum(seconds[row] for row in rows)

    groups = [rows for rows in recordings if length(rows) <= total * _LARGEST_RECORDING_SHARE]
    whole = sum(map(length, groups)) >= wanted / 2
    if whole:
        groups.sort(key=lambda rows: max(length(rows), wanted))
    else:
        groups = [[row] for row in reversed(max(recordings, key=length))]
    dev: list[int] = []
    for rows in groups:
        if dev and length(dev) + length(rows) / 2 > wanted:
            break
        dev += rows
    train = sorted(set(range(len(utterances))).difference(dev))
    trained = {utterances[row].text for row in train}
    fresh = [row for row in dev if utterances[row].text not in trained]
    if length(fresh) >= length(dev) / 2:
        # Repeats of a training sentence are left out of dev; their recording stays out of training.
        return Split(train, sorted(fresh), whole)
    held = {utterances[row].text for row in dev}
    return Split([row for row in train if utterances[row].text not in held], sorted(dev), whole)
