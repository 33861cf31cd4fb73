"""Tag recordings with topics, and with the keywords heard in them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from orature.batch.run import Archive, Results, run_batch
from orature.corpus.read import Sources
from orature.corpus.records import (
    TOPICS,
    Seconds,
    Segment,
    Transcript,
    Utterance,
    Word,
    rows_by_recording,
)
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.errors import OratureError
from orature.files import PathLike
from orature.lm.ngram import Floats
from orature.output.destination import is_table
from orature.progress import QUIET, Progress
from orature.topics.hearing import Answer, speech_of
from orature.topics.labels import NONE_OF_THESE, read_unlabelled
from orature.topics.model import TopicModel, opened
from orature.topics.speech import Occurrence, Speech
from orature.topics.timeline import overall, passages


def predict_topics(
    model: TopicModel | PathLike,
    audio: Sources,
    output: PathLike | None = None,
    *,
    timeline: bool = False,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    jobs: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Give each recording or row a segment: a topic (`text`), a `ranking` and keywords (`words`).

    With `timeline`, and in every format but a table, a long recording gets a segment for each of
    its topics in turn, and for each answer between turns in the contact language.
    `output` and `cluster` are as for `transcribe`.
    """
    model, corpus = opened(model), read_unlabelled(audio, tiers)
    on_tiers = output is not None and not is_table(output, file_format)
    if on_tiers and any(answer.phones is not None for answer in corpus.utterances):
        raise OratureError(f"{output}: phones have no recording to annotate. Write a .tsv file.")

    in_one_file = output is not None and Path(output).suffix.lower() in (".tsv", ".jsonl")

    def job(answers: Sequence[Utterance]) -> Iterator[Transcript | str]:
        # In a table, an answer that cannot be heard keeps its row, so that later rows keep theirs.
        waiting = rows_by_recording(answers) if output is not None and not on_tiers else {}

        def blank(row: int) -> Segment:
            return Segment(answers[row].start, answers[row].end or 0, "", (), row=row)

        for outcome in speech_of(answers, model.ear, jobs, progress):
            if isinstance(outcome, str):
                yield outcome
                continue
            (path, heard), split = outcome, timeline or on_tiers
            segments = [
                replace(segment, speaker=answers[row].speaker, row=row)
                for row, answer in heard.items()
                for segment in _segments(model, answer, answers[row].start, split, jobs)
            ]
            segments += [blank(row) for row in waiting.pop(path, ()) if row not in heard]
            yield Transcript(path, tuple(segments), TOPICS)
        if in_one_file:
            yield from (Transcript(p, tuple(map(blank, own)), TOPICS) for p, own in waiting.items())

    archive = Archive((model.fingerprint, timeline), jobs, cluster, progress)
    return run_batch(job, corpus, output, file_format, force, archive=archive)


def _segments(
    model: TopicModel, answer: Answer, start: Seconds, split: bool, jobs: int | None
) -> list[Segment]:
    parts, end = answer.parts if split and answer.parts else [answer.speech], answer.end
    found = [passage for part in parts for passage in passages(model, part, jobs)]
    heard = [keywords_in(model, passage.speech) for passage in found]
    if not split or len(found) == 1:
        return [_segment(model, overall(found), [k for own in heard for k in own], start, end)]
    spans = (passage.speech.span(0, -1) for passage in found)
    return [
        _segment(model, passage.chances, own, first, min(last, end))
        for passage, own, (first, last) in zip(found, heard, spans, strict=True)
    ]


def keywords_in(model: TopicModel, speech: Speech) -> list[Occurrence]:
    """In order of time. Of two that overlap, the clearer is kept."""
    kept: list[Occurrence] = []
    heard = model.classifier.spot(speech) if len(speech.phones) else []
    for each in sorted(heard, key=lambda each: each.start):
        if not kept or kept[-1].end <= each.start + 1e-6:
            kept.append(each)
        elif each.strength > kept[-1].strength:
            kept[-1] = each
    return kept


def _segment(
    model: TopicModel, chances: Floats, heard: list[Occurrence], start: Seconds, end: Seconds
) -> Segment:
    names = [*model.topics, NONE_OF_THESE]
    ranking = tuple(
        (names[k], round(float(chances[k]), 3)) for k in (-chances).argsort(kind="stable")
    )
    words = []
    for each in heard:
        keyword = model.classifier.keywords[each.keyword]
        span = round(max(each.start, start), 3), round(min(each.end, end), 3)
        words.append(
            Word(f"{keyword.text} ({names[keyword.topic]})", *span, round(each.strength, 3))
        )
    topic, confidence = ranking[0]
    return Segment(
        round(start, 3), round(end, 3), topic, tuple(words), score=confidence, ranking=ranking
    )
