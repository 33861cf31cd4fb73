"""The phones that were heard, as an IPA chart with counts and examples to play."""

import heapq
from collections.abc import Mapping, Sequence
from html import escape
from pathlib import Path

from orature.corpus.records import Seconds, Transcript, Utterance, Word
from orature.output.page import page, play_buttons, table
from orature.phonetics.chart import BACKNESS, CHART, HEIGHTS, MANNERS, PLACES
from orature.phonetics.ipa import base_letters, split_phones

_EXAMPLES = 3
# A phone alone is too short to recognise by ear.
_CONTEXT: Seconds = 0.15


def chart_page(transcripts: Sequence[Transcript], in_ipa: Mapping[str, Sequence[str]]) -> str:
    """`in_ipa` reads the symbols that are not IPA. A sequence stands at its first phone."""
    heard: dict[str, list[tuple[Path, Word]]] = {}
    for transcript in transcripts:
        for phone in (phone for segment in transcript.segments for phone in segment.words):
            heard.setdefault(phone.text, []).append((transcript.path, phone))
    examples = {
        symbol: [
            Utterance(path, max(phone.start - _CONTEXT, 0), phone.end + _CONTEXT)
            for path, phone in heapq.nlargest(_EXAMPLES, uses, lambda use: use[1].confidence or 0)
        ]
        for symbol, uses in heard.items()
    }
    buttons = play_buttons(example for listed in examples.values() for example in listed)
    cells: dict[tuple[str, str], str] = {}
    for symbol in sorted(heard, key=lambda symbol: -len(heard[symbol])):
        cell = CHART[base_letters((in_ipa.get(symbol) or split_phones(symbol))[0])]
        entry = f"<b>{escape(symbol)}</b> <small>{len(heard[symbol])}</small> "
        entry += "".join(buttons[example] for example in examples[symbol])
        place = cell.row, cell.column
        cells[place] = f"{cells.get(place, '')}<div>{entry}</div>"
    body = (
        f"<p>{sum(map(len, heard.values()))} phones were heard, of {len(heard)} kinds. Each has its"
        " count and its clearest examples. This is a machine's guess: rare ones may be errors.</p>"
        f"<h2>Consonants</h2>{_grid(cells, MANNERS, PLACES)}"
        f"<h2>Vowels</h2>{_grid(cells, HEIGHTS, BACKNESS)}"
    )
    return page("Phone inventory", body)


def _grid(cells: Mapping[tuple[str, str], str], rows: Sequence[str], columns: Sequence[str]) -> str:
    rows = [row for row in rows if any((row, column) in cells for column in columns)]
    columns = [column for column in columns if any((row, column) in cells for row in rows)]
    lines = ([row, *(cells.get((row, column), "") for column in columns)] for row in rows)
    return table(["", *columns], lines)
