"""Tell which of two languages a word is in, or that it is a borrowed stem under a native suffix."""

import json
from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import compress, pairwise
from pathlib import Path

import numpy as np

from orature.files import read_text, write_text
from orature.lm.kneser_ney import estimate
from orature.lm.ngram import Floats, NgramModel, Sentence
from orature.lm.words import WordModel

MATRIX, EMBEDDED, HYBRID = range(3)
SHORTEST_STEM = 4

_MODELS = ("matrix-words", "matrix-spelling", "embedded-words", "embedded-spelling", "suffixes")
LANGUAGE_FILES = ("languages.json", *(f"languages-{name}.safetensors" for name in _MODELS))
# A row for each kind of word, and last for the start of a sentence; a column for the next word.
_USUAL_TRANSITIONS = np.array([[18, 1, 0.3], [4, 14, 0.3], [16, 2, 1], [14, 5, 0.3]])
# Too low an order to learn any word by heart, so a stray word stands out from its own list.
_SIEVE_ORDER, _SIEVE_ROUNDS, _SIEVE_MARGIN = 3, 3, 3.0
# For a word that is, or begins with, a word of the embedded text.
_SUSPECT_MARGIN = 0.0
_DOUBT_WEIGHT = 11.0
_MOST_SENTENCES = 5000


def splits(word: str, stems: Collection[str]) -> list[tuple[str, str]]:
    """The ways in which `word` is one of `stems` with a suffix, the longest stem first."""
    cuts = range(len(word) - 1, SHORTEST_STEM - 1, -1)
    return [(word[:at], word[at:]) for at in cuts if word[:at] in stems]


@dataclass(frozen=True)
class Languages:
    names: Sequence[str]
    """The tags for matrix, embedded and hybrid words."""
    matrix: WordModel
    embedded: WordModel
    suffixes: NgramModel
    transitions: Floats
    _scored: dict[str, Floats] = field(default_factory=dict, repr=False, compare=False)

    @classmethod
    def learn(
        cls,
        names: Sequence[str],
        matrix: Sequence[Sentence],
        embedded: Sequence[Sentence],
        copied: Collection[str] = (),
    ) -> "Languages":
        """Embedded words may be strewn through the `matrix` text, and no tags are needed.

        They are known by their spelling, or by being among the `copied` words.
        """
        native, foreign = (
            Counter(w for words in text for w in words) for text in (matrix, embedded)
        )
        endings = [suffix for word in native for _, suffix in splits(word, native)]
        suffixes = estimate(endings or ["-"], 5)
        theirs, listed = estimate(list(foreign), _SIEVE_ORDER), list(native)
        as_foreign = np.maximum(theirs.log_probs(listed), _as_hybrids(listed, theirs, suffixes) - 2)
        suspect = np.array([word in foreign or bool(splits(word, foreign)) for word in listed])
        margins = np.where(suspect, _SUSPECT_MARGIN, _SIEVE_MARGIN)
        margins[[word in copied for word in listed]] = -np.inf
        own = list(compress(listed, ~suspect)) or listed
        for _ in range(_SIEVE_ROUNDS):
            is_own = estimate(own, _SIEVE_ORDER).log_probs(listed) > as_foreign - margins
            own = list(compress(listed, is_own)) or own
        models = (_lexicon({word: native[word] for word in own}), _lexicon(foreign))
        return cls(names, *models, suffixes, _logs(_USUAL_TRANSITIONS))

    def fitted(self, mixed: Sequence[Sentence]) -> "Languages":
        """With the habits of switching that these sentences show."""
        counts = _USUAL_TRANSITIONS.copy()
        for kinds in self.kinds(mixed[:_MOST_SENTENCES]):
            for before, after in pairwise([-1, *kinds]):
                counts[before, after] += 1
        return replace(self, transitions=_logs(counts))

    def lean(self, words: Sequence[str]) -> Floats:
        """The log odds of each word in the embedded language against the matrix language."""
        alone = [[word] for word in words]
        return self.embedded.log_probs(alone) - self.matrix.log_probs(alone)

    def kinds(self, sentences: Sequence[Sentence]) -> list[list[int]]:
        """`MATRIX`, `EMBEDDED` or `HYBRID` for each word, by its spelling and its neighbours."""
        self._score(sentences)
        return [self._likeliest(self._scored[word] for word in words) for words in sentences]

    def _score(self, sentences: Sequence[Sentence]) -> None:
        if new := list({w for words in sentences for w in words if w not in self._scored}):
            alone = [[word] for word in new]
            hybrid = _as_hybrids(new, self.embedded, self.suffixes)
            columns = self.matrix.log_probs(alone), self.embedded.log_probs(alone), hybrid
            self._scored.update(zip(new, np.column_stack(columns), strict=True))

    def tags(self, words: Sentence, confidences: Sequence[float] = ()) -> list[str]:
        """A misheard embedded word is often spelled as if native, so doubt counts against that."""
        self._score([words])
        scores = np.array([self._scored[word] for word in words]).reshape(-1, len(self.names))
        scores[: len(confidences), MATRIX] -= _DOUBT_WEIGHT * np.subtract(1, confidences)
        return [self.names[kind] for kind in self._likeliest(scores)]

    def _likeliest(self, scores: Iterable[Floats]) -> list[int]:
        best, trail = np.array([-np.inf, -np.inf, -np.inf, 0]), []
        for own in scores:
            ways = best[:, None] + self.transitions[: len(best)]
            trail.append(ways.argmax(0))
            best = ways.max(0) + own
        kinds = [int(best.argmax())]
        for before in reversed(trail):
            kinds.append(int(before[kinds[-1]]))
        return kinds[-2::-1]

    def save(self, folder: Path) -> None:
        facts = {"names": self.names, "transitions": self.transitions.tolist()}
        write_text(folder / LANGUAGE_FILES[0], json.dumps(facts, ensure_ascii=False))
        models = (
            self.matrix.words,
            self.matrix.spelling,
            self.embedded.words,
            self.embedded.spelling,
        )
        for name, model in zip(LANGUAGE_FILES[1:], (*models, self.suffixes), strict=True):
            model.save(folder / name)

    @classmethod
    def load(cls, folder: Path) -> "Languages":
        facts = json.loads(read_text(folder / LANGUAGE_FILES[0]))
        models = [NgramModel.load(folder / name) for name in LANGUAGE_FILES[1:]]
        lexicons = WordModel(*models[:2]), WordModel(*models[2:4])
        return cls(facts["names"], *lexicons, models[4], np.array(facts["transitions"]))


def _lexicon(counts: Mapping[str, int]) -> WordModel:
    return WordModel.train([[word] for word in counts], list(counts.values()), order=1)


def _logs(counts: Floats) -> Floats:
    return np.asarray(np.log(counts / counts.sum(1, keepdims=True)))


def _as_hybrids(
    words: Sequence[str], stems: WordModel | NgramModel, suffixes: NgramModel
) -> Floats:
    """The log probability of each word as an embedded stem and a suffix, at the best cut."""
    cuts = [
        (row, word[:at], word[at:]) for row, word in enumerate(words) for at in range(3, len(word))
    ]
    best = np.full(len(words), -1e4)
    if cuts:
        rows, heads, tails = zip(*cuts, strict=True)
        spelled = [[head] for head in heads] if isinstance(stems, WordModel) else heads
        np.maximum.at(best, list(rows), stems.log_probs(spelled) + suffixes.log_probs(tails))
    return best
