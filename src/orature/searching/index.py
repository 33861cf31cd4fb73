"""The search index: small codes for every 40 ms of speech, made once and kept in the cache."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from orature.audio.speech import SPLITTER_VERSION
from orature.batch.segments import faults
from orature.corpus.records import Utterance, rows_by_recording
from orature.encoder.cache import Arrays, FrameCache
from orature.encoder.frames import Frames
from orature.encoder.listen import Encoded, Listener
from orature.encoder.spreading import announce, audio_seconds, spread
from orature.files import identity
from orature.phone_recognition.sounds import STEPS_PER_SECOND
from orature.progress import Progress

# Raise this when the codes change.
_INDEX_VERSION = 1
# A match may skip one step, so it takes two to stop it.
_BREAK_STEPS = 2


@dataclass(frozen=True)
class Layer:
    """One kind of code. `name` must change whenever the networks behind `codes` do."""

    name: str
    codes: Callable[[Frames], NDArray[Any]]


@dataclass(frozen=True)
class Stretch:
    """Steps of speech. Between parts that do not follow each other lie steps with no time."""

    recordings: NDArray[np.int32]
    times: NDArray[np.float32]
    codes: NDArray[Any]

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, steps: slice | NDArray[np.int64]) -> "Stretch":
        return Stretch(self.recordings[steps], self.times[steps], self.codes[steps])

    @classmethod
    def joined(cls, parts: Sequence["Stretch"]) -> "Stretch":
        return cls(*map(np.concatenate, zip(*(vars(part).values() for part in parts), strict=True)))

    @property
    def breaks(self) -> NDArray[np.bool_]:
        return np.isnan(self.times)


class Index:
    """The first layer is read. The others are made with it, to spare a second encoding."""

    def __init__(
        self, utterances: Sequence[Utterance], listener: Listener, layers: Sequence[Layer]
    ) -> None:
        rows = rows_by_recording(utterances)
        self.recordings = list(rows)
        self.problems: list[str] = []
        self.unreadable: set[Path] = set()
        self._utterances = [[utterances[row] for row in own] for own in rows.values()]
        self._listener, self._layers = listener, layers
        self._cache = FrameCache("index")

    def stretches(self, cluster: str | None, progress: Progress) -> Iterator[Stretch]:
        """Each recording's speech: from the cache first, and then what has to be encoded."""
        layer = self._layers[0]
        missing: dict[Path, tuple[int, str]] = {}
        for number, (path, own) in enumerate(zip(self.recordings, self._utterances, strict=True)):
            key = _identity(path, own)
            if (entry := self._cache.get(f"{layer.name} {key}")) is None:
                missing[path] = number, key
                continue
            if "problems" in entry:
                self.problems += entry["problems"].tobytes().decode().splitlines()
            if "times" in entry:
                yield _stretch(number, entry)
        utterances = [u for number, _ in missing.values() for u in self._utterances[number]]
        if not cluster:
            announce(progress, audio_seconds(utterances), self._listener.jobs)
        job = partial(_indexed, self._listener, self._layers, progress)
        for _, outcome in spread(job, utterances, cluster, progress):
            if isinstance(outcome, str):
                self.problems.append(outcome)
                continue
            path, problems, entries = outcome
            self.problems += problems
            number, key = missing[path]
            if not entries:
                self.unreadable.add(path)
            for each, entry in zip(self._layers, entries, strict=False):
                self._cache.put(f"{each.name} {key}", entry | _kept(problems))
                if entry and each is layer:
                    yield _stretch(number, entry)
        self._cache.trim()


def _indexed(
    listener: Listener, layers: Sequence[Layer], progress: Progress, utterances: Sequence[Utterance]
) -> Iterator[tuple[Path, list[str], list[Arrays]]]:
    """Each recording's problems and, if it can be read, an entry for each layer."""

    def coded(window: Encoded) -> list[tuple[float, float, NDArray[Any]]]:
        return [(window.start, window.end, layer.codes(window.frames)) for layer in layers]

    for heard in listener.map(coded, utterances, progress, "Indexing"):
        windows = [window for own in heard.results.values() for window in own]
        entries = [_entry([window[n] for window in windows]) for n in range(len(layers))]
        yield heard.path, faults(heard, utterances), [] if heard.error else entries


def _identity(path: Path, utterances: Sequence[Utterance]) -> str:
    """By the file's status, since to read a whole archive for a digest would take minutes.

    A file that was only moved or touched is indexed again, from its cached frames.
    """
    spans = [utterance.span for utterance in utterances]
    return f"{_INDEX_VERSION} {SPLITTER_VERSION} {identity(path)} {spans}"


def _entry(windows: Sequence[tuple[float, float, NDArray[Any]]]) -> Arrays:
    times, codes = [], []
    for (start, end, own), following in zip(windows, [*windows[1:], None], strict=False):
        times.append(start + np.arange(len(own)) / STEPS_PER_SECOND)
        codes.append(own)
        if following is None or abs(following[0] - end) > 1e-3:
            times.append(np.full(_BREAK_STEPS, np.nan))
            codes.append(np.zeros((_BREAK_STEPS, *own.shape[1:]), own.dtype))
    if not windows:
        return {}
    return {"times": np.concatenate(times, dtype=np.float32), "codes": np.concatenate(codes)}


def _kept(problems: Sequence[str]) -> Arrays:
    text = "\n".join(problems).encode(errors="replace")
    return {"problems": np.frombuffer(text, np.uint8)} if problems else {}


def _stretch(number: int, entry: Arrays) -> Stretch:
    return Stretch(np.full(len(entry["times"]), number, np.int32), entry["times"], entry["codes"])
