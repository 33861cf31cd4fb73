"""Read other programs' word lattices, in OpenFst's text form, as weighted word strings."""

import heapq
import math
import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

import numpy as np

from orature.errors import OratureError
from orature.files import read_text
from orature.lm.ngram import END, START, Floats

MOST_ARCS = 200_000
_STRINGS = 100
_NUMBER = re.compile(r"[-+]?[\d.][\d.,e+-]*|Infinity")
_SILENT = ("<eps>", "<epsilon>", "<sil>", "!sil", START, END)


@dataclass
class Lattice:
    """Costs are negative natural logarithms. The first state in `arcs` is the start."""

    name: str
    arcs: dict[int, list[tuple[int, str, float]]] = field(default_factory=dict)
    finals: dict[int, float] = field(default_factory=dict)

    def strings(self, count: int = _STRINGS) -> tuple[list[tuple[str, ...]], Floats]:
        """The likeliest word strings and their posteriors, which are exact if there are no more."""
        if not self.arcs:
            return [()], np.ones(1)
        order = list(
            TopologicalSorter(
                {s: [a[0] for a in arcs] for s, arcs in self.arcs.items()}
            ).static_order()
        )
        onward: dict[int, float] = {}
        for state in order:
            ways = [onward[target] - cost for target, _, cost in self.arcs.get(state, ())]
            onward[state] = np.logaddexp.reduce([-self.finals.get(state, math.inf), *ways])
        start = next(iter(self.arcs))
        if onward[start] == -math.inf:
            raise ValueError("no path reaches a final state")
        # Once the weights are pushed, each prefix carries its own posterior, and none underflows.
        prefixes: dict[int, dict[tuple[str, ...], float]] = defaultdict(lambda: defaultdict(float))
        ended: dict[tuple[str, ...], float] = defaultdict(float)
        prefixes[start][()] = 1.0
        for state in (state for state in reversed(order) if onward[state] > -math.inf):
            here = prefixes.pop(state, {})
            kept = heapq.nlargest(count, here.items(), key=lambda item: item[1])
            moves = [(prefixes[t], w, onward[t] - cost) for t, w, cost in self.arcs.get(state, ())]
            moves += [(ended, "", -self.finals[state])] if state in self.finals else []
            for reached, word, log_share in moves:
                share = math.exp(log_share - onward[state])
                for words, posterior in kept:
                    reached[(*words, word) if word else words] += posterior * share
        best = heapq.nlargest(count, ended, key=ended.__getitem__)
        return best, np.array([ended[words] for words in best])


def read_lattices(path: Path) -> Iterator[tuple[str, list[tuple[str, ...]], Floats]]:
    """Each lattice's name, likeliest strings and posteriors. A line with a name begins each."""
    for lattice in _parsed(path):
        try:
            if sum(map(len, lattice.arcs.values())) > MOST_ARCS:
                raise ValueError(f"it has more than {MOST_ARCS:,} arcs")
            yield lattice.name, *lattice.strings()
        except ValueError as error:
            cause = "it has a cycle" if isinstance(error, CycleError) else error
            raise OratureError(
                f"{path}: lattice {lattice.name} cannot be used ({cause}). Prune or write it again."
            ) from error


def _parsed(path: Path) -> list[Lattice]:
    lattices: list[Lattice] = []
    after_blank = True
    for number, line in enumerate(unicodedata.normalize("NFC", read_text(path)).split("\n"), 1):
        fields = line.split()
        follows_one = after_blank and (not lattices or bool(lattices[-1].finals))
        after_blank = not fields
        # A lone number is a final state, unless it stands where only a name can.
        if len(fields) == 1 and (follows_one or not fields[0].isdecimal()):
            lattices.append(Lattice(fields[0]))
        elif fields:
            if not lattices or (
                follows_one and fields[0] == "0" and lattices[-1].name == str(len(lattices))
            ):
                lattices.append(Lattice(str(len(lattices) + 1)))
            try:
                _add(lattices[-1], fields)
            except ValueError as error:
                raise OratureError(
                    f"{path}, line {number}: not an arc or a final state. Write from to word cost."
                ) from error
    words = {arc[1] for lattice in lattices for arcs in lattice.arcs.values() for arc in arcs}
    if not lattices:
        raise OratureError(f"{path}: holds no lattices. Check the name.")
    if words - {""} and all(word.isdecimal() for word in words - {""}):
        raise OratureError(f"{path}: its labels are numbers. Print it with its table of words.")
    return lattices


def _add(lattice: Lattice, fields: list[str]) -> None:
    state = int(fields[0])
    arcs = lattice.arcs.setdefault(state, [])
    if len(fields) <= 2:
        lattice.finals[state] = _cost(fields[1]) if fields[1:] else 0.0
        return
    if len(fields) > 5:
        raise ValueError
    # A transducer has its output label last, and no cost where that is zero.
    costed = len(fields) == 5 or (len(fields) == 4 and bool(_NUMBER.fullmatch(fields[3])))
    word = fields[-1 - costed].lower()
    arcs.append(
        (int(fields[1]), "" if word in _SILENT else word, _cost(fields[-1]) if costed else 0.0)
    )


def _cost(text: str) -> float:
    if not (cost := float(text)) > -math.inf:
        raise ValueError
    return cost
