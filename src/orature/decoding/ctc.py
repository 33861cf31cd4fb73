"""Score and align known unit sequences against CTC posteriors."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np

from orature.decoding.graph import compile_lines
from orature.decoding.search import LogProbs, best_path
from orature.lm.ngram import Floats, Ints

BLANK, WORD_END = 0, 1
# An alignment is exact up to half as many units, and a wide beam search beyond.
_ALIGNMENT_STATES = 4000


def frames_needed(units: Sequence[object]) -> int:
    """A frame for each unit, and a blank between each two equal ones."""
    return len(units) + sum(a == b for a, b in pairwise(units))


def word_bounds(units: Sequence[int] | Ints) -> Ints:
    """The index of each word's first unit, and last of all the number of units."""
    return np.append(0, np.flatnonzero(np.equal(units, WORD_END)) + 1)


def log_likelihoods(log_probs: LogProbs, sequences: Sequence[Sequence[int]]) -> Floats:
    """The log probability of each sequence, summed over all its timings."""
    # Sequences mostly begin alike, so they are followed together through a tree of prefixes.
    nodes: dict[tuple[int, int], int] = {(0, BLANK): 0}
    ends = []
    for sequence in sequences:
        node = 0
        for unit in sequence:
            node = nodes.setdefault((node, unit), len(nodes))
        ends.append(node)
    parents, units = np.array(list(nodes)).T
    differs = (units != units[parents]).astype(np.float64)
    in_blank, in_unit = np.zeros((2, len(nodes)))
    in_blank[0], log_scale = 1.0, 0.0
    for frame in np.exp(log_probs.astype(np.float64)):
        entering = in_blank[parents] + in_unit[parents] * differs
        in_blank, in_unit = (in_blank + in_unit) * frame[BLANK], (in_unit + entering) * frame[units]
        in_unit[0] = 0
        largest = max(in_blank.max(), in_unit.max(), 1e-300)
        in_blank, in_unit = in_blank / largest, in_unit / largest
        log_scale += np.log(largest)
    return np.asarray(np.log((in_blank + in_unit)[ends] + 1e-300) + log_scale)


def align_units(log_probs: LogProbs, units: Sequence[int]) -> Ints | None:
    """The first frame of each unit and the frame after its last; `None` if they do not fit."""
    if frames_needed(units) > len(log_probs):
        return None
    path = best_path(compile_lines(_chain(units)), log_probs, 1e6, _ALIGNMENT_STATES)
    if path is None:
        return None
    heard = np.array([BLANK, *path.frame_units, BLANK])
    changes = heard[1:] != heard[:-1]
    starts, ends = (np.flatnonzero(changes & (side != BLANK)) for side in (heard[1:], heard[:-1]))
    return np.column_stack([starts, ends])


def _chain(units: Sequence[int]) -> Iterator[str]:
    labels = [BLANK, *(label for unit in units for label in (unit, BLANK))]
    for state, label in enumerate(labels):
        for target in range(state, min(state + 3, len(labels))):
            if target < state + 2 or labels[target] not in (BLANK, label):
                yield f"{state} {target} {labels[target] + 1} 0"
    yield from map(str, range(max(len(labels) - 2, 0), len(labels)))
