"""Join real clips into conversations, and score what is said about who spoke when."""

import random
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from harness import rows, samples_of, write_wav
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

from orature.audio.stream import SAMPLE_RATE, levelled

TICK = 0.02
_TICK_SAMPLES = round(TICK * SAMPLE_RATE)
_COLLAR_TICKS = round(0.25 / TICK)

Labels = NDArray[np.str_]


@dataclass(frozen=True)
class Clip:
    path: Path
    speaker: str
    language: str
    text: str


@dataclass(frozen=True)
class Said:
    start: float
    end: float
    clip: Clip


def clips_of(table: Path) -> list[Clip]:
    return [
        Clip(
            table.resolve().parent / r["path"],
            r.get("speaker", ""),
            r.get("language", ""),
            r["text"],
        )
        for r in rows(table)
    ]


def conversation(path: Path, clips: Sequence[Clip], seed: int) -> list[Said]:
    """The clips in random order, at one level, with 0.2 to 1 s from speech to speech.

    So a third of the changes of speaker come with no pause that would end an utterance.
    """
    draw, said, parts, clock = random.Random(seed), [], [], 0
    for clip in draw.sample(list(clips), len(clips)):
        samples = levelled(samples_of(clip.path))
        ticks = samples[: len(samples) // _TICK_SAMPLES * _TICK_SAMPLES].reshape(-1, _TICK_SAMPLES)
        powers = np.convolve(ticks.var(1), np.ones(5), "same")
        loud = np.flatnonzero(powers > 0.02 * np.quantile(powers, 0.9))
        lead, trail = (draw.randint(5, 25) for _ in range(2))
        part = np.pad(ticks, ((lead, trail), (0, 0)))[loud[0] : loud[-1] + 1 + lead + trail]
        said.append(Said((clock + lead) * TICK, (clock + len(part) - trail) * TICK, clip))
        parts.append(part.ravel())
        clock += len(part)
    write_wav(path, parts)
    return said


def on_ticks(spans: Sequence[tuple[float, float, str]], seconds: float) -> Labels:
    labels = np.full(round(seconds / TICK) + 100, "", "U40")
    for start, end, label in spans:
        labels[round(start / TICK) : round(end / TICK)] = label
    return labels


def diarisation_errors(truth: Labels, found: Labels) -> tuple[int, int]:
    """Missed, added and confused ticks, and those of speech, with a collar of 0.25 s."""
    changes = np.append(truth[1:] != truth[:-1], False)
    scored = np.convolve(changes, np.ones(2 * _COLLAR_TICKS + 1), "same") == 0
    truth, found = truth[scored], found[scored]
    ours, theirs = (sorted(set(labels) - {""}) for labels in (truth, found))
    shared = np.array([[np.sum((truth == a) & (found == b)) for b in theirs] for a in ours])
    right = shared[linear_sum_assignment(shared, maximize=True)].sum()
    return int(np.sum((truth != "") | (found != "")) - right), int(np.sum(truth != ""))
