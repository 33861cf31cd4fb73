"""Run a job over recordings: write each result as it comes, and carry on past bad files."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from orature.corpus.records import Corpus, Transcript, Utterance
from orature.errors import OratureError
from orature.files import PathLike
from orature.output.destination import Destination, Writers

Job = Callable[[Sequence[Utterance]], Iterator[Transcript | str]]
"""Yields a transcript for each recording, and a message for each problem."""


@dataclass
class Results:
    """A transcript for each recording that worked, and a message for each thing that did not."""

    transcripts: list[Transcript] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def run_batch(
    job: Job,
    corpus: Corpus,
    output: PathLike | None,
    file_format: str | None,
    force: bool,
    writers: Writers | None = None,
) -> Results:
    results = Results(problems=list(corpus.problems))
    recordings = list(dict.fromkeys(utterance.path for utterance in corpus.utterances))
    if not recordings and not results.problems:
        names = ", ".join(map(str, corpus.files[:3]))
        raise OratureError(f"{names}: no utterances are listed. Give recordings, or add some.")
    destination = None
    refused: set[Path] = set()
    if output is not None and recordings:
        destination = Destination(
            output,
            recordings,
            file_format=file_format,
            force=force,
            inputs=corpus.files,
            writers=writers,
        )
        for recording in recordings:
            try:
                destination.check(recording)
            except (OratureError, OSError) as error:
                results.problems.append(str(error))
                refused.add(recording)
    for outcome in job([u for u in corpus.utterances if u.path not in refused]):
        if isinstance(outcome, str):
            results.problems.append(outcome)
            continue
        results.transcripts.append(outcome)
        try:
            if destination:
                destination.add(outcome)
        except (OratureError, OSError) as error:
            results.problems.append(str(error))
    if destination:
        destination.finish()
    return results
