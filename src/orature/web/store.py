"""The workbench's database. A person's work is on the disk when a call returns."""

import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import fields, replace
from pathlib import Path
from typing import Any

from orature.corpus.records import Word
from orature.errors import OratureError
from orature.web.records import Entry

FORMAT_VERSION = 1

_COLUMNS = [field.name for field in fields(Entry) if field.name != "id"]
_FLAGS = ("overlapped", "queued", "deleted")
_SCHEMA = """
CREATE TABLE entries (
    id INTEGER PRIMARY KEY AUTOINCREMENT, recording TEXT, start REAL, end REAL, text TEXT,
    speaker TEXT, layer TEXT, origin TEXT, words TEXT, language TEXT, confidence REAL,
    translation TEXT, word_languages TEXT, overlapped INTEGER, queued INTEGER, deleted INTEGER,
    source TEXT, version INTEGER
);
CREATE INDEX by_recording ON entries (recording, layer);
CREATE TABLE history (
    edit INTEGER, entry INTEGER, time TEXT DEFAULT CURRENT_TIMESTAMP, before TEXT, after TEXT
);
CREATE INDEX by_edit ON history (edit);
CREATE INDEX by_entry ON history (entry);
CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT)
"""


class Tables:
    """The database within one transaction."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self.run = connection.execute

    def entries(self, condition: str = "1", *values: object) -> list[Entry]:
        """In order of time. `condition` is our own SQL, and `values` may be anybody's."""
        query = f"SELECT * FROM entries WHERE {condition} ORDER BY recording, start, id"
        return [entry_of(dict(row)) for row in self.run(query, values)]

    def of(self, recording: str, layer: str) -> list[Entry]:
        """Deleted ones too."""
        return self.entries("recording = ? AND layer = ?", recording, layer)

    def put(self, entry: Entry) -> Entry:
        row = fields_of(entry)
        values = [
            entry.id or None,
            *(json.dumps(row[c]) if c == "words" else row[c] for c in _COLUMNS),
        ]
        query = (
            f"REPLACE INTO entries (id, {', '.join(_COLUMNS)}) VALUES (?{', ?' * len(_COLUMNS)})"
        )
        return replace(entry, id=self.run(query, values).lastrowid or 0)

    def retire(self, entries: Iterable[Entry]) -> None:
        """They stay for now, since a person may be typing in one."""
        for entry in entries:
            self.run("UPDATE entries SET deleted = 1, queued = 0 WHERE id = ?", (entry.id,))

    def setting(self, name: str, default: Any = None) -> Any:
        row = self.run("SELECT value FROM settings WHERE name = ?", (name,)).fetchone()
        return json.loads(row[0]) if row else default

    def set(self, name: str, value: object) -> None:
        self.run("REPLACE INTO settings VALUES (?, ?)", (name, json.dumps(value)))


class Store:
    def __init__(self, folder: Path) -> None:
        folder.mkdir(exist_ok=True)
        self._file = folder / "workbench.sqlite"
        with self.writing() as tables:
            version = tables.run("PRAGMA user_version").fetchone()[0]
            if version > FORMAT_VERSION:
                raise OratureError(
                    f"{self._file}: made by a newer Orature (format {version}; this one reads up "
                    f"to {FORMAT_VERSION}). Upgrade Orature."
                )
            if not version:
                for statement in [*_SCHEMA.split(";"), f"PRAGMA user_version = {FORMAT_VERSION}"]:
                    tables.run(statement)

    @contextmanager
    def reading(self, begin: str = "BEGIN") -> Iterator[Tables]:
        # SQLite's default journal, since its faster one does not work on network drives.
        try:
            with closing(sqlite3.connect(self._file, 60, isolation_level=None)) as connection:
                connection.row_factory = sqlite3.Row
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA trusted_schema = OFF")
                connection.execute(begin)
                yield Tables(connection)
                connection.execute("COMMIT")
        except sqlite3.DatabaseError as error:
            raise OratureError(
                f"{self._file}: {error}. Check that the disk has room, and can be written to."
            ) from error

    @contextmanager
    def writing(self) -> Iterator[Tables]:
        with self.reading("BEGIN IMMEDIATE") as tables:
            yield tables


def fields_of(entry: Entry) -> dict[str, Any]:
    return vars(entry) | {"words": [*map(vars, entry.words)], "checked": entry.is_checked}


def entry_of(row: dict[str, Any]) -> Entry:
    words = json.loads(row["words"]) if isinstance(row["words"], str) else row["words"]
    row.pop("checked", None)
    row |= {name: bool(row[name]) for name in _FLAGS}
    row["words"] = tuple(Word(**word) for word in words)
    return Entry(**row)
