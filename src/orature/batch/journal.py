"""What an interrupted job has finished, so that the same job need not do it again."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from orature.corpus.records import Kind, Segment, Transcript, Utterance, Word, rows_by_recording
from orature.encoder.cache import cache_folder
from orature.files import identity


class Journal:
    """`signature` holds all that the results depend on, but for the recordings."""

    def __init__(self, signature: Sequence[object], utterances: Sequence[Utterance]) -> None:
        name = hashlib.sha256(ascii((version("orature"), signature)).encode()).hexdigest()[:32]
        self._file = cache_folder() / "unfinished" / name
        self._utterances, self._rows = utterances, rows_by_recording(utterances)

    def finished(self) -> dict[Path, Transcript]:
        if not self._file.is_file():
            return {}
        paths, found = {self._key(path): path for path in self._rows}, {}
        with self._file.open("rb") as lines:
            for line in lines:
                with suppress(ValueError, LookupError, TypeError):  # A kill may cut a line short.
                    key, kind, segments = json.loads(line)
                    path, (*names, columns, measure) = paths[key], kind
                    kind = Kind(names[0], names[1], tuple(columns), measure)
                    found[path] = Transcript(
                        path, tuple(self._segment(path, s) for s in segments), kind
                    )
        return found

    def add(self, transcript: Transcript) -> None:
        """Rows are kept by their place within the recording, so other recordings may be added."""
        places = {row: place for place, row in enumerate(self._rows[transcript.path])}
        segments = [vars(segment) | {"row": places[segment.row]} for segment in transcript.segments]
        entry = [self._key(transcript.path), [*vars(transcript.kind).values()], segments]
        with suppress(OSError):
            self._file.parent.mkdir(0o700, parents=True, exist_ok=True)
            with self._file.open("ab") as file:
                file.write(b"\n" + json.dumps(entry, default=vars).encode())

    def discard(self) -> None:
        with suppress(OSError):
            self._file.unlink()

    def _key(self, path: Path) -> str:
        own = (self._utterances[row] for row in self._rows[path])
        facts = identity(path), [(u.span, u.speaker, u.phones, bool(u.source)) for u in own]
        return hashlib.sha256(ascii(facts).encode()).hexdigest()[:32]

    def _segment(self, path: Path, fields: dict[str, Any]) -> Segment:
        fields["words"] = tuple(Word(**word) for word in fields["words"])
        fields["ranking"] = tuple(map(tuple, fields["ranking"]))
        fields["row"] = self._rows[path][fields["row"]]
        return Segment(**fields)
