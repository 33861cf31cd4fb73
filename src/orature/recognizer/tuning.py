"""Tune a decoder's weights, and calibrate its confidences, on dev data."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import compress

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.acoustic.head import Head
from orature.decoding.confidence import STARTING_WEIGHTS, calibrated_weights
from orature.decoding.decoder import Decoder, Hypotheses, Weights
from orature.decoding.graph import Graph
from orature.decoding.rescoring import losses, tuned_weights
from orature.decoding.search import LogProbs, best_path, without_idle_frames
from orature.lm.ngram import Sentence
from orature.progress import Progress
from orature.recognizer.language import Language
from orature.recognizer.material import Sample
from orature.scoring.edits import matched_positions
from orature.scoring.score import Score, score_utterances
from orature.spelling.tokens import words_of
from orature.text.rules import Rules

_BONUSES = (0.0, 0.4, 0.8, 1.2)
_ACOUSTIC_SCALES = (1.0, 1.4, 2.0, 3.0, 5.0)
_BEAM, _MOST_ACTIVE = 10.0, 200


@dataclass(frozen=True)
class DevUtterance:
    words: Sentence
    windows: list[LogProbs]

    @classmethod
    def of(cls, sample: Sample, head: Head) -> "DevUtterance":
        return cls(sample.words, [head.log_probs(w.frames) for w in sample.windows if w.speech])


def dev_score(
    dev: Sequence[Sample], heard: Sequence[Sentence], rules: Rules, speakers: Sequence[str]
) -> Score:
    """`speakers` are those that the model was trained on."""
    references = [sample.utterance for sample in dev]
    hypotheses = [replace(u, text=" ".join(w)) for u, w in zip(references, heard, strict=True)]
    return score_utterances(references, hypotheses, rules, speakers)


@dataclass(frozen=True)
class Tuned:
    decoder: Decoder
    heard: list[list[str]]
    """The words that the decoder hears in each dev utterance."""
    bonus: float = 0.0
    """What its graph was built with."""


def tune(language: Language, dev: Sequence[DevUtterance], progress: Progress) -> Tuned:
    decoder, bonus = _with_search_tuned(language, dev, progress)
    return replace(retune(decoder, dev, progress), bonus=bonus)


def retune(decoder: Decoder, dev: Sequence[DevUtterance], progress: Progress) -> Tuned:
    """Tune the rescoring and the confidences, and leave the search as it is."""
    lists = []
    for done, utterance in enumerate(dev, 1):
        lists.append([decoder.hypotheses(window) for window in utterance.windows])
        progress.update("Tuning the rescoring", done / len(dev))
    decoder = _with_rescoring_tuned(decoder, dev, lists)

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
    return Tuned(replace(decoder, weights=replace(decoder.weights, confidence=confidence)), heard)


def search_cost(
    graph: Graph, vocabulary: Sequence[str], dev: Sequence[DevUtterance], scale: float
) -> float:
    """The loss of the best paths through a graph."""
    total = 0.0
    for utterance in dev:
        busy = (without_idle_frames(window) * np.float32(scale) for window in utterance.windows)
        paths = (best_path(graph, window, _BEAM * scale, _MOST_ACTIVE) for window in busy)
        tokens = (vocabulary[i] for path in paths if path for i in path.tokens)
        total += losses([words_of(tokens)], [utterance.words]).item()
    return total


def _with_search_tuned(
    language: Language, dev: Sequence[DevUtterance], progress: Progress
) -> tuple[Decoder, float]:
    """Try each token bonus and acoustic scale on best paths, which cost far less than lattices."""

    def trials() -> Iterator[tuple[float, float, float, Graph]]:
        for done, bonus in enumerate(_BONUSES, 1):
            graph, last = language.graph(bonus), float("inf")
            for scale in _ACOUSTIC_SCALES:
                if (found := search_cost(graph, language.grammar.vocabulary, dev, scale)) > last:
                    break
                yield (last := found), bonus, scale, graph
            progress.update("Tuning the search", done / len(_BONUSES))

    _, bonus, scale, graph = min(trials(), key=lambda trial: trial[0])
    # Rescoring starts from the same balance, with the grammar's say shared among better models.
    models = len(language.word_models) + bool(language.mixed)
    shares = [bonus, 0.2, 0.5, *[0.5 / models] * models]
    weights = Weights(scale, [1.0, 0.0, *(share / scale for share in shares)])
    rescorers = language.tokens, language.recurrent, language.word_models
    return Decoder(graph, language.units, *rescorers, weights, language.mixed), bonus


def _with_rescoring_tuned(
    decoder: Decoder, dev: Sequence[DevUtterance], lists: list[list[Hypotheses]]
) -> Decoder:
    start = np.array(decoder.weights.rescoring)
    evidence, costs = [], []
    for utterance, windows in zip(dev, lists, strict=True):
        best = [window.words[(window.evidence @ start).argmax()] for window in windows]
        for window, truth in zip(windows, shared_out(utterance.words, best), strict=True):
            evidence.append(window.evidence)
            costs.append(losses(window.words, [truth])[:, 0])
    if not evidence:
        return decoder
    weights = tuned_weights(evidence, costs, start)
    return replace(decoder, weights=replace(decoder.weights, rescoring=weights.tolist()))


def shared_out(truth: Sentence, heard: list[list[str]]) -> list[Sentence]:
    """The true words of each window, found by aligning their letters with what was heard there."""
    texts = ["".join(f"{word} " for word in words) for words in heard]
    window_of = np.repeat(np.arange(len(texts)), [len(text) for text in texts])
    said = "".join(f"{word} " for word in truth)
    owners = np.zeros(len(said), np.int64)
    for _, start, end, heard_start, heard_end in Levenshtein.opcodes(
        said, "".join(texts)
    ).as_list():
        if len(window_of):
            places = np.linspace(heard_start, heard_end, end - start, endpoint=False).astype(int)
            owners[start:end] = window_of[places.clip(max=len(window_of) - 1)]
    lengths = np.array([len(word) + 1 for word in truth], np.int64)
    middles = owners[lengths.cumsum() - lengths // 2 - 1]
    return [list(compress(truth, middles == n)) for n in range(len(heard))]
