"""Align the English and the Mandarin transcript of one window in time."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from orature.encoder.frames import Frames
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.reading import Phone, Reader
from orature.phonetics.alphabets import ALPHABETS
from orature.phonetics.features import distances

Slot = tuple[Phone | None, Phone | None]
"""What the English and the Mandarin recogniser heard at one time."""

# A diphthong or a final is marked once. Its parts are taken to follow at this many frames.
_FRAMES_PER_PART = 3
_FARTHEST_FRAMES = 6
# In the units of feature distance.
_COST_PER_FRAME, _LARGEST_COST = 0.4, 4.5


class ForeignReader:
    """Reads with the English or the Mandarin recogniser, in its own units or in IPA."""

    def __init__(self, models: PhoneModels, name: str) -> None:
        recogniser = models.recogniser(name)
        self.read = Reader(recogniser, recogniser.units[2:], recogniser.units[2:]).read
        self._alphabet = ALPHABETS[name]

    def read_ipa(self, frames: Frames) -> list[Phone]:
        return in_ipa(self.read(frames), self._alphabet, len(frames))


def in_ipa(units: Sequence[Phone], alphabet: Mapping[str, list[str]], frames: int) -> list[Phone]:
    phones = []
    for unit, following in zip(units, [*(u.first for u in units[1:]), frames], strict=False):
        parts = alphabet[unit.symbol]
        step = min(_FRAMES_PER_PART, (following - unit.first) / len(parts))
        for index, part in enumerate(parts):
            first = unit.first + int(index * step)
            phones.append(replace(unit, symbol=part, first=first, after=max(unit.after, first + 1)))
    return phones


def paired(english: Sequence[Phone], mandarin: Sequence[Phone]) -> list[Slot]:
    """Every phone in one slot, in order of time. The closest and most alike pair up first."""
    partners: dict[int, int] = {}
    if english and mandarin:
        gaps = abs(np.subtract.outer([p.first for p in english], [p.first for p in mandarin]))
        costs = distances([p.symbol for p in english], [p.symbol for p in mandarin])
        costs += _COST_PER_FRAME * gaps
        near = np.argwhere((gaps <= _FARTHEST_FRAMES) & (costs < _LARGEST_COST))
        taken: set[int] = set()
        for row, column in near[costs[*near.T].argsort(kind="stable")].tolist():
            if row not in partners and column not in taken:
                partners[row] = column
                taken.add(column)
    slots: list[Slot] = [
        (phone, mandarin[partners[row]] if row in partners else None)
        for row, phone in enumerate(english)
    ]
    alone = set(range(len(mandarin))) - set(partners.values())
    slots += [(None, mandarin[column]) for column in sorted(alone)]
    return sorted(slots, key=middle)


def middle(slot: Slot) -> float:
    firsts = [phone.first for phone in slot if phone]
    return sum(firsts) / len(firsts)


class PairReader:
    def __init__(self, models: PhoneModels) -> None:
        self._readers = [ForeignReader(models, name) for name in ALPHABETS]

    def read(self, frames: Frames) -> list[Slot]:
        return paired(*(reader.read_ipa(frames) for reader in self._readers))
