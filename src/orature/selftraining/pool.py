"""The untranscribed audio, as encoded windows of speech."""

import random
from dataclasses import dataclass, replace
from itertools import zip_longest
from pathlib import Path

from orature.batch.segments import faults
from orature.corpus.records import Corpus, Seconds, rows_by_recording
from orature.corpus.usable import Stretches
from orature.encoder.listen import Encoded
from orature.recognizer.material import Gatherer, keeper
from orature.voices.model import Voices


@dataclass(frozen=True)
class Pool:
    paths: list[Path]
    windows: list[Encoded]

    @property
    def seconds(self) -> list[Seconds]:
        return [window.end - window.start for window in self.windows]


def gather_pool(
    audio: Corpus, transcribed: Stretches, most: Seconds, gatherer: Gatherer, voices: Voices | None
) -> Pool:
    """Up to `most` of the speech that is not `transcribed`, from recordings taken at random."""
    gatherer.problems += audio.problems
    recordings = list(rows_by_recording(audio.utterances).values())
    random.Random(0).shuffle(recordings)
    utterances = [audio.utterances[row] for rows in recordings for row in rows]
    listener, progress = replace(gatherer.listener, speech_only=True), gatherer.progress
    pool, seconds, left_out, foreign = Pool([], []), 0.0, 0.0, 0.0
    for heard in listener.map(keeper(), utterances, progress, "Encoding the audio"):
        gatherer.problems += faults(heard, utterances)
        windows = [window for own in heard.results.values() for window in own]
        aside = voices.set_aside([*map(voices.hear, windows)]) if voices and voices.contact else []
        for window, other in zip_longest(windows, aside):
            if other:
                foreign += window.end - window.start
            elif transcribed.hold(heard.path, window.start, window.end):
                left_out += window.end - window.start
            elif seconds < most:
                pool.paths.append(heard.path)
                pool.windows.append(window)
                seconds += window.end - window.start
        if seconds >= most:
            progress.note(f"Only {most / 3600:g} hours of the audio are used. --hours takes more.")
            break
    if left_out:
        progress.note(
            f"{left_out / 60:.1f} minutes of audio are left out, being in the corpus or in dev."
        )
    if foreign:
        progress.note(f"{foreign / 60:.1f} minutes are left out, being in the other language.")
    return pool
