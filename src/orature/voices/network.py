"""The shipped network that turns frames into vectors for voice and for language."""

import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orature.corpus.records import Seconds
from orature.encoder.encoder import Encoder
from orature.encoder.frames import FRAMES_PER_SECOND, Features, Frames
from orature.files import read_bytes
from orature.runtime import open_session

SHIPPED = Path(__file__).with_name("data")
NETWORK_FILE, RESPONSE_FILE = "voices.onnx", "encoder-response.json"
VOICE_SIZE = 128
STEP: Seconds = 0.16

_STRIDE = 2
_ROWS_PER_STEP = round(STEP * FRAMES_PER_SECOND) // _STRIDE


@dataclass(frozen=True)
class Steps:
    """A row for each step. The sum over any stretch points to its voice, or to its language."""

    voice: Features
    language: Features

    def __len__(self) -> int:
        return len(self.voice)

    @property
    def levelled_voice(self) -> Features:
        """At a scale that is the same in every window."""
        return np.asarray(self.voice / (np.linalg.norm(self.voice.mean(0)) + np.float32(1e-9)))


class VoiceNetwork:
    def __init__(self, folder: Path = SHIPPED) -> None:
        self.content = (folder / NETWORK_FILE).read_bytes()
        self._session = open_session(self.content)

    @classmethod
    def for_encoder(cls, encoder: Encoder) -> "VoiceNetwork | None":
        fits = encoder.responds_as(json.loads(read_bytes(SHIPPED / RESPONSE_FILE)))
        return cls() if fits else None

    def steps(self, frames: Frames) -> Steps:
        """Any thread may call this."""
        rows = self._session.run(None, {"input": frames[::_STRIDE].values()[None]})[0][0]
        sums = np.add.reduceat(rows, np.arange(0, len(rows), _ROWS_PER_STEP))
        return Steps(sums[:, :VOICE_SIZE], sums[:, VOICE_SIZE:])


def unit(vectors: Features) -> Features:
    return np.asarray(
        vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-9), np.float32
    )
