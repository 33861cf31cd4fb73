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

from orature.errors import OratureError
from orature.files import read_text, write_text
from orature.phone_recognition.pairing import Slot, middle
from orature.phone_recognition.reading import Phone
from orature.phonetics.alphabets import PINYIN
from orature.phonetics.chart import CHART
from orature.phonetics.features import WEIGHTS, distances_to, features, is_phone
from orature.phonetics.ipa import base_letters

FORMAT_VERSION = 1

Pairs = Counter[tuple[str, str]]

_FEWEST_PAIRS = 50
# An eigenvalue of the normalised Laplacian below this stands for a cluster.
_NEARLY_NULL = 0.6
# A phone that only one recogniser heard is kept if it is this sure.
_SURE_ALONE = 0.7
# The commonest phones in PHOIBLE (Moran and McCloy 2019), which win when the witnesses disagree.
_COMMON = tuple("mikjuapwntlsbŋeoɡhdrfɲzɛɔv")
_COST_OF_RARITY = 0.2
_NAMES = (*_COMMON, *CHART, *(phones[0] for phones in PINYIN.values()))
_RAREST_CLUSTER = 0.003
_VOICE, _SONORANT, _ASPIRATED = map(list(WEIGHTS).index, ("voice", "sonorant", "aspirated"))


@dataclass(frozen=True)
class Cluster:
    name: str
    pairs: list[tuple[str, str, int]]
    """An English phone, a Mandarin phone, and how often they were heard together."""


def pairs_in(slots: Iterable[Slot]) -> Pairs:
    return Counter((left.symbol, right.symbol) for left, right in slots if left and right)


@dataclass(frozen=True)
class Clusters:
    clusters: list[Cluster]

    @classmethod
    def of(cls, pairs: Pairs) -> "Clusters":
        if pairs.total() < _FEWEST_PAIRS:
            raise OratureError(
                "There is too little speech to find clusters in. Give a few minutes, "
                "reuse saved clusters with --clusters, or use --units ipa."
            )
        groups: dict[tuple[int, float, float], list[tuple[str, str, int]]] = {}
        for (pair, count), label in zip(pairs.items(), _partition(pairs), strict=True):
            # The graph joins b and p through the one Mandarin phone that both go with. So a
            # contrast that only one language has is kept by that language's word.
            contrasts = features(pair[0])[_VOICE], features(pair[1])[_ASPIRATED]
            groups.setdefault((label, *contrasts), []).append((*pair, count))
        named: dict[str, list[tuple[str, str, int]]] = {}
        for group in groups.values():
            named.setdefault(_name(group, _NAMES), []).extend(group)
        least = _RAREST_CLUSTER * pairs.total()
        kept = [name for name in sorted(named) if sum(pair[2] for pair in named[name]) >= least]
        for stray in [pair for name in named.keys() - kept for pair in named[name]]:
            named[_name([stray], kept)].append(stray)
        return cls([Cluster(name, sorted(named[name])) for name in kept])

    @cached_property
    def _names(self) -> dict[tuple[str, str], str]:
        """For each pair, and for each phone alone, the cluster that it is most often in."""
        uses = sorted((count, e, m, c.name) for c in self.clusters for e, m, count in c.pairs)
        return {key: name for _, e, m, name in uses for key in ((e, m), (e, ""), ("", m))}

    def rewritten(self, slots: Sequence[Slot]) -> list[Phone]:
        phones = []
        for slot in slots:
            english, mandarin = (phone.symbol if phone else "" for phone in slot)
            sureness, first = sum(phone.confidence for phone in slot if phone), int(middle(slot))
            if (english, mandarin) not in self._names:
                pair = english or mandarin, mandarin or english, 1
                self._names[english, mandarin] = _name([pair], [c.name for c in self.clusters])
            if all(slot) or sureness > _SURE_ALONE:
                phones.append(Phone(self._names[english, mandarin], first, first + 1, sureness / 2))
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
            if not loaded._names or not all(is_phone(c.name) for c in loaded.clusters):
                raise ValueError("each needs its pairs, and one phone in IPA as its name")
            return loaded
        except (ValueError, LookupError, TypeError, RecursionError) as error:
            raise OratureError(
                f"{path}: does not hold clusters ({error}). Give a file from --save-clusters."
            ) from error


def _partition(pairs: Pairs) -> list[int]:
    """A label for each pair, from the places of its two phones in the near-null space."""
    from sklearn.cluster import KMeans  # It takes a second to import.

    rows, columns = (np.unique(side, return_inverse=True)[1] for side in zip(*pairs, strict=True))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    counts[rows, columns] = list(pairs.values())
    left, strengths, right = np.linalg.svd(counts / np.sqrt(np.outer(counts.sum(1), counts.sum(0))))
    size = int(np.count_nonzero(1 - strengths < _NEARLY_NULL))
    sides = left[rows, :size], right[:size, columns].T
    points = sum(side / (np.linalg.norm(side, axis=1, keepdims=True) + 1e-12) for side in sides)
    means = KMeans(size, n_init=20, random_state=0)
    return list(means.fit_predict(points, sample_weight=counts[rows, columns]))


def _name(pairs: Sequence[tuple[str, str, int]], names: Sequence[str]) -> str:
    """The name whose features agree best with those that the pairs attest."""
    costs, rare = np.zeros(len(names)), ~np.isin(list(map(base_letters, names)), _COMMON)
    for english, mandarin, count in pairs:
        left, right = features(english).copy(), features(mandarin).copy()
        # English does not mark aspiration, nor Mandarin the voicing of obstruents.
        left[_ASPIRATED] = right[_ASPIRATED]
        right[_VOICE] = right[_VOICE] if right[_SONORANT] else left[_VOICE]
        costs += count * (distances_to(left, names) + distances_to(right, names)) / 2
        costs += count * _COST_OF_RARITY * rare
    return names[int(costs.argmin())]
