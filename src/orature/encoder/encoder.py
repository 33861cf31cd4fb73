"""A ready encoder: a folder with an ONNX network and a note of where it came from."""

import hashlib
import json
import shutil
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

import numpy as np

from orature.audio.mel import power_spectrum
from orature.audio.stream import SAMPLE_RATE, Samples, levelled
from orature.encoder.cache import cache_folder
from orature.encoder.frames import FRAMES_PER_SECOND, Frames
from orature.errors import OratureError
from orature.files import atomic, content_digest, read_text
from orature.progress import QUIET, Progress
from orature.runtime import open_session

DEFAULT_ENCODER = "openai/whisper-base"

ENCODER_FILES = _NETWORK, _ORIGIN = "encoder.onnx", "encoder.json"
# Raise this when the export changes, so that encoders are exported again.
_EXPORT_VERSION = 1
_FRAME = SAMPLE_RATE // FRAMES_PER_SECOND
# wav2vec 2.0 reads 25 ms for each frame.
_OVERHANG = 80
_PROBE_CHANNELS = 64
_SAME_RESPONSE = 0.99


@dataclass(frozen=True)
class Origin:
    name: str
    revision: str
    """The commit on the hub or, for a folder, a digest of its files."""
    takes: str


class Encoder:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self.origin = Origin(**json.loads(read_text(folder / _ORIGIN)))
        self._session = open_session(folder / _NETWORK)
        self.fingerprint = content_digest(folder / _NETWORK)

    @classmethod
    def named(cls, name: str = DEFAULT_ENCODER, progress: Progress = QUIET) -> "Encoder":
        """The encoder for a hub name or a folder. Only its first use needs the network."""
        if Path(name, _NETWORK).is_file():
            return cls(Path(name))
        digest = _folder_digest(Path(name)) if Path(name).is_dir() else ""
        folder = _cached(digest or name)
        with suppress(OratureError, ValueError):
            return cls(folder)
        progress.note(f"Fetching and preparing {name}. This happens once.")
        from orature.encoder.fetch import fetch  # Its imports are needed only this once.

        network, takes, revision = fetch(name)
        origin = Origin(Path(name).resolve().name if digest else name, revision or digest, takes)
        with suppress(OratureError, ValueError):  # Another run may have been quicker.
            return cls(folder)
        with atomic(folder) as draft:
            draft.mkdir()
            (draft / _NETWORK).write_bytes(network)
            (draft / _ORIGIN).write_text(json.dumps(asdict(origin), indent=1), "utf-8")
        return cls(folder)

    @classmethod
    def adopt(cls, folder: str) -> None:
        """Take a ready encoder into the cache, as if it had been fetched."""
        encoder = cls(Path(folder))
        if not (home := _cached(encoder.origin.name)).exists():
            with atomic(home) as draft:
                draft.mkdir()
                encoder.copy_to(draft)

    def copy_to(self, folder: Path) -> None:
        for name in ENCODER_FILES:
            shutil.copyfile(self._folder / name, folder / name)

    def encode(self, samples: Samples, coarse: bool = False) -> Frames:
        """The frames of a window of up to 30 s. Any thread may call this."""
        padded = np.pad(levelled(samples), (0, -len(samples) % _FRAME))
        if self.origin.takes == "spectrum":
            heard = power_spectrum(padded)
        else:
            heard = np.pad(padded, _OVERHANG // 2)
        values = self._session.run(None, {"input": heard[None]})[0][0]
        return Frames.coarse(values) if coarse else Frames.of(values)

    def response(self) -> list[float]:
        """A sample of the channels that a rising tone excites."""
        times = np.arange(SAMPLE_RATE // 4) / SAMPLE_RATE
        mean = self.encode(np.sin(2e4 * times**2).astype(np.float32)).values().mean(0)
        sample = np.tanh(mean[:: len(mean) // _PROBE_CHANNELS][:_PROBE_CHANNELS])
        return [round(value, 3) for value in sample.tolist()]

    def responds_as(self, response: list[float]) -> bool:
        """Judged by behaviour, since the same weights may come under any name or revision."""
        own = self.response()
        return len(own) == len(response) and bool(np.corrcoef(own, response)[0, 1] > _SAME_RESPONSE)


def _cached(name: str) -> Path:
    key = hashlib.sha256(f"{_EXPORT_VERSION} {name}".encode()).hexdigest()[:16]
    return cache_folder() / "encoders" / key


def _folder_digest(folder: Path) -> str:
    files = sorted(
        file for file in folder.iterdir() if file.suffix in (".json", ".safetensors", ".bin")
    )
    return hashlib.sha256(" ".join(map(content_digest, files)).encode()).hexdigest()
