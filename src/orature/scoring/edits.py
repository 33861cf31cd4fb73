"""Edit operations between a reference and a hypothesis, counted for each reference utterance."""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.text.rules import Spoken, han_apart

_LARGEST_EXACT_TABLE = 5 * 10**7

Confusion = tuple[str, str]


@dataclass(frozen=True)
class Unit:
    """What an error rate counts: how a word is cut up, and what stands between words."""

    pieces: Callable[[str], Sequence[str]]
    between: tuple[str, ...] = ()


UNITS = {
    "wer": Unit(lambda word: [word]),
    "cer": Unit(list, (" ",)),
    "mer": Unit(lambda word: han_apart([word])),
}


@dataclass
class Edits:
    errors: list[int]
    lengths: list[int]
    confusions: Counter[Confusion]


def count_edits(references: Sequence[Spoken], hypothesis: Sequence[str], unit: Unit) -> Edits:
    """Align consecutive utterances with the words heard over all of them.

    Whatever was heard where the reference is marked unintelligible is not an error.
    """
    truth: list[str] = []
    owners: list[int] = []
    lengths = [0] * len(references)
    free: set[int] = set()
    for index, reference in enumerate(references):
        for position in range(len(reference.words) + 1):
            if position in reference.gaps:
                free.update((len(truth), len(truth) + len(unit.between) * bool(truth)))
            if position < len(reference.words):
                pieces = unit.pieces(reference.words[position])
                lengths[index] += len(pieces) + len(unit.between) * bool(truth)
                truth += [*(unit.between if truth else ()), *pieces]
        owners += [index] * (len(truth) - len(owners))
    heard = [piece for word in hypothesis for piece in (*unit.between, *unit.pieces(word))]
    heard = heard[len(unit.between) :]

    edits = Edits([0] * len(references), lengths, Counter())
    for kind, said, written in edit_operations(truth, heard, free):
        edits.errors[owners[min(said, len(owners) - 1)] if owners else 0] += 1
        old = "" if kind == "insert" else truth[said]
        edits.confusions[old, "" if kind == "delete" else heard[written]] += 1
    return edits


def edit_operations(
    truth: list[str], heard: list[str], free: set[int]
) -> list[tuple[str, int, int]]:
    """Each edit, with its places in both. Insertions at the places in `free` are forgiven."""
    # The aligner hashes strings; small numbers cannot collide.
    ids = {piece: number for number, piece in enumerate({*truth, *heard})}
    said, written = [ids[piece] for piece in truth], [ids[piece] for piece in heard]
    if free and len(said) * len(written) <= _LARGEST_EXACT_TABLE:
        return _operations_with_gaps(said, written, free)
    operations = ((op.tag, op.src_pos, op.dest_pos) for op in Levenshtein.editops(said, written))
    return [op for op in operations if not (op[0] == "insert" and op[1] in free)]


def _operations_with_gaps(
    said: list[int], written: list[int], free: set[int]
) -> list[tuple[str, int, int]]:
    """The usual table, but insertions cost nothing at the positions in `free`."""
    heard, steps = np.array(written, np.int32), np.arange(len(written) + 1, dtype=np.int32)
    table = np.zeros((len(said) + 1, len(steps)), np.int32)
    table[0] = steps * (0 not in free)
    for i, piece in enumerate(said, 1):
        row = table[i - 1] + 1
        row[1:] = np.minimum(row[1:], table[i - 1, :-1] + (heard != piece))
        slope = steps * (i not in free)
        table[i] = np.minimum.accumulate(row - slope) + slope
    operations = []
    i, j = len(said), len(written)
    while i or j:
        differs = i and j and said[i - 1] != written[j - 1]
        if i and j and table[i, j] == table[i - 1, j - 1] + differs:
            i, j, kind = i - 1, j - 1, "replace" if differs else ""
        elif i and table[i, j] == table[i - 1, j] + 1:
            i, kind = i - 1, "delete"
        else:
            j, kind = j - 1, "" if i in free else "insert"
        if kind:
            operations.append((kind, i, j))
    return operations


def matched_positions(words: Sequence[str], other: Sequence[str]) -> list[bool]:
    """For each of `words`, whether the best alignment pairs it with an equal word of `other`."""
    matched = [True] * len(words)
    for operation in Levenshtein.editops(words, other):
        if operation.tag != "insert":
            matched[operation.src_pos] = False
    return matched
