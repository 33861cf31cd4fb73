"""Share a recording's words out among its speakers, and set the contact language aside."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from orature.batch.segments import stays_whole
from orature.corpus.records import MAIN, OTHER, Segment, Utterance
from orature.encoder.listen import Heard
from orature.voices.model import UNKNOWN, Turn, Voiced, Voices


@dataclass(frozen=True)
class Recognised:
    segment: Segment
    voiced: Voiced


def in_turns(
    voices: Voices, named: bool, heard: Heard[Recognised], utterances: Sequence[Utterance]
) -> dict[int, list[Segment]]:
    """For each row, a segment for each turn. Speakers are given only if `named`."""
    rows = [row for row in heard.results if row in heard.ends]
    whole = [stays_whole(utterances[row], heard.ends[row]) for row in rows]
    turns = voices.turns([[each.voiced for each in heard.results[row]] for row in rows], whole)
    found = {
        row: [*_with_words(own, [each.segment for each in heard.results[row]])]
        for row, own in zip(rows, turns, strict=True)
    }
    order = dict.fromkeys(turn.voice for own in found.values() for turn, _ in own)
    new = [voice for voice in order if voice >= len(voices.names)]
    names = dict(enumerate(voices.names)) | {v: f"{UNKNOWN}-{n}" for n, v in enumerate(new, 1)}
    # With nobody to tell it from, a single voice needs no name.
    named = named and len(names) > 1 - bool(voices.names)

    def labelled(turn: Turn, segment: Segment) -> Segment:
        language = OTHER if turn.other else MAIN if voices.contact else ""
        return replace(segment, speaker=names[turn.voice] if named else "", turn_language=language)

    return {row: [labelled(*each) for each in own] for row, own in found.items()}


def _with_words(
    turns: Sequence[Turn], windows: Sequence[Segment]
) -> Iterator[tuple[Turn, Segment]]:
    """A word goes to the turn that holds its middle, and borders move out of words' way."""
    words = [word for window in windows for word in window.words]
    shares: list[list[int]] = [[] for _ in turns]
    at = 0
    for number, word in enumerate(words):
        while at + 1 < len(turns) and word.start + word.end > 2 * turns[at].end:
            at += 1
        shares[at].append(number)
    spans = [[turn.start, turn.end] for turn in turns]
    for (span, own), (following, next_own) in pairwise(zip(spans, shares, strict=True)):
        if abs(span[1] - following[0]) < 1e-6:
            border = max(span[1], words[own[-1]].end) if own else span[1]
            span[1] = following[0] = min(border, words[next_own[0]].start) if next_own else border
    for turn, (start, end), own in zip(turns, spans, shares, strict=True):
        if end > start and (turn.other or own):
            yield turn, Segment.of(() if turn.other else tuple(words[n] for n in own), start, end)
