"""A back-off n-gram model, held as sorted arrays so that many sentences are scored at once."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from itertools import pairwise
from pathlib import Path

import numpy as np
import safetensors.numpy
from numpy.typing import NDArray

START, END, UNKNOWN = "<s>", "</s>", "<unk>"
RESERVED = (START, END, UNKNOWN)
START_ID, END_ID, UNKNOWN_ID = range(3)
GARBAGE = "<garbage>"
"""Stands for a word that is too doubtful to learn from."""

Ints = NDArray[np.int64]
Floats = NDArray[np.float64]
Sentence = Sequence[str]


@dataclass(frozen=True)
class Level:
    """The n-grams of one order. Logarithms are natural.

    Keys are sorted; each is `the history's row in the level below × vocabulary size + last token`.
    """

    keys: Ints
    log_probs: Floats
    backoffs: Floats

    def find(self, keys: Ints) -> Ints:
        """The row of each key, or -1."""
        if not len(self.keys):
            return np.full_like(keys, -1)
        rows = np.searchsorted(self.keys, keys).clip(max=len(self.keys) - 1)
        return np.where(self.keys[rows] == keys, rows, -1)


@dataclass(frozen=True)
class NgramModel:
    """`vocabulary` begins with the reserved tokens; the first level has a row for each token."""

    vocabulary: Sequence[str]
    levels: Sequence[Level]

    @cached_property
    def ids(self) -> dict[str, int]:
        return {token: index for index, token in enumerate(self.vocabulary)}

    def log_probs(self, sentences: Sequence[Sentence], ended: bool = True) -> Floats:
        """The log probability of each sentence or, if not `ended`, of a sentence beginning so."""
        tokens, sentence_of = flatten(sentences, self.ids)
        counted = tokens != START_ID if ended else tokens > END_ID
        log_probs = self.token_log_probs(tokens) * counted
        return np.bincount(sentence_of, log_probs, len(sentences)).astype(np.float64)

    def token_log_probs(self, tokens: Ints) -> Floats:
        """For each of the ids that `flatten` gives, after those before it."""
        log_probs, rows = self.levels[0].log_probs[tokens], tokens
        for shorter, level in pairwise(self.levels):
            history = histories(rows, tokens)
            rows = level.find(history * len(self.vocabulary) + tokens)
            log_probs[history >= 0] += shorter.backoffs[history[history >= 0]]
            log_probs[rows >= 0] = level.log_probs[rows[rows >= 0]]
        return log_probs

    def save(self, path: Path) -> None:
        """Write the arrays as they are: a large ARPA file would take seconds to open."""
        arrays = {
            f"{n}.{name}": array
            for n, level in enumerate(self.levels)
            for name, array in vars(level).items()
        }
        arrays["vocabulary"] = np.frombuffer("\n".join(self.vocabulary).encode(), np.uint8)
        path.write_bytes(safetensors.numpy.save(arrays))

    @classmethod
    def load(cls, path: Path) -> "NgramModel":
        arrays = safetensors.numpy.load_file(path)
        vocabulary = arrays.pop("vocabulary").tobytes().decode().split("\n")
        names = [field.name for field in fields(Level)]
        orders = range(len(arrays) // len(names))
        return cls(vocabulary, [Level(*(arrays[f"{n}.{name}"] for name in names)) for n in orders])


def flatten(sentences: Sequence[Sentence], ids: Mapping[str, int]) -> tuple[Ints, Ints]:
    """All the token ids in a row, between start and end marks, and the sentence of each."""
    tokens: list[int] = []
    for sentence in sentences:
        # Text that looks like a start or end mark is only an unknown word.
        tokens += [START_ID, *(max(ids.get(token, 0), UNKNOWN_ID) for token in sentence), END_ID]
    flat = np.array(tokens, np.int64)
    return flat, np.cumsum(flat == START_ID) - 1


def histories(rows: Ints, tokens: Ints) -> Ints:
    """The row of the n-gram that ends just before each token; -1 across a sentence's start."""
    return np.where(tokens == START_ID, -1, np.roll(rows, 1))
