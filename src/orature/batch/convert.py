"""Write a corpus in another format."""

import hashlib
import subprocess
from collections.abc import Iterator, Sequence
from pathlib import Path

from orature.audio.stream import duration
from orature.batch.run import Results, run_batch
from orature.corpus.kaldi import RECORDINGS, read_kaldi
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.records import GIVEN, Corpus, Segment, Transcript, Utterance, rows_by_recording
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.corpus.usable import past_the_end
from orature.errors import OratureError
from orature.files import PathLike, atomic
from orature.output.destination import flex_writer
from orature.text.rules import Rules


def convert(
    corpus: Sources,
    output: PathLike,
    *,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    rules: Rules | None = None,
    run_commands: bool = False,
    writing_system: str | None = None,
    force: bool = False,
) -> Results:
    """Write a corpus's utterances, with their times and speakers, as `transcribe` would.

    Text stays as it was typed, unless `rules` are given. Unchecked drafts are left out. With
    `run_commands`, those in a Kaldi `wav.scp` are run, and their audio is kept beside `output`.
    """

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        for path, rows in rows_by_recording(utterances).items():
            try:
                length = duration(path)
            except OratureError as error:
                yield str(error)
                continue
            segments = []
            for row, utterance in ((row, utterances[row]) for row in rows):
                if late := past_the_end(utterance, length):
                    yield late
                elif not utterance.unchecked:
                    text = rules.apply(utterance.text).text if rules else utterance.text
                    facts = utterance.start, utterance.end or length, text, (), utterance.speaker
                    segments.append(Segment(*facts, row=row))
            yield Transcript(path, tuple(segments), GIVEN)

    found = _with_commands_run(corpus, Path(output)) if run_commands else read_corpus(corpus, tiers)
    return run_batch(job, found, output, file_format, force, flex_writer(writing_system))


def _with_commands_run(sources: Sources, output: Path) -> Corpus:
    audio, corpus = output.absolute().with_name(f"{output.stem}-audio"), Corpus()

    def run(key: str, command: str) -> Path:
        name = "".join(sign if sign.isalnum() else "-" for sign in key[:80])
        path = audio / f"{name}-{hashlib.sha256(f'{key} {command}'.encode()).hexdigest()[:8]}.wav"
        if not path.exists():
            with atomic(path) as draft, draft.open("wb") as file:
                if subprocess.run(
                    command, shell=True, stdin=subprocess.DEVNULL, stdout=file
                ).returncode:
                    raise OratureError(f"The command for {key} failed: {command}")
        return path

    for source in as_paths(sources):
        corpus.extend(
            read_kaldi(source.parent if source.name == RECORDINGS else source, False, run)
        )
    return corpus
