"""From a recogniser's posteriors to a string of timed phones."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from orature.batch.timing import frame_times, word_times
from orature.corpus.records import Segment, Word
from orature.decoding.ctc import BLANK
from orature.encoder.frames import Features, Frames
from orature.encoder.listen import Encoded
from orature.phone_recognition.models import Recogniser

# In a new language, doubt is spread over several phones, and the blank would beat each of them.
_BLANK_SHARE = 0.7


@dataclass(frozen=True)
class Phone:
    symbol: str
    first: int
    after: int
    """It was heard from frame `first` up to this one."""
    confidence: float


class Reader:
    """Picks first a class of units, such as all kinds of t, and then the symbol within it.

    `classes` and `symbols` each have an entry for every phone of the recogniser.
    """

    def __init__(self, recogniser: Recogniser, classes: Sequence[str], symbols: Sequence[str]):
        self._head = recogniser.head
        self._to_class = _membership(classes)
        self._to_symbol = _membership(symbols)
        self._symbols = ["", *dict.fromkeys(symbols)]
        self._within = (self._to_class.T @ self._to_symbol) > 0

    def read(self, frames: Frames) -> list[Phone]:
        chances = np.exp(self._head.log_probs(frames))
        of_classes = chances @ self._to_class
        of_classes[:, BLANK] *= _BLANK_SHARE
        best = of_classes.argmax(1)
        firsts = np.flatnonzero(np.diff(best, prepend=-1))
        afters, classes = np.append(firsts[1:], len(best)), best[firsts]
        of_symbols = np.add.reduceat(chances, firsts) @ self._to_symbol
        symbols = (of_symbols * self._within[classes]).argmax(1)
        peaks = np.maximum.reduceat(of_classes.max(1), firsts)
        found = zip(*(part.tolist() for part in (symbols, firsts, afters, peaks)), strict=True)
        return [Phone(self._symbols[symbol], *rest) for symbol, *rest in found if symbol != BLANK]


def _membership(names: Sequence[str]) -> Features:
    """A row for each unit and a column for each distinct name. Word boundaries count as blanks."""
    columns = {name: column for column, name in enumerate(dict.fromkeys(names), 1)}
    chosen = [BLANK, BLANK, *(columns[name] for name in names)]
    return np.eye(len(columns) + 1, dtype=np.float32)[chosen]


def as_segment(phones: Sequence[Phone], window: Encoded) -> Segment:
    if not phones:
        return Segment.of((), window.start, window.end)
    frames = np.array([(phone.first, phone.after) for phone in phones])
    times = frame_times(window.start, len(window.frames))
    spans = word_times(frames, np.arange(len(phones) + 1), times, window.end)
    words = (
        Word(phone.symbol, *span, round(phone.confidence, 3))
        for phone, span in zip(phones, spans, strict=True)
    )
    return Segment.of(tuple(words), window.start, window.end)
