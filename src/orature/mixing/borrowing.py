"""Embedded words in the place of native stems, bare or under the native suffix, as in `juezmi`.

This happens inside a word, so the inversion constraint has no say in it.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import accumulate, pairwise
from random import Random

from orature.lm.languages import EMBEDDED, HYBRID, MATRIX, SHORTEST_STEM, Languages, splits
from orature.lm.ngram import GARBAGE, START, Sentence

_NEIGHBOURS = 1
_FLATTENING = 0.7
# Translations of the corpus itself are about what its speakers talk about.
_SHARE_FROM_TRANSLATIONS = 0.3


def borrowings(
    transcripts: Sequence[Sentence],
    translations: Sequence[Sentence],
    embedded: Sequence[Sentence],
    languages: Languages,
    count: int,
    random: Random,
) -> list[Sentence]:
    """Scraps of the transcripts, each around a new loan that is like the loans which they have."""
    foreign, native = languages.embedded.words.ids, languages.matrix.words.ids
    loans: Counter[str] = Counter()
    suffixes: Counter[str] = Counter()
    sites: dict[str, list[tuple[Sentence, int]]] = {}
    for words, kinds in zip(transcripts, languages.kinds(transcripts), strict=True):
        for at, (word, kind) in enumerate(zip(words, kinds, strict=True)):
            ways = splits(word, foreign if kind == HYBRID else native)
            if kind == EMBEDDED and kinds[max(at - 1, 0) : at + 2].count(EMBEDDED) == 1:
                ways = [(word, "")]
            elif kind == EMBEDDED:
                continue
            for stem, suffix in ways[: None if kind == MATRIX else 1]:
                sites.setdefault(suffix, []).append((words, at))
                loans[stem] += kind != MATRIX
                # Any suffix that native stems take is likely to be put on a loan now and then.
                suffixes[suffix] += 10 if kind != MATRIX else 1
    shares = ((translations, _SHARE_FROM_TRANSLATIONS), (embedded, 1 - _SHARE_FROM_TRANSLATIONS))
    stems = [s for text, share in shares for s in _like(+loans, text, int(count * share), random)]
    if not (+loans and stems):
        return []
    scraps: list[Sentence] = []
    for stem, suffix in zip(
        stems, random.choices(list(suffixes), list(suffixes.values()), k=len(stems)), strict=True
    ):
        words, at = random.choice(sites[suffix])
        scraps.append(around([*words[:at], stem + suffix, *words[at + 1 :]], [at]))
    return scraps


def around(words: Sentence, places: Sequence[int]) -> list[str]:
    """Only the words near `places`, so that the rest of the sentence is not counted again."""
    near = {at + step for at in places for step in range(-_NEIGHBOURS, _NEIGHBOURS + 1)}
    kept = (at for at in range(len(words)) if at in near or at == 0 or at - 1 in near)
    return [words[at] if at in near else GARBAGE for at in kept]


def _like(loans: Counter[str], text: Sequence[Sentence], count: int, random: Random) -> list[str]:
    """Words that follow what the known loans follow in `text`. That finds nouns with no tagger."""
    pairs = Counter(pair for words in text for pair in pairwise([START, *words]))
    before_any: Counter[str] = Counter()
    before_loan: Counter[str] = Counter()
    for before, word in pairs:
        before_any[before] += 1
        before_loan[before] += word in loans
    weights: dict[str, float] = {}
    for (before, word), times in pairs.items():
        if len(word) >= SHORTEST_STEM and word.isalpha():
            likeness = (before_loan[before] + 0.01) / (before_any[before] + 20)
            weights[word] = weights.get(word, 0) + times * likeness
    totals = list(accumulate(weight**_FLATTENING for weight in weights.values()))
    return random.choices(list(weights), cum_weights=totals, k=count) if weights else []
