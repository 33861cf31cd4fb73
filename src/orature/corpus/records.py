"""The plain records that readers give and writers take."""

import unicodedata
import zlib
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

Seconds = float

MAIN, OTHER = "main", "other"
"""A turn's language, for a model that knows a contact language."""
OTHER_TIER = "other-language"


@dataclass(frozen=True)
class Utterance:
    """A stretch of a recording and its transcript. With no `end`, it runs to the very end."""

    path: Path
    start: Seconds = 0.0
    end: Seconds | None = None
    text: str = ""
    speaker: str = ""
    overlapped: bool = False
    source: str = field(default="", compare=False)
    """Where it was read, for messages."""
    topic: str = field(default="", compare=False)
    phones: str | None = None
    """Phones that stand in for a recording. `path` is then the table that holds them."""
    unchecked: bool = field(default=False, compare=False)
    """Whether a machine wrote the text for review, and no person has changed or approved it."""
    translation: str = field(default="", compare=False)
    word_languages: str = field(default="", compare=False)
    """Each word with its language, as `word/tag`."""
    tier: str = field(default="", compare=False)

    @property
    def span(self) -> tuple[Seconds, Seconds]:
        return self.start, float("inf") if self.end is None else self.end


@dataclass
class Corpus:
    """Utterances, and a message for each file or row that could not be read."""

    utterances: list[Utterance] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    files: list[Path] = field(default_factory=list)
    """The transcripts and tables that were read, which no result may replace."""

    def extend(self, more: "Corpus") -> None:
        self.utterances += more.utterances
        self.problems += more.problems
        self.files += more.files


@dataclass(frozen=True)
class Word:
    """A timed word or phone. `confidence` is the chance that it is right, if it was guessed."""

    text: str
    start: Seconds
    end: Seconds
    confidence: float | None = None
    language: str = ""


@dataclass(frozen=True)
class Segment:
    """A recognised or aligned utterance."""

    start: Seconds
    end: Seconds
    text: str
    words: tuple[Word, ...]
    speaker: str = ""
    row: int = field(default=0, compare=False)
    """Its place in a table: that of its utterance in the input, or a hit's rank."""
    score: float | None = None
    """How good a hit or a topic is."""
    ranking: tuple[tuple[str, float], ...] = ()
    """Every topic with its confidence, likeliest first."""
    turn_language: str = ""
    checked: bool = False
    """Whether a person wrote or approved the text."""

    @classmethod
    def of(cls, words: tuple[Word, ...], start: Seconds, end: Seconds) -> "Segment":
        return cls(round(start, 3), round(end, 3), " ".join(word.text for word in words), words)

    @property
    def seconds(self) -> Seconds:
        return self.end - self.start

    @property
    def confidence(self) -> float | None:
        """Its score if it has one, and otherwise the expected share of its words that are right."""
        if self.score is not None:
            return self.score
        known = [word.confidence for word in self.words if word.confidence is not None]
        return sum(known) / len(known) if known else None

    @property
    def language(self) -> str:
        """The commonest among its words' tags; or else `main` or `other`, if the model can tell."""
        tags = [word.language for word in self.words]
        return max(tags, key=tags.count, default="") or self.turn_language

    @property
    def mark(self) -> str:
        return APPROVAL if self.checked else draft_mark(self.text)

    @property
    def word_languages(self) -> str:
        return " ".join(f"{word.text}/{word.language}" for word in self.words if word.language)


@dataclass(frozen=True)
class Kind:
    """What a transcript holds: the names of its tiers, and the columns of its table."""

    segments: str
    words: str
    columns: tuple[str, ...]
    measure: str = "confidence"


WORDS = Kind("utterance", "word", ("start", "end", "text", "confidence"))
ALIGNED = Kind("utterance", "word", ("start", "end", "word"), measure="")
"""The words were given, and only their times were found."""
GIVEN = Kind("utterance", "", ("start", "end", "text"), measure="")
"""A corpus's own utterances."""
MACHINE, APPROVAL = "machine-draft", "ok"
DRAFTS = Kind("utterance", "word", (*WORDS.columns, MACHINE))
"""Each text has a mark beside it, by which a person's changes are told from the machine's words."""
PHONES = Kind("utterance", "phone", WORDS.columns)
HITS = Kind("hit", "", ("start", "end", "score"), measure="score")
TOPICS = Kind("topic", "keyword", ("topic", "confidence", "start", "end"))


@dataclass(frozen=True)
class Transcript:
    """Everything found in one recording, in order of time."""

    path: Path
    segments: tuple[Segment, ...]
    kind: Kind = WORDS

    @property
    def text(self) -> str:
        return " ".join(segment.text for segment in self.segments if segment.text)

    @property
    def tagged(self) -> bool:
        return any(word.language for segment in self.segments for word in segment.words)


def draft_mark(text: str) -> str:
    """It holds a checksum, which a change of Unicode form or of spacing does not alter."""
    plain = " ".join(unicodedata.normalize("NFC", text).split())
    return f"unchecked {zlib.crc32(plain.encode()):08x}"


def rows_by_recording(utterances: Iterable[Utterance]) -> dict[Path, list[int]]:
    """The indices of each recording's utterances, in order of time."""
    rows: dict[Path, list[tuple[tuple[Seconds, Seconds], int]]] = {}
    for row, utterance in enumerate(utterances):
        rows.setdefault(utterance.path, []).append((utterance.span, row))
    return {path: [row for _, row in sorted(timed)] for path, timed in rows.items()}
