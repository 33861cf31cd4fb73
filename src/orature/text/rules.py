"""Editable rules that turn a transcript into spoken words, for training, aligning and scoring."""

import tomllib
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path

import regex

from orature.errors import OratureError
from orature.files import PathLike, read_text

# Keyboards and autocorrection give any of these for one glottal stop.
APOSTROPHES = "'’‘ʼ"

_SAME_SIGN = str.maketrans(
    dict.fromkeys(APOSTROPHES, "'")
    | dict.fromkeys("\u2010\u2011", "-")
    | dict.fromkeys("\u00ad\ufeff\u200e\u200f\u2060", "")
)
_NO_SOUND = regex.compile(r"['\p{M}\u200c\u200d]+")
_GAP = "\0"
_HAN_OR_OTHER = regex.compile(r"\p{Han}|\P{Han}+")
_PATTERN_SECONDS = 2


@dataclass(frozen=True)
class Spoken:
    """A transcript's words, and the positions among them of unintelligible stretches."""

    words: tuple[str, ...]
    gaps: tuple[int, ...] = ()

    @property
    def text(self) -> str:
        return " ".join(self.words)


class Rules:
    """Markup and spelling rules. Settings that `source` (TOML) leaves out keep their defaults."""

    def __init__(self, source: str | None = None, name: str = "rules") -> None:
        default = (files("orature.text") / "rules.toml").read_text("utf-8")
        self.source = default if source is None else source
        self._name = name
        settings = tomllib.loads(default)
        try:
            for key, value in tomllib.loads(self.source).items():
                if type(value) is not type(settings.get(key)):
                    raise ValueError(f"{key} is no setting, or has the wrong kind of value")
                settings[key] = value
            self._replacements = [
                (regex.compile(unicodedata.normalize("NFC", pattern), regex.IGNORECASE), stand_in)
                for key, stand_in in (("unintelligible", f" {_GAP} "), ("remove", ""))
                for pattern in settings[key]
            ]
        except (ValueError, TypeError, regex.error) as error:
            raise OratureError(
                f"{name}: {error}. `orature rules` prints a valid file to start from."
            ) from error
        self._keep_case: bool = settings["keep_case"]
        own_letters, joiners = (_escaped(settings[key]) for key in ("letters", "joiners"))
        letter = rf"[\p{{L}}\p{{M}}\p{{N}}\u02b0-\u02ff\ua700-\ua721\u200c\u200d'{own_letters}]"
        joined = rf"(?:[{joiners}]+{letter}+)*" if joiners else ""
        self._word = regex.compile(rf"{_GAP}|{letter}+{joined}")

    @classmethod
    def load(cls, path: PathLike | None) -> "Rules":
        """The rules in a file or in a model's folder; the default ones for `None`."""
        if path is None:
            return cls()
        file = Path(path, "rules.toml") if Path(path).is_dir() else Path(path)
        return cls(read_text(file), str(file))

    def apply(self, transcript: str) -> Spoken:
        """What was said: in NFC and lower case, without markup or punctuation."""
        text = unicodedata.normalize("NFC", transcript)
        try:
            for pattern, stand_in in self._replacements:
                text = pattern.sub(stand_in, text, timeout=_PATTERN_SECONDS)
        except TimeoutError as error:
            raise OratureError(
                f"{self._name}: a pattern is too slow on {transcript[:40]!r}. Simplify it."
            ) from error
        text = text.translate(_SAME_SIGN)
        words: list[str] = []
        gaps: list[int] = []
        cased = text if self._keep_case else text.lower()
        for word in self._word.findall(unicodedata.normalize("NFC", cased)):
            if word == _GAP:
                gaps.append(len(words))
            elif not _NO_SOUND.fullmatch(word):
                words.append(word)
        return Spoken(tuple(words), tuple(gaps))


def has_han(text: str) -> bool:
    return bool(regex.search(r"\p{Han}", text))


def han_apart(words: Iterable[str]) -> list[str]:
    """With each Han character as a word, since that script shows no word boundaries."""
    return [piece for word in words for piece in _HAN_OR_OTHER.findall(word)]


def _escaped(signs: str) -> str:
    return "".join(f"\\U{ord(sign):08x}" for sign in signs)


def usual_apostrophe(transcripts: Iterable[str]) -> str:
    """The apostrophe that these transcripts use most, which is the one to write back."""
    counts = Counter(sign for text in transcripts for sign in text if sign in APOSTROPHES)
    return max(APOSTROPHES, key=counts.__getitem__)
