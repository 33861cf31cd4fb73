"""Cut and join utterances by the user's own pause length and longest utterance."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from orature.audio.speech import LONGEST_WINDOW_SECONDS
from orature.corpus.records import Seconds, Segment
from orature.errors import OratureError


@dataclass(frozen=True)
class Lengths:
    """With neither, utterances are as the speech detector cut them."""

    pause: Seconds | None = None
    longest: Seconds | None = None

    def __post_init__(self) -> None:
        for name, seconds in vars(self).items():
            if seconds is not None and not seconds > 0:
                raise OratureError(f"--{name} {seconds}: give seconds, more than 0.")


AS_DETECTED = Lengths()


def regrouped(segments: Sequence[Segment], lengths: Lengths) -> list[Segment]:
    """Only one speaker's neighbours in one language are joined. No word is ever cut."""
    if lengths == AS_DETECTED:
        return list(segments)
    joined: list[Segment] = []
    for segment in segments:
        last = joined[-1] if joined else None
        if last and _continues(last, segment, lengths.pause or 0.1):
            joined[-1] = _part(replace(last, end=segment.end, words=last.words + segment.words))
        else:
            joined.append(segment)
    pause, longest = lengths.pause or float("inf"), lengths.longest or LONGEST_WINDOW_SECONDS
    return [part for segment in joined for part in _cut(segment, pause, longest)]


def _continues(last: Segment, segment: Segment, pause: Seconds) -> bool:
    alike = (last.speaker, last.turn_language) == (segment.speaker, segment.turn_language)
    ended = last.words[-1].end if last.words else last.end
    return alike and (segment.words[0].start if segment.words else segment.start) - ended < pause


def _cut(segment: Segment, pause: Seconds, longest: Seconds) -> Iterator[Segment]:
    waiting = [segment]
    while waiting:
        whole = waiting.pop()
        gaps = [after.start - before.end for before, after in pairwise(whole.words)]
        if not gaps or (max(gaps) < pause and whole.seconds <= longest):
            yield whole
            continue
        # Of equal gaps, the one nearest to the middle.
        at = 1 + max(range(len(gaps)), key=lambda n: (round(gaps[n], 2), -abs(2 * n - len(gaps))))
        margin = min(gaps[at - 1] / 2, 0.2)
        first, second = whole.words[:at], whole.words[at:]
        waiting.append(_part(replace(whole, start=second[0].start - margin, words=second)))
        waiting.append(_part(replace(whole, end=first[-1].end + margin, words=first)))


def _part(segment: Segment) -> Segment:
    plain = Segment.of(segment.words, segment.start, segment.end)
    return replace(segment, start=plain.start, end=plain.end, text=plain.text)
