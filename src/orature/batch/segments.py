"""From what was heard in each window to a transcript of each recording."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from orature.corpus.records import WORDS, Kind, Seconds, Segment, Transcript, Utterance
from orature.corpus.usable import past_the_end
from orature.encoder.listen import Encoded, Heard, Listener
from orature.progress import Progress

# A whole recording that a corpus lists is taken as one utterance, up to this length.
_LONGEST_CLIP: Seconds = 60


def transcripts(
    listener: Listener,
    recognise: Callable[[Encoded], Segment],
    progress: Progress,
    stage: str,
    utterances: Sequence[Utterance],
    kind: Kind = WORDS,
) -> Iterator[Transcript | str]:
    """A transcript for each recording, and a message for each problem."""
    for heard in listener.map(recognise, utterances, progress, stage):
        yield from faults(heard, utterances)
        if not heard.error:
            segments = (
                segment
                for row, windows in heard.results.items()
                if row in heard.ends
                for segment in _segments(utterances[row], row, heard.ends[row], windows)
            )
            yield Transcript(heard.path, tuple(segments), kind)


def faults(heard: Heard[Any], utterances: Sequence[Utterance]) -> list[str]:
    """Why a recording could not be heard, or which of its utterances lie past its end."""
    if heard.error:
        return [heard.error]
    late = (past_the_end(utterances[row], heard.ends.get(row)) for row in heard.results)
    return [message for message in late if message]


def _segments(
    utterance: Utterance, row: int, end: Seconds, windows: list[Segment]
) -> list[Segment]:
    """The user's own segmentation is kept; otherwise each stretch between pauses is a segment."""
    if utterance.end is not None or (utterance.source and end - utterance.start <= _LONGEST_CLIP):
        words = tuple(word for window in windows for word in window.words)
        windows = [Segment.of(words, utterance.start, utterance.end or end)]
    else:
        windows = [window for window in windows if window.words]
    return [replace(window, speaker=utterance.speaker, row=row) for window in windows]
