"""Read CHAT transcripts (CHILDES and TalkBank) that are linked to their recording."""

from pathlib import Path

import regex

from orature.corpus.media import MediaFinder
from orature.corpus.records import Utterance
from orature.corpus.tiers import Tier, speakers_tiers
from orature.errors import OratureError
from orature.files import read_text

_MEDIA = regex.compile(r"(?m)^@Media:\s*([^,\n]+)")
_UTTERANCE = regex.compile(r"(?m)^\*([^:\s]+):(.*)")
_TIMES = regex.compile(r"[\x15•][^\x15•]*?(\d{1,12})_(\d{1,12})-?[\x15•]")
_AS_SPOKEN = (
    # Angle brackets mark the scope of a code, around words that were said.
    (regex.compile(r"[<>]"), ""),
    (regex.compile(r"\b(?:yyy|www)\b"), "xxx"),
    # Omitted words, pauses, other speakers' interjections, and signs for intonation.
    (regex.compile(r"(?<!\S)(?:0|\([\d:.]+\)|&\*|\+)\S*|[↑↓→↗↘⇗⇘‡„]"), ""),
    (regex.compile(r"(?<=\w)[:^]"), ""),
)


def read_tiers(path: Path, finder: MediaFinder) -> list[Tier]:
    """An utterance with no time mark cannot be placed, and is left out."""
    content = regex.sub(r"\n[\t ]+", " ", read_text(path))
    named = _MEDIA.search(content)
    media = finder.stated(path, named[1].strip() if named else "")
    utterances = []
    for speaker, line in _UTTERANCE.findall(content):
        if times := [int(time) / 1000 for pair in _TIMES.findall(line) for time in pair]:
            text = _TIMES.sub(" ", line)
            for pattern, stand_in in _AS_SPOKEN:
                text = pattern.sub(stand_in, text)
            source = f"{path}, {speaker} at {times[0]:.2f} s"
            said = " ".join(text.split())
            utterances.append(Utterance(media, times[0], times[-1], said, speaker, source=source))
    if not utterances:
        raise OratureError(
            f"{path}: has no utterance with time marks. Link it to its audio in CLAN."
        )
    return speakers_tiers(utterances)
