"""What a recogniser makes of a sentence, with the paper's measures of how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.decoding.decoder import Decoder
from orature.decoding.rescoring import Words, softmax
from orature.decoding.search import QUICK, LogProbs
from orature.lm.ngram import Floats
from orature.scoring.edits import matched_positions


@dataclass(frozen=True)
class Guess:
    words: list[str]
    posterior: float = 0.0
    risk: float = 0.0
    """The expected number of word errors."""
    word_risks: list[float] = field(default_factory=list)
    """For each word, the posterior of the strings that disagree with it."""
    confidences: list[float] = field(default_factory=list)
    units: list[int] = field(default_factory=list)
    unit_frames: list[list[int]] = field(default_factory=list)


def judged(words: Words, strings: Sequence[Words], posteriors: Floats) -> Guess:
    """`words` is one of `strings`. Risks take the strings for the whole lattice."""
    shares = posteriors / posteriors.sum()
    agreed = shares @ np.array([matched_positions(words, other) for other in strings], float)
    return Guess(
        list(words),
        float(posteriors @ [other == words for other in strings]),
        float(shares @ [Levenshtein.distance(words, other) for other in strings]),
        (1 - agreed).clip(0).tolist(),
        agreed.tolist(),
    )


def guess(decoder: Decoder, log_probs: LogProbs) -> Guess:
    hypotheses = decoder.hypotheses(log_probs, QUICK)
    if not (choice := decoder.choose(log_probs, hypotheses)):
        return Guess([])
    posteriors = softmax(hypotheses.evidence @ decoder.weights.rescoring)
    return replace(
        judged(choice.words, hypotheses.words, posteriors),
        confidences=decoder.confidences(choice).tolist(),
        units=choice.units,
        unit_frames=choice.unit_frames.tolist(),
    )
