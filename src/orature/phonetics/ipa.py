"""Read IPA as people type it."""

import unicodedata

import regex

AFFRICATES = ("ts", "dz", "tʃ", "dʒ", "tɕ", "dʑ", "ʈʂ", "ɖʐ")

_TIE = "\u0361"
# Keyboard stand-ins and withdrawn symbols.
_STANDARD = str.maketrans(
    {"g": "ɡ", ":": "ː", "ε": "ɛ", "γ": "ɣ", "φ": "ɸ", "ɩ": "ɪ", "ɷ": "ʊ", "ǝ": "ə", "ә": "ə"}
    | {"'": "ʼ", "’": "ʼ", "\u035c": _TIE, "ʦ": "ts", "ʣ": "dz", "ʧ": "tʃ", "ʤ": "dʒ"}
    | {"ʨ": "tɕ", "ʥ": "dʑ", "ɫ": "lˠ", "ɚ": "ə˞", "ɝ": "ɜ˞", "ᵻ": "ɨ"}
    | {"ᵐ": "m", "ⁿ": "n", "ᵑ": "ŋ", "ᶬ": "ɱ", "ᶮ": "ɲ"}
)
# Stress and tone, which the recognisers do not hear.
_PROSODY = regex.compile(r"[ˈˌ˥-˩ꜛꜜ\u0300-\u0302\u0304\u030b\u030c\u030f\u1dc4-\u1dc9]")
_LETTER = r"[\p{Ll}\p{Lu}\p{Lo}]"
_MARKS = r"[\p{M}\p{Lm}˞]*"
_PHONE = regex.compile(f"(?:{'|'.join(AFFRICATES)}|{_LETTER}){_MARKS}")


def split_phones(text: str) -> list[str]:
    """Each letter or affricate with its diacritics. Stress, tone and punctuation are dropped."""
    # The cedilla is part of a letter, and so is not taken apart like other marks.
    text = unicodedata.normalize("NFD", text.lower()).replace("c\u0327", "ç").translate(_STANDARD)
    return _PHONE.findall(_PROSODY.sub("", text).replace(_TIE, ""))


def base_letters(phone: str) -> str:
    """A phone without its diacritics."""
    return "".join(regex.findall(_LETTER, phone))
