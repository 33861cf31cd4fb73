"""The paper's keywords: runs of 5 to 10 phones that recur within one topic and are in no other."""

from collections.abc import Sequence

import numpy as np

from orature.lm.ngram import Ints
from orature.topics.ngrams import all_runs, hashed_runs, looked_up
from orature.topics.speech import Keyword, Occurrence, Speech

LENGTHS = range(5, 11)

# Long recordings have tens of thousands, most of them chance repeats.
_MOST_PER_TOPIC = 30


def find_patterns(answers: Sequence[Speech], labels: Ints) -> list[Keyword]:
    """Within each topic, those in most answers come first. One inside a better one is left out."""
    phones = np.concatenate([answer.phones for answer in answers])
    owners = np.repeat(np.arange(len(answers)), [len(answer.phones) for answer in answers])
    found: list[tuple[int, int, int]] = []
    for length, runs in hashed_runs(phones, LENGTHS):
        places = np.flatnonzero(owners[: len(runs)] == owners[length - 1 :])
        places = places[runs[places].argsort(kind="stable")]
        if not len(places):
            continue
        new_run = np.append(True, runs[places][1:] != runs[places][:-1])
        firsts, topics = np.flatnonzero(new_run), labels[owners[places]]
        pure = np.minimum.reduceat(topics, firsts) == np.maximum.reduceat(topics, firsts)
        spread = np.add.reduceat(
            new_run | (np.diff(owners[places], prepend=-1) != 0), firsts, dtype=int
        )
        kept = pure & (spread > 1)
        found += (
            (-n, -length, at)
            for n, at in zip(spread[kept].tolist(), places[firsts[kept]].tolist(), strict=True)
        )
    texts: dict[int, list[str]] = {}
    for _, minus_length, at in sorted(found):
        own = texts.setdefault(int(labels[owners[at]]), [])
        if len(own) < _MOST_PER_TOPIC:
            text = " ".join(phones[at : at - minus_length])
            if not any(f" {text} " in f" {other} " or f" {other} " in f" {text} " for other in own):
                own.append(text)
    return [Keyword(topic, text) for topic in sorted(texts) for text in texts[topic]]


class PatternSpotter:
    def __init__(self, keywords: Sequence[Keyword]) -> None:
        symbols = [np.array(keyword.text.split()) for keyword in keywords]
        hashes = np.array([all_runs(own, [len(own)])[0] for own in symbols], np.uint64)
        self._order = hashes.argsort()
        self._hashes = hashes[self._order]

    def spot(self, speech: Speech) -> list[Occurrence]:
        spans = speech.phone_spans.tolist()
        return [
            Occurrence(int(self._order[which]), spans[at][0], spans[at + length - 1][1], 1.0)
            for length, runs in hashed_runs(speech.phones, LENGTHS)
            for at, which in zip(*looked_up(runs, self._hashes), strict=True)
        ]
