"""What a model knows of voices: its speakers, and perhaps a contact language."""

import json
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import regex
import safetensors.numpy

from orature.corpus.media import folded
from orature.corpus.records import Seconds
from orature.encoder.frames import Features
from orature.encoder.listen import Encoded
from orature.files import read_bytes, write_text
from orature.lm.ngram import Ints
from orature.voices.contact import Contact
from orature.voices.diarisation import Groups, diarise, identify, manners, runs
from orature.voices.network import NETWORK_FILE, STEP, Steps, VoiceNetwork

_VECTORS, _NAMES = "voices.safetensors", "speakers.json"
VOICE_FILES = (NETWORK_FILE, _VECTORS, _NAMES)

UNKNOWN = "unknown"
_NO_NAME = regex.compile(rf"({UNKNOWN}(-\d+)?)?")
_FEWEST_SECONDS = 8

Spoken = tuple[str, Steps]
"""A window of speech, and its speaker's name if that is known."""


@dataclass(frozen=True)
class Voiced:
    """A window of speech, as the voice network hears it."""

    start: Seconds
    end: Seconds
    steps: Steps


@dataclass(frozen=True)
class Turn:
    """`voice` is a speaker's first place in `Voices.names`, or higher for a new voice."""

    start: Seconds
    end: Seconds
    voice: int
    language: Features
    other: bool = False


@dataclass(frozen=True)
class Voices:
    network: VoiceNetwork
    names: list[str]
    """One for each row of `known`, in which a speaker may have several."""
    known: Groups
    contact: Contact | None = None

    @classmethod
    def of(cls, network: VoiceNetwork, speech: Sequence[Spoken] = ()) -> "Voices":
        """Learn each named speaker who says enough. `unknown-1` is another person each time."""
        spellings: dict[str, str] = {}
        turns: dict[str, list[Features]] = {}
        for name, steps in speech:
            if not _NO_NAME.fullmatch(folded(name)):
                own = turns.setdefault(spellings.setdefault(folded(name), name), [])
                own.append(steps.levelled_voice)
        enough = (name for name in turns if sum(map(len, turns[name])) * STEP >= _FEWEST_SECONDS)
        known = {name: manners(turns[name]).totals for name in enough}
        names = [name for name, rows in known.items() for _ in rows]
        return cls(network, names, Groups(np.concatenate([Groups.of(()).totals, *known.values()])))

    def hear(self, window: Encoded) -> Voiced:
        return Voiced(window.start, window.end, self.network.steps(window.frames))

    def turns(
        self, stretches: Sequence[Sequence[Voiced]], whole: Sequence[bool]
    ) -> list[list[Turn]]:
        """For the stretches of one recording. One that is to stay `whole` is a single turn."""
        windows = [window.steps.levelled_voice for stretch in stretches for window in stretch]
        label = identify if [*whole] == [True] else diarise
        rows = label(windows, self.known) if windows else []
        firsts = np.arange(max([len(self.names), *(own.max() + 1 for own in rows)]))
        firsts[: len(self.names)] = [*map(self.names.index, self.names)]
        labels = (firsts[own] for own in rows)
        found = [[t for window in own for t in _runs(window, next(labels))] for own in stretches]
        found = [
            _as_one(own) if one and own else own for own, one in zip(found, whole, strict=True)
        ]
        if self.contact and (every := [turn for own in found for turn in own]):
            verdicts = self.contact.are_other([t.language for t in every], [t.voice for t in every])
            other = iter(verdicts.tolist())
            found = [[replace(turn, other=next(other)) for turn in own] for own in found]
        return found

    def set_aside(self, windows: Sequence[Voiced]) -> list[list[Turn]]:
        """For each window of a recording, its turns in the contact language."""
        turns = self.turns([[window] for window in windows], [False] * len(windows))
        return [[turn for turn in own if turn.other] for own in turns]

    def save(self, folder: Path) -> None:
        arrays = vars(self.known) | (vars(self.contact) if self.contact else {})
        (folder / NETWORK_FILE).write_bytes(self.network.content)
        (folder / _VECTORS).write_bytes(safetensors.numpy.save(arrays))
        write_text(folder / _NAMES, json.dumps(self.names, ensure_ascii=False) + "\n")

    @classmethod
    def load(cls, folder: Path, files: Iterable[str]) -> "Voices | None":
        """`files` are those that the folder's manifest vouches for."""
        if not set(VOICE_FILES) <= set(files):
            return None
        arrays = safetensors.numpy.load((folder / _VECTORS).read_bytes())
        known = Groups(arrays.pop("totals"))
        names = json.loads(read_bytes(folder / _NAMES))
        return cls(VoiceNetwork(folder), names, known, Contact(**arrays) if arrays else None)


def _runs(window: Voiced, labels: Ints) -> Iterable[Turn]:
    for voice, run in runs(labels):
        start, end = window.start + run.start * STEP, window.start + run.stop * STEP
        yield Turn(start, min(end, window.end), voice, window.steps.language[run])


def _as_one(turns: list[Turn]) -> list[Turn]:
    voices = np.bincount([turn.voice for turn in turns], [turn.end - turn.start for turn in turns])
    language = np.concatenate([turn.language for turn in turns])
    return [Turn(turns[0].start, turns[-1].end, int(voices.argmax()), language)]
