"""Find the stretches of sound that recur within a topic, and make detectors of them."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.random import Generator

from orature.encoder.frames import Features
from orature.lm.ngram import Floats, Ints
from orature.parallel import ordered_map
from orature.phone_recognition.warping import traced, warped
from orature.topics.classifier import Examples
from orature.topics.detectors import best_matches

# Most of a topic's words are rare, so accuracy grows with the number of detectors.
_DETECTORS_PER_ANSWER, _FEWEST_DETECTORS, _MOST_DETECTORS = 10, 100, 5000
_CANDIDATES_PER_DETECTOR = 8
_DIMENSIONS, _CHUNK_STEPS = 128, 128
# A stretch that changes less than this is a pause or one long vowel.
_LEAST_CHANGE = 0.3
_SAME_SOUND, _COPIES_KEPT, _SAME_PLACE_STEPS = 0.75, 2, 4
_ANSWERS_RANKED = 40
_ABSENT = -1


@dataclass(frozen=True)
class Ranking:
    """For each detector (a column), the run of its best answers that marks its topic best."""

    worth: Floats
    """How much likelier their topics are than chance, as a log ratio."""
    members: Ints
    """Pairs of an answer and a detector: the answers of its topic within its run."""

    @classmethod
    def of(cls, matches: Features, labels: Ints, topics: Ints) -> "Ranking":
        ranked = max(_ANSWERS_RANKED, int(np.bincount(labels).mean()))
        answers = (-matches).argsort(0, kind="stable")[:ranked]
        own = (labels[answers] == topics) & (np.take_along_axis(matches, answers, 0) > _ABSENT)
        right, tried = own.cumsum(0), np.arange(1, len(answers) + 1)[:, None]
        chance = np.bincount(labels)[topics] / (len(labels) + 1)
        purity = np.maximum((right + chance) / (tried + 1), chance)
        worth = right * np.log(purity / chance) + (tried - right) * np.log(
            (1 - purity) / (1 - chance)
        )
        depth = worth.argmax(0) + 1
        ranks, detectors = np.nonzero(own & (tried <= depth))
        return cls(worth.max(0), np.stack([answers[ranks, detectors], detectors]))


@dataclass(frozen=True)
class Bank:
    """Detectors of one length, and their best matches in each training answer (a row)."""

    templates: Features
    topics: Ints
    matches: Features
    ends: Ints
    ranking: Ranking


def unit_length(vectors: Features) -> Features:
    return np.asarray(
        vectors / (np.linalg.norm(vectors, axis=-1, keepdims=True) + 1e-6), np.float32
    )


class Discovery:
    def __init__(self, examples: Examples, jobs: int | None, seed: int) -> None:
        self._answers, self._labels, self._jobs = examples.answers, examples.labels, jobs
        self._random: Generator = np.random.default_rng(seed)
        self.values = np.concatenate([answer.values for answer in self._answers])
        self.starts = np.cumsum([0, *(len(answer.values) for answer in self._answers)])

    def bank(self, length: int) -> Bank:
        """Seeds are averaged with their matches in other answers, which evens out accidents."""
        firsts = self._seeds(length)
        sources = np.searchsorted(self.starts, firsts, "right") - 1
        topics, columns = self._labels[sources], np.arange(len(firsts))
        sums = self._windows(firsts, length).transpose(1, 0, 2).copy()
        matches, ends = self._matched(sums)
        matches[sources, columns] = _ABSENT
        answers, detectors = Ranking.of(matches, self._labels, topics).members
        paths = self.paths(sums[:, detectors], answers, ends[answers, detectors])
        members = self.values[paths.T]
        np.add.at(sums.swapaxes(0, 1), detectors, members.swapaxes(0, 1))
        matches, ends = self._matched(templates := unit_length(sums))
        # An answer is scored as if it had not been averaged in, or it would look too good.
        matches[answers, detectors] = (
            (unit_length(sums[:, detectors] - members) * members).sum(2).mean(0)
        )
        matches[sources, columns] = _ABSENT
        ranking = Ranking.of(matches, self._labels, topics)
        peers = np.where(self._labels[:, None] == topics, matches, _ABSENT).max(0)
        matches[sources, columns] = np.where(peers > _ABSENT, peers, 1)
        return Bank(templates, topics, matches, ends, ranking)

    def paths(self, templates: Features, answers: Ints, ends: Ints) -> Ints:
        """A row of steps, counted over all answers, for each template's match at one of `ends`."""
        reach = 2 * len(templates)
        steps = self.starts[answers, None] + np.maximum(ends[:, None] - np.arange(reach)[::-1], 0)
        totals = warped(np.einsum("lmv,mtv->ltm", templates, self.values[steps]))
        path = traced(totals, np.full((1, len(ends)), reach - 1))[0]
        return np.take_along_axis(steps, path, 1)

    def _matched(self, templates: Features) -> tuple[Features, Ints]:
        found = ordered_map(lambda a: best_matches(templates, a.values), self._answers, self._jobs)
        matches, ends = zip(*found, strict=True)
        return np.array(matches), np.array(ends)

    def _windows(self, firsts: Ints, length: int) -> Features:
        return self.values.take(firsts[:, None] + np.arange(length), 0, mode="clip")

    def _seeds(self, length: int) -> Ints:
        """A sample of stretches is matched with every answer, quickly and with no warping."""
        places = [self._lively(row, length) for row in range(len(self._answers))]
        present = np.unique(self._labels)
        wanted = max(_DETECTORS_PER_ANSWER * len(places) // len(present), _FEWEST_DETECTORS)
        wanted = min(wanted, _MOST_DETECTORS // len(present))
        count = _CANDIDATES_PER_DETECTOR * wanted
        of_topics = [
            np.concatenate([places[r] for r in np.flatnonzero(self._labels == t)]) for t in present
        ]
        firsts = np.concatenate([self._random.permutation(own)[:count] for own in of_topics])
        sample = self._windows(firsts, length).reshape(len(firsts), -1)
        axes = np.linalg.eigh(sample[::4].T @ sample[::4])[1][:, -_DIMENSIONS:].copy()
        candidates = unit_length(sample @ axes)

        def best(own: Ints) -> Features:
            windows = unit_length(self._windows(own, length).reshape(len(own), -1) @ axes)
            chunks = np.array_split(windows, len(own) // _CHUNK_STEPS + 1)
            return np.asarray(np.max([(chunk @ candidates.T).max(0) for chunk in chunks], 0))

        matches = np.array(list(ordered_map(best, places, self._jobs)))
        sources = np.searchsorted(self.starts, firsts, "right") - 1
        matches[sources, np.arange(len(firsts))] = _ABSENT
        order = (-Ranking.of(matches, self._labels, self._labels[sources]).worth).argsort(
            kind="stable"
        )
        shortlists = (order[self._labels[sources[order]] == topic] for topic in present)
        return np.concatenate(
            [firsts[own][_varied(candidates[own], firsts[own], wanted)] for own in shortlists]
        )

    def _lively(self, row: int, length: int) -> Ints:
        """Where an answer's stretches start. It always has one."""
        values = self._answers[row].values
        lively = np.zeros(0, np.int64)
        if len(values) >= length:
            means = sliding_window_view(values, length, axis=0).mean(-1)
            lively = np.flatnonzero(1 - (means**2).sum(1) > _LEAST_CHANGE)
        return np.asarray(self.starts[row] + (lively if len(lively) else np.zeros(1, np.int64)))


def _varied(candidates: Features, firsts: Ints, wanted: int) -> list[int]:
    """The first few, passing over repeats, so that a topic's rarer words get detectors too."""
    kept: list[int] = []
    copies = np.zeros(len(firsts), np.int64)
    for index in range(len(firsts)):
        if copies[index] < _COPIES_KEPT and len(kept) < wanted:
            kept.append(index)
            copies += candidates @ candidates[index] > _SAME_SOUND
            copies[abs(firsts - firsts[index]) < _SAME_PLACE_STEPS] = _COPIES_KEPT
    return kept
