"""A trained head, run on ONNX Runtime."""

from pathlib import Path

from orature.decoding.search import LogProbs
from orature.encoder.frames import Frames
from orature.files import content_digest
from orature.runtime import open_session

NETWORK_FILE, WEIGHTS_FILE = "acoustic.onnx", "acoustic.safetensors"


class Head:
    def __init__(self, folder: Path) -> None:
        self._session = open_session(folder / NETWORK_FILE)
        self.fingerprint = content_digest(folder / NETWORK_FILE)

    def log_probs(self, frames: Frames) -> LogProbs:
        """Each unit's log probability at each frame. Any thread may call this."""
        log_probs: LogProbs = self._session.run(None, {"input": frames.values()[None]})[0][0]
        return log_probs
