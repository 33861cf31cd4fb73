"""Which guessed sentences help a language model? Random bunches of them are tried, to see."""

import random
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from html import escape
from pathlib import Path

import numpy as np
from rapidfuzz.distance import Levenshtein

from orature.corpus.read import Sources
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.decoding.decoder import Hypotheses
from orature.errors import OratureError
from orature.files import PathLike, write_text
from orature.lm.ngram import Sentence
from orature.lm.words import WordModel
from orature.output.page import check_page, page, table
from orature.output.plot import plot
from orature.progress import QUIET, Progress
from orature.recognizer.further import Basis
from orature.scoring.statistics import rate
from orature.selftraining.setting import DEFAULT_HOURS, Setting
from orature.selftraining.structures import induced_tags, structure

_SHOWN = 10
_FEWEST = 4


@dataclass(frozen=True)
class Bunches:
    """Dev WER in percent, with no bunch (`baseline`) and with each, and what goes with it."""

    baseline: float
    wers: list[float]
    measures: dict[str, list[float]]
    """Each bunch's mean sentence length, share of unknown words, and risk per word."""
    correlations: dict[str, float]
    """Pearson's, of each measure with WER."""
    contributions: list[tuple[str, float]]
    """Each sentence, with the mean fall in WER over the bunches that held it; best first."""
    structures: list[tuple[str, int]]
    """Each structure's count in the best quarter of the bunches, less that in the worst."""
    problems: list[str]


def bunches(
    model: PathLike,
    audio: Sources,
    corpus: Sources,
    output: PathLike | None = None,
    *,
    dev: Sources | None = None,
    text: Sources = (),
    count: int = 40,
    size: int | None = None,
    tags: PathLike | None = None,
    tiers: TierChoice = ANY_TIER,
    seed: int = 0,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Bunches:
    """Add each of `count` bunches of guesses at `audio` to the word model, and measure dev WER.

    A bunch has `size` sentences, or a tenth of all. `output` is an HTML page. The other arguments
    are as for `selftrain`.
    """
    if output is not None:
        check_page(output, force)
    setting = Setting.of(
        model, audio, corpus, dev, text, "word-risk", tags, DEFAULT_HOURS, tiers, jobs, progress
    )
    basis, head, decoder = setting.basis, setting.basis.model.head, setting.basis.model.decoder
    every = setting.guesses(head, decoder, range(len(setting.pool.windows)), "Decoding")
    picked = setting.picker.pick(every, setting.dev_guesses(head, decoder))
    guesses = [guess for guess, words in zip(every, picked, strict=True) if words]
    sentences = [*filter(None, picked)]
    size = size or max(len(sentences) // 10, 1)
    if size >= len(sentences) or count < _FEWEST:
        raise OratureError(
            f"The audio has {len(sentences)} usable sentences. Give at least {_FEWEST} bunches, "
            "each smaller than that."
        )
    draw = random.Random(seed)
    members = [draw.sample(range(len(sentences)), size) for _ in range(count)]
    lists = [[decoder.hypotheses(w) for w in u.windows] for u in basis.for_tuning(head)]
    weight = basis.text.best_weight([sentences[row] for row in members[0]], basis.dev_sentences)
    baseline, wers = _dev_wer(basis, lists, [], weight), []
    for rows in members:
        wers.append(_dev_wer(basis, lists, [sentences[row] for row in rows], weight))
        progress.update("Trying bunches", len(wers) / count)

    known = decoder.word_models[0]
    counts = np.array(
        [(len(g.words), sum(not known.knows(w) for w in g.words), g.risk) for g in guesses]
    )
    words, unknown, risk = counts[np.array(members)].sum(1).T
    measures = {"length": words / size, "unknown": unknown / words, "risk": risk / words}
    falls: dict[int, list[float]] = {}
    for rows, wer in zip(members, wers, strict=True):
        for row in rows:
            falls.setdefault(row, []).append(baseline - wer)
    contributions = [(" ".join(sentences[row]), float(np.mean(own))) for row, own in falls.items()]
    word_tags = setting.picker.tags or induced_tags(
        [*basis.text.sentences, *(g.words for g in guesses)]
    )
    order, balance = np.argsort(wers), Counter[str]()
    for good, bad in zip(order[: count // 4], order[::-1], strict=False):
        balance.update(structure(sentences[row], word_tags) for row in members[good])
        balance.subtract(structure(sentences[row], word_tags) for row in members[bad])
    result = Bunches(
        baseline,
        wers,
        {name: values.tolist() for name, values in measures.items()},
        {
            name: float(np.corrcoef(v, wers)[0, 1]) if np.ptp(v) and np.ptp(wers) else 0.0
            for name, v in measures.items()
        },
        sorted(contributions, key=lambda pair: -pair[1]),
        [pair for pair in balance.most_common() if pair[1]],
        basis.gatherer.problems,
    )
    if output is not None:
        write_text(Path(output), _page(result, size))
    return result


def _dev_wer(
    basis: Basis, lists: Sequence[Sequence[Hypotheses]], more: Sequence[Sentence], weight: float
) -> float:
    """The seed's n-best lists are rescored, since a new search for each bunch would take long."""
    text = basis.text.plus(more, weight)
    words = WordModel.train(text.sentences, text.weights)
    errors = []
    for windows, truth in zip(lists, basis.dev_sentences, strict=True):
        heard = [word for found in windows for word in basis.model.decoder.best_under(words, found)]
        errors.append(Levenshtein.distance(heard, truth))
    return rate(errors, [*map(len, basis.dev_sentences)])


def _page(result: Bunches, size: int) -> str:
    names = {
        "length": "Words in a sentence",
        "unknown": "Share of unknown words",
        "risk": "Risk per word",
    }
    body = (
        f"<p>Dev WER is {result.baseline:.2f}% with the transcripts alone, and "
        f"{min(result.wers):.2f}% to {max(result.wers):.2f}% with one of {len(result.wers)} "
        f"bunches of {size} guessed sentences. "
        f"A correlation within ±{2 / len(result.wers) ** 0.5:.2f} may well be chance.</p>"
    )
    for name, values in result.measures.items():
        title = f"Dev WER (correlation {result.correlations[name]:.2f})"
        body += plot(title, names[name], values, result.wers, False)
    for heading, sign, pairs in (
        ("Good", 1, result.structures),
        ("Bad", -1, result.structures[::-1]),
    ):
        rows = ((escape(tags), str(n)) for tags, n in pairs[:_SHOWN] if n * sign > 0)
        body += f"<h2>{heading} structures</h2>" + table(
            ("Structure", "Good bunches less bad"), rows
        )
    rows = ((escape(sentence), f"{fall:.2f}") for sentence, fall in result.contributions)
    return page(
        "Which sentences help",
        body + "<h2>Sentences</h2>" + table(("Sentence", "Fall in WER"), rows),
    )
