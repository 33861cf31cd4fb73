"""Find what a hypothesis says about each stretch of a reference."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from orature.corpus.media import folded
from orature.corpus.records import Seconds, Utterance, rows_by_recording

# Utterances that cross by less than this are taken as neighbours.
_TOUCHING: Seconds = 0.05


@dataclass
class Pair:
    """Reference rows, and the hypothesis rows that share their time."""

    references: list[int]
    hypotheses: list[int]


def pair_up(
    reference: Sequence[Utterance], hypothesis: Sequence[Utterance]
) -> tuple[list[Pair], list[Path]]:
    """Pairs that hold every reference row once, and the recordings that the hypothesis lacks.

    Hypothesis rows in time that the reference does not cover are left out.
    """
    said, heard = rows_by_recording(reference), rows_by_recording(hypothesis)
    same = _same_recordings(list(said), list(heard))
    pairs: list[Pair] = []
    for path, rows in said.items():
        pairs += _by_time(reference, rows, hypothesis, heard[same[path]] if path in same else [])
    return pairs, [path for path in said if path not in same]


def _by_time(
    reference: Sequence[Utterance],
    said: list[int],
    hypothesis: Sequence[Utterance],
    heard: list[int],
) -> list[Pair]:
    pairs: list[Pair] = []
    spans = {reference[row].span for row in said}
    if len(spans) == len(said) and all(hypothesis[row].span in spans for row in heard):
        # Equal segmentation keeps overlapping speakers apart.
        by_span = {reference[row].span: Pair([row], []) for row in said}
        for row in heard:
            by_span[hypothesis[row].span].hypotheses.append(row)
        return list(by_span.values())
    events = [(reference[row].span, True, row) for row in said]
    events += [(hypothesis[row].span, False, row) for row in heard]
    reach = -1.0
    for (start, end), is_reference, row in sorted(events):
        if start >= reach - _TOUCHING:
            pairs.append(Pair([], []))
        reach = max(reach, end)
        (pairs[-1].references if is_reference else pairs[-1].hypotheses).append(row)
    return [pair for pair in pairs if pair.references]


def _same_recordings(ours: list[Path], theirs: list[Path]) -> dict[Path, Path]:
    """Match by path or, for files that were moved or converted, by the longest unique ending."""
    same = {path: path for path in set(ours) & set(theirs)}
    for depth in range(max(len(path.parts) for path in ours), 0, -1):
        taken = set(same.values())
        left = _by_ending([path for path in ours if path not in same], depth)
        right = _by_ending([path for path in theirs if path not in taken], depth)
        for ending in left.keys() & right.keys():
            if len(left[ending]) == len(right[ending]) == 1 and _could_be_one(
                *left[ending], *right[ending]
            ):
                same[left[ending][0]] = right[ending][0]
    return same


def _could_be_one(ours: Path, theirs: Path) -> bool:
    both_here = ours.suffix == theirs.suffix and os.path.isfile(ours) and os.path.isfile(theirs)
    return not both_here or os.path.getsize(ours) == os.path.getsize(theirs)


def _by_ending(paths: list[Path], depth: int) -> dict[str, list[Path]]:
    endings: dict[str, list[Path]] = {}
    for path in paths:
        ending = "/".join((*path.parts[:-1], path.stem)[-depth:])
        endings.setdefault(folded(ending), []).append(path)
    return endings
