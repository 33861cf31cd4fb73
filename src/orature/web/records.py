"""What the workbench keeps about a stretch of a recording."""

from dataclasses import dataclass
from pathlib import Path

from orature.corpus.records import Seconds, Segment, Utterance, Word

FILE, MACHINE, PERSON = "file", "machine", "person"
SHAPED = "shaped"
"""A person has set its times or its speaker, and has not checked its text."""
SPEECH, LABEL, TIMELINE = "speech", "label", "timeline"


@dataclass(frozen=True)
class Entry:
    """An utterance, a topic's label, or a part of a timeline, by its `layer`."""

    recording: str
    start: Seconds = 0.0
    end: Seconds | None = None
    text: str = ""
    speaker: str = ""
    layer: str = SPEECH
    origin: str = MACHINE
    words: tuple[Word, ...] = ()
    language: str = ""
    confidence: float | None = None
    translation: str = ""
    word_languages: str = ""
    overlapped: bool = False
    queued: bool = False
    """Whether `review` chose it."""
    deleted: bool = False
    source: str = ""
    """What a user's file said, if it came from one. A correction hides only that."""
    id: int = 0
    version: int = 0

    @classmethod
    def heard(cls, recording: str, segment: Segment, layer: str, queued: bool) -> "Entry":
        return cls(
            *(recording, segment.start, segment.end, segment.text, segment.speaker, layer),
            words=segment.words,
            language=segment.language,
            confidence=segment.confidence,
            queued=queued,
        )

    @property
    def span(self) -> tuple[Seconds, Seconds]:
        return Utterance(Path(), self.start, self.end).span

    @property
    def is_checked(self) -> bool:
        return self.origin in (FILE, PERSON)

    @property
    def awaits_text(self) -> bool:
        """Whether a machine may write its text, though not move it."""
        return not (self.deleted or self.is_checked) and bool(self.source or self.origin == SHAPED)
