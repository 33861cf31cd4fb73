"""Learn topics and their keywords from labelled answers."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orature.corpus.read import Sources
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.files import PathLike, atomic
from orature.model_folders import check_output
from orature.progress import QUIET, Progress
from orature.topics.calibration import Calibration
from orature.topics.classifier import Classifier
from orature.topics.folds import folds_of
from orature.topics.material import Material, TopicOptions, gather
from orature.topics.model import OWN_FILES, Place, TopicModel

DEFAULT_OPTIONS = TopicOptions()

# Folds are held out until there are enough answers to calibrate on.
_FOLDS, _ENOUGH_HELD_OUT = 3, 250


@dataclass(frozen=True)
class TopicTraining:
    """`accuracy` is in percent, by cross-validation, with "none of these" set aside."""

    model: Path
    topics: list[str]
    answers: int
    accuracy: float
    speakers_apart: bool
    problems: list[str]


def train_topics(
    corpus: Sources,
    output: PathLike,
    options: TopicOptions = DEFAULT_OPTIONS,
    *,
    tiers: TierChoice = ANY_TIER,
    marks: str | None = None,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> TopicTraining:
    """Learn from answers that are labelled with topics, and save the model as the folder `output`.

    `corpus` is a table, a folder with a folder for each topic, or ELAN or Praat files. `marks` says
    whether a tier's annotations are `questions` or `answers`, if their lengths would mislead.
    """
    folder = Path(output).resolve()
    check_output(folder, OWN_FILES, force)
    material = gather(corpus, options, tiers, marks, jobs, progress)
    examples, method = material.examples, material.method
    folds, speakers_apart = folds_of(material.answers, examples.labels, _FOLDS, options.seed)
    folds = folds[: -(-_ENOUGH_HELD_OUT * len(folds) // len(examples.labels))]
    held_scores, backwards = [], []
    for done, (train, held) in enumerate(folds):
        progress.update("Learning the topics", done / (len(folds) + 1))
        partial, answers = method.fit(examples.part(train)), examples.part(held).answers
        held_scores += partial.all_scores(answers, jobs)
        backwards += partial.all_scores([answer.backwards() for answer in answers], jobs)
    progress.update("Learning the topics", len(folds) / (len(folds) + 1))
    classifier = method.fit(examples)
    progress.update("Learning the topics", 1)

    labels = np.concatenate([examples.labels[held] for _, held in folds])
    calibration = Calibration.of(np.array(held_scores), labels, np.array(backwards))
    guesses = [calibration.chances(scores)[:-1].argmax() for scores in held_scores]
    accuracy = 100 * float(np.mean(labels == guesses))
    lengths = np.quantile([len(answer.times) for answer in examples.answers], (0.5, 0.95))
    model = TopicModel(
        material.topics,
        method.input,
        method.name,
        classifier,
        calibration,
        int(lengths[0]),
        int(lengths[1]),
        _occurrences(classifier, material),
        material.ear,
    )
    with atomic(folder) as draft:
        draft.mkdir()
        model.save(
            draft, {"answers": len(examples.labels), "accuracy": accuracy, "seed": options.seed}
        )
        check_output(folder, OWN_FILES, force)
    facts = len(examples.answers), accuracy, speakers_apart
    return TopicTraining(folder, material.topics, *facts, material.problems)


def _occurrences(classifier: Classifier, material: Material) -> list[list[Place]]:
    """Where each keyword is heard in the answers of its own topic, clearest first."""
    found: list[list[tuple[float, Place]]] = [[] for _ in classifier.keywords]
    examples = material.examples
    for answer, speech, label in zip(
        material.answers, examples.answers, examples.labels, strict=True
    ):
        for heard in classifier.spot(speech):
            if classifier.keywords[heard.keyword].topic == label:
                place = Place(str(answer.path), round(heard.start, 3), round(heard.end, 3))
                found[heard.keyword].append((heard.strength, place))
    return [[place for _, place in sorted(own, key=lambda each: -each[0])] for own in found]
