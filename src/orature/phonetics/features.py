"""Phones as distinctive features, and how far apart that makes them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from orature.phonetics.chart import BACKNESS, CHART, HEIGHTS, PLACES
from orature.phonetics.ipa import base_letters

# Each feature, with what a difference in it costs.
WEIGHTS = {
    "syllabic": 1.5,
    "consonantal": 1.0,
    "sonorant": 1.0,
    "continuant": 0.7,
    "nasal": 1.0,
    "lateral": 0.5,
    "strident": 0.5,
    "delayed release": 0.3,
    "vibrant": 0.4,
    "trill": 0.1,
    "voice": 0.6,
    "ingressive": 0.3,
    "labial": 0.8,
    "coronal": 0.5,
    "place": 2.6,
    "height": 2.4,
    "backness": 1.6,
    "round": 0.7,
    "long": 0.1,
    "aspirated": 0.15,
    "nasalised": 0.15,
    "palatalised": 0.1,
    "other marks": 0.05,
}
_MANNERS = {
    "plosive": (),
    "implosive": ("ingressive",),
    "click": ("ingressive", "delayed release"),
    "nasal": ("sonorant", "nasal"),
    "trill": ("sonorant", "continuant", "vibrant", "trill"),
    "tap": ("sonorant", "continuant", "vibrant"),
    "affricate": ("delayed release",),
    "fricative": ("continuant", "delayed release"),
    "lateral fricative": ("continuant", "delayed release", "lateral"),
    "approximant": ("sonorant", "continuant"),
    "lateral": ("sonorant", "continuant", "lateral"),
}
_MARKS = {"ː": "long", "ʰ": "aspirated", "\u0303": "nasalised", "ʲ": "palatalised"}
_HEIGHTS = dict(zip(HEIGHTS, (1, 0.87, 0.64, 0.5, 0.38, 0.15, 0), strict=True))
_GLIDES = {"j": "i", "ɥ": "y", "ɰ": "ɯ", "w": "u", "ʍ": "u"}
_COSTS = np.array(list(WEIGHTS.values()))


def is_phone(phone: str) -> bool:
    return base_letters(phone) in CHART


@cache
def features(phone: str) -> NDArray[np.float64]:
    """A value from 0 to 1 for each feature in `WEIGHTS`. Place, height and backness are scales."""
    base = base_letters(phone)
    cell = CHART[_GLIDES.get(base, base)]
    if cell.row in HEIGHTS:
        values = dict.fromkeys(("sonorant", "continuant", "voice"), 1.0)
        values |= {"syllabic": 0.4 * (base in _GLIDES) or 1, "round": cell.right, "place": 0.6}
        values["height"] = _HEIGHTS[cell.row]
        values["backness"] = BACKNESS.index(cell.column) / 2
    else:
        place = PLACES.index(cell.column)
        values = dict.fromkeys((*_MANNERS[cell.row], "consonantal"), 1.0)
        values |= {"voice": cell.right, "place": place / (len(PLACES) - 1)}
        values |= {"labial": place < 2, "coronal": 2 <= place <= 6, "height": 1}
        values["backness"] = 0.5
        values["strident"] = 3 <= place <= 6 and cell.row in ("affricate", "fricative")
    for mark in set(phone) - set(base):
        values[_MARKS.get(mark, "other marks")] = 1
    return np.array([values.get(name, 0) for name in WEIGHTS], float)


def distances(phones: Sequence[str], others: Sequence[str]) -> NDArray[np.float64]:
    """A row for each of `phones`. Neighbours such as e and ɛ, or t and d, are under 1 apart."""
    (rows, row_of), (columns, column_of) = (
        np.unique(p, return_inverse=True) for p in (phones, others)
    )
    distinct = np.array(
        [distances_to(features(phone), columns.tolist()) for phone in rows.tolist()]
    )
    return distinct[np.ix_(row_of, column_of)]


def distances_to(values: NDArray[np.float64], phones: Sequence[str]) -> NDArray[np.float64]:
    return np.asarray(np.abs(np.array([features(phone) for phone in phones]) - values) @ _COSTS)


def nearest(phone: str, among: Sequence[str]) -> str:
    return phone if phone in among else among[int(distances_to(features(phone), among).argmin())]
