"""Transcribe into copies of the user's own ELAN files."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from orature.batch.run import Job, Results
from orature.corpus.media import files_under
from orature.corpus.read import Sources, as_paths
from orature.corpus.records import Transcript, Utterance
from orature.corpus.tiers import TierChoice
from orature.errors import OratureError
from orature.files import PathLike
from orature.output.destination import Destination
from orature.output.elan_filling import OwnFile


def fill(
    job: Job, sources: Sources, output: PathLike, tiers: TierChoice, only_empty: bool, force: bool
) -> Results:
    results = Results()
    files = list(dict.fromkeys(_elan_files(as_paths(sources))))
    inputs = [file.resolve() for file in files]
    destination = Destination(output, files, file_format="eaf", force=force, inputs=inputs)
    utterances: list[Utterance] = []
    rows: dict[Path, list[tuple[Path, range]]] = {}
    for file in files:
        try:
            destination.check(file)
            own = OwnFile(file, tiers)
        except (OratureError, OSError) as error:
            results.problems.append(str(error))
            continue
        first = len(utterances)
        utterances += own.blanks()
        rows.setdefault(own.media, []).append((file, range(first, len(utterances))))
    spans = len(utterances)
    utterances += [] if only_empty else map(Utterance, rows)
    heard = {utterance.path for utterance in utterances}
    finished = [Transcript(media, ()) for media in rows if media not in heard]
    for outcomes in (finished, job(utterances)):
        for outcome in outcomes:
            if isinstance(outcome, str):
                results.problems.append(outcome)
                continue
            results.transcripts.append(outcome)
            found = [segment for segment in outcome.segments if segment.row >= spans]
            for file, blanks in rows[outcome.path]:
                texts = {s.row - blanks.start: s for s in outcome.segments if s.row in blanks}
                try:
                    # Read anew, so that only one file at a time is in memory.
                    own = OwnFile(file, tiers)
                    if own.blanks() != utterances[blanks.start : blanks.stop]:
                        raise OratureError(f"{file}: was changed meanwhile. Run this again.")
                    destination.put(file, partial(own.filled, texts, found))
                except (OratureError, OSError) as error:
                    results.problems.append(str(error))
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
