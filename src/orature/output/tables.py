"""Write the formats that can hold many recordings: TSV, JSON Lines and CTM."""

import json
from collections.abc import Sequence
from dataclasses import asdict

from orature.corpus.records import Segment, Transcript
from orature.output.layout import distinct_names


def _in_input_order(transcripts: Sequence[Transcript]) -> list[tuple[str, Segment]]:
    rows = [(str(each.path), segment) for each in transcripts for segment in each.segments]
    return sorted(rows, key=lambda row: row[1].row)


def _cell(value: str | float | None) -> str:
    if not isinstance(value, str):
        return "" if value is None else f"{value:.3f}"
    text = value.translate(str.maketrans("\t\n\r", "   "))
    # After a space, a spreadsheet sees neither a formula nor a quoted cell. Readers strip it.
    return f" {text}" if text.startswith(("=", "+", "-", "@", '"')) else text


def tsv(transcripts: Sequence[Transcript], aligned: bool) -> str:
    """A row for each utterance or, for aligned text, for each word."""
    segments = _in_input_order(transcripts)
    rows: list[tuple[str | float | None, ...]]
    if aligned:
        rows = [("path", "start", "end", "word", "speaker")]
        rows += [(path, w.start, w.end, w.text, s.speaker) for path, s in segments for w in s.words]
    else:
        rows = [("path", "start", "end", "text", "confidence", "speaker")]
        rows += [(path, s.start, s.end, s.text, s.confidence, s.speaker) for path, s in segments]
    columns = None if any(segment.speaker for _, segment in segments) else -1
    return "".join("\t".join(map(_cell, row[:columns])) + "\n" for row in rows)


def json_lines(transcripts: Sequence[Transcript], _aligned: bool) -> str:
    """An object for each utterance, with its words."""
    records = (
        {
            "path": path,
            "start": segment.start,
            "end": segment.end,
            "text": segment.text,
            "confidence": segment.confidence and round(segment.confidence, 3),
            **({"speaker": segment.speaker} if segment.speaker else {}),
            "words": [asdict(word) for word in segment.words],
        }
        for path, segment in _in_input_order(transcripts)
    )
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def ctm(transcripts: Sequence[Transcript], _aligned: bool) -> str:
    """A line for each word: recording, channel, start, duration, word and confidence."""
    lines = []
    names = distinct_names([transcript.path for transcript in transcripts])
    for transcript in transcripts:
        name = "_".join(names[transcript.path].as_posix().split())
        words = (word for segment in transcript.segments for word in segment.words)
        for word in sorted(words, key=lambda word: word.start):
            timing = f"{word.start:.3f} {word.end - word.start:.3f}"
            lines.append(f"{name} 1 {timing} {word.text} {_cell(word.confidence)}".rstrip() + "\n")
    return "".join(lines)
