"""Search a graph for the likeliest token sequences, in bounded time."""

from typing import NamedTuple

import kaldifst
import numpy as np
from kaldi_decoder import (
    DecodableCtc,
    FasterDecoder,
    FasterDecoderOptions,
    LatticeSimpleDecoder,
    LatticeSimpleDecoderConfig,
)
from numpy.typing import NDArray

from orature.decoding.graph import Graph

LogProbs = NDArray[np.float32]
"""A row for each frame and a column for each unit, the blank first."""

_LATTICE_STATES = 3000
_IMPOSSIBLE = -1e4
# The lattice decoder has no cap on its active states, so the choices that it is offered are capped.
_CHOICES_PER_FRAME = 4
_UNLIKELY = -10.0
_CERTAIN = np.log(0.999)


class Breadth(NamedTuple):
    """How widely to search."""

    beam: float
    lattice_beam: float
    hypotheses: int


FULL, QUICK = Breadth(10.0, 5.5, 32), Breadth(9.0, 4.0, 16)


class Route(NamedTuple):
    frame_units: list[int]
    tokens: list[int]


def without_idle_frames(log_probs: LogProbs) -> LogProbs:
    """Each run of frames that are surely blank is reduced to one, which changes no hypothesis."""
    idle = log_probs[:, 0] > _CERTAIN
    return log_probs.compress(np.append(True, ~(idle[1:] & idle[:-1])), axis=0)


def best_path(graph: Graph, scores: LogProbs, beam: float, max_active: int) -> Route | None:
    """The best path through the graph, or `None` if no path reached its end."""
    decoder = FasterDecoder(graph, FasterDecoderOptions(beam=beam, max_active=max_active))
    decoder.decode(DecodableCtc(np.ascontiguousarray(scores, np.float32)))
    if not decoder.reached_final():
        return None
    _, labels, tokens, _ = kaldifst.get_linear_symbol_sequence(decoder.get_best_path()[1])
    return Route([label - 1 for label in labels], tokens)


def n_best(graph: Graph, log_probs: LogProbs, scale: float, breadth: Breadth) -> list[list[int]]:
    """The best distinct token sequences, with the sound weighted `scale` times the graph."""
    lattice_beam = breadth.lattice_beam * scale
    config = LatticeSimpleDecoderConfig(beam=breadth.beam * scale, lattice_beam=lattice_beam)
    decoder = LatticeSimpleDecoder(graph, config)
    decoder.decode(DecodableCtc(_offered(log_probs) * np.float32(scale)))
    found, raw = decoder.get_raw_lattice()
    if not found:
        return []
    lattice = _token_acceptor(raw)
    beam = str(lattice_beam)
    kaldifst.rmepsilon(lattice, weight=beam)
    # A raw lattice has a path for each timing of the same tokens; determinising leaves one.
    lattice = kaldifst.determinize(lattice, weight=beam, nstate=_LATTICE_STATES, delta=0.1)
    paths = kaldifst.convert_nbest_to_vector(kaldifst.shortest_path(lattice, breadth.hypotheses))
    return [kaldifst.get_linear_symbol_sequence(path)[2] for path in paths]


def _offered(log_probs: LogProbs) -> LogProbs:
    relative = log_probs - log_probs.max(1, keepdims=True)
    budget = min(_CHOICES_PER_FRAME * len(relative), relative.size - 1)
    floor = max(_UNLIKELY, -np.partition(-relative, budget, axis=None)[budget])
    offered = relative > floor
    offered[np.arange(len(relative)), relative.argmax(1)] = True
    return np.where(offered, relative, np.float32(_IMPOSSIBLE))


def _token_acceptor(raw: kaldifst.Lattice) -> Graph:
    """The lattice with its output labels only, and its graph and acoustic costs added up."""
    lines = []
    for line in raw.to_str(show_weight_one=True).splitlines():
        *fields, costs = line.split()
        graph_cost, acoustic_cost = costs.split(",")
        cost = float(graph_cost) + float(acoustic_cost)
        where = fields[0] if len(fields) == 1 else f"{fields[0]} {fields[1]} {fields[3]}"
        lines.append(f"{where} {cost:.3f}\n")
    return kaldifst.compile("".join(lines), acceptor=True)
