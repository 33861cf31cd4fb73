"""Write Praat TextGrid files."""

from collections.abc import Sequence
from pathlib import Path

from praatio.utilities.textgrid_io import getTextgridAsStr

from orature.audio.stream import duration
from orature.corpus.drafts import MARK_TIER
from orature.corpus.records import DRAFTS, OTHER, OTHER_TIER, WORDS, Segment, Transcript, Word
from orature.output.layout import lanes, other_language_lanes


def textgrid(transcript: Transcript, _destination: Path) -> str:
    """A tier of segments and one of their words for each speaker, and their confidences."""
    end = max([duration(transcript.path), *(segment.end for segment in transcript.segments)])

    def tier(name: str, items: Sequence[Segment | Word], label: str) -> dict[str, object]:
        entries = [(item.start, item.end, label.format(item)) for item in items]
        return {"class": "IntervalTier", "name": name, "xmin": 0, "xmax": end, "entries": entries}

    tiers, kind = [], transcript.kind
    for suffix, segments in lanes(transcript).items():
        tiers += [tier(kind.segments + suffix, segments, "{.text}")]
        if kind == DRAFTS:
            tiers += [tier(MARK_TIER + suffix, segments, "{.mark}")]
        words = [word for segment in segments for word in segment.words]
        guessed = [word for word in words if word.confidence is not None]
        if kind.words:
            tiers += [tier(kind.words + suffix, words, "{.text}")]
        if kind.measure and kind.segments != WORDS.segments:
            tiers += [tier(f"{kind.segments}-{kind.measure}{suffix}", segments, "{.score:.2f}")]
        if kind.measure and kind.words:
            tiers += [tier(f"{kind.words}-{kind.measure}{suffix}", guessed, "{.confidence:.2f}")]
        if transcript.tagged:
            tiers += [tier(f"{kind.words}-language{suffix}", words, "{.language}")]
    for suffix, turns in other_language_lanes(transcript.segments).items():
        tiers += [tier(OTHER_TIER + suffix, turns, OTHER)]
    grid = {"xmin": 0, "xmax": end, "tiers": tiers}
    return str(getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))
