"""Which units of the matrix language stand in for embedded ones, in accented speech."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import xlogy

from orature.lm.ngram import Floats
from orature.phonetics.chart import CHART, HEIGHTS
from orature.phonetics.ipa import base_letters

_CLASS_OF_MANNER = {
    **dict.fromkeys(("plosive", "implosive", "click"), "stop"),
    **dict.fromkeys(("fricative", "lateral fricative"), "fricative"),
    **dict.fromkeys(("trill", "tap"), "rhotic"),
}
# The chi-squared value for p = 0.001, with one degree of freedom.
_SIGNIFICANT = 10.83
_NEAREST_MERGED, _FEWEST_CONFUSIONS = 3, 5


@dataclass(frozen=True)
class Tie:
    """`confusion` is how often the embedded unit is heard as the matrix one."""

    embedded: int
    matrix: int
    confusion: float
    merged: bool


def articulatory_class(phones: Sequence[str]) -> str:
    """One of ten: front, central, back, stop, affricate, fricative, nasal, rhotic, lateral or
    approximant. It is empty for a letter with no sound."""
    if not (cell := CHART.get(base_letters(phones[0])) if phones else None):
        return ""
    return cell.column if cell.row in HEIGHTS else _CLASS_OF_MANNER.get(cell.row, cell.row)


def mapped_units(
    confusions: Floats, said: Sequence[str], heard: Sequence[str], distances: Floats
) -> list[Tie]:
    """Pair units of one class, the most confused first, where a likelihood ratio rules out chance.

    Rows are embedded units, of the classes `said`, and columns matrix ones, of the classes `heard`.
    A pair is merged if no more than two matrix units are acoustically nearer.
    """
    uses = confusions.sum(1, keepdims=True).clip(1)
    confusions = confusions - np.diag(confusions.diagonal())
    rows, columns = confusions.sum(1, keepdims=True), confusions.sum(0, keepdims=True)
    total = max(confusions.sum(), 1)
    cells = confusions, rows - confusions, columns - confusions, total - rows - columns + confusions
    margins = rows, total - rows, columns, total - columns
    ratio = 2 * (
        sum(xlogy(n, n) for n in cells) - sum(xlogy(n, n) for n in margins) + xlogy(total, total)
    )
    allowed = (ratio > _SIGNIFICANT) & (confusions > rows * columns / total)
    allowed &= np.equal.outer(said, heard) & np.not_equal(said, "")[:, None]
    allowed &= confusions >= _FEWEST_CONFUSIONS
    chances = np.where(allowed, confusions / uses, 0)
    ties = []
    while chances.any():
        row, column = map(int, np.unravel_index(chances.argmax(), chances.shape))
        nearer = int((distances[row] < distances[row, column]).sum())
        ties.append(Tie(row, column, float(chances[row, column]), nearer < _NEAREST_MERGED))
        chances[row], chances[:, column] = 0, 0
    return ties
