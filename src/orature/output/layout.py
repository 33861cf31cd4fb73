"""What the formats share: names for recordings, and tiers for speakers."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import takewhile
from pathlib import Path

from orature.corpus.media import folded
from orature.corpus.records import OTHER, Segment, Transcript


def distinct_names(recordings: Sequence[Path]) -> dict[Path, Path]:
    """A relative name for each recording, with its folders and suffix only where they differ."""
    levels = zip(*(path.parent.parts for path in recordings), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    names = {p: Path(*(part.strip(":\\/") for part in p.parts[shared:])) for p in recordings}
    uses = Counter(folded(str(name.with_suffix(""))) for name in names.values())
    return {
        path: name if uses[folded(str(name.with_suffix("")))] > 1 else name.with_suffix("")
        for path, name in names.items()
    }


def lanes(transcript: Transcript) -> dict[str, list[Segment]]:
    """Segments by the suffix of their tiers' names. No two segments on a tier may overlap."""
    return _by_suffix(segment for segment in transcript.segments if segment.text) or {"": []}


def other_language_lanes(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    return _by_suffix(segment for segment in segments if segment.turn_language == OTHER)


def _by_suffix(segments: Iterable[Segment]) -> dict[str, list[Segment]]:
    found: dict[str, list[Segment]] = {}
    for segment in segments:
        suffix, copy = f"@{segment.speaker}" if segment.speaker else "", 1
        while suffix in found and found[suffix][-1].end > segment.start:
            copy += 1
            suffix = f"@{segment.speaker}#{copy}"
        found.setdefault(suffix, []).append(segment)
    return found
