"""Let corrections follow a recording that is renamed, or moved within the folder."""

import hashlib
import os
from pathlib import Path

from orature.web.records import PERSON, SHAPED
from orature.web.store import Tables

_SAMPLE_BYTES = 2**16


def remember(tables: Tables, name: str, file: Path) -> None:
    tables.set(f"print {name}", _print_of(file))


def follow_moves(tables: Tables, media: dict[str, Path]) -> list[str]:
    """Returns a message for each recording whose corrections have nowhere to go."""
    query = "SELECT recording, count(*) FROM entries WHERE origin IN (?, ?) GROUP BY recording"
    corrected = dict(map(tuple, tables.run(query, (PERSON, SHAPED))))
    messages = []
    for name in corrected.keys() - media.keys():
        known = tables.setting(f"print {name}", [None])
        free = (
            new for new in media if new not in corrected and os.path.getsize(media[new]) == known[0]
        )
        if new := next((new for new in free if _print_of(media[new]) == known), None):
            tables.run("DELETE FROM entries WHERE recording = ?", (new,))
            tables.run("UPDATE entries SET recording = ? WHERE recording = ?", (new, name))
            tables.set(f"print {new}", known)
            corrected[new] = corrected[name]
        else:
            messages.append(
                f"{name}: is gone. Its {corrected[name]} corrections return when it does."
            )
    return messages


def _print_of(file: Path) -> list[object]:
    size = file.stat().st_size
    with file.open("rb") as content:
        content.seek(size // 2)
        return [size, hashlib.sha256(content.read(_SAMPLE_BYTES)).hexdigest()]
