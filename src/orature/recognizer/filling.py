"""Transcribe into copies of the user's own ELAN files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from orature.batch.run import Archive, Job, Results
from orature.corpus.media import files_under
from orature.corpus.read import Sources, as_paths
from orature.corpus.records import Transcript, Utterance
from orature.corpus.tiers import TierChoice
from orature.errors import OratureError
from orature.files import PathLike
from orature.output.destination import Destination
from orature.output.elan_filling import OwnFile


def fill(
    job: Job,
    sources: Sources,
    output: PathLike,
    tiers: TierChoice,
    only_empty: bool,
    apart: bool,
    force: bool,
    archive: Archive,
) -> Results:
    results = Results()
    files = list(dict.fromkeys(_elan_files(as_paths(sources))))
    inputs = [file.resolve() for file in files]
    destination = Destination(output, files, file_format="eaf", force=force, inputs=inputs)
    utterances: list[Utterance] = []
    rows: dict[Path, list[tuple[Path, range]]] = {}
    names: dict[str, None] = {}
    for file in files:
        with results.noting_problems():
            destination.check(file)
            own, first = OwnFile(file, tiers), len(utterances)
            names |= dict.fromkeys(own.tier_names)
            utterances += own.blanks()
            rows.setdefault(own.media, []).append((file, range(first, len(utterances))))
    if names:
        archive.progress.note(
            f"The text goes on: {', '.join([*names][:20])}. --tier chooses otherwise."
        )
    spans = len(utterances)
    utterances += [] if only_empty else map(Utterance, rows)
    heard = {utterance.path for utterance in utterances}
    finished = [Transcript(media, ()) for media in rows if media not in heard]
    for outcomes in (finished, archive.outcomes(job, utterances, range(len(utterances)))):
        for outcome in outcomes:
            if isinstance(outcome, str):
                results.problems.append(outcome)
                continue
            found = [segment for segment in outcome.segments if segment.row >= spans]
            for file, blanks in rows[outcome.path]:
                texts = {s.row - blanks.start: s for s in outcome.segments if s.row in blanks}
                with results.noting_problems():
                    # Read anew, so that only one file at a time is in memory.
                    own = OwnFile(file, tiers)
                    if own.blanks() != utterances[blanks.start : blanks.stop]:
                        raise OratureError(f"{file}: was changed meanwhile. Run this again.")
                    destination.put(file, partial(own.filled, texts, found, apart=apart))
                    written = sorted(own.written, key=lambda segment: segment.start)
                    results.transcripts.append(Transcript(own.media, tuple(written)))
    return results


def _elan_files(paths: list[Path]) -> Iterator[Path]:
    for path in paths:
        files = files_under(path) if path.is_dir() else [path]
        if not (files := [file for file in files if file.suffix.lower() == ".eaf"]):
            raise OratureError(
                f"{path}: is no .eaf file, and holds none. --fill takes ELAN files; for "
                "recordings, give --template."
            )
        yield from files
