"""Keep the database in step with the user's files, in the background."""

import hashlib
import json
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Any

from orature.corpus.check import described, length_or_problem
from orature.corpus.media import MediaFinder, is_media
from orature.corpus.read import TIER_SUFFIXES, read_corpus, tiers_in, transcripts_among
from orature.corpus.records import Corpus, Utterance
from orature.corpus.table import TABLE_SUFFIXES, read_table
from orature.corpus.tiers import TierChoice, summaries
from orature.errors import OratureError
from orature.files import identity
from orature.text.rules import Rules
from orature.web.editing import put_files
from orature.web.folder import Folder
from orature.web.records import FILE, LABEL, MACHINE, Entry
from orature.web.store import Store


class Library:
    def __init__(self, folder: Folder, store: Store) -> None:
        self._folder, self._store = folder, store
        self._reading = threading.Lock()

    def refresh(self, files: dict[str, Path]) -> bool:
        """Start to read the files if they have changed. Returns whether that is under way."""
        with self._store.reading() as tables:
            choice, read = tables.setting("choice", {}), tables.setting("read")
        state = repr((choice, [*map(identity, files.values())])).encode()
        if (digest := hashlib.sha256(state).hexdigest()) == read:
            return False
        if self._reading.acquire(blocking=False):
            threading.Thread(target=self._read, args=(files, choice, digest), daemon=True).start()
        return True

    def _read(self, files: dict[str, Path], choice: dict[str, list[str]], digest: str) -> None:
        survey: dict[str, Any] = {"error": "The folder could not be read. The terminal says why."}
        try:
            survey = self._survey(files, choice)
        finally:
            try:
                with self._store.writing() as tables:
                    tables.set("survey", survey)
                    tables.set("read", digest)
            finally:
                self._reading.release()

    def _survey(self, files: dict[str, Path], choice: dict[str, list[str]]) -> dict[str, Any]:
        tables = [files[name] for name in choice.get("tables", ()) if name in files]
        others = [file for file in files.values() if file.suffix.lower() not in TABLE_SUFFIXES]
        corpus, labels, error = Corpus(), [], ""
        try:
            sources = transcripts_among(self._folder.root, others if tables else [*files.values()])
            labels = [*self._labels(sources + tables)]
            if sources + tables:
                corpus = read_corpus(sources + tables, TierChoice(choice.get("tiers", ())))
        except OratureError as fault:
            error = "" if labels else str(fault)
        media = {name: file for name, file in files.items() if is_media(file)}
        inside = set(media.values())
        outside = {
            u.path
            for u in corpus.utterances
            if not self._folder.holds(u.path)
            if u.path not in inside
        }
        corpus.utterances = [u for u in corpus.utterances if u.path not in outside]
        corpus.problems += [f"{path.name}: is outside the folder. Copy it in." for path in outside]
        with self._store.writing() as store:
            entries = [*map(self._entry, corpus.utterances), *labels]
            put_files(store, [entry for entry in entries if entry.recording in media])
            known = store.setting("lengths", {})
        lengths = {
            identity(file): known.get(identity(file)) or length_or_problem(file) for file in inside
        }
        with self._store.writing() as store:
            store.set("lengths", lengths)
        by_path = {file: lengths.get(identity(file), 0) for file in inside}
        tiered = [file for file in files.values() if file.suffix.lower() in TIER_SUFFIXES]
        return {
            "error": error,
            "tiers": [*map(vars, summaries(tiers_in(tiered)))],
            "seconds": {name: by_path[file] for name, file in media.items()},
            "check": asdict(described(corpus, Rules(), by_path)),
        }

    def _entry(self, utterance: Utterance) -> Entry:
        facts = utterance.start, utterance.end, utterance.text, utterance.speaker
        return Entry(
            self._folder.name_of(utterance.path),
            *facts,
            origin=MACHINE if utterance.unchecked else FILE,
            translation=utterance.translation,
            word_languages=utterance.word_languages,
            overlapped=utterance.overlapped,
            source=json.dumps([*facts, utterance.translation, utterance.unchecked]),
        )

    def _labels(self, sources: list[Path]) -> Iterator[Entry]:
        for table in (path for path in sources if path.suffix.lower() in TABLE_SUFFIXES):
            with suppress(OratureError):  # Reading it for its text gives the message.
                for row in read_table(table, MediaFinder(), need_text=False).utterances:
                    facts = row.start, row.end, row.topic, row.speaker, LABEL
                    if row.topic:
                        name = self._folder.name_of(row.path)
                        yield Entry(name, *facts, origin=FILE, source=json.dumps(facts))
