"""Read parallel text: sentences of the matrix language, with their translations."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path

import numpy as np
import regex

from orature.corpus.rows import read_columns
from orature.errors import OratureError
from orature.files import read_text
from orature.lm.kneser_ney import estimate
from orature.mixing.texts import words_in
from orature.progress import Progress
from orature.text.rules import Rules

FEWEST_PAIRS = 50
LONGEST_SENTENCE = 200

_LINK = regex.compile(r"(\d+)[-p?](\d+)")
_NAME = regex.compile(r"[^\s.!?。]+(?: [^\s.!?。]+){0,2}")
_MOST_ONE_SIDED, _MOST_SWAPPED = 0.02, 0.03
_LEAST_LENGTH_CORRELATION = 0.2
_CHECKED_PAIRS = 5000

Links = list[tuple[int, int]]
Tokens = list[list[str]]
"""What stands between spaces, as words: none for punctuation, and several for Han characters."""


@dataclass(frozen=True)
class Pair:
    matrix: Tokens
    embedded: Tokens
    links: Links | None = None
    """Between tokens, if the user gave them."""


@dataclass(frozen=True)
class Parallel:
    names: tuple[str, str]
    pairs: list[Pair]


def words_of(tokens: Tokens) -> list[str]:
    return [word for token in tokens for word in token]


def read_parallel(path: Path, links: Path | None, rules: Rules, progress: Progress) -> Parallel:
    """A table of two columns, under their languages' names. A third may hold Pharaoh links."""
    rows = read_columns(path)
    header = [cell for cell in rows[0][1] if cell] if rows else []
    has_links = len(header) == 3 and header[2].lower() == "links"
    if (
        len(header) - has_links != 2
        or not all(map(_NAME.fullmatch, header))
        or header[0] == header[1]
    ):
        raise OratureError(
            f"{path}: needs two columns, under a header that names the languages, such as "
            "`kichwa<TAB>spanish`. The matrix language goes first."
        )
    rows = [(number, cells) for number, cells in rows[1:] if cells[:2] != header[:2]]
    given = read_text(links).removesuffix("\n").split("\n") if links else []
    if links and len(given) != len(rows):
        raise OratureError(
            f"{links}: has {len(given)} lines for {len(rows)} pairs. Give a line for each pair."
        )
    token = cache(partial(words_in, rules=rules))
    pairs, numbers, one_sided = [], [], []
    for at, (number, cells) in enumerate(rows):
        if any(cells[len(header) :]):
            raise OratureError(
                f"{path}, line {number}: has too many cells. Remove the stray separator."
            )
        first, second, third = [*cells, "", ""][:3]
        if not (first and second):
            one_sided.append(number)
            continue
        pair = Pair([*map(token, first.split())], [*map(token, second.split())])
        if links or has_links:
            place = f"{links}, line {at + 1}" if links else f"{path}, line {number}"
            pair = Pair(
                pair.matrix, pair.embedded, _links(given[at] if links else third, pair, place)
            )
        pairs.append(pair)
        numbers.append(number)
    if one_sided:
        cause = f"{len(one_sided)} rows have only one side, the first at line {one_sided[0]}"
        if len(one_sided) > _MOST_ONE_SIDED * len(rows):
            raise OratureError(
                f"{path}: {cause}. Give each sentence its translation, in its own row."
            )
        progress.note(f"{path}: {cause}. They are passed over.")
    _check(path, pairs, numbers)
    return Parallel((header[0], header[1]), pairs)


def _links(text: str, pair: Pair, place: str) -> Links:
    links = [(int(a), int(b)) for a, b in _LINK.findall(text)]
    fit = all(a < len(pair.matrix) and b < len(pair.embedded) for a, b in links)
    if not fit or len(links) != len(text.split()):
        raise OratureError(
            f"{place}: the links do not fit the pair. Write them as 0-0 1-2, counting from 0 "
            "what stands between spaces, the matrix language first."
        )
    return links


def _check(path: Path, pairs: Sequence[Pair], numbers: Sequence[int]) -> None:
    if len(pairs) < FEWEST_PAIRS:
        raise OratureError(
            f"{path}: has {len(pairs)} pairs, too few to align. Give {FEWEST_PAIRS} or more."
        )
    stride = len(pairs) // _CHECKED_PAIRS + 1
    sides = [[" ".join(words_of(side)) for side in (p.matrix, p.embedded)] for p in pairs[::stride]]
    first, second = zip(*sides, strict=True)
    lengths = np.log1p([[*map(len, first)], [*map(len, second)]])
    if lengths.std(1).min() > 0.2 and np.corrcoef(lengths)[0, 1] < _LEAST_LENGTH_CORRELATION:
        raise OratureError(
            f"{path}: the two sides are unrelated in length, so they hardly translate each other. "
            "Look for a missing or extra line that has shifted one column."
        )
    one, other = estimate(first, 2), estimate(second, 2)
    swapped = (other.log_probs(first) > one.log_probs(first) + 2) & (
        one.log_probs(second) > other.log_probs(second) + 2
    )
    if swapped.mean() > _MOST_SWAPPED:
        raise OratureError(
            f"{path}: in about {swapped.mean():.0%} of the rows the columns are swapped, as at "
            f"line {numbers[int(swapped.argmax()) * stride]}. Put the matrix language first."
        )
