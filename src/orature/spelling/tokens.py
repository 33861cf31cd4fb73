"""The subwords of the search graph. Each token is one acoustic unit and the letters that it writes.

With no lexicon a token is a letter, which is its own unit. With one, it is a phone joined to the
letters that spell it in that word, so the graph can write words that the lexicon lacks.
"""

from collections.abc import Iterable

BOUNDARY = "▁"
"""Follows every word."""

_JOIN = "⦂"


def joined(letters: str, unit: str) -> str:
    return f"{letters}{_JOIN}{unit}"


def letters_of(token: str) -> str:
    return token.partition(_JOIN)[0]


def unit_of(token: str) -> str:
    return token.rpartition(_JOIN)[2]


def unit_inventory(tokens: Iterable[str]) -> list[str]:
    """The blank, the word boundary, and then every unit that these tokens use."""
    return ["", BOUNDARY, *sorted({unit_of(token) for token in tokens} - {BOUNDARY})]


def words_of(tokens: Iterable[str]) -> list[str]:
    """The words that the tokens write, one for each boundary."""
    return "".join(map(letters_of, tokens)).split(BOUNDARY)[:-1]
