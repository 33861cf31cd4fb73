"""The stretches of a recording that are annotated already, and what is left for a machine."""

from bisect import bisect_left, insort
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import groupby

from orature.corpus.records import OTHER, Seconds, Segment, Word

Span = tuple[Seconds, Seconds]

# A shorter remnant of an annotated segment is the same utterance, cut a little differently.
_SHORTEST_REMNANT: Seconds = 1.0


class Timeline:
    def __init__(self, spans: Iterable[Span] = ()) -> None:
        self._spans: list[Span] = []
        for start, end in sorted(spans):
            if self._spans and start < self._spans[-1][1]:
                start, end = self._spans[-1][0], max(end, self._spans.pop()[1])
            self._spans.append((start, end))

    def add(self, span: Span) -> None:
        """It must share no time with the others."""
        insort(self._spans, span)

    def shared(self, start: Seconds, end: Seconds) -> Seconds:
        first, last = (bisect_left(self._spans, (time,)) for time in (start, end))
        near = self._spans[max(first - 1, 0) : last]
        return sum(max(min(end, b) - max(start, a), 0) for a, b in near)

    def outside(self, segments: Iterable[Segment]) -> Iterator[Segment]:
        """The parts of the segments that lie in the gaps."""
        for segment in segments:
            parts = segment.words or (Word(OTHER, segment.start, segment.end),)
            for gap, run in groupby(parts, lambda part: self._gap_at((part.start + part.end) / 2)):
                words = list(run)
                length = words[-1].end - words[0].start
                if gap is None or (len(words) < len(parts) and length < _SHORTEST_REMNANT):
                    continue
                start = max(segment.start if words[0] is parts[0] else words[0].start, gap[0])
                end = min(segment.end if words[-1] is parts[-1] else words[-1].end, gap[1])
                if end - start > 0.05:
                    kept = tuple(words) if segment.words else ()
                    text = " ".join(word.text for word in kept)
                    yield replace(segment, start=start, end=end, text=text, words=kept)

    def _gap_at(self, time: Seconds) -> Span | None:
        after = bisect_left(self._spans, (time,))
        start = self._spans[after - 1][1] if after else 0.0
        end = self._spans[after][0] if after < len(self._spans) else float("inf")
        return (start, end) if start <= time else None
