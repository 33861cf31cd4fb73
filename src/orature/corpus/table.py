"""Read tables with a row for each utterance: TSV, CSV and JSON Lines."""

import math
from pathlib import Path

from orature.corpus.drafts import is_unchecked
from orature.corpus.media import MediaFinder, absolute, local
from orature.corpus.records import MACHINE, Corpus, Seconds, Utterance
from orature.corpus.rows import FAULT, read_rows
from orature.errors import OratureError

TABLE_SUFFIXES = (".tsv", ".csv", ".jsonl", ".xlsx")

_COLUMNS = (
    "path",
    "start",
    "end",
    "speaker",
    "text",
    "topic",
    MACHINE,
    "translation",
    "word_languages",
    "client_id",
    "sentence",
    "begin",
    "onset",
    "duration",
)


def read_table(path: Path, finder: MediaFinder, need_text: bool, or_phones: bool = False) -> Corpus:
    """The table's utterances in its own order, and a message for each row that makes no sense."""
    corpus = Corpus()
    columns = ("phones", *_COLUMNS) if or_phones else _COLUMNS
    for number, row in read_rows(path, columns, keys=1 + or_phones):
        source = f"{path}, line {number}"
        if "client_id" in row and "sentence" in row:  # Common Voice
            row = {"speaker": row["client_id"], "text": row["sentence"]} | row
        if need_text and "text" not in row:
            raise OratureError(f"{path}: has no `text` column. Name the transcript's column so.")
        try:
            corpus.utterances.append(_utterance(row, path, finder, source))
        except ValueError as error:
            corpus.problems.append(f"{source}: {error}.")
    return corpus


def _utterance(row: dict[str, str], table: Path, finder: MediaFinder, source: str) -> Utterance:
    if FAULT in row:
        raise ValueError(row[FAULT])
    speaker, topic = row.get("speaker", ""), row.get("topic", "")
    if "phones" in row and "path" not in row:
        return Utterance(table, speaker=speaker, source=source, topic=topic, phones=row["phones"])
    if not row.get("path"):
        raise ValueError("has no path. Name the recording in each row")
    first = next((row[name] for name in ("start", "begin", "onset") if name in row), "")
    start, end = checked_span(first, row.get("end", ""))
    if first and "end" not in row and (length := _seconds(row.get("duration", ""))):
        end = round(start + length, 6)
    in_clips = "client_id" in row and (table.parent / "clips").is_dir()
    media = finder.spelled(absolute(table.parent / ("clips" * in_clips) / local(row["path"])))
    text = " ".join(row.get("text", "").split())
    return Utterance(
        media,
        start,
        end,
        text,
        speaker,
        source=source,
        topic=topic,
        unchecked=is_unchecked(text, row.get(MACHINE, "")),
        translation=row.get("translation", ""),
        word_languages=row.get("word_languages", ""),
    )


def checked_span(first: str, last: str) -> tuple[Seconds, Seconds | None]:
    start, end = _seconds(first) or 0.0, _seconds(last)
    if end is not None and end <= start:
        raise ValueError(f"ends at {end} s but starts at {start} s. Correct the times")
    return start, end


def _seconds(cell: str) -> Seconds | None:
    if not cell:
        return None
    try:
        parts = [float(part) for part in cell.replace(",", ".").split(":")]
    except ValueError:
        parts = []
    if not 1 <= len(parts) <= 3 or not all(0 <= part < math.inf for part in parts):
        raise ValueError(f"“{cell}” is not a time. Write seconds (83.5) or h:mm:ss (0:01:23.5)")
    return float(sum(part * 60**power for power, part in enumerate(reversed(parts))))
