"""Build the search graph: CTC topology ∘ pronunciations ∘ grammar."""

import copyreg
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import chdir, contextmanager, nullcontext
from pathlib import Path
from typing import TypeAlias

import kaldifst
import numpy as np

from orature.lm.ngram import END_ID, RESERVED, START_ID, NgramModel

Graph: TypeAlias = kaldifst.StdVectorFst


def read_graph(path: Path) -> Graph:
    with _plainly_named(path) as name:
        if (graph := Graph.read(name)) is None:
            raise ValueError(f"{path.name} is no graph")
    return graph


def write_graph(graph: Graph, path: Path) -> None:
    with _plainly_named(path) as name:
        if not graph.write(name):
            raise OSError(f"{path.name} could not be written. Check that the disk has room.")


@contextmanager
def _plainly_named(path: Path) -> Iterator[str]:
    """OpenFst takes a path as bytes, which Windows reads in a legacy encoding."""
    plain = str(path).isascii()
    with nullcontext() if plain else chdir(path.parent):
        yield str(path) if plain else path.name


def _sendable(graph: Graph) -> tuple[Callable[[bytes], Graph], tuple[bytes]]:
    with tempfile.TemporaryDirectory() as scratch:
        write_graph(graph, path := Path(scratch, "graph"))
        return _received, (path.read_bytes(),)


def _received(content: bytes) -> Graph:
    with tempfile.TemporaryDirectory() as scratch:
        (path := Path(scratch, "graph")).write_bytes(content)
        return read_graph(path)


copyreg.pickle(Graph, _sendable)


def compile_lines(lines: Iterable[str]) -> Graph:
    """A graph from OpenFst's text form, in which the first line leaves the start state."""
    return kaldifst.compile("\n".join(lines) + "\n")


def build_graph(
    grammar: NgramModel, pronunciations: Sequence[Sequence[int]], units: int, bonus: float = 0.0
) -> Graph:
    """A graph from units (numbered from 1, the blank first) to the grammar's token ids.

    `pronunciations` holds the units of each token that follows the reserved ones. `bonus` is
    taken off each token's cost; without it, the search favours saying too little.
    """
    graph = compile_lines(_grammar(grammar, bonus))
    for left in map(compile_lines, (_lexicon(pronunciations), _topology(units))):
        # Composition silently loses arcs unless both sides are sorted.
        kaldifst.arcsort(left, sort_type="olabel")
        kaldifst.arcsort(graph, sort_type="ilabel")
        graph = Graph(kaldifst.compose(left, graph))
    return graph


def _topology(units: int) -> Iterator[str]:
    """A state for the unit last heard. Repeats and blanks write nothing."""
    for last in range(units):
        for unit in range(units):
            yield f"{last} {unit} {unit + 1} {0 if unit == last else unit}"
        yield str(last)


def _lexicon(pronunciations: Sequence[Sequence[int]]) -> Iterator[str]:
    fresh = 0
    for token, units in enumerate(pronunciations, len(RESERVED)):
        states = [0, *range(fresh + 1, fresh + len(units)), 0]
        fresh += len(units) - 1
        for step, unit in enumerate(units):
            yield f"{states[step]} {states[step + 1]} {unit} {0 if step else token}"
    yield "0"


def _grammar(model: NgramModel, bonus: float) -> Iterator[str]:
    """A state for each history that some n-gram continues; backing off is an empty arc."""
    size = len(model.vocabulary)
    # For the rows of the level below: their state, and the row of their suffix a level lower still.
    states = np.zeros(1, np.int64)
    suffixes = states
    for n, level in enumerate(model.levels):
        history, token = np.divmod(level.keys, size)
        suffixes = model.levels[n - 1].find(suffixes[history] * size + token) if n else history
        shorter = states[suffixes]
        continued = np.zeros(len(token), bool)
        if n + 1 < len(model.levels):
            continued[model.levels[n + 1].keys // size] = True
        sources = states[history]
        states = np.where(continued, states.max() + continued.cumsum(), shorter)
        if n == 0:
            # The text form starts at its first line, so a spare state leads to the real start.
            yield f"{1 << 30} {states[START_ID]} 0 0"
        arcs = np.column_stack([sources, states, token]).tolist()
        for (source, target, label), cost in zip(arcs, (-level.log_probs).tolist(), strict=True):
            if label == END_ID:
                yield f"{source} {cost:.4f}"
            elif label >= len(RESERVED):
                yield f"{source} {target} {label} {label} {cost - bonus:.4f}"
        backoffs = (column[continued].tolist() for column in (states, shorter, -level.backoffs))
        yield from (f"{s} {t} 0 0 {cost:.4f}" for s, t, cost in zip(*backoffs, strict=True))
