"""Read tables with a row for each utterance: TSV, CSV and JSON Lines."""

import csv
import json
import math
from collections.abc import Iterator
from pathlib import Path

import regex

from orature.corpus.media import MediaFinder, absolute, folded, is_media
from orature.corpus.records import Corpus, Seconds, Utterance
from orature.errors import OratureError
from orature.files import read_text

TABLE_SUFFIXES = (".tsv", ".csv", ".jsonl")

_COLUMNS = ("path", "start", "end", "speaker", "text")
_FAULT = "fault"
_HEADER_WITHIN_LINES = 50
_QUOTED = regex.compile(r'"((?:[^"]|"")*)"')

Row = tuple[int, dict[str, str]]


def read_table(path: Path, finder: MediaFinder, need_text: bool) -> Corpus:
    """The table's utterances in its own order, and a message for each row that makes no sense."""
    corpus = Corpus()
    lines = read_text(path).split("\n")
    rows = _json_rows if path.suffix.lower() == ".jsonl" else _delimited_rows
    for number, row in rows(path, lines):
        source = f"{path}, line {number}"
        if need_text and "text" not in row:
            raise OratureError(f"{path}: has no `text` column. Name the transcript's column so.")
        try:
            corpus.utterances.append(_utterance(row, path.parent, finder, source))
        except ValueError as error:
            corpus.problems.append(f"{source}: {error}.")
    return corpus


def _utterance(row: dict[str, str], folder: Path, finder: MediaFinder, source: str) -> Utterance:
    if _FAULT in row:
        raise ValueError(row[_FAULT])
    if not row.get("path"):
        raise ValueError("has no path. Name the recording in each row")
    start, end = _seconds(row.get("start", "")) or 0.0, _seconds(row.get("end", ""))
    if end is not None and end <= start:
        raise ValueError(f"ends at {end} s but starts at {start} s. Correct the times")
    media = finder.spelled(absolute(folder / row["path"].replace("\\", "/")))
    text = " ".join(row.get("text", "").split())
    return Utterance(media, start, end, text, row.get("speaker", ""), source=source)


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


def _json_rows(path: Path, lines: list[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        try:
            cells = json.loads(line).items() if line.strip() else None
        except (ValueError, AttributeError, RecursionError) as error:
            raise OratureError(f"{path}, line {number}: not a JSON object. Mend it.") from error
        if cells is not None:
            yield number, {key: str(v) for key, v in cells if key in _COLUMNS and v is not None}


def _delimited_rows(path: Path, lines: list[str]) -> Iterator[Row]:
    try:
        at, separator, header = _find_header(path, lines)
        for number, cells in _split(lines[at + 1 :], separator):
            if not any(cells) or [folded(cell) for cell in cells] == header:
                continue
            if cells[0].startswith(("#", "```")) and not any(cells[1:]) and len(header) > 1:
                continue
            padded = cells + [""] * len(header)
            row = {name: padded[header.index(name)] for name in _COLUMNS if name in header}
            if any(cells[len(header) :]):
                row[_FAULT] = "has more cells than the header. Remove the stray separator"
            elif len(cells) == 1 < len(header) and not is_media(Path(cells[0])):
                row[_FAULT] = "has only one cell. If it continues the row above, join the two"
            yield at + 1 + number, row
    except csv.Error as error:
        raise OratureError(
            f"{path}: {error}. Check that every quotation mark is closed."
        ) from error


def _find_header(path: Path, lines: list[str]) -> tuple[int, str, list[str]]:
    for at, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for separator in "\t,;|":
            header = [folded(cell).strip('"') for cell in line.split(separator)]
            if "path" not in header:
                continue
            if twice := [name for name in _COLUMNS if header.count(name) > 1]:
                raise OratureError(f"{path}: has two `{twice[0]}` columns. Rename one.")
            return at, separator, header
    raise OratureError(
        f"{path}: has no header row with a `path` column. "
        "Name the columns path and text, and start, end and speaker if you have them."
    )


def _split(lines: list[str], separator: str) -> Iterator[tuple[int, list[str]]]:
    if separator == "\t":
        # Speech corpora leave quotation marks unescaped, so only a wholly quoted cell is unwrapped.
        for number, line in enumerate(lines, 1):
            cells = [(cell.strip(), _QUOTED.fullmatch(cell.strip())) for cell in line.split("\t")]
            yield number, [quoted[1].replace('""', '"') if quoted else c for c, quoted in cells]
        return
    ended = (line.rstrip() + "\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    for row in reader:
        yield reader.line_num, [cell.strip() for cell in row]
