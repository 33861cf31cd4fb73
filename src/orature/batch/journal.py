"""What an interrupted job has finished, so that the same job need not do it again."""

import hashlib
import json
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from orature.corpus.records import Kind, Segment, Transcript, Utterance, Word, rows_by_recording
from orature.encoder.cache import cache_folder
from orature.files import identity

_KEPT_SECONDS = 60 * 24 * 3600


class Journal:
    """`signature` holds all that the results depend on, but for the recordings."""

    def __init__(self, signature: Sequence[object], utterances: Sequence[Utterance]) -> None:
        name = hashlib.sha256(ascii((version("orature"), signature)).encode()).hexdigest()[:32]
        self._file = cache_folder() / "unfinished" / name
        self._utterances, self._rows = utterances, rows_by_recording(utterances)
        self._found: dict[str, Any] = {}
        with suppress(OSError), self._file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError):  # A kill may cut a line short.
                    self._found |= json.loads(line)

    def finished(self) -> dict[Path, Transcript]:
        done = {}
        for path in self._rows if self._found else ():
            if entry := self._found.pop(self._key(path), None):
                (segments, words, columns, measure), own = entry
                kind = Kind(segments, words, tuple(columns), measure)
                done[path] = Transcript(path, tuple(self._segment(path, s) for s in own), kind)
        return done

    def wrote(self, file: Path) -> bool:
        """Whether the file is just as this job left it."""
        return identity(file) in self._found

    def add_file(self, file: Path) -> None:
        if written := identity(file):
            self._append({written: True})

    def add(self, transcript: Transcript) -> None:
        """Rows are kept by their place within the recording, so other recordings may be added."""
        places = {row: place for place, row in enumerate(self._rows[transcript.path])}
        segments = [vars(segment) | {"row": places[segment.row]} for segment in transcript.segments]
        self._append({self._key(transcript.path): [[*vars(transcript.kind).values()], segments]})

    def discard(self) -> None:
        """With the journals of jobs that nobody has come back to."""
        with suppress(OSError):
            for file in self._file.parent.iterdir():
                if file == self._file or time.time() - file.stat().st_mtime > _KEPT_SECONDS:
                    file.unlink()

    def _append(self, entry: dict[str, Any]) -> None:
        with suppress(OSError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._file.open("ab") as file:
                file.write(b"\n" + json.dumps(entry, default=vars).encode())

    def _key(self, path: Path) -> str:
        own = (self._utterances[row] for row in self._rows[path])
        facts = identity(path), [(u.span, u.speaker, u.phones, bool(u.source)) for u in own]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]

    def _segment(self, path: Path, fields: dict[str, Any]) -> Segment:
        fields["words"] = tuple(Word(**word) for word in fields["words"])
        fields["ranking"] = tuple(map(tuple, fields["ranking"]))
        fields["row"] = self._rows[path][fields["row"]]
        return Segment(**fields)
