"""Run a job over recordings: write each result as it comes, and carry on past bad files."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path

from orature.batch.journal import Journal
from orature.corpus.media import absolute
from orature.corpus.records import Corpus, Transcript, Utterance
from orature.encoder.spreading import announce, audio_seconds, spread
from orature.errors import OratureError
from orature.files import PathLike
from orature.output.destination import Destination, Writers
from orature.progress import Progress

Job = Callable[[Sequence[Utterance]], Iterator[Transcript | str]]
"""Yields a transcript for each recording, and a message for each problem."""


@dataclass
class Results:
    """A transcript for each recording that worked, and a message for each thing that did not."""

    transcripts: list[Transcript] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except (OratureError, OSError) as error:
            self.problems.append(str(error))


@dataclass(frozen=True)
class Archive:
    """For a job in which each recording stands alone, so that it can be spread, and resumed."""

    signature: Sequence[object]
    """All that the results depend on, but for the recordings."""
    jobs: int | None
    cluster: str | None
    progress: Progress

    def outcomes(
        self, job: Job, utterances: Sequence[Utterance], rows: Sequence[int]
    ) -> Iterator[Transcript | str]:
        """For some of the utterances. Segments have their rows among all of them."""
        chosen = [utterances[row] for row in rows]
        if not self.cluster:
            announce(
                self.progress, audio_seconds([u for u in chosen if u.phones is None]), self.jobs
            )
        for given, outcome in spread(job, chosen, self.cluster, self.progress):
            if isinstance(outcome, Transcript):
                segments = (replace(s, row=rows[given[s.row]]) for s in outcome.segments)
                outcome = replace(outcome, segments=tuple(segments))
            yield outcome


def run_batch(
    job: Job,
    corpus: Corpus,
    output: PathLike | None,
    file_format: str | None,
    force: bool,
    writers: Writers | None = None,
    archive: Archive | None = None,
) -> Results:
    results, utterances = Results(problems=list(corpus.problems)), corpus.utterances
    recordings = list(dict.fromkeys(utterance.path for utterance in utterances))
    if not recordings and not results.problems:
        names = ", ".join(map(str, corpus.files[:3]))
        raise OratureError(f"{names}: no utterances are listed. Give recordings, or add some.")
    destination = journal = None
    if output is not None and recordings:
        place = absolute(Path(output))
        journal = archive and Journal((archive.signature, place, file_format), utterances)
        force = force or bool(journal and place.is_file() and journal.wrote(place))
        destination = Destination(
            output,
            recordings,
            file_format=file_format,
            force=force,
            inputs=corpus.files,
            writers=writers,
        )

    def keep(transcript: Transcript) -> None:
        results.transcripts.append(transcript)
        if not destination:
            return
        file = destination.file_for(transcript.path) if destination.is_per_recording else None
        with results.noting_problems():
            if not (journal and file and transcript.path in done and journal.wrote(file)):
                destination.add(transcript)
                if journal and file:
                    journal.add_file(file)

    done, waiting = journal.finished() if journal else {}, set()
    if archive and done:
        archive.progress.note(f"Resuming: {len(done)} of {len(recordings)} recordings are done.")
    for recording in recordings:
        if recording in done:
            keep(done[recording])
            continue
        with results.noting_problems():
            if destination:
                destination.check(recording)
            waiting.add(recording)
    rows = [row for row, utterance in enumerate(utterances) if utterance.path in waiting]
    outcomes = (
        archive.outcomes(job, utterances, rows) if archive else job([utterances[r] for r in rows])
    )
    for outcome in outcomes:
        if isinstance(outcome, str):
            results.problems.append(outcome)
            continue
        # A table may keep empty rows for a recording that could not be heard.
        if outcome.text or not any(str(outcome.path) in each for each in results.problems):
            waiting.discard(outcome.path)
            if journal:
                journal.add(outcome)
        keep(outcome)
    if done:
        order = {recording: place for place, recording in enumerate(recordings)}
        results.transcripts.sort(key=lambda transcript: order[transcript.path])
    if destination:
        destination.finish()
    if journal and waiting:
        journal.add_file(place)
    elif journal:
        journal.discard()
    return results
