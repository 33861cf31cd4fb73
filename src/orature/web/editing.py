"""How entries change: a person's work outranks a file's, and both outrank a machine's."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from orature.batch.retiming import retimed
from orature.corpus.records import OTHER, Seconds, Segment
from orature.corpus.tiers import OVERLAP_TOLERANCE
from orature.corpus.timeline import Timeline
from orature.errors import OratureError
from orature.web.records import FILE, LABEL, MACHINE, PERSON, SHAPED, SPEECH, Entry
from orature.web.store import Tables, entry_of, fields_of

_FROM_FILES = ("speaker", "translation", "word_languages", "overlapped")


@dataclass(frozen=True)
class Change:
    """What a person wants an entry to be. `version` is the one that they saw."""

    recording: str
    start: Seconds
    end: Seconds | None
    text: str
    speaker: str = ""
    layer: str = SPEECH
    deleted: bool = False
    checked: bool = True
    id: int = 0
    version: int = 0


class ConflictError(OratureError):
    def __init__(self, current: Entry) -> None:
        super().__init__("This was changed in another tab.")
        self.current = current


def edit(tables: Tables, changes: Sequence[Change]) -> tuple[int, list[Entry]]:
    """All of them or none. Returns the edit's number, and the entries as saved."""
    olds = [_seen(tables, change) for change in changes]
    # When utterances are split or joined, each takes the words that fall within it.
    words = sorted((word for old in olds for word in old.words), key=lambda word: word.start)
    pairs = []
    for old, change in zip(olds, changes, strict=True):
        start, end, text = change.start, change.end, " ".join(change.text.split())
        if not 0 <= start < (float("inf") if end is None else end) or (end or 0) > 1e7:
            raise OratureError("An utterance must end after it starts.")
        own = words if len(changes) > 1 else old.words
        own = [replace(word, confidence=None) for word in own] if change.checked else own
        new = replace(
            old,
            start=start,
            end=end,
            text=text,
            speaker=change.speaker.strip(),
            deleted=change.deleted,
            origin=PERSON if change.checked or change.deleted else SHAPED,
            words=retimed(own, text, start, end or max((w.end for w in own), default=0)),
            confidence=None,
            language="" if text else old.language,
            translation=old.translation if len(changes) == 1 else "",
            word_languages=old.word_languages if text == old.text else "",
            overlapped=any(each.overlapped for each in olds),
        )
        pairs.append((old, new))
    return _recorded(tables, pairs)


def undo(tables: Tables, number: int) -> tuple[int, list[Entry]]:
    """It is an edit itself, so nothing leaves the history."""
    pairs = []
    for row in tables.run("SELECT before, after FROM history WHERE edit = ?", (number,)).fetchall():
        before, after = (entry_of(json.loads(state)) for state in row)
        now = next(iter(tables.entries("id = ?", after.id)), replace(after, deleted=True))
        if _content(now) != _content(after):
            raise ConflictError(now)
        pairs.append((now, replace(before, id=now.id, recording=now.recording, queued=now.queued)))
    return _recorded(tables, pairs)


def history(tables: Tables, entry: int) -> list[dict[str, object]]:
    """The states that an entry has had before each edit, newest first."""
    rows = tables.run(
        "SELECT time, before FROM history WHERE entry = ? ORDER BY edit DESC", (entry,)
    )
    return [json.loads(before) | {"until": time} for time, before in rows]


def put_drafts(
    tables: Tables, recording: str, segments: Sequence[Segment], layer: str, queued: bool = False
) -> None:
    """Replace a machine's entries. Those for review replace only what they overlap."""
    old = tables.of(recording, layer)
    drafts = [e for e in old if e.origin == MACHINE and not (e.deleted or e.awaits_text)]
    live = (e for e in old if not e.deleted and (e.is_checked or e.queued or e.awaits_text))
    kept = [*live, *(e for e in old if e.origin == PERSON and e.deleted)]
    taken = Timeline(entry.span for entry in kept)
    new = [*taken.outside(segments)] if layer == SPEECH else segments
    new = [segment for segment in new if segment.text or segment.language == OTHER]
    fresh = Timeline((segment.start, segment.end) for segment in new)
    tables.retire(e for e in drafts if not e.queued and (not queued or fresh.shared(*e.span)))
    for segment in new:
        tables.put(Entry.heard(recording, segment, layer, queued))


def put_files(tables: Tables, wanted: Sequence[Entry]) -> None:
    """Bring the entries from the user's files up to date."""
    present = {(e.recording, e.source): e for e in tables.entries("source != ''")}
    sources = {(entry.recording, entry.source): entry for entry in wanted}
    untouched = {key: e for key, e in present.items() if e.origin in (FILE, MACHINE)}
    tables.retire(entry for key, entry in untouched.items() if key not in sources)
    own: dict[str, list[Entry]] = {}
    for entry in tables.entries(
        "origin IN (?, ?) OR (source = '' AND NOT deleted)", PERSON, SHAPED
    ):
        own.setdefault(entry.recording, []).append(entry)
    said = {_said(entry) for entries in own.values() for entry in entries if entry.is_checked}
    taken = {name: Timeline(e.span for e in own[name] if e.layer == SPEECH) for name in own}
    for key, entry in sources.items():
        old, near = present.get(key), taken.get(entry.recording)
        if old and key not in untouched:
            continue
        if old and not old.deleted:
            facts = {name: getattr(entry, name) for name in _FROM_FILES}
            if (new := replace(old, **facts)) != old:
                tables.put(new)
        # An export that is put into the folder repeats what is here, or what was.
        elif _said(entry) in said:
            tables.put(replace(entry, id=old.id if old else 0, origin=PERSON, deleted=True))
        elif entry.is_checked or not (entry.text and near and near.shared(*entry.span)):
            saved = tables.put(replace(entry, id=old.id if old else 0))
            if near:
                _clear_drafts(tables, saved)


def put_texts(tables: Tables, entry: Entry, segment: Segment) -> None:
    """Give an entry a machine's words, unless a person has changed it meanwhile."""
    for same in tables.entries("id = ? AND version = ?", entry.id, entry.version):
        heard = replace(same, text=segment.text, language=segment.language)
        tables.put(replace(same if same.is_checked else heard, words=segment.words))


def _seen(tables: Tables, change: Change) -> Entry:
    if not change.id:
        labels = tables.of(change.recording, LABEL) if change.layer == LABEL else []
        if rival := next((label for label in labels if not label.deleted), None):
            raise ConflictError(rival)
        return Entry(change.recording, change.start, change.end, layer=change.layer, deleted=True)
    found = tables.entries("id = ? AND recording = ?", change.id, change.recording)
    if not found:
        return _seen(tables, replace(change, id=0))
    if found[0].version != change.version:
        raise ConflictError(found[0])
    return found[0]


def _recorded(tables: Tables, pairs: Sequence[tuple[Entry, Entry]]) -> tuple[int, list[Entry]]:
    number = tables.run("SELECT coalesce(max(edit), 0) + 1 FROM history").fetchone()[0]
    saved = [tables.put(replace(new, id=old.id, version=old.version + 1)) for old, new in pairs]
    for (old, _), new in zip(pairs, saved, strict=True):
        states = (json.dumps(fields_of(state)) for state in (old, new))
        query = "INSERT INTO history (edit, entry, before, after) VALUES (?, ?, ?, ?)"
        tables.run(query, (number, new.id, *states))
        if old.id and old.deleted and not new.deleted:
            _clear_drafts(tables, new)
    return number, saved


def _clear_drafts(tables: Tables, entry: Entry) -> None:
    """Those that would say the same speech twice."""
    start, end = entry.span
    tables.run(
        "UPDATE entries SET deleted = 1, queued = 0 WHERE recording = ? AND layer = ? "
        "AND origin = ? AND source = '' AND id != ? AND min(end, ?) - max(start, ?) > ?",
        (entry.recording, entry.layer, MACHINE, entry.id, end, start, 2 * OVERLAP_TOLERANCE),
    )


def _said(entry: Entry) -> tuple[object, ...]:
    return entry.recording, entry.layer, round(entry.start, 3), entry.text


def _content(entry: Entry) -> tuple[object, ...]:
    return entry.span, entry.text, entry.speaker, entry.deleted
