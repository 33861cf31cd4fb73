"""Tune a decoder's weights, and calibrate its confidences, on dev data."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.decoding.confidence import STARTING_WEIGHTS, calibrated_weights
from orature.decoding.decoder import Decoder, Hypotheses
from orature.decoding.rescoring import losses, tuned_weights
from orature.decoding.search import LogProbs
from orature.lm.ngram import Sentence
from orature.progress import Progress
from orature.scoring.edits import matched_positions

_ACOUSTIC_SCALES = (1.0, 0.75, 1.4)


@dataclass(frozen=True)
class DevUtterance:
    words: Sentence
    windows: list[LogProbs]


def tune(
    decoder: Decoder, dev: Sequence[DevUtterance], progress: Progress
) -> tuple[Decoder, list[list[str]]]:
    """The tuned decoder, and the words that it hears in each dev utterance."""
    trials = []
    for index, scale in enumerate(_ACOUSTIC_SCALES):
        scaled = replace(decoder, weights=replace(decoder.weights, acoustic_scale=scale))
        lists = []
        for done, utterance in enumerate(dev, 1):
            lists.append([scaled.hypotheses(window) for window in utterance.windows])
            progress.update("Tuning the search", (index + done / len(dev)) / len(_ACOUSTIC_SCALES))
        trials.append((*_with_rescoring_tuned(scaled, dev, lists), lists))
    decoder, _, lists = min(trials, key=lambda trial: trial[1])

    heard: list[list[str]] = []
    evidence = [np.zeros((0, len(STARTING_WEIGHTS)))]
    correct: list[bool] = []
    for utterance, its_lists in zip(dev, lists, strict=True):
        choices = [*filter(None, map(decoder.choose, utterance.windows, its_lists))]
        heard.append([word for choice in choices for word in choice.words])
        evidence += [choice.evidence for choice in choices]
        correct += matched_positions(heard[-1], utterance.words)
    fitted = calibrated_weights(np.concatenate(evidence), correct).tolist()
    confidence = dict(zip(STARTING_WEIGHTS, fitted, strict=True))
    return replace(decoder, weights=replace(decoder.weights, confidence=confidence)), heard


def _with_rescoring_tuned(
    decoder: Decoder, dev: Sequence[DevUtterance], lists: list[list[Hypotheses]]
) -> tuple[Decoder, float]:
    start = np.array(decoder.weights.rescoring)
    evidence, costs = [], []
    for utterance, windows in zip(dev, lists, strict=True):
        best = [window.words[(window.evidence @ start).argmax()] for window in windows]
        for window, truth in zip(windows, _shared_out(utterance.words, best), strict=True):
            evidence.append(window.evidence)
            costs.append(losses(window.words, [truth])[:, 0])
    if not evidence:
        return decoder, 0.0
    weights = tuned_weights(evidence, costs, start)
    total = sum(cost[(rows @ weights).argmax()] for rows, cost in zip(evidence, costs, strict=True))
    return replace(decoder, weights=replace(decoder.weights, rescoring=weights.tolist())), total


def _shared_out(truth: Sentence, heard: list[list[str]]) -> list[Sentence]:
    """The true words of each window, found by aligning their letters with what was heard there."""
    texts = ["".join(f"{word} " for word in words) for words in heard]
    window_of = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    said = "".join(f"{word} " for word in truth)
    owners = np.zeros(len(said), np.int64)
    for _, start, end, heard_start, heard_end in Levenshtein.opcodes(said, "".join(texts)).as_list():
        if len(window_of):
            places = np.linspace(heard_start, heard_end, end - start, endpoint=False).astype(int)
            owners[start:end] = window_of[places.clip(max=len(window_of) - 1)]
    lengths = np.array([len(word) + 1 for word in truth], np.int64)
    middles = owners[lengths.cumsum() - lengths // 2 - 1]
    return [[truth[index] for index in np.flatnonzero(middles == n)] for n in range(len(heard))]
