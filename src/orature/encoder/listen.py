"""Map work over the encoded windows of utterances: on every core, and through the cache."""

import os
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Generic, TypeVar

import numpy as np

from orature.audio.channels import own_speech
from orature.audio.speech import SPLITTER_VERSION, split_at_pauses
from orature.audio.stream import SAMPLE_RATE, Samples, at_speed, cut_spans, duration, read_blocks
from orature.corpus.records import Seconds, Utterance, rows_by_recording
from orature.encoder.cache import FrameCache
from orature.encoder.encoder import Encoder
from orature.encoder.frames import Frames
from orature.errors import OratureError
from orature.files import content_digest
from orature.parallel import core_count, ordered_map
from orature.progress import QUIET, Progress

Result = TypeVar("Result")

_SMALL_FILE_BYTES = 4 * 10**6
_SHORTEST_WINDOW = SAMPLE_RATE // 20


@dataclass(frozen=True)
class Encoded:
    """A window's frames, and its times in the recording."""

    start: Seconds
    end: Seconds
    speech: bool
    frames: Frames


@dataclass
class Heard(Generic[Result]):
    """What came of one recording. Utterances are named by their index in the input."""

    path: Path
    results: dict[int, list[Result]] = field(default_factory=dict)
    ends: dict[int, Seconds] = field(default_factory=dict)
    """Where each utterance's audio ends. One that starts past the recording's end is absent."""
    error: str = ""


@dataclass(frozen=True)
class _Place:
    """A window of an utterance. Its samples are left out where its frames should be cached."""

    row: int
    digest: str
    start: int
    length: int
    speech: bool
    samples: Samples | None = None


class _Meter:
    """The share of the work that is done, taking a file's size as the measure of its length."""

    def __init__(self, utterances: Sequence[Utterance], recordings: dict[Path, list[int]]) -> None:
        self._sizes = {p: os.path.getsize(p) + 1 if os.path.isfile(p) else 1 for p in recordings}
        self._last_ends = {path: utterances[rows[-1]].end for path, rows in recordings.items()}
        self._done, self._total = 0, sum(self._sizes.values())

    def within(self, path: Path, reached: Seconds) -> float:
        share = 0.0
        if reached and self._sizes[path] > self._total / 100:
            with suppress(OratureError):
                self._last_ends[path] = end = self._last_ends[path] or duration(path)
                share = min(reached / end, 0.999)
        return (self._done + share * self._sizes[path]) / self._total

    def after(self, path: Path) -> float:
        self._done += self._sizes[path]
        return self._done / self._total


@dataclass(frozen=True)
class Listener:
    """`speech_only` skips windows with no speech; `speed` plays the audio faster or slower.

    With a `channel`, only that microphone's own speaker is heard.
    """

    encoder: Encoder
    jobs: int | None = None
    speech_only: bool = False
    speed: float = 1.0
    channel: int | None = None
    cache: FrameCache = field(default_factory=FrameCache)

    def map(
        self,
        work: Callable[[Encoded], Result],
        utterances: Sequence[Utterance],
        progress: Progress = QUIET,
        stage: str = "",
    ) -> Iterator[Heard[Result]]:
        """One answer for each recording, in order. A bad recording does not stop the others."""
        recordings = rows_by_recording(utterances)
        # Workers decode small files themselves; a long one is streamed here, and shared out.
        many = len(recordings) > 2 * core_count(self.jobs)

        def places(path: Path) -> Iterator[_Place | OSError | OratureError]:
            try:
                yield from self._places(path, {row: utterances[row] for row in recordings[path]})
            except (OratureError, OSError) as error:
                yield error

        def tasks() -> Iterator[Callable[[], Heard[Result]]]:
            for path in recordings:
                if many and os.path.isfile(path) and os.path.getsize(path) < _SMALL_FILE_BYTES:
                    yield partial(self._hear, work, path, places(path))
                else:
                    yield partial(Heard, path)
                    yield from (partial(self._hear, work, path, [place]) for place in places(path))

        parts = ordered_map(lambda task: task(), tasks(), self.jobs)
        meter = _Meter(utterances, recordings)
        for path, its_parts in groupby(parts, lambda part: part.path):
            whole: Heard[Result] = Heard(path, {row: [] for row in recordings[path]})
            for part in its_parts:
                for row, results in part.results.items():
                    whole.results[row] += results
                whole.ends |= part.ends
                whole.error = whole.error or part.error
                progress.update(stage, meter.within(path, max(part.ends.values(), default=0.0)))
            progress.update(stage, meter.after(path))
            yield whole
        self.cache.trim()

    def _hear(
        self,
        work: Callable[[Encoded], Result],
        path: Path,
        places: Iterable[_Place | OSError | OratureError],
    ) -> Heard[Result]:
        heard: Heard[Result] = Heard(path)
        for place in places:
            if isinstance(place, Exception):
                heard.error = str(place)
                break
            start, end = place.start / SAMPLE_RATE, (place.start + place.length) / SAMPLE_RATE
            heard.ends[place.row] = end
            if self._wanted(place):
                encoded = Encoded(start, end, place.speech, self._frames(path, place))
                heard.results.setdefault(place.row, []).append(work(encoded))
        return heard

    def _blocks(self, path: Path) -> Iterator[Samples]:
        return read_blocks(path) if self.channel is None else own_speech(path, self.channel)

    def _wanted(self, place: _Place) -> bool:
        return place.length >= _SHORTEST_WINDOW and (place.speech or not self.speech_only)

    def _key(self, place: _Place) -> str:
        window = f"{place.digest} {place.start} {place.length} {self.speed}"
        return f"{self.encoder.fingerprint} {window} packed"

    def _frames(self, path: Path, place: _Place) -> Frames:
        if cached := self.cache.get(self._key(place)):
            with suppress(zlib.error):
                return Frames.unpacked(cached)
        samples = place.samples
        if samples is None:
            span = place.start / SAMPLE_RATE, (place.start + place.length) / SAMPLE_RATE
            samples = np.concatenate(list(next(cut_spans(self._blocks(path), [span]))))
        frames = self.encoder.encode(
            samples if self.speed == 1 else at_speed(samples, self.speed), coarse=True
        )
        self.cache.put(self._key(place), frames.packed())
        return frames

    def _places(self, path: Path, utterances: dict[int, Utterance]) -> Iterator[_Place]:
        rows, spans = list(utterances), [utterance.span for utterance in utterances.values()]
        digest = content_digest(path) if os.path.isfile(path) else ""
        digest += "" if self.channel is None else f" channel {self.channel}"
        key = f"windows {SPLITTER_VERSION} {digest} {spans}"
        if cached := self.cache.get(key):
            windows = cached["windows"].tolist()
            known = [_Place(rows[n], digest, at, length, bool(s)) for n, at, length, s in windows]
            if all(self._key(place) in self.cache for place in filter(self._wanted, known)):
                yield from known
                return
        windows = []
        for n, blocks in enumerate(cut_spans(self._blocks(path), spans)):
            for window in split_at_pauses(blocks):
                at, length = round(spans[n][0] * SAMPLE_RATE) + window.start, len(window.samples)
                windows.append((n, at, length, window.speech))
                yield _Place(rows[n], digest, at, length, window.speech, window.samples)
        self.cache.put(key, {"windows": np.array(windows, np.int64)})
