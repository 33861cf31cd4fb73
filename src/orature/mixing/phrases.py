"""The boundary model: phrases between which a speaker may switch, since no inversion spans them."""

from collections.abc import Mapping
from itertools import accumulate
from typing import NamedTuple

from orature.lm.ngram import Sentence
from orature.mixing.alignment import Aligned

LONGEST_PHRASE = 6
_UNSEEN_WORD = -18.0


class Phrase(NamedTuple):
    """Words are joined by spaces. `embedded` is empty if the words have no links."""

    matrix: str
    embedded: str = ""
    lead: str = ""
    """Unlinked words before `embedded`, such as an article, which are said in a longer switch."""
    links: tuple[tuple[int, int], ...] = ()


def unbroken_phrases(pair: Aligned) -> list[Phrase]:
    """The shortest phrases that are in the same order in both languages."""
    targets: list[list[int]] = [[] for _ in pair.matrix]
    for source, target in pair.links:
        targets[source].append(target)
    reached = accumulate((max(own, default=-1) for own in targets), max)
    ahead = [*accumulate((min(own, default=len(pair.embedded)) for own in targets[::-1]), min)][
        ::-1
    ]
    phrases, start, said = [], 0, 0
    for end, last in enumerate(reached, 1):
        if end < len(targets) and last >= ahead[end]:
            continue
        words = " ".join(pair.matrix[start:end])
        if last < said:
            phrases.append(Phrase(words))
        else:
            first = ahead[start]
            links = tuple(
                (i - start, j - first) for i in range(start, end) for j in sorted(targets[i])
            )
            lead, embedded = pair.embedded[said:first], pair.embedded[first : last + 1]
            phrases.append(Phrase(words, " ".join(embedded), " ".join(lead), links))
        start, said = end, last + 1
    return phrases


def single_words(pair: Aligned) -> list[Phrase]:
    """With no constraint: each word, or run of words with the same links, may switch alone."""
    targets: list[list[int]] = [[] for _ in pair.matrix]
    for source, target in sorted(pair.links):
        targets[source].append(target)
    linked = {target for _, target in pair.links}
    phrases, start = [], 0
    for end, own in enumerate(targets, 1):
        if own and targets[end : end + 1] == [own]:
            continue
        lead = first = min(own, default=0)
        while lead and lead - 1 not in linked:
            lead -= 1
        links = tuple((i, j) for i in range(end - start) for j in range(len(own)))
        sides = pair.matrix[start:end], [pair.embedded[j] for j in own], pair.embedded[lead:first]
        matrix, embedded, before = map(" ".join, sides)
        phrases.append(Phrase(matrix, embedded, before, links))
        start = end
    return phrases


def segmented(words: Sentence, log_frequencies: Mapping[str, float]) -> list[str]:
    """The phrases whose frequencies have the greatest product (the paper's equation 4)."""
    best = [(0.0, 0, "")]
    for end in range(1, len(words) + 1):
        ways = [(best[-1][0] + _UNSEEN_WORD, end - 1, words[end - 1])]
        for start in range(max(end - LONGEST_PHRASE, 0), end):
            if (phrase := " ".join(words[start:end])) in log_frequencies:
                ways.append((best[start][0] + log_frequencies[phrase], start, phrase))
        best.append(max(ways))
    phrases, end = [], len(words)
    while end:
        _, end, phrase = best[end]
        phrases.append(phrase)
    return phrases[::-1]
