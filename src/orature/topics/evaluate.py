"""Measure a topic model on a test set, or a method by cross-validation."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from orature.corpus.read import Sources
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.errors import OratureError
from orature.files import PathLike
from orature.progress import QUIET, Progress
from orature.scoring.statistics import share_interval
from orature.topics.classifier import Classifier
from orature.topics.cnn import Cnn
from orature.topics.folds import folds_of
from orature.topics.labels import NONE_OF_THESE, key_of, read_labelled
from orature.topics.material import TopicOptions, gather, heard_answers
from orature.topics.model import TopicModel, opened
from orature.topics.speech import Speech
from orature.topics.timeline import overall, passages
from orature.topics.train import DEFAULT_OPTIONS


@dataclass(frozen=True)
class TopicScore:
    """Figures are in percent. `confusions` counts the topics given to each true topic."""

    answers: int
    accuracy: float
    interval: tuple[float, float]
    keyword_f1: float
    """Of the share of keywords heard that are the true topic's, and of answers that have one."""
    pattern_f1: float | None
    """The CNN's keyword output against the phone patterns that each answer holds."""
    confusions: dict[str, dict[str, int]]
    speakers_apart: bool | None
    """Whether cross-validation could keep speakers apart. A test set leaves it open."""
    problems: list[str]


def evaluate_topics(
    corpus: Sources,
    model: TopicModel | PathLike | None = None,
    options: TopicOptions = DEFAULT_OPTIONS,
    *,
    folds: int = 5,
    tiers: TierChoice = ANY_TIER,
    marks: str | None = None,
    jobs: int | None = None,
    progress: Progress = QUIET,
) -> TopicScore:
    """Test `model` on labelled answers or, with no model, cross-validate `options` on them.

    For a label that the model does not know, the right answer is "none of these".
    """
    if model is None:
        return _cross_validated(corpus, options, folds, tiers, marks, jobs, progress)
    if options != DEFAULT_OPTIONS:
        raise OratureError("A model is tested as it is. Leave out it or the training options.")
    model, labelled = opened(model), read_labelled(corpus, tiers, marks, progress)
    heard = heard_answers(labelled.utterances, model.ear, labelled.problems, jobs, progress)
    if not heard:
        raise OratureError("\n".join(labelled.problems[:20]))
    known = {key_of(topic): index for index, topic in enumerate(model.topics)}
    if unknown := sorted({a.topic for a, _ in heard if key_of(a.topic) not in known}):
        progress.note(f"Not the model's topics, so “{NONE_OF_THESE}”: {', '.join(unknown[:10])}.")
    tally = Tally(model.topics)
    for answer, speech in heard:
        truth = known.get(key_of(answer.topic), len(known))
        tally.add(model.classifier, speech, truth, int(overall(passages(model, speech)).argmax()))
    return tally.score(None, labelled.problems)


def _cross_validated(
    corpus: Sources,
    options: TopicOptions,
    count: int,
    tiers: TierChoice,
    marks: str | None,
    jobs: int | None,
    progress: Progress,
) -> TopicScore:
    """Every answer is on a topic here, so "none of these" is not offered."""
    material = gather(corpus, options, tiers, marks, jobs, progress)
    examples, tally = material.examples, Tally(material.topics)
    folds, speakers_apart = folds_of(material.answers, examples.labels, max(count, 2), options.seed)
    for done, (train, held) in enumerate(folds):
        progress.update("Cross-validating", done / len(folds))
        part = examples.part(held)
        tally.add_all(
            material.method.fit(examples.part(train)), part.answers, part.labels.tolist(), jobs
        )
    progress.update("Cross-validating", 1)
    return tally.score(speakers_apart, material.problems)


class Tally:
    """Topics are given by their indices; the one after the last is none."""

    def __init__(self, topics: Sequence[str]) -> None:
        self._names = [*topics, NONE_OF_THESE]
        self._pairs: Counter[tuple[int, int]] = Counter()
        self._counts: Counter[str] = Counter()

    def add_all(
        self,
        classifier: Classifier,
        answers: Sequence[Speech],
        truths: Sequence[int],
        jobs: int | None,
    ) -> None:
        """With no calibration, so that nothing is fitted to these answers."""
        scores = classifier.all_scores(answers, jobs)
        for speech, truth, own in zip(answers, truths, scores, strict=True):
            self.add(classifier, speech, truth, int(own.argmax()))

    def add(self, classifier: Classifier, speech: Speech, truth: int, given: int) -> None:
        self._pairs[truth, given] += 1
        heard = [each.keyword for each in classifier.spot(speech)] if len(speech.phones) else []
        own = sum(classifier.keywords[keyword].topic == truth for keyword in heard)
        on_topic = truth < len(self._names) - 1
        self._counts.update(heard=len(heard), own=own, marked=bool(own), on_topic=on_topic)
        if isinstance(classifier, Cnn) and len(speech.phones):
            guessed = classifier.guessed_patterns(speech)
            right = len(guessed.intersection(heard))
            self._counts.update(patterns=len(set(heard)) + len(guessed), right=2 * right)

    def score(self, speakers_apart: bool | None, problems: list[str]) -> TopicScore:
        counts, answers = self._counts, self._pairs.total()
        right = sum(count for (truth, given), count in self._pairs.items() if truth == given)
        precision = counts["own"] / max(counts["heard"], 1)
        recall = counts["marked"] / max(counts["on_topic"], 1)
        confusions: dict[str, dict[str, int]] = {}
        for (truth, given), count in sorted(self._pairs.items()):
            confusions.setdefault(self._names[truth], {})[self._names[given]] = count
        return TopicScore(
            answers,
            100 * right / answers,
            share_interval(right, answers),
            200 * precision * recall / (precision + recall or 1),
            100 * counts["right"] / max(counts["patterns"], 1) if "patterns" in counts else None,
            confusions,
            speakers_apart,
            problems,
        )
