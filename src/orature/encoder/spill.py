"""Keep more frames at hand than fit in memory."""

import tempfile
import threading
import weakref
from dataclasses import dataclass, replace
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from orature.encoder.cache import cache_folder

MEMORY_BYTES = 400 * 10**6


class Spill:
    """The first arrays stay in memory. Later ones go to a file that vanishes with the process."""

    def __init__(self) -> None:
        self._room, self._lock = MEMORY_BYTES, threading.Lock()
        self._file: IO[bytes] | None = None

    def kept(self, rows: "Rows") -> "Rows":
        """Any thread may call this."""
        array = np.ascontiguousarray(rows)
        with self._lock:
            self._room -= array.nbytes
            if self._room >= 0:
                return array
            if not self._file:
                # The system's own place for such files is often in memory.
                cache_folder().mkdir(parents=True, exist_ok=True)
                self._file = tempfile.TemporaryFile(dir=cache_folder())  # noqa: SIM115
                weakref.finalize(self, self._file.close)
            place = self._file.seek(0, 2)
            self._file.write(array.data)
        return OnDisk(self, place, (len(array), array.shape[1]), array.dtype)

    def read(self, place: int, size: int) -> bytearray:
        assert self._file
        with self._lock:
            self._file.seek(place)
            return bytearray(self._file.read(size))


@dataclass(frozen=True, slots=True)
class OnDisk:
    """Rows of single bytes. A plain slice of them stays on the disk."""

    spill: Spill
    place: int
    shape: tuple[int, int]
    dtype: np.dtype[Any]

    def __len__(self) -> int:
        return self.shape[0]

    def __getitem__(self, rows: slice | NDArray[np.int64]) -> "Rows":
        if not isinstance(rows, slice) or rows.step:
            return np.asarray(self)[rows]
        own, width = range(len(self))[rows], self.shape[1]
        return replace(self, place=self.place + own.start * width, shape=(len(own), width))

    def __array__(self, dtype: object = None, copy: object = None) -> NDArray[Any]:
        content = self.spill.read(self.place, self.shape[0] * self.shape[1])
        return np.frombuffer(content, self.dtype).reshape(self.shape)

    def __reduce__(self) -> tuple[Any, ...]:
        return np.asarray, (np.asarray(self),)


Rows = NDArray[Any] | OnDisk
