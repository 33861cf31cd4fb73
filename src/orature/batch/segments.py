"""From what was heard in each window to a transcript of each recording."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, TypeVar

from orature.batch.regrouping import AS_DETECTED, Lengths, regrouped
from orature.corpus.records import WORDS, Kind, Seconds, Segment, Transcript, Utterance
from orature.corpus.usable import past_the_end
from orature.encoder.listen import Encoded, Heard, Listener
from orature.progress import Progress

# A whole recording that a corpus lists is taken as one utterance, up to this length.
_LONGEST_CLIP: Seconds = 60


Found = TypeVar("Found")
Arrange = Callable[[Heard[Found], Sequence[Utterance]], dict[int, list[Segment]]]
"""From what was found in a recording's windows to the segments of each of its utterances."""


def window_by_window(heard: Heard[Segment], _: Sequence[Utterance]) -> dict[int, list[Segment]]:
    return {row: [each for each in own if each.words] for row, own in heard.results.items()}


def transcripts(
    listener: Listener,
    recognise: Callable[[Encoded], Found],
    arrange: Arrange[Found],
    progress: Progress,
    stage: str,
    utterances: Sequence[Utterance],
    kind: Kind = WORDS,
    lengths: Lengths = AS_DETECTED,
) -> Iterator[Transcript | str]:
    """A transcript for each recording, and a message for each problem."""
    for heard in listener.map(recognise, utterances, progress, stage):
        yield from faults(heard, utterances)
        if not heard.error:
            segments = (
                segment
                for row, own in arrange(heard, utterances).items()
                if row in heard.ends
                for segment in _segments(utterances[row], row, heard.ends[row], own, lengths)
            )
            yield Transcript(heard.path, tuple(segments), kind)


def faults(heard: Heard[Any], utterances: Sequence[Utterance]) -> list[str]:
    """Why a recording could not be heard, or which of its utterances lie past its end."""
    if heard.error:
        return [heard.error]
    late = (past_the_end(utterances[row], heard.ends.get(row)) for row in heard.results)
    return [message for message in late if message]


def stays_whole(utterance: Utterance, end: Seconds) -> bool:
    """The user's own segmentation is kept; otherwise each stretch between pauses is a segment."""
    is_clip = bool(utterance.source) and end - utterance.start <= _LONGEST_CLIP
    return utterance.end is not None or is_clip


def _segments(
    utterance: Utterance, row: int, end: Seconds, parts: list[Segment], lengths: Lengths
) -> list[Segment]:
    parts = [replace(part, speaker=utterance.speaker or part.speaker, row=row) for part in parts]
    if not stays_whole(utterance, end):
        return regrouped(parts, lengths)
    words = tuple(word for part in parts for word in part.words)
    whole = Segment.of(words, utterance.start, utterance.end or end)
    speaker, language = (parts[0].speaker, parts[0].turn_language) if parts else ("", "")
    return [replace(whole, speaker=utterance.speaker or speaker, row=row, turn_language=language)]
