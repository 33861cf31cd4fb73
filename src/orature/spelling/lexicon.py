"""Read a pronunciation lexicon, and find which letters spell each of its phones."""

import math
import unicodedata
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import regex

from orature.corpus.rows import table_lines
from orature.errors import OratureError
from orature.spelling.tokens import joined
from orature.text.rules import Rules

Entry = tuple[str, tuple[str, ...]]

_ROUNDS = 4
_LONGEST_ENTRY = 100
_CELL_SEPARATOR = regex.compile(r"[\t,;]")
_PROBABILITY = regex.compile(r"\d*\.\d+")
_HEADER_WORDS = ("word", "words", "orthography", "spelling")


def read_lexicon(path: Path, rules: Rules) -> list[Entry]:
    """Each line holds a word and then its phones, separated by spaces."""
    entries: list[Entry] = []
    lines = [unicodedata.normalize("NFC", line) for line in table_lines(path)]
    in_cells = [bool(_CELL_SEPARATOR.search(line)) for line in lines]
    # Where lines are cut into cells, those above the first such line are a title.
    first = in_cells.index(True) if sum(in_cells) >= sum(map(bool, lines)) / 2 > 0 else 0
    for number, line in enumerate(lines[first:], first + 1):
        fields = _fields(line)
        if not fields or line.lstrip().startswith(("#", ";;;", "<", "[", "```")):
            continue
        phones = tuple(fields[1:])
        if not phones or max(len(phones), len(fields[0])) > _LONGEST_ENTRY:
            raise OratureError(
                f"{path}, line {number}: “{fields[0][:40]}” needs 1 to {_LONGEST_ENTRY} phones. "
                "Write a word, and then its phones with spaces between them."
            )
        words = rules.apply(regex.sub(r"\(\d+\)$", "", fields[0])).words
        if (
            len(words) == 1
            and words[0] in _HEADER_WORDS
            and regex.match("(?i)pron|phon", phones[0])
        ):
            entries.clear()  # This is a header, and what stood above it was a title.
        elif len(words) == 1:
            entries.append((words[0], phones))
    if not entries:
        raise OratureError(f"{path}: holds no words. Write a word and its phones on each line.")
    return list(dict.fromkeys(entries))


def _fields(line: str) -> list[str]:
    """The word and its phones, without probabilities, or a gloss in a later column."""
    cells = [cell.strip('" ') for cell in _CELL_SEPARATOR.split(line)]
    cells = [cell for cell in cells if cell and not _PROBABILITY.fullmatch(cell)]
    if len(cells) > 1:
        # Some programs put a tab between phones too.
        return [cells[0], *cells[1].split()] if " " in cells[1] else cells
    return [field for field in "".join(cells).split() if not _PROBABILITY.fullmatch(field)]


def tokenised(entries: list[Entry]) -> dict[str, list[list[str]]]:
    """Each word's pronunciations as tokens, by Viterbi training of letters-to-phone pairs."""
    # The first guess: a phone goes with the letters at about its own place in the word.
    counts: Counter[tuple[str, str]] = Counter()
    for word, phones in entries:
        for index, phone in enumerate(phones):
            middle = int((index + 0.5) * len(word) / len(phones))
            counts[word[middle], phone] += 1
    for _ in range(_ROUNDS):
        cuts = [_best_cut(word, phones, counts.__getitem__) for word, phones in entries]
        counts = Counter(pair for cut in cuts for pair in cut)
    lexicon: dict[str, list[list[str]]] = {}
    for (word, _), cut in zip(entries, cuts, strict=True):
        lexicon.setdefault(word, []).append([joined(*pair) for pair in cut])
    return lexicon


def _best_cut(
    word: str, phones: tuple[str, ...], count: Callable[[tuple[str, str]], int]
) -> list[tuple[str, str]]:
    longest = max(3, math.ceil(len(word) / len(phones)))
    best: dict[int, tuple[float, list[tuple[str, str]]]] = {0: (0.0, [])}
    for phone in phones:
        reached: dict[int, tuple[float, list[tuple[str, str]]]] = {}
        for start, (score, cut) in best.items():
            for end in range(start, min(start + longest, len(word)) + 1):
                pair = word[start:end], phone
                # A pair not yet seen is likelier if the phone goes with one of its letters.
                akin = max((count((letter, phone)) for letter in pair[0]), default=0)
                seen = count(pair) + (akin + 0.1) * 0.01 ** max(abs(end - start - 1), 1)
                if end not in reached or score + math.log(seen) > reached[end][0]:
                    reached[end] = score + math.log(seen), [*cut, pair]
        best = reached
    return best[len(word)][1]
