"""Read the rows of any table, as people and their spreadsheets save it."""

import csv
import json
from collections.abc import Iterator, Sequence
from itertools import dropwhile
from pathlib import Path

import regex

from orature.corpus.media import folded, is_media
from orature.errors import OratureError
from orature.files import read_text

FAULT = "fault"
"""The key under which a row says what is wrong with it."""

_HEADER_WITHIN_LINES = 50
# A table may well have these twice, as for translations into several languages.
_FIRST_COUNTS = ("translation", "sentence", "client_id", "begin", "onset", "duration")
_QUOTED = regex.compile(r'"((?:[^"]|"")*)"')

Row = tuple[int, dict[str, str]]


def table_lines(path: Path, keys: Sequence[str] = ()) -> list[str]:
    """Of a workbook, the one sheet that has any of the columns `keys`."""
    if path.suffix.lower() != ".xlsx":
        return read_text(path).split("\n")
    from orature.corpus.workbook import read_sheets  # Its library is slow to import.

    sheets = read_sheets(path)
    tops = {name: folded("\t".join(lines[:_HEADER_WITHIN_LINES])) for name, lines in sheets.items()}
    names = [name for name in sheets if set(keys) & set(tops[name].split("\t"))] or [*sheets]
    if len(names) > 1:
        raise OratureError(f"{path}: has several sheets ({', '.join(names)}). Hide all but one.")
    return sheets[names[0]] if names else []


def read_rows(path: Path, columns: Sequence[str], keys: int = 1) -> Iterator[Row]:
    """Each row's number and its cells in `columns`. A header has one of the first `keys`."""
    lines = table_lines(path, columns[:keys])
    if path.suffix.lower() == ".jsonl":
        return _json_rows(path, lines, columns)
    return _delimited_rows(path, lines, columns, keys)


def read_columns(path: Path) -> list[tuple[int, list[str]]]:
    """The numbered rows of a table with any column names, from its first row of several cells."""
    lines = table_lines(path)
    sample = [line for line in lines if line.strip()][:_HEADER_WITHIN_LINES]
    in_most = (s for s in "\t|;" if sum(s in line for line in sample) > len(sample) / 2)
    try:
        rows = [row for row in _split(lines, next(in_most, ",")) if any(row[1])]
    except csv.Error as error:
        raise _unclosed(path, error) from error
    return list(dropwhile(lambda row: sum(map(bool, row[1])) < 2, rows))


def _unclosed(path: Path, error: csv.Error) -> OratureError:
    return OratureError(f"{path}: {error}. Check that every quotation mark is closed.")


def _json_rows(path: Path, lines: list[str], columns: Sequence[str]) -> Iterator[Row]:
    for number, line in enumerate(lines, 1):
        try:
            cells = json.loads(line).items() if line.strip() else None
        except (ValueError, AttributeError, RecursionError) as error:
            raise OratureError(f"{path}, line {number}: not a JSON object. Mend it.") from error
        if cells is not None:
            yield number, {key: str(v) for key, v in cells if key in columns and v is not None}


def _delimited_rows(
    path: Path, lines: list[str], columns: Sequence[str], keys: int
) -> Iterator[Row]:
    try:
        at, separator, header = _find_header(path, lines, columns, columns[:keys])
        for number, cells in _split(lines[at + 1 :], separator):
            if not any(cells) or [folded(cell) for cell in cells] == header:
                continue
            if cells[0].startswith(("#", "```")) and not any(cells[1:]) and len(header) > 1:
                continue
            padded = cells + [""] * len(header)
            row = {name: padded[header.index(name)] for name in columns if name in header}
            if any(cells[len(header) :]):
                row[FAULT] = "has more cells than the header. Remove the stray separator"
            elif len(cells) == 1 < len(header) and "path" in row and not is_media(Path(cells[0])):
                row[FAULT] = "has only one cell. If it continues the row above, join the two"
            yield at + 1 + number, row
    except csv.Error as error:
        raise _unclosed(path, error) from error


def _find_header(
    path: Path, lines: list[str], columns: Sequence[str], keys: Sequence[str]
) -> tuple[int, str, list[str]]:
    for at, line in enumerate(lines[:_HEADER_WITHIN_LINES]):
        for separator in "\t,;|":
            header = [folded(cell).strip('"') for cell in line.split(separator)]
            if not set(keys) & set(header):
                continue
            if twice := [
                name for name in columns if header.count(name) > 1 and name not in _FIRST_COUNTS
            ]:
                raise OratureError(f"{path}: has two `{twice[0]}` columns. Rename one.")
            return at, separator, header
    raise OratureError(
        f"{path}: has no header row with a `{'` or a `'.join(keys)}` column. "
        f"Name the columns that you have: {', '.join(columns)}."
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
