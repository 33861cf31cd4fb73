"""Write Praat TextGrid files."""

from collections.abc import Sequence
from pathlib import Path

from praatio.utilities.textgrid_io import getTextgridAsStr

from orature.audio.stream import duration
from orature.corpus.records import Segment, Transcript, Word
from orature.output.layout import lanes


def textgrid(transcript: Transcript, _destination: Path) -> str:
    """Utterance and word tiers for each speaker, and the words' confidences."""
    end = max([duration(transcript.path), *(segment.end for segment in transcript.segments)])

    def tier(name: str, items: Sequence[Segment | Word], label: str) -> dict[str, object]:
        entries = [(item.start, item.end, label.format(item)) for item in items]
        return {"class": "IntervalTier", "name": name, "xmin": 0, "xmax": end, "entries": entries}

    tiers = []
    for suffix, segments in lanes(transcript).items():
        words = [word for segment in segments for word in segment.words]
        tiers += [tier(f"utterance{suffix}", segments, "{.text}")]
        tiers += [tier(f"word{suffix}", words, "{.text}")]
        if not transcript.aligned:
            tiers += [tier(f"word-confidence{suffix}", words, "{.confidence:.2f}")]
    grid = {"xmin": 0, "xmax": end, "tiers": tiers}
    return str(getTextgridAsStr(grid, "long_textgrid", includeBlankSpaces=True))
