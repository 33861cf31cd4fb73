"""Carry the times of words over to a corrected text."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, pairwise

from rapidfuzz.distance import Indel

from orature.corpus.records import Seconds, Word


def retimed(words: Sequence[Word], text: str, start: Seconds, end: Seconds) -> tuple[Word, ...]:
    """Words that stay keep their times, and new ones share the time between by their lengths.

    With no word to go by, there are no times.
    """
    words = [word for word in words if start <= (word.start + word.end) / 2 <= end]
    new, found = text.split(), list[Word]()
    if not words:
        return ()
    old_at = new_at = 0
    for old, at, size in Indel.opcodes([word.text for word in words], new).as_matching_blocks():
        replaced, kept = words[old_at:old], words[old : old + size]
        first = replaced[0].start if replaced else found[-1].end if found else start
        last = replaced[-1].end if replaced else kept[0].start if kept else end
        found += _spread(new[new_at:at], first, last)
        found += kept
        old_at, new_at = old + size, at + size
    return _within(found, start, end)


def _spread(texts: Sequence[str], start: Seconds, end: Seconds) -> list[Word]:
    ends = [0, *accumulate(map(len, texts))]
    times = [start + (end - start) * length / max(ends[-1], 1) for length in ends]
    return [Word(text, *span) for text, span in zip(texts, pairwise(times), strict=True)]


def _within(words: Sequence[Word], start: Seconds, end: Seconds) -> tuple[Word, ...]:
    """A word with no room takes a little from the next, since a tier cannot hold it otherwise."""
    least = min(0.04, (end - start) / max(len(words), 1))
    placed: list[Word] = []
    for number, word in enumerate(words):
        latest = end - least * (len(words) - number - 1)
        first = min(max(word.start, placed[-1].end if placed else start), latest - least)
        last = min(max(word.end, first + least), latest)
        placed.append(replace(word, start=round(first, 3), end=round(last, 3)))
    return tuple(placed)
