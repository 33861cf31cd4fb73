"""Build the language model of mixed speech from all the text that there is."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import compress
from random import Random

import numpy as np

from orature.errors import OratureError
from orature.lm.kneser_ney import estimate
from orature.lm.languages import Languages
from orature.lm.mixture import MixedModel, Vocabulary
from orature.lm.ngram import GARBAGE, Sentence
from orature.lm.text import NO_TEXT, Text
from orature.lm.words import SPELLING_ORDER
from orature.mixing.alignment import Aligned
from orature.mixing.borrowing import borrowings
from orature.mixing.phrases import single_words, unbroken_phrases
from orature.mixing.switcher import Switcher
from orature.mixing.translation import learn_switcher
from orature.progress import Progress

MIXINGS = ("constrained", "anywhere", "interpolate")

_SAMPLED_WORDS, _MOST_SAMPLES_OF_ONE = 1_500_000, 8
_MOST_BORROWINGS, _BORROWINGS_PER_SENTENCE = 20_000, 10
_FOLDS, _FEWEST_SWITCHING = 5, 10


def check_mixing(mixing: str) -> None:
    if mixing not in MIXINGS:
        raise OratureError(f"“{mixing}” is no way of mixing. Use {', '.join(MIXINGS)}.")


@dataclass(frozen=True)
class Texts:
    """`matrix` and `embedded` hold all the text of each language, the sides of `pairs` too."""

    languages: Languages
    matrix: Sequence[Sentence]
    embedded: Sequence[Sentence]
    mixed: Sequence[Sentence]
    pairs: Sequence[Aligned]
    translations: Sequence[Sentence] = ()
    """Those of the `mixed` transcripts."""


@dataclass(frozen=True)
class Built:
    model: MixedModel
    switcher: Switcher | None = None
    switched: Sequence[Sentence] = ()
    borrowed: Sequence[Sentence] = ()


def build(
    sources: Texts, mixing: str, dev: Sequence[Sentence], seed: int, progress: Progress
) -> Built:
    """Weights are tuned on `dev` or, if there is none, by cross-validation on the mixed text.

    The paper composes the matrix model with its boundary, translation and reconstruction models.
    Here that composition is sampled and counted, which gives an n-gram model that sums to one.
    """
    languages, random = sources.languages.fitted(sources.mixed), Random(seed)
    written = {"matrix": sources.matrix, "embedded": sources.embedded, "mixed": sources.mixed}
    known = {word for text in written.values() for words in text for word in words}
    texts = {name: Text.of(text) for name, text in written.items()}
    switcher = None
    switched: list[Sentence] = []
    borrowed: list[Sentence] = []
    if mixing != "interpolate":
        progress.note("Learning where the languages switch.")
        switcher, switched, weight = _switched(sources, languages, mixing, random)
        count = min(_BORROWINGS_PER_SENTENCE * len(sources.mixed), _MOST_BORROWINGS)
        borrowed = borrowings(
            sources.mixed, sources.translations, sources.embedded, languages, count, random
        )
        # New stems under suffixes stay out of the vocabulary, and are learned as spellings.
        closed = [[word if word in known else GARBAGE for word in words] for words in borrowed]
        # Scraps repeat the mixed text, which would mislead cross-validation on it.
        closed = closed if dev else []
        generated = NO_TEXT.plus(switched, weight).plus(closed, 1 / _BORROWINGS_PER_SENTENCE)
        texts = {
            "matrix": texts["matrix"],
            "embedded": texts["embedded"],
            "switched": generated,
            "mixed": texts["mixed"],
        }
    spelled = known.union(*borrowed) - {GARBAGE}
    vocabulary = Vocabulary(known, estimate(sorted(spelled), SPELLING_ORDER))
    parts = {name: vocabulary.model(text) for name, text in texts.items() if text.sentences}
    model = MixedModel.of(parts, vocabulary, languages, by_language=mixing != "interpolate")
    return Built(tuned(model, vocabulary, sources.mixed, dev), switcher, switched, borrowed)


def tuned(
    model: MixedModel, vocabulary: Vocabulary, mixed: Sequence[Sentence], dev: Sequence[Sentence]
) -> MixedModel:
    if dev:
        return model.tuned([model.evidence(dev)])
    if len(mixed) < _FOLDS:
        return model
    judged = np.ones(len(mixed), bool)
    if model.languages:
        switching = np.array([_switches(kinds) for kinds in model.languages.kinds(mixed)])
        # Lines in one language would teach the model that switches are rare.
        judged = switching if switching.sum() >= _FEWEST_SWITCHING else judged
    held_out = []
    for fold in range(_FOLDS):
        # Neighbouring lines share their words, so folds are runs of lines.
        start, end = (len(mixed) * n // _FOLDS for n in (fold, fold + 1))
        if lines := list(compress(mixed[start:end], judged[start:end])):
            rest = vocabulary.model(Text.of([*mixed[:start], *mixed[end:]]))
            held_out.append(replace(model, parts={**model.parts, "mixed": rest}).evidence(lines))
    return model.tuned(held_out)


def _switches(kinds: Sequence[int]) -> bool:
    return len(set(kinds)) > 1


def _switched(
    sources: Texts, languages: Languages, mixing: str, random: Random
) -> tuple[Switcher, list[Sentence], float]:
    """The model, the mixed sentences that it gives, and the weight of each."""
    cut = unbroken_phrases if mixing == "constrained" else single_words
    phrased = [cut(pair) for pair in sources.pairs]
    kinds = languages.kinds(sources.mixed)
    mixed = [s for s, own in zip(sources.mixed, kinds, strict=True) if _switches(own)]
    switcher = learn_switcher(phrased, mixed, languages)
    translated = {tuple(pair.matrix) for pair in sources.pairs}
    untranslated = [words for words in sources.matrix if tuple(words) not in translated]
    size = sum(map(len, translated)) + sum(map(len, untranslated))
    samples = min(max(round(_SAMPLED_WORDS / max(size, 1)), 1), _MOST_SAMPLES_OF_ONE)
    sentences: list[Sentence] = []
    for _ in range(samples):
        for phrases in (*phrased, *(switcher.phrases(words, random) for words in untranslated)):
            words = switcher.sample(phrases, random)
            if " ".join(words) != " ".join(phrase.matrix for phrase in phrases):
                sentences.append(words)
    return switcher, sentences, 1 / samples
