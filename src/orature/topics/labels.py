"""Answers and their topics: from a table, from a folder for each topic, or from an ELAN tier."""

import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import regex

from orature.audio.stream import duration
from orature.corpus.media import MediaFinder, files_under, folded, is_media
from orature.corpus.read import TIER_SUFFIXES, Sources, as_paths, read_audio, read_corpus
from orature.corpus.records import Corpus, Seconds, Utterance, rows_by_recording
from orature.corpus.table import TABLE_SUFFIXES, read_table
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.errors import OratureError
from orature.files import read_text
from orature.progress import Progress

NONE_OF_THESE = "none of these"
MARKS = ("questions", "answers")
FEWEST_EXAMPLES = 2
MOST_TOPICS = 500

_LONGEST_QUESTION: Seconds = 15
_SHORTEST_ANSWER: Seconds = 0.5
_QUESTION_MARK = regex.compile(r"[?？؟¿]")


def key_of(topic: str) -> str:
    """Labels that differ only in case, spacing or Unicode form are one topic."""
    return "".join(folded(topic).split())


def _is_table(path: Path) -> bool:
    return path.suffix.lower() in (*TABLE_SUFFIXES, ".txt", ".gz") and not path.is_dir()


def read_unlabelled(sources: Sources, tiers: TierChoice) -> Corpus:
    """As `read_audio`, but a table may hold phones, and keeps every row."""
    return _joined(
        _table(path) if _is_table(path) else read_audio(path, tiers) for path in as_paths(sources)
    )


def read_labelled(
    sources: Sources, tiers: TierChoice, marks: str | None, progress: Progress
) -> Corpus:
    """Only the answers that have a topic, each topic under its commonest spelling."""
    if marks not in (None, *MARKS):
        raise OratureError(f"--marks {marks}: write {' or '.join(MARKS)}.")
    paths = as_paths(sources)
    corpus = _joined(_labelled(path, tiers, marks, progress) for path in paths)
    labelled = [answer for answer in corpus.utterances if key_of(answer.topic)]
    if not labelled:
        cause = (
            f"{', '.join(map(str, paths[:3]))}: no answer has a topic. Give a table with a `topic` "
            "column, a folder that holds a folder for each topic, or ELAN files and --tier."
        )
        raise OratureError("\n".join([cause, *corpus.problems[:20]]))
    if unlabelled := len(corpus.utterances) - len(labelled):
        progress.note(f"Left out, since they have no topic: {unlabelled}.")
    spellings: dict[str, str] = {}
    for spelling, _ in Counter(" ".join(answer.topic.split()) for answer in labelled).most_common():
        spellings.setdefault(key_of(spelling), spelling)
    corpus.utterances = [replace(a, topic=spellings[key_of(a.topic)]) for a in labelled]
    return corpus


def learnable_topics(answers: Sequence[Utterance], progress: Progress) -> list[str]:
    counts = Counter(a.topic for a in answers if key_of(a.topic) != key_of(NONE_OF_THESE))
    topics = sorted(topic for topic, count in counts.items() if count >= FEWEST_EXAMPLES)
    if lone := sorted(counts.keys() - topics):
        listed = ", ".join(f"“{topic[:40]}”" for topic in lone[:10])
        progress.note(f"Topics left out, since they have only one example: {len(lone)} ({listed}).")
    if len(topics) < 2:
        raise OratureError(
            f"{answers[0].source or answers[0].path}: "
            f"{f'only one topic, “{topics[0]}”, has' if topics else 'no topic has'} two examples "
            "or more. Label at least two topics, or choose the tier that holds them with --tier."
        )
    if len(topics) > MOST_TOPICS:
        raise OratureError(f"There are over {MOST_TOPICS} topics. Merge some, or check the labels.")
    return topics


def _joined(parts: Iterable[Corpus]) -> Corpus:
    whole = Corpus()
    for part in parts:
        whole.extend(part)
    return whole


def _table(path: Path) -> Corpus:
    corpus = read_table(path, MediaFinder(), need_text=False, or_phones=True)
    corpus.files.append(path.resolve())
    return corpus


def _labelled(path: Path, tiers: TierChoice, marks: str | None, progress: Progress) -> Corpus:
    if _is_table(path):
        return _table(path)
    if path.is_dir() and tiers == ANY_TIER:
        files = files_under(path)
        tables = [file for file in files if file.suffix.lower() in TABLE_SUFFIXES]
        if tables := [table for table in tables if table.parent == path and _has_topics(table)]:
            if len(tables) > 1:
                names = ", ".join(table.name for table in tables[:10])
                raise OratureError(f"{path}: holds several tables ({names}). Name the ones to use.")
            return _table(tables[0])
        answers = [_filed(file, path) for file in files if is_media(file)]
        if not any(file.suffix.lower() in TIER_SUFFIXES for file in files):
            return Corpus(answers)
        if len({answer.topic for answer in answers}) > 1:
            raise OratureError(
                f"{path}: holds both folders of recordings and ELAN or Praat files, and either "
                "could give the topics. Name a tier with --tier, or list the recordings in a table."
            )
    return _from_tier(read_corpus(path, tiers), marks, progress)


def _has_topics(table: Path) -> bool:
    return "topic" in folded(read_text(table))


def _filed(recording: Path, folder: Path) -> Utterance:
    *folders, _ = recording.relative_to(folder).parts
    return Utterance(recording, topic=folders[0] if folders else "", source=str(recording))


def _from_tier(corpus: Corpus, marks: str | None, progress: Progress) -> Corpus:
    marked = [replace(u, topic=u.text, text="") for u in corpus.utterances]
    runs = [[marked[row] for row in rows] for rows in rows_by_recording(marked).values()]
    if marks is None and marked:
        marks = _evident_marks(runs)
        meaning = "a question, answered by what follows" if marks == MARKS[0] else "an answer"
        progress.note(f"Each annotation is taken as {meaning}. --marks can say otherwise.")
    if marks == "questions":  # The tier's participant is then the interviewer.
        marked = [
            replace(
                question, speaker="", start=question.end, end=following.start if following else None
            )
            for run in runs
            for question, following in zip(run, [*run[1:], None], strict=True)
            if question.end is not None
            if following is None or following.start - question.end >= _SHORTEST_ANSWER
        ]
    return replace(corpus, utterances=marked)


def _evident_marks(runs: Sequence[Sequence[Utterance]]) -> str:
    """Questions are short and leave room for their answers, while answers fill the time."""
    marked = [u for run in runs for u in run]
    gaps = [after.start - before.span[1] for run in runs for before, after in pairwise(run)]
    gaps = gaps or [duration(u.path) - u.span[1] for u in marked[:20]]
    length = statistics.median(u.span[1] - u.start for u in marked)
    room = statistics.median(gaps)
    asking = sum(bool(_QUESTION_MARK.search(u.topic)) for u in marked) > len(marked) / 2
    if room < length / 2 or length > _LONGEST_QUESTION:
        return "answers"
    if asking or room > 2 * length:
        return "questions"
    raise OratureError(
        f"{marked[0].source}: the annotations could be questions, answered by what follows, or "
        "the answers themselves. Write --marks questions or --marks answers."
    )
