"""Find a pattern's best matches in any amount of speech, in one pass and in flat memory."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from orature.corpus.records import Seconds
from orature.encoder.frames import Features
from orature.parallel import ordered_map
from orature.phone_recognition.sounds import STEPS_PER_SECOND
from orature.searching.index import Stretch
from orature.searching.spoken import SpokenPattern
from orature.searching.typed import TypedPattern

Pattern = SpokenPattern | TypedPattern
Steps = NDArray[np.int64]

# Small enough for the processor's cache.
_CHUNK_STEPS = 30_000
_SPARE_CANDIDATES = 200
_CHUNKS_HELD = 16


@dataclass(frozen=True)
class Match:
    recording: int
    start: Seconds
    end: Seconds
    score: float


def best_matches(
    pattern: Pattern, stretches: Iterable[Stretch], limit: int, jobs: int | None = None
) -> list[Match]:
    """Best first, and no two overlap."""
    wanted = 2 * limit + _SPARE_CANDIDATES

    def shortlist(stretch: Stretch) -> Stretch:
        return _around(stretch, _peaks(pattern.scores(stretch), pattern, wanted), pattern.reach)

    held: list[Stretch] = []
    for part in ordered_map(shortlist, _chunks(stretches, pattern.reach), jobs):
        held.append(part)
        if len(held) > _CHUNKS_HELD:
            held = [shortlist(Stretch.joined(held))]
    if not held:
        return []
    speech = shortlist(Stretch.joined(held))
    scores = pattern.scores(speech)
    ends = _peaks(scores, pattern, wanted)
    pattern = pattern.refined(speech, ends.tolist(), scores[ends])
    return _apart(_matches(pattern, speech, wanted), limit)


def _chunks(stretches: Iterable[Stretch], overlap: int) -> Iterator[Stretch]:
    held: list[Stretch] = []
    steps = 0
    for stretch in stretches:
        for start in range(0, len(stretch), _CHUNK_STEPS):
            held.append(stretch[max(start - overlap, 0) : start + _CHUNK_STEPS])
            if (steps := steps + len(held[-1])) >= _CHUNK_STEPS:
                yield Stretch.joined(held)
                held, steps = [], 0
    if held:
        yield Stretch.joined(held)


def _peaks(scores: Features, pattern: Pattern, count: int) -> Steps:
    """The ends of the best matches, best first. Each is the best within about half its length."""
    padded = np.pad(scores, 1, constant_values=-np.inf)
    peaks = np.flatnonzero((scores > padded[:-2]) & (scores >= padded[2:]) & (scores > 0))
    peaks = peaks[(-scores[peaks]).argsort(kind="stable")[: 3 * count]]
    kept, taken, near = [], np.zeros(len(scores), bool), pattern.reach // 8 + 1
    for peak in peaks.tolist():
        if not taken[peak]:
            kept.append(peak)
            taken[max(peak - near, 0) : peak + near + 1] = True
    return np.array(kept[:count], np.int64)


def _around(stretch: Stretch, ends: Steps, reach: int) -> Stretch:
    """The steps that the matches may cover, with breaks where others were dropped."""
    kept = np.zeros(len(stretch), bool)
    for end in ends.tolist():
        kept[max(end - reach, 0) : end + 3] = True
    kept = np.pad(kept, (0, 2))
    steps = np.flatnonzero(kept | np.roll(kept, 1) | np.roll(kept, 2))
    part = stretch[np.minimum(steps, len(stretch) - 1)]
    part.times[~kept[steps]] = np.nan
    return part


def _matches(pattern: Pattern, speech: Stretch, count: int) -> Iterator[Match]:
    scores, backward = pattern.scores(speech), pattern.reversed()
    for end in _peaks(scores, pattern, count).tolist():
        before = speech[np.arange(end, max(end - pattern.reach, -1), -1)]
        before = before[: int(np.append(before.breaks, True).argmax())]
        start = float(before.times[backward.scores(before).argmax()])
        after = speech.times[end : end + 1 + pattern.trail]
        stop = float(after[np.append(np.isnan(after), True).argmax() - 1]) + 1 / STEPS_PER_SECOND
        yield Match(int(speech.recordings[end]), start, stop, min(float(scores[end]), 1))


def _apart(matches: Iterable[Match], limit: int) -> list[Match]:
    kept: list[Match] = []
    by_recording: dict[int, list[Match]] = {}
    for match in matches:
        beside = by_recording.setdefault(match.recording, [])
        if not any(
            other.start < match.end - 1e-3 and match.start < other.end - 1e-3 for other in beside
        ):
            beside.append(match)
            kept.append(match)
        if len(kept) == limit:
            break
    return kept
