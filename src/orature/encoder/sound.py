"""Any stretch of a long recording at once, to show and to play, from a copy in the cache."""

import threading
from collections import defaultdict
from pathlib import Path

import numpy as np

from orature.audio.speech import regrouped
from orature.audio.stream import SAMPLE_RATE, Samples, cut_spans, read_blocks
from orature.corpus.records import Seconds
from orature.encoder.cache import Arrays, FrameCache
from orature.files import identity

PEAKS_PER_SECOND = 10
_CHUNK = 30 * SAMPLE_RATE

_locks: dict[Path, threading.Lock] = defaultdict(threading.Lock)


class Sound:
    """It is decoded from the start, as the recogniser hears it: seeking is inexact in MP3."""

    def __init__(self, path: Path) -> None:
        self._path, self._cache, self._key = path, FrameCache("sound"), identity(path)
        with _locks[path]:
            outline = self._cache.get(self._key) or self._indexed()
        self.peaks, self.seconds = outline["peaks"], int(outline["length"][0]) / SAMPLE_RATE

    def samples(self, start: Seconds, end: Seconds) -> Samples:
        first, after = (round(min(time, self.seconds) * SAMPLE_RATE) for time in (start, end))
        numbers = range(first // _CHUNK, -(-after // _CHUNK))
        chunks = [chunk for n in numbers if (chunk := self._cache.get(f"{self._key} {n}"))]
        if len(chunks) < len(numbers):
            self._cache.drop(self._key)
            parts = [*next(cut_spans(read_blocks(self._path), [(start, end)]))]
            return np.concatenate([np.zeros(0, np.float32), *parts])
        joined = np.concatenate([np.zeros(0, np.float32), *(chunk["samples"] for chunk in chunks)])
        return joined[first % _CHUNK :][: after - first]

    def _indexed(self) -> Arrays:
        peaks, length = [], 0
        for number, chunk in enumerate(regrouped(read_blocks(self._path), _CHUNK)):
            # Half floats keep a very quiet recording as well as a loud one.
            samples = chunk.clip(-6e4, 6e4).astype(np.float16)
            self._cache.put(f"{self._key} {number}", {"samples": samples})
            starts = np.arange(0, len(chunk), SAMPLE_RATE // PEAKS_PER_SECOND)
            peaks.append(np.maximum.reduceat(np.abs(chunk), starts))
            length += len(chunk)
        outline = {"peaks": np.concatenate(peaks), "length": np.array([length])}
        self._cache.put(self._key, outline)
        self._cache.trim()
        return outline
