"""Turn any written word into tokens."""

import unicodedata
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from orature.lm.kneser_ney import estimate
from orature.lm.ngram import GARBAGE, RESERVED, NgramModel
from orature.spelling.tokens import BOUNDARY, letters_of
from orature.text.rules import han_apart, has_han

Lexicon = Mapping[str, Sequence[Sequence[str]]]

_GUESS_ORDER = 4
_GUESS_BEAM = 6


class Speller:
    """By letters or, given a lexicon, by its entries and by analogy with them."""

    def __init__(self, lexicon: Lexicon | None = None) -> None:
        self.lexicon = lexicon or {}
        self._guessed: dict[str, Sequence[str]] = {}

    @cached_property
    def by_character(self) -> bool:
        """Whether the lexicon has Han characters, and only singly."""
        entries = [word for word in self.lexicon if has_han(word)]
        return bool(entries) and all(len(word) == 1 for word in entries)

    def words(self, written: Sequence[str]) -> list[str]:
        return han_apart(written) if self.by_character else list(written)

    def word(self, word: str) -> Sequence[str]:
        if word == GARBAGE:
            return [word]
        if not self.lexicon:
            return word
        if word in self.lexicon:
            return self.lexicon[word][0]
        if word not in self._guessed:
            self._guessed[word] = self._guess(word)
        return self._guessed[word]

    def sentence(self, words: Sequence[str], known: Collection[str] | None = None) -> list[str]:
        """Tokens with a boundary after each word. Any not `known` is made plain, or left out."""
        tokens = [token for word in words for token in (*self.word(word), BOUNDARY)]
        if known is None:
            return tokens
        nearest = (t if t in known else unicodedata.normalize("NFD", t)[0] for t in tokens)
        return [token for token in nearest if token in known]

    @cached_property
    def _analogy(self) -> tuple[NgramModel, dict[str, list[str]]]:
        model = estimate([way for ways in self.lexicon.values() for way in ways], _GUESS_ORDER)
        by_letters: dict[str, list[str]] = {}
        for token in model.vocabulary[len(RESERVED) :]:
            by_letters.setdefault(letters_of(token), []).append(token)
        return model, by_letters

    def _guess(self, word: str) -> list[str]:
        """The likeliest tokens for the word. A letter that no token writes is its own unit."""
        model, by_letters = self._analogy
        beams: list[list[list[str]]] = [[[]]]
        for end in range(1, len(word) + 1):
            longer = [
                [*tokens, token]
                for start in range(end)
                for token in by_letters.get(word[start:end], ())
                for tokens in beams[start]
            ] or [[*tokens, word[end - 1]] for tokens in beams[-1]]
            # A phone may have no letter of its own, as the second of the two that x spells.
            longer += [[*tokens, token] for tokens in longer for token in by_letters.get("", ())]
            scores = model.log_probs(longer, ended=end == len(word))
            beams.append([longer[index] for index in (-scores).argsort()[:_GUESS_BEAM]])
        return beams[-1][0]
