"""Null-space clusters (Chen et al. 2017): a language's phones, as two foreign ears agree on them.

English and Mandarin phones are the two sides of a graph, joined by how often they are heard at the
same time. Groups that are barely joined to each other span the near-null space of its Laplacian.
"""

import json
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from orature.errors import OratureError
from orature.files import read_text, write_text
from orature.phone_recognition.pairing import Slot, middle
from orature.phone_recognition.reading import Phone
from orature.phonetics.chart import CHART
from orature.phonetics.features import WEIGHTS, distances_to, features, is_phone, nearest

FORMAT_VERSION = 1

Pairs = Counter[tuple[str, str]]

_FEWEST_PAIRS = 30
# An eigenvalue of the normalised Laplacian below this stands for a cluster.
_NEARLY_NULL = 0.75
# A phone that only one recogniser heard is kept if it is this sure.
_SURE_ALONE = 0.5
_VOICE, _SONORANT, _ASPIRATED = map(list(WEIGHTS).index, ("voice", "sonorant", "aspirated"))


@dataclass(frozen=True)
class Cluster:
    name: str
    english: list[str]
    mandarin: list[str]


def pairs_in(slots: Iterable[Slot]) -> Pairs:
    return Counter((left.symbol, right.symbol) for left, right in slots if left and right)


@dataclass(frozen=True)
class Clusters:
    clusters: list[Cluster]

    @classmethod
    def of(cls, pairs: Pairs) -> "Clusters":
        if pairs.total() < _FEWEST_PAIRS:
            raise OratureError(
                "There is too little speech to find clusters in. Give a minute or more, "
                "reuse saved clusters with --clusters, or use --units ipa."
            )
        english, mandarin = (np.array(sorted(set(side))) for side in zip(*pairs, strict=True))
        counts = np.array([[pairs[left, right] for right in mandarin] for left in english], float)
        labels = _partition(counts)
        clusters = []
        for label in np.unique(labels):
            rows, columns = np.split(labels == label, [len(english)])
            sides = english[rows].tolist(), mandarin[columns].tolist()
            name = _name(*sides, np.append(counts.sum(1)[rows], counts.sum(0)[columns]))
            clusters.append(Cluster(name, *sides))
        return cls(sorted(clusters, key=lambda cluster: cluster.name))

    @cached_property
    def _names(self) -> tuple[dict[str, str], dict[str, str]]:
        english = {phone: each.name for each in self.clusters for phone in each.english}
        return english, {phone: each.name for each in self.clusters for phone in each.mandarin}

    def rewritten(self, slots: Sequence[Slot]) -> list[Phone]:
        """Where the recognisers name different clusters, the surer one decides."""
        phones = []
        all_names = [cluster.name for cluster in self.clusters]
        for slot in slots:
            heard = [(p, names) for p, names in zip(slot, self._names, strict=True) if p]
            votes: dict[str, float] = {}
            for phone, names in heard:
                name = names.get(phone.symbol) or nearest(phone.symbol, all_names)
                votes[name] = votes.get(name, 0) + phone.confidence
            name, first = max(votes, key=votes.__getitem__), int(middle(slot))
            if len(heard) == 2 or votes[name] > _SURE_ALONE:
                phones.append(Phone(name, first, first + 1, votes[name] / 2))
        return phones

    def save(self, path: Path) -> None:
        content = {"format_version": FORMAT_VERSION, **asdict(self)}
        write_text(path, json.dumps(content, ensure_ascii=False, indent=1) + "\n")

    @classmethod
    def load(cls, path: Path) -> "Clusters":
        try:
            content = json.loads(read_text(path))
            if content["format_version"] > FORMAT_VERSION:
                raise OratureError(f"{path}: made by a newer Orature. Upgrade Orature.")
            loaded = cls([Cluster(**cluster) for cluster in content["clusters"]])
            if not all(loaded._names) or not all(is_phone(c.name) for c in loaded.clusters):
                raise ValueError("each needs its phones, and one phone in IPA as its name")
            return loaded
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise OratureError(
                f"{path}: does not hold clusters ({error}). Give a file from --save-clusters."
            ) from error


def _partition(counts: NDArray[np.float64]) -> NDArray[np.int64]:
    """A label for each row and then each column."""
    from sklearn.cluster import KMeans  # It takes a second to import.

    degrees = counts.sum(1), counts.sum(0)
    left, strengths, right = np.linalg.svd(counts / np.sqrt(np.outer(*degrees)))
    size = int(np.count_nonzero(1 - strengths < _NEARLY_NULL))
    points = np.vstack([left[:, :size], right[:size].T])
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    means = KMeans(size, n_init=20, random_state=0)
    return np.asarray(means.fit_predict(points, sample_weight=np.concatenate(degrees)))


def _name(english: list[str], mandarin: list[str], counts: NDArray[np.float64]) -> str:
    """The phone nearest to each feature's median, among the witnesses that can attest it."""
    values = np.array([features(phone) for phone in (*english, *mandarin)])
    weights = np.tile(counts[:, None], len(WEIGHTS))
    # English does not mark aspiration, nor Mandarin the voicing of obstruents.
    weights[len(english) :, _VOICE] *= np.maximum(values[len(english) :, _SONORANT], 0.01)
    weights[:, _ASPIRATED] *= np.arange(len(values)) >= len(english)
    order = values.argsort(0, kind="stable")
    passed = np.take_along_axis(weights, order, 0).cumsum(0)
    at_median = (passed >= passed[-1] / 2).argmax(0)
    medians = np.take_along_axis(values, order, 0)[at_median, np.arange(len(WEIGHTS))]
    candidates = [*english, *mandarin, *CHART]
    return candidates[int(distances_to(medians, candidates).argmin())]
