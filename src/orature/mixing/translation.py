"""The translation model: a logistic regression for the chance that a phrase is switched."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby

import numpy as np

from orature.decoding.confidence import calibrated_weights
from orature.lm.languages import EMBEDDED, Languages
from orature.lm.ngram import Floats, Sentence
from orature.mixing.phrases import LONGEST_PHRASE, Phrase, segmented
from orature.mixing.switcher import Option, Switcher

_FEATURES = ("word translation", "reordering", "phrase translation", "phrase penalty", "frequency")
# Set by reasoning, for features in standard units: a switch tends to go on, and to fall on a short,
# rare phrase with a sure translation. Mixed transcripts move them.
USUAL_WEIGHTS = {
    "constant": -2.0,
    "switched before": 2.2,
    **dict(zip(_FEATURES, (0.2, 0.1, 0.2, -0.2, -0.3), strict=True)),
    **{f"{name} before": 0.0 for name in _FEATURES},
}
_OPTIONS_KEPT = 4


def learn_switcher(
    sentences: Sequence[Sequence[Phrase]], mixed: Sequence[Sentence], languages: Languages
) -> Switcher:
    """From the phrases of parallel sentences, and from transcripts that mix the languages."""
    phrases = Counter(phrase for sentence in sentences for phrase in sentence)
    table = _Table(phrases)
    weights = np.array(list(USUAL_WEIGHTS.values()))
    if cases := list(table.cases(mixed, languages)):
        evidence, switched = zip(*cases, strict=True)
        weights = calibrated_weights(np.array(evidence), switched, USUAL_WEIGHTS)
    own, carried = (
        (table.features @ weights[2:].reshape(2, -1).T + [weights[0], 0]).round(3).T.tolist()
    )
    options = {
        pair: Option(pair[1], count, own[row], carried[row])
        for row, (pair, count) in enumerate(table.counts.items())
    }
    listed: dict[str, list[Option]] = {}
    for pair, _ in table.counts.most_common():
        if pair[0] in table.matrix and len(kept := listed.setdefault(pair[0], [])) < _OPTIONS_KEPT:
            kept.append(options[pair])
    return Switcher(table.matrix, listed, float(weights[1]), options)


class _Table:
    """Each pair of a phrase and its translation, with its count and its features."""

    def __init__(self, phrases: Counter[Phrase]) -> None:
        self.counts: Counter[tuple[str, str]] = Counter()
        sources: Counter[str] = Counter()
        targets: Counter[str] = Counter()
        links: Counter[tuple[str, str]] = Counter()
        words: Counter[str] = Counter()
        patterns: Counter[tuple[tuple[int, int], ...]] = Counter()
        shapes: Counter[tuple[int, int]] = Counter()
        example: dict[tuple[str, str], Phrase] = {}
        for phrase, count in phrases.most_common():
            sources[phrase.matrix] += count
            if phrase.embedded:
                example.setdefault(phrase[:2], phrase)
                self.counts[phrase[:2]] += count
                targets[phrase.embedded] += count
                patterns[phrase.links] += count
                shapes[_shape(phrase)] += count
                for link in _linked_words(phrase):
                    links[link] += count
                    words[link[0]] += count

        def features(phrase: Phrase, count: int) -> tuple[float, ...]:
            lexical = [math.log(links[link] / words[link[0]]) for link in _linked_words(phrase)]
            return (
                sum(lexical) / len(lexical),
                math.log(patterns[phrase.links] / shapes[_shape(phrase)]),
                math.log(count / (sources[phrase.matrix] + 1)),
                math.log(_shape(phrase)[0]),
                math.log(sources[phrase.matrix]),
            )

        raw = np.array([features(example[p], n) for p, n in self.counts.items()]).reshape(
            -1, len(_FEATURES)
        )
        weights = np.array(list(self.counts.values()))[:, None] / max(self.counts.total(), 1)
        raw -= (raw * weights).sum(0)
        self.features: Floats = raw / (((raw**2 * weights).sum(0)) ** 0.5 + 1e-6)
        self.matrix, self._embedded = _log_frequencies(sources), _log_frequencies(targets)

    def cases(
        self, mixed: Sequence[Sentence], languages: Languages
    ) -> Iterator[tuple[Floats, bool]]:
        """Each phrase of the transcripts that the table holds, and whether it was switched."""
        rows = {pair: row for row, pair in enumerate(self.counts)}
        commonest: list[dict[str, int]] = [{}, {}]
        for pair, _ in self.counts.most_common():
            for side, phrase in zip(commonest, pair, strict=True):
                side.setdefault(phrase, rows[pair])
        for words, kinds in zip(mixed, languages.kinds(mixed), strict=True):
            before, was_switched = np.zeros(len(_FEATURES)), False
            for switched, run in groupby(
                zip(words, kinds, strict=True), lambda w: w[1] == EMBEDDED
            ):
                for phrase in segmented(
                    [w for w, _ in run], self._embedded if switched else self.matrix
                ):
                    if phrase in commonest[switched]:
                        own = self.features[commonest[switched][phrase]]
                        yield np.array([1, was_switched, *own, *before]), switched
                        before, was_switched = own, switched


def _shape(phrase: Phrase) -> tuple[int, int]:
    return phrase.matrix.count(" ") + 1, phrase.embedded.count(" ") + 1


def _linked_words(phrase: Phrase) -> list[tuple[str, str]]:
    ours, theirs = phrase.matrix.split(), phrase.embedded.split()
    return [(ours[i], theirs[j]) for i, j in phrase.links]


def _log_frequencies(counts: Counter[str]) -> dict[str, float]:
    total = counts.total()
    short = ((phrase, n) for phrase, n in counts.items() if phrase.count(" ") < LONGEST_PHRASE)
    return {phrase: round(math.log(n / total), 3) for phrase, n in short}
