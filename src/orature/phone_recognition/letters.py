"""The map from a language's letters to the phones that they are likely to stand for."""

import unicodedata
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import regex

from orature.corpus.rows import FAULT, read_rows
from orature.encoder.frames import Features
from orature.errors import OratureError
from orature.files import write_text
from orature.output.tables import tab_separated
from orature.phonetics.features import is_phone, nearest
from orature.phonetics.ipa import base_letters, split_phones

LetterMap = dict[str, list[str]]
"""Each letter's phones, likeliest first. A letter with no sound of its own has none."""

_COLUMNS = ("letter", "ipa")
_ROUNDS = 8
# A letter is looked for within about this many places of where an even pace would put it.
_DRIFT = 3.0
_FROM_NO_LETTER = 0.05
# How much a letter that is also an IPA symbol is expected to have that value.
_AS_IN_IPA = 30
_LEAST_SHARE, _FEWEST_PHONES_PER_USE = 0.2, 0.15


def guess_letters(sentences: Sequence[tuple[Sequence[str], Sequence[str]]]) -> LetterMap:
    """From each sentence's letters and the phones heard in it, in any script.

    This is word alignment in the manner of fast_align, with letters and phones for words.
    """
    letters = sorted({letter for written, _ in sentences for letter in written})
    phones = sorted({phone for _, heard in sentences for phone in heard})
    if not phones:
        return {letter: [] for letter in letters}
    coded = [
        (np.searchsorted(letters, written), np.searchsorted(phones, heard))
        for written, heard in sentences
        if written and heard
    ]
    own = ["".join(map(base_letters, split_phones(letter))) for letter in letters]
    prior = (1 + _AS_IN_IPA * np.equal.outer(own, list(map(base_letters, phones)))) / len(phones)
    counts, uses = prior, np.ones(len(letters))
    for written, _ in coded:
        np.add.at(uses, written, 1)
    for _round in range(_ROUNDS):
        chances, counts = counts / counts.sum(1, keepdims=True), prior.copy()
        for written, heard in coded:
            places = np.linspace(0, len(written) - 1, len(heard))
            nearness = np.exp(-abs(np.arange(len(written))[:, None] - places) / _DRIFT)
            links = chances[np.ix_(written, heard)] * nearness
            np.add.at(counts, np.ix_(written, heard), links / (links.sum(0) + _FROM_NO_LETTER))
    found: LetterMap = {}
    for letter, row, times in zip(letters, counts, uses, strict=True):
        likely = [phones[k] for k in (-row).argsort()[:3] if row[k] >= _LEAST_SHARE * row.max()]
        found[letter] = likely if row.sum() > _FEWEST_PHONES_PER_USE * times else []
    return found


def mixture(units: Sequence[str], sounds: Mapping[str, list[str]], ipa: Sequence[str]) -> Features:
    """For each of `units`, its shares of the units `ipa`. Both begin with blank and boundary."""
    shares = np.zeros((len(units), len(ipa)), np.float32)
    shares[0, 0] = shares[1, 1] = 1
    for row, unit in enumerate(units[2:], 2):
        for rank, phone in enumerate(sounds.get(unit, ())):
            shares[row, ipa.index(nearest(phone, ipa[2:]))] += 3.0**-rank
        if not shares[row].any():
            shares[row, 2:] = 1
    return np.asarray(shares / shares.sum(1, keepdims=True))


def write_letters(letters: LetterMap, path: Path) -> None:
    rows = ((letter, " ".join(phones)) for letter, phones in letters.items())
    write_text(path, tab_separated([_COLUMNS, *rows]))


def read_letters(path: Path) -> LetterMap:
    """A table with the columns `letter` and `ipa`."""
    letters: LetterMap = {}
    for number, row in read_rows(path, _COLUMNS):
        letter = unicodedata.normalize("NFC", row.get("letter", ""))
        phones = split_phones(regex.sub(r"[/\[\]]", " ", row.get("ipa", "")))
        if FAULT in row or "ipa" not in row or not letter or not all(map(is_phone, phones)):
            raise OratureError(
                f"{path}, line {number}: write a letter under `letter` and its phones under `ipa`."
            )
        letters[letter] = list(dict.fromkeys([*letters.get(letter, []), *phones]))
    if not letters:
        raise OratureError(f"{path}: lists no letters. Add some, or remove the file.")
    return letters
