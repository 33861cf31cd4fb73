"""The topics of speech that is longer than an answer."""

from dataclasses import dataclass

import numpy as np

from orature.decoding.steady import steady_paths
from orature.lm.ngram import Floats
from orature.parallel import ordered_map
from orature.topics.model import TopicModel
from orature.topics.speech import Speech

_LONGEST_ANSWER = 1.5
_PIECES_PER_ANSWER, _SHORTEST_PIECE_STEPS = 5, 25
# In nats. It keeps one stray word from opening a new topic.
_COST_OF_CHANGE = 3.0


@dataclass(frozen=True)
class Passage:
    speech: Speech
    chances: Floats
    """Of each topic, and last of none."""


def passages(model: TopicModel, speech: Speech, jobs: int | None = 1) -> list[Passage]:
    """Each piece is judged amid an answer's length of speech, and like pieces are then joined."""
    steps = len(speech.times)
    if steps <= _LONGEST_ANSWER * model.longest_steps:
        return [Passage(speech, model.chances(speech))]
    piece = max(model.usual_steps // _PIECES_PER_ANSWER, _SHORTEST_PIECE_STEPS)
    width = max(model.usual_steps, piece)

    def judged(first: int) -> Floats:
        around = int(np.clip(first + (piece - width) // 2, 0, max(steps - width, 0)))
        return model.chances(speech.steps(around, around + width))

    chances = np.array(list(ordered_map(judged, range(0, steps, piece), jobs)))
    path = steady_paths(np.log(chances + 1e-3), _COST_OF_CHANGE)
    firsts = np.flatnonzero(np.diff(path, prepend=-1)).tolist()
    return [
        Passage(speech.steps(first * piece, after * piece), chances[first:after].mean(0))
        for first, after in zip(firsts, [*firsts[1:], len(path)], strict=True)
    ]


def overall(found: list[Passage]) -> Floats:
    """The passages' chances, weighted by their lengths."""
    weights = [len(passage.speech.times) + 1 for passage in found]
    return np.asarray(np.average([passage.chances for passage in found], 0, weights))
