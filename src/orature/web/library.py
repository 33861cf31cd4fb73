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
from orature.corpus.drafts import uncorrected_results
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
from orature.web.moves import follow_moves
from orature.web.records import FILE, LABEL, MACHINE, Entry
from orature.web.store import Store


class Library:
    def __init__(self, folder: Folder, store: Store) -> None:
        self._folder, self._store = folder, store
        self._reading = threading.Lock()

    def refresh(self, files: dict[str, Path], wait: bool = False) -> bool:
        """Read the files if they have changed. Returns whether that is still under way."""
        with self._store.reading() as tables:
            choice, read = tables.setting("choice", {}), tables.setting("read")
        state = repr((choice, [*map(identity, files.values())])).encode()
        if (digest := hashlib.sha256(state).hexdigest()) == read:
            return False
        if self._reading.acquire(blocking=False):
            reader = threading.Thread(target=self._read, args=(files, choice, digest), daemon=True)
            reader.run() if wait else reader.start()
        return not wait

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
        media = {name: file for name, file in files.items() if is_media(file)}
        tiers = tiers_in(file for file in files.values() if file.suffix.lower() in TIER_SUFFIXES)
        corpus, labels, error = self._corpus(files, choice)
        guessed = {each for own in tiers.values() for each in uncorrected_results(own)}
        entries = [self._entry(u, (u.path, u.span, u.text) in guessed) for u in corpus.utterances]
        with self._store.writing() as tables:
            corpus.problems += follow_moves(tables, media)
            if not error:
                put_files(tables, [e for e in (*entries, *labels) if e.recording in media])
        lengths, short = self._lengths(media), self._folder.shortened
        report = described(corpus, Rules(), lengths)
        report.problems, report.overlaps = (
            [*map(short, report.problems)],
            [*map(short, report.overlaps)],
        )
        report.rare_symbols = {sign: short(place) for sign, place in report.rare_symbols.items()}
        return {
            "error": short(error),
            "tiers": [*map(vars, summaries(tiers))],
            "seconds": {name: lengths[file] for name, file in media.items()},
            "check": asdict(report),
        }

    def _corpus(
        self, files: dict[str, Path], choice: dict[str, list[str]]
    ) -> tuple[Corpus, list[Entry], str]:
        """Its utterances, its topics' labels, and why it cannot be read if it cannot."""
        tables = [files[name] for name in choice.get("tables", ()) if name in files]
        others = [f for f in files.values() if not choice or f.suffix.lower() not in TABLE_SUFFIXES]
        corpus, labels = Corpus(), []
        try:
            sources = transcripts_among(self._folder.root, others) + tables
            labels = [*self._labels(sources)]
            if sources:
                corpus = read_corpus(sources, TierChoice(choice.get("tiers", ())))
        except OratureError as fault:
            only_labels = labels and all(s.suffix.lower() in TABLE_SUFFIXES for s in sources)
            return corpus, labels, "" if only_labels else str(fault)
        unlisted = {u.path for u in corpus.utterances} - set(files.values())
        outside = {path for path in unlisted if not self._folder.holds(path)}
        corpus.utterances = [u for u in corpus.utterances if u.path not in outside]
        corpus.problems += [f"{path.name}: is outside the folder. Copy it in." for path in outside]
        return corpus, labels, ""

    def _lengths(self, media: dict[str, Path]) -> dict[Path, float | str]:
        with self._store.reading() as tables:
            known = tables.setting("lengths", {})
        keys = {file: identity(file) for file in media.values()}
        lengths = {file: known.get(key) or length_or_problem(file) for file, key in keys.items()}
        with self._store.writing() as tables:
            tables.set("lengths", {keys[file]: length for file, length in lengths.items()})
        return lengths

    def _entry(self, utterance: Utterance, guessed: bool) -> Entry:
        facts = utterance.start, utterance.end, utterance.text
        draft = guessed or utterance.unchecked or not utterance.text
        return Entry(
            self._folder.name_of(utterance.path),
            *facts,
            speaker=utterance.speaker.strip(),
            origin=MACHINE if draft else FILE,
            translation=utterance.translation,
            word_languages=utterance.word_languages,
            overlapped=utterance.overlapped,
            source=json.dumps([*facts, draft]),
        )

    def _labels(self, sources: list[Path]) -> Iterator[Entry]:
        for table in (path for path in sources if path.suffix.lower() in TABLE_SUFFIXES):
            with suppress(OratureError):  # Reading it for its text gives the message.
                for row in read_table(table, MediaFinder(), need_text=False).utterances:
                    facts = row.start, row.end, row.topic, row.speaker, LABEL
                    if row.topic:
                        name = self._folder.name_of(row.path)
                        yield Entry(name, *facts, origin=FILE, source=json.dumps(facts))
