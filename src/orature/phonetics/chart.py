"""The IPA chart: where each letter stands on it."""

from dataclasses import dataclass

PLACES = (
    *("bilabial", "labiodental", "dental", "alveolar", "postalveolar", "retroflex"),
    *("alveolo-palatal", "palatal", "velar", "labial-velar", "uvular", "pharyngeal", "glottal"),
)
BACKNESS = ("front", "central", "back")

# A cell for each place. A pair is voiceless and voiced, or unrounded and rounded.
_CONSONANTS = {
    "plosive": "p/b . . t/d . ʈ/ɖ . c/ɟ k/ɡ . q/ɢ ʡ/ ʔ/",
    "implosive": "/ɓ . . /ɗ . . . /ʄ /ɠ . /ʛ . .",
    "click": "ʘ/ . ǀ/ ǁ/ ǃ/ . . ǂ/ . . . . .",
    "nasal": "/m /ɱ . /n . /ɳ . /ɲ /ŋ . /ɴ . .",
    "trill": "/ʙ . . /r . . . . . . /ʀ ʜ/ʢ .",
    "tap": ". /ⱱ . /ɾ . /ɽ . . . . . . .",
    "affricate": ". . . ts/dz tʃ/dʒ ʈʂ/ɖʐ tɕ/dʑ . . . . . .",
    "fricative": "ɸ/β f/v θ/ð s/z ʃ/ʒ ʂ/ʐ ɕ/ʑ ç/ʝ x/ɣ ɧ/ χ/ʁ ħ/ʕ h/ɦ",
    "lateral fricative": ". . . ɬ/ɮ . . . . . . . . .",
    "approximant": ". /ʋ . /ɹ . /ɻ /ɥ /j /ɰ ʍ/w . . .",
    "lateral": ". . . /l /ɺ /ɭ . /ʎ /ʟ . . . .",
}
_VOWELS = {
    "close": "i/y ɨ/ʉ ɯ/u",
    "near-close": "ɪ/ʏ . /ʊ",
    "close-mid": "e/ø ɘ/ɵ ɤ/o",
    "mid": ". ə/ .",
    "open-mid": "ɛ/œ ɜ/ɞ ʌ/ɔ",
    "near-open": "æ/ ɐ/ .",
    "open": "/ɶ a/ ɑ/ɒ",
}
MANNERS, HEIGHTS = tuple(_CONSONANTS), tuple(_VOWELS)


@dataclass(frozen=True)
class Cell:
    row: str
    """A manner, or a vowel's height."""
    column: str
    """A place, or a vowel's backness."""
    right: bool
    """Voiced, or for a vowel, rounded."""


CHART = {
    letter: Cell(row, column, bool(side))
    for rows, columns in ((_CONSONANTS, PLACES), (_VOWELS, BACKNESS))
    for row, cells in rows.items()
    for column, cell in zip(columns, cells.split(), strict=True)
    for side, letter in enumerate(cell.strip(".").split("/"))
    if letter
}
"""a is placed as a central vowel, which is how most descriptions of languages use it."""
