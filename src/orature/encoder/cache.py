"""The disk cache of frames. Entries are named by what they were made from, so none goes stale."""

import hashlib
import os
import random
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

import platformdirs
import safetensors.numpy
from numpy.typing import NDArray

from orature.errors import OratureError
from orature.files import atomic

DEFAULT_LIMIT_GIGABYTES = 6.0

Arrays = dict[str, NDArray[Any]]


def cache_folder() -> Path:
    named = os.environ.get("ORATURE_CACHE")
    return Path(named).expanduser() if named else platformdirs.user_cache_path("orature", False)


def cache_limit() -> float:
    """In bytes."""
    setting = os.environ.get("ORATURE_CACHE_GB") or DEFAULT_LIMIT_GIGABYTES
    try:
        return float(setting) * 1e9
    except ValueError as error:
        raise OratureError(f"ORATURE_CACHE_GB is “{setting}”. Set it to a number.") from error


class FrameCache:
    """Holds at most `ORATURE_CACHE_GB` gigabytes, and drops what was used longest ago."""

    def __init__(self, name: str = "frames") -> None:
        self._folder = cache_folder() / name
        self._limit = cache_limit()
        self._added = 0
        self._lock = threading.Lock()

    def __reduce__(self) -> tuple[type, tuple[str]]:
        """A cluster's worker has its own cache."""
        return FrameCache, (self._folder.name,)

    def _file(self, key: str) -> str:
        name = hashlib.sha256(key.encode()).hexdigest()[:32]
        # A `Path` would cost as much as the read.
        return os.path.join(self._folder, name[:2], name)

    def __contains__(self, key: str) -> bool:
        """Asking counts as use, so that the entry is not dropped just before it is read."""
        with suppress(OSError):
            os.utime(self._file(key))
            return True
        return False

    def get(self, key: str) -> Arrays | None:
        """The entry, or `None` if it is absent or damaged."""
        with suppress(OSError, safetensors.SafetensorError):
            os.utime(name := self._file(key))
            with open(name, "rb", buffering=0) as file:
                return safetensors.numpy.load(file.read())
        return None

    def put(self, key: str, arrays: Arrays) -> None:
        """Store an entry if there is room: a full disk must not stop the work."""
        content = safetensors.numpy.save(arrays)
        if len(content) > self._limit:
            return
        with suppress(OSError):
            # Frames can give away what was said, so other accounts may not read them.
            self._folder.mkdir(0o700, parents=True, exist_ok=True)
            with atomic(Path(self._file(key))) as draft:
                draft.write_bytes(content)
        self._added += len(content)
        if self._added > self._limit / 10:
            self.trim()

    def drop(self, key: str) -> None:
        with suppress(OSError):
            os.unlink(self._file(key))

    def trim(self) -> None:
        """Keep to the limit, give or take a hundredth: a look at every entry takes seconds."""
        with self._lock, suppress(OSError):
            added, self._added = self._added, 0
            if added <= random.SystemRandom().random() * self._limit / 100:
                return
            entries = [(file.stat(), file) for file in self._folder.glob("*/[!.]*")]
            excess = sum(status.st_size for status, _ in entries) - self._limit
            for status, file in sorted(entries, key=lambda entry: entry[0].st_mtime):
                if excess <= 0:
                    break
                file.unlink(missing_ok=True)
                excess -= status.st_size
