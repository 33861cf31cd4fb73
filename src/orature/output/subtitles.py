"""Write SRT and WebVTT subtitles."""

from collections.abc import Iterator
from html import escape
from pathlib import Path

from orature.corpus.records import WORDS, Seconds, Transcript

# Two lines of a usual subtitle.
_LONGEST_CUE = 84


def _cues(transcript: Transcript) -> Iterator[tuple[Seconds, Seconds, str]]:
    for segment in (segment for segment in transcript.segments if segment.text):
        if (
            len(segment.text) <= _LONGEST_CUE
            or not segment.words
            or transcript.kind.segments != WORDS.segments
        ):
            yield segment.start, segment.end, segment.text
            continue
        start, end, text = segment.start, segment.start, ""
        for word in segment.words:
            if text and len(f"{text} {word.text}") > _LONGEST_CUE:
                yield start, end, text
                start, text = word.start, ""
            end, text = word.end, f"{text} {word.text}".lstrip()
        yield start, segment.end, text


def _timing(start: Seconds, end: Seconds, decimal_mark: str) -> str:
    return " --> ".join(
        f"{ms // 3_600_000:02}:{ms // 60_000 % 60:02}:{ms // 1000 % 60:02}"
        f"{decimal_mark}{ms % 1000:03}"
        for ms in (round(start * 1000), round(end * 1000))
    )


def srt(transcript: Transcript, _destination: Path) -> str:
    # SRT has no escapes, so a word joiner keeps players from reading text as a tag or a timing.
    as_text = str.maketrans({"<": "<\u2060", ">": "\u2060>", "{": "{\u2060"})
    return "".join(
        f"{number}\n{_timing(start, end, ',')}\n{text.translate(as_text)}\n\n"
        for number, (start, end, text) in enumerate(sorted(_cues(transcript)), 1)
    )


def vtt(transcript: Transcript, _destination: Path) -> str:
    return "WEBVTT\n\n" + "".join(
        f"{_timing(start, end, '.')}\n{escape(text, quote=False)}\n\n"
        for start, end, text in sorted(_cues(transcript))
    )
