"""What every job works with: the folder, the database, and the corpus as it now stands."""

import json
import tempfile
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import groupby
from pathlib import Path

from orature.audio.stream import duration
from orature.batch.run import Results
from orature.corpus.media import MediaFinder, is_media
from orature.corpus.records import MACHINE as MARK
from orature.corpus.records import Segment
from orature.errors import OratureError
from orature.files import write_text
from orature.progress import Progress
from orature.web import models
from orature.web.editing import put_drafts, put_texts
from orature.web.folder import Folder
from orature.web.library import Library
from orature.web.records import SPEECH, Entry
from orature.web.store import Store

_RECORDINGS_PER_COMMIT = 50


class Bench:
    def __init__(self, root: str, progress: Progress) -> None:
        self.folder, self.progress = Folder(root), progress
        self.store = Store(self.folder.own)
        self._scratch = tempfile.TemporaryDirectory(prefix="job-", dir=self.folder.own)
        self.scratch = Path(self._scratch.name)
        self._files = self.folder.files()
        self._recordings = {name: file for name, file in self._files.items() if is_media(file)}

    def model(self, name: str) -> Path:
        return models.existing(self.folder, name)

    def files(self, names: Iterable[str]) -> list[Path]:
        return [self.folder.file(name) for name in names if name]

    def recordings(self, names: Sequence[str] = ()) -> list[Path]:
        """With no names, all of them."""
        if not self._recordings:
            raise OratureError("The folder holds no recordings. Add some.")
        if names:
            return [*map(self.folder.recording, names)]
        with self.store.reading() as tables:
            query = "SELECT DISTINCT recording FROM entries WHERE NOT deleted"
            used = {self._recordings.get(name) for (name,) in tables.run(query)}
        finder = MediaFinder()

        def stands_for_its_twins(path: Path) -> bool:
            """A video beside its own audio is no further recording."""
            twins = finder.named(path.parent, path.stem)
            return path in ([twin for twin in twins if twin in used] or twins[:1] or [path])

        return [*filter(stands_for_its_twins, self._recordings.values())]

    @cached_property
    def _fault_in_files(self) -> str:
        Library(self.folder, self.store).refresh(self._files, wait=True)
        with self.store.reading() as tables:
            return str(tables.setting("survey", {}).get("error", ""))

    def unfinished(self, names: Sequence[str] = ()) -> list[Path]:
        """Without the clips that are transcribed from end to end."""
        whole = {e.recording for e in self.checked() if e.start == 0 and e.end is None}
        if not (left := [p for p in self.recordings(names) if self.folder.name_of(p) not in whole]):
            raise OratureError("Everything is transcribed already. Add recordings.")
        return left

    def entries(self, layer: str = SPEECH) -> list[Entry]:
        if self._fault_in_files and layer == SPEECH:
            raise OratureError("Your transcripts cannot be read yet. Settle that under Recordings.")
        with self.store.reading() as tables:
            found = tables.entries("layer = ? AND NOT deleted", layer)
        return [entry for entry in found if entry.recording in self._recordings]

    def checked(self, layer: str = SPEECH) -> list[Entry]:
        return [entry for entry in self.entries(layer) if entry.is_checked and entry.text]

    def corpus(self) -> Path:
        if not (entries := self.checked()):
            raise OratureError(
                "Nothing is transcribed yet. Add transcripts, or type some in the editor."
            )
        return self.table("corpus", entries)

    def table(self, name: str, entries: Iterable[Entry], text: str = "text") -> Path:
        """The entries as a corpus. Training passes over those that are marked as overlapped."""
        rows = (
            {
                "path": str(self._recordings[entry.recording]),
                text: entry.text,
                **{key: getattr(entry, key) for key in ("start", "end", "speaker")},
                **{key: getattr(entry, key) for key in ("translation", "word_languages")},
                MARK: "overlapped" if entry.overlapped else "",
            }
            for entry in entries
        )
        write_text(
            path := self.scratch / f"{name}.jsonl", "".join(json.dumps(r) + "\n" for r in rows)
        )
        return path

    def segment(self, entry: Entry) -> Segment:
        end = entry.end or duration(self._recordings[entry.recording])
        facts = entry.start, end, entry.text, entry.words, entry.speaker
        return Segment(*facts, turn_language=entry.language, checked=entry.is_checked)

    def keep(self, results: Results, layer: str, queued: bool = False) -> None:
        """In short transactions, so that a person's saves never wait long."""
        numbered = enumerate(results.transcripts)
        for _, batch in groupby(numbered, lambda pair: pair[0] // _RECORDINGS_PER_COMMIT):
            with self.store.writing() as tables:
                for _, transcript in batch:
                    name = self.folder.name_of(transcript.path)
                    put_drafts(tables, name, transcript.segments, layer, queued)
        self.report(results.problems, failed=not results.transcripts)

    def keep_texts(self, results: Results, entries: Sequence[Entry]) -> None:
        """`results` are for a table of these entries."""
        with self.store.writing() as tables:
            for segment in (s for transcript in results.transcripts for s in transcript.segments):
                put_texts(tables, entries[segment.row], segment)
        self.report(results.problems, failed=not results.transcripts)

    def report(self, problems: Sequence[str], failed: bool = False) -> None:
        if failed and problems:
            raise OratureError(self.folder.shortened("\n".join(problems[:20])))
        for problem in problems[:100]:
            self.progress.note(self.folder.shortened(problem))
