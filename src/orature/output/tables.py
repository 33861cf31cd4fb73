"""Write the formats that can hold many recordings: TSV, JSON Lines and CTM."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path

from orature.corpus.records import (
    ALIGNED,
    MACHINE,
    TOPICS,
    WORDS,
    Kind,
    Segment,
    Transcript,
    Word,
)
from orature.errors import OratureError
from orature.files import PathLike, refuse_existing
from orature.output.layout import distinct_names

_TOPICS_LISTED = 5
_LANGUAGE_COLUMNS = ("language", "word_languages")


def _in_input_order(transcripts: Sequence[Transcript]) -> list[tuple[str, Segment]]:
    rows = [(str(each.path), segment) for each in transcripts for segment in each.segments]
    return sorted(rows, key=lambda row: row[1].row)


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.3f}"
    text = value.translate(str.maketrans("\t\n\r", "   "))
    # After a space, a spreadsheet sees neither a formula nor a quoted cell. Readers strip it.
    return f" {text}" if text.startswith(("=", "+", "-", "@", '"')) else text


def check_table(path: PathLike, force: bool, inputs: Sequence[Path]) -> None:
    """Refuse a name under which a table cannot be written, before the work starts."""
    file = Path(path)
    if file.suffix.lower() != ".tsv":
        raise OratureError(f"{file}: the result is a table. Give a name that ends in .tsv.")
    if file.resolve() in map(Path.resolve, inputs):
        raise OratureError(f"{file}: is one of the inputs. Give another name for -o.")
    refuse_existing(file, force)


def tab_separated(rows: Iterable[Iterable[str | float | None]]) -> str:
    return "".join("\t".join(map(_cell, row)) + "\n" for row in rows)


def _fields(item: Segment | Word, kind: Kind) -> dict[str, str | float | None]:
    """By the kind's own names for an item's text and confidence."""
    text, confidence = item.text, item.confidence and round(item.confidence, 3)
    values: dict[str, str | float | None] = {
        "start": item.start,
        "end": item.end,
        kind.measure: confidence,
    }
    values |= {MACHINE: item.mark} if isinstance(item, Segment) else {}
    return {column: values.get(column, text) for column in kind.columns}


def _topic_cells(segment: Segment) -> tuple[str, str]:
    ranking = (f"{topic} {chance:.3f}" for topic, chance in segment.ranking[:_TOPICS_LISTED])
    keywords = (f"{word.text} {word.start:.2f}-{word.end:.2f}" for word in segment.words)
    return "; ".join(ranking), "; ".join(keywords)


def tsv(transcripts: Sequence[Transcript]) -> str:
    """A row for each segment or, for aligned text, for each word."""
    segments, kind = _in_input_order(transcripts), transcripts[0].kind
    extra = ("ranking", "keywords") if kind == TOPICS else ()
    known = ["speaker"] if any(segment.speaker for _, segment in segments) else []
    known += [name for name in _LANGUAGE_COLUMNS if any(getattr(s, name) for _, s in segments)]
    rows: list[tuple[str | float | None, ...]] = [("path", *kind.columns, *extra, *known)]
    for path, segment in segments:
        items: Sequence[Segment | Word] = segment.words if kind == ALIGNED else [segment]
        last = (
            *(_topic_cells(segment) if extra else ()),
            *(getattr(segment, name) for name in known),
        )
        rows += [(path, *_fields(item, kind).values(), *last) for item in items]
    return tab_separated(rows)


def _word(word: Word) -> dict[str, object]:
    return {name: value for name, value in vars(word).items() if value or name != "language"}


def json_lines(transcripts: Sequence[Transcript]) -> str:
    """An object for each segment, with its words."""
    kind = WORDS if transcripts[0].kind == ALIGNED else transcripts[0].kind
    records = (
        {
            "path": path,
            **_fields(segment, kind),
            **({"ranking": dict(segment.ranking)} if segment.ranking else {}),
            **{
                name: v for name in ("speaker", *_LANGUAGE_COLUMNS) if (v := getattr(segment, name))
            },
            **({f"{kind.words}s": [*map(_word, segment.words)]} if kind.words else {}),
        }
        for path, segment in _in_input_order(transcripts)
    )
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def ctm(transcripts: Sequence[Transcript]) -> str:
    """A line for each word: recording, channel, start, duration, word and confidence."""
    lines = []
    names = distinct_names([transcript.path for transcript in transcripts])
    for transcript in transcripts:
        name = "_".join(names[transcript.path].as_posix().split())
        words: list[Segment | Word] = [w for segment in transcript.segments for w in segment.words]
        words += [] if transcript.kind.words else transcript.segments
        for word in sorted(words, key=lambda word: word.start):
            timing = f"{word.start:.3f} {word.end - word.start:.3f}"
            text = "_".join(word.text.split())
            lines.append(f"{name} 1 {timing} {text} {_cell(word.confidence)}".rstrip() + "\n")
    return "".join(lines)
