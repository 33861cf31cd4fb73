"""Group the steps of a recording by voice, and put known names to the groups."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from orature.decoding.steady import steady_paths
from orature.encoder.frames import Features
from orature.lm.ngram import Floats, Ints
from orature.voices.network import STEP, VOICE_SIZE, unit

_PIECE_STEPS = 10
_MOST_SEEDS, _SEED_LIKENESS = 40, 0.5
_ROUNDS = 3
# What all of a recording's speech has in common is partly the room and the microphone.
# The more alike its neighbouring pieces are, beyond what is usual, the larger that part.
_COMMON_SHARE, _USUAL_LIKENESS = 0.1, 0.76
# A centre's squared error, against a true voice of length 1: after a second, and after a turn.
_NOISE_OF_SECOND, _NOISE_OF_TURN = 4.0, 1.0
_SAME_VOICE, _KNOWN_VOICE = 0.77, 0.82
# Less speech than this cannot show that it is a voice of its own.
_FEWEST_STEPS = 12
# In the likeness of as many steps.
_COST_OF_CHANGE = 0.8
_MOST_MANNERS, _STEPS_PER_MANNER = 16, 20 / STEP
_WINDOWS_AT_ONCE, _MOST_KNOWN = 500, 200


@dataclass(frozen=True)
class Groups:
    """A row for each voice: the sum of its steps, and then the counts of its steps and turns."""

    totals: Features

    @classmethod
    def of(cls, turns: Iterable[tuple[int, Features]]) -> "Groups":
        """From each turn's label and steps, in the order of the labels that occur."""
        totals: dict[int, Features] = {}
        for label, steps in turns:
            totals[label] = totals.get(label, 0) + np.append(steps.sum(0), (len(steps), 1))
        rows = np.array([totals[label] for label in sorted(totals)], np.float32)
        return cls(rows.reshape(-1, VOICE_SIZE + 2))

    def __len__(self) -> int:
        return len(self.totals)

    @property
    def steps(self) -> Features:
        return self.totals[:, VOICE_SIZE]

    @property
    def centres(self) -> Features:
        return unit(self.totals[:, :VOICE_SIZE])

    @property
    def sureness(self) -> Features:
        """The cosine to expect between a centre and the true voice."""
        noise = _NOISE_OF_SECOND / STEP / self.steps + _NOISE_OF_TURN / self.totals[:, -1]
        return np.asarray((1 + noise) ** -0.5)

    def likeness(self, other: "Groups") -> Floats:
        """About 1 for the same voice, however little of it was heard."""
        return np.asarray(self.centres @ other.centres.T / np.outer(self.sureness, other.sureness))


def identify(windows: Sequence[Features], known: Groups) -> list[Ints]:
    """As `diarise`, for speech that is to have one speaker."""
    likeness = Groups.of((0, window) for window in windows).likeness(known)[0]
    row = np.append(likeness, _KNOWN_VOICE).argmax()
    return [np.full(len(window), row) for window in windows]


def diarise(windows: Sequence[Features], known: Groups) -> list[Ints]:
    """A number for each step: its row in `known`, or a higher one for a new voice."""
    groups = _grouped(windows, _clustered(windows))
    likeness = groups.likeness(known)
    # Above 1, the voices are steadier than usual, and must be that much closer to count as one.
    likeness /= likeness[groups.steps >= _STEPS_PER_MANNER / 2].max(0, initial=1)
    new = groups.centres[likeness.max(1, initial=0) < _KNOWN_VOICE]
    # A known speaker who says little may have been taken into a like voice's group.
    centres, near = np.concatenate([known.centres, new]), np.argsort(-likeness.max(0))[:_MOST_KNOWN]
    numbers = np.append(np.sort(near), len(known) + np.arange(len(new)))
    while True:
        labels = _assigned(windows, centres[numbers])
        used = numbers[np.unique(np.concatenate(labels))]
        likeness = _grouped(windows, labels).likeness(known)
        fits = [n >= len(known) or likeness[row, n] >= _KNOWN_VOICE for row, n in enumerate(used)]
        if all(fits) or not any(fits):
            return [numbers[own] for own in labels]
        numbers = used[fits]


def manners(turns: Sequence[Features]) -> Groups:
    """A speaker's voice as a whole, and then its varieties: it changes from day to day."""
    pieces = unit(np.array([turn.sum(0) for turn in turns]))
    whole = Groups.of((0, turn) for turn in turns)
    count = min(int(whole.steps[0] // _STEPS_PER_MANNER) // 2, _MOST_MANNERS, len(turns))
    if count < 2:
        return whole
    centres = pieces[np.linspace(0, len(pieces) - 1, count).astype(int)]
    for _ in range(_ROUNDS):
        centres = _settled(pieces, centres)
    parts = Groups.of(zip((pieces @ centres.T).argmax(1), turns, strict=True))
    return Groups(np.concatenate([whole.totals, parts.totals[parts.steps >= _STEPS_PER_MANNER]]))


def runs(labels: Ints) -> Iterator[tuple[int, slice]]:
    borders = [0, *(np.flatnonzero(np.diff(labels)) + 1).tolist(), len(labels)]
    return ((int(labels[first]), slice(first, after)) for first, after in pairwise(borders))


def _clustered(windows: Sequence[Features]) -> list[Ints]:
    cosines = [a @ b for window in windows for a, b in pairwise(_pieces(window))]
    share = _COMMON_SHARE + 1.5 * max(float(np.median(cosines or 0)) - _USUAL_LIKENESS, 0)
    common = share * np.concatenate(windows).mean(0)
    windows = [window - common for window in windows]
    labels = _assigned(windows, _seeds(windows))
    for _ in range(_ROUNDS):
        groups = _merged(_grouped(windows, labels))
        heard_enough = groups.steps >= min(_FEWEST_STEPS, groups.steps.max())
        labels = _assigned(windows, groups.centres[heard_enough])
    return labels


def _pieces(window: Features) -> Features:
    parts = np.array_split(window, max(len(window) // _PIECE_STEPS, 1))
    return unit(np.array([part.sum(0) for part in parts]))


def _seeds(windows: Sequence[Features]) -> Features:
    """More centres than there are voices: each is begun at the piece least like those so far."""
    pieces = np.concatenate([*map(_pieces, windows)])
    seeds, nearest = list[Features](), np.zeros(len(pieces))
    while len(seeds) < _MOST_SEEDS and nearest.min() < _SEED_LIKENESS:
        seeds.append(pieces[nearest.argmin()])
        nearest = np.maximum(nearest, pieces @ seeds[-1])
    return _settled(pieces, np.array(seeds))


def _settled(pieces: Features, centres: Features) -> Features:
    for _ in range(_ROUNDS):
        labels = (pieces @ centres.T).argmax(1)
        centres = unit(np.array([pieces[labels == label].sum(0) for label in np.unique(labels)]))
    return centres


def _grouped(windows: Sequence[Features], labels: Sequence[Ints]) -> Groups:
    pairs = zip(windows, labels, strict=True)
    return Groups.of((label, window[run]) for window, own in pairs for label, run in runs(own))


def _merged(groups: Groups) -> Groups:
    """The surest match first, since a scrap of speech is like many voices."""
    while True:
        alike = np.triu(groups.likeness(groups) >= _SAME_VOICE, 1)
        if not alike.any():
            return groups
        cosines = np.where(alike, groups.centres @ groups.centres.T, -1)
        kept, dropped = np.unravel_index(cosines.argmax(), cosines.shape)
        groups.totals[kept] += groups.totals[dropped]
        groups = Groups(np.delete(groups.totals, dropped, 0))


def _assigned(windows: Sequence[Features], centres: Features) -> list[Ints]:
    """The best path through each window. After a pause, anyone may speak."""
    if len(centres) == 1:
        return [np.zeros(len(window), np.int64) for window in windows]
    paths: list[Ints] = []
    for first in range(0, len(windows), _WINDOWS_AT_ONCE):
        batch = windows[first : first + _WINDOWS_AT_ONCE]
        scores = np.zeros((max(map(len, batch)), len(batch), len(centres)), np.float32)
        for column, window in enumerate(batch):
            scores[: len(window), column] = window @ centres.T
        best = steady_paths(scores, _COST_OF_CHANGE)
        paths += [best[: len(window), column] for column, window in enumerate(batch)]
    return paths
