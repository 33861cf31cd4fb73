"""From a labelled corpus and the user's options to examples and a method."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from orature.corpus.read import Sources
from orature.corpus.records import Corpus, Utterance
from orature.corpus.tiers import TierChoice
from orature.encoder.listen import Listener
from orature.encoder.spreading import announce, audio_seconds
from orature.errors import OratureError
from orature.files import PathLike
from orature.phone_recognition.models import SHIPPED, PhoneModels
from orature.phone_recognition.transcribe import find_clusters
from orature.progress import Progress
from orature.topics import methods
from orature.topics.classifier import Examples
from orature.topics.hearing import Ear, speech_of
from orature.topics.labels import learnable_topics, read_labelled
from orature.topics.methods import Method
from orature.topics.speech import Speech
from orature.voices.learning import learn_voices, needed_network, read_examples, speech_in
from orature.voices.model import Voices


@dataclass(frozen=True)
class TopicOptions:
    """How to learn topics.

    `input` is encoder, ipa, english, clusters or mfcc, and `method` is detectors, ngrams, cnn or
    svm; each is by default the best that suits the other. The CNN's loss is `alpha`·topic +
    (1 − `alpha`)·keyword, and it is first trained on English, or on `source`, if `transfer` is on.
    `other_language` is audio in a contact language, which is then left out of every answer.
    """

    input: str | None = None
    method: str | None = None
    alpha: float | None = None
    source: Sources | None = None
    transfer: bool = True
    encoder: PathLike | None = None
    phone_models: PathLike | None = None
    seed: int = 0
    other_language: Sources = ()


@dataclass(frozen=True)
class Material:
    answers: list[Utterance]
    examples: Examples
    topics: list[str]
    ear: Ear | None
    method: Method
    problems: list[str]


def gather(
    corpus: Sources,
    options: TopicOptions,
    tiers: TierChoice,
    marks: str | None,
    jobs: int | None,
    progress: Progress,
) -> Material:
    labelled = read_labelled(corpus, tiers, marks, progress)
    source = options.source and read_labelled(options.source, tiers, marks, progress)
    answers, problems = labelled.utterances, labelled.problems
    learnable_topics(answers, Progress())  # Fail before the listening, if possible.
    name = options.method and options.method.lower()
    input_name = methods.chosen_input(options.input, name, answers[0].phones is not None)
    cnn_options = options.alpha is not None or bool(source) or not options.transfer
    alpha = methods.ALPHA if options.alpha is None else options.alpha
    if not 0 < alpha <= 1:
        raise OratureError(f"--alpha {alpha}: give a share above 0, and at most 1.")
    name = methods.chosen_method(name, input_name, cnn_options)
    method = Method(name, input_name, alpha, None, options.seed, jobs)
    announce(progress, audio_seconds([a for a in answers if a.phones is None]), jobs, 90)
    ear = _ear(input_name, answers, options, jobs, progress)
    if other := read_examples(options.other_language):
        if not ear:
            raise OratureError("--other-language needs recordings, not phones. Leave it out.")
        ear.voices = _with_contact(ear, answers, other, problems, jobs, progress)
    answers, examples, topics = _examples(answers, ear, problems, jobs, progress)
    if source and options.transfer:
        problems += source.problems
        from_source = _examples(source.utterances, ear, problems, jobs, progress)[1]
        progress.note("Training on the source corpus.")
        method = replace(method, source=method.fit(from_source).arrays)
    elif name == "cnn" and options.transfer:
        if ear and input_name == "encoder" and ear.models.folder != SHIPPED:
            progress.note(
                "There are no English weights for these phone models; --source gives some."
            )
        else:
            method = replace(method, source=methods.english_weights(input_name))
    return Material(answers, examples, topics, ear, method, problems)


def _ear(
    input_name: str,
    answers: Sequence[Utterance],
    options: TopicOptions,
    jobs: int | None,
    progress: Progress,
) -> Ear | None:
    if input_name == methods.GIVEN_PHONES:
        return None
    models = PhoneModels(options.phone_models)
    listener = Listener(models.encoder(options.encoder, progress), jobs, speech_only=True)
    clusters = (
        find_clusters(models, listener, answers, progress) if input_name == "clusters" else None
    )
    return Ear(input_name, models, listener.encoder, clusters)


def _with_contact(
    ear: Ear,
    answers: Sequence[Utterance],
    other: Corpus,
    problems: list[str],
    jobs: int | None,
    progress: Progress,
) -> Voices:
    network, listener = needed_network(ear.encoder), Listener(ear.encoder, jobs)
    own = speech_in(network, answers, listener, [], progress, "Encoding the answers")
    voices = learn_voices(network, own, other, listener, problems, progress, pure=False)
    return replace(Voices.of(network), contact=voices.contact)


def heard_answers(
    answers: Sequence[Utterance],
    ear: Ear | None,
    problems: list[str],
    jobs: int | None,
    progress: Progress,
) -> list[tuple[Utterance, Speech]]:
    """In their own order. Those that cannot be heard add to `problems`."""
    heard: dict[int, Speech] = {}
    for outcome in speech_of(answers, ear, jobs, progress):
        if isinstance(outcome, str):
            problems.append(outcome)
        else:
            heard |= {row: answer.speech for row, answer in outcome[1].items()}
    return [(answers[row], heard[row]) for row in sorted(heard)]


def _examples(
    answers: Sequence[Utterance],
    ear: Ear | None,
    problems: list[str],
    jobs: int | None,
    progress: Progress,
) -> tuple[list[Utterance], Examples, list[str]]:
    heard = heard_answers(answers, ear, problems, jobs, progress)
    if silent := [answer for answer, speech in heard if not len(speech.phones)]:
        first = silent[0].source or silent[0].path
        progress.note(f"Left out, since they hold no speech: {len(silent)} (the first is {first}).")
    heard = [(answer, speech) for answer, speech in heard if len(speech.phones)]
    if not heard:
        raise OratureError("\n".join(["No answer holds any speech.", *problems[:20]]))
    try:
        topics = learnable_topics([answer for answer, _ in heard], progress)
    except OratureError as error:
        raise OratureError("\n".join([str(error), *problems[:20]])) from error
    heard = [(answer, speech) for answer, speech in heard if answer.topic in topics]
    labels = np.array([topics.index(answer.topic) for answer, _ in heard], np.int64)
    examples = Examples([speech for _, speech in heard], labels, len(topics))
    return [answer for answer, _ in heard], examples, topics
