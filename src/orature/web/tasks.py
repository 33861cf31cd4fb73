"""The jobs that the pages start. Each is a call to the function behind a command."""

import shutil
import uuid
from collections.abc import Callable, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any

from pydantic import ConfigDict, ValidationError, validate_call

import orature
from orature.audio.stream import wav_bytes
from orature.corpus.records import DRAFTS, Transcript
from orature.corpus.tiers import TierChoice
from orature.encoder.sound import Sound
from orature.errors import OratureError
from orature.output.destination import Destination, flex_writer, is_for_many
from orature.output.elan_filling import into_template
from orature.web import models
from orature.web.bench import Bench
from orature.web.records import LABEL, SPEECH, TIMELINE
from orature.web.training_tasks import compare, mix, selftrain, train

_CONTEXT_SECONDS = 2


def transcribe(bench: Bench, model: str, recordings: Sequence[str] = ()) -> str:
    """Stretches that a person has marked out keep their times."""
    paths, loaded = bench.unfinished(recordings), orature.Model.load(bench.model(model))
    results = orature.transcribe(loaded, paths, progress=bench.progress)
    bench.keep(results, SPEECH)
    names = set(map(bench.folder.name_of, paths))
    if marked := [e for e in bench.entries() if e.awaits_text and e.recording in names]:
        table = bench.table("marked", marked)
        bench.keep_texts(orature.transcribe(loaded, table, progress=bench.progress), marked)
    return f"Recordings transcribed: {len(results.transcripts)}."


def align(bench: Bench, model: str, recordings: Sequence[str]) -> str:
    entries = [entry for entry in bench.checked() if entry.recording in recordings]
    if not entries:
        raise OratureError("There is no checked text here to time.")
    results = orature.align(
        bench.model(model), bench.table("text", entries), progress=bench.progress
    )
    bench.keep_texts(results, entries)
    return "The words are timed."


def review(bench: Bench, model: str, minutes: float) -> str:
    results = orature.review(
        bench.model(model),
        bench.unfinished(),
        minutes=minutes,
        corpus=bench.corpus() if bench.checked() else (),
        progress=bench.progress,
    )
    with bench.store.writing() as tables:
        tables.run("UPDATE entries SET queued = 0 WHERE queued")
    bench.keep(results, SPEECH, queued=True)
    return f"Utterances to review: {sum(len(t.segments) for t in results.transcripts)}."


def search(
    bench: Bench,
    query: str = "",
    model: str = "",
    recording: str = "",
    start: float | None = None,
    end: float | None = None,
) -> list[dict[str, Any]]:
    # Slashes mark phones. With none left in it, the text cannot be taken for a file's name.
    typed = " ".join(query.translate(dict.fromkeys(map(ord, "/\\."), " ")).split())
    sought: Path | str = typed if model else f"/{typed}/"
    if recording and start is not None and end is not None:
        # From the editor's copy, since to decode three hours up to the word takes many seconds.
        lead = min(start, _CONTEXT_SECONDS)
        around = Sound(bench.folder.recording(recording)).samples(
            start - lead, min(end, start + 60) + _CONTEXT_SECONDS
        )
        (sought := bench.scratch / "query.wav").write_bytes(wav_bytes(around))
        start, end = lead, lead + end - start
    elif recording:
        sought = bench.folder.recording(recording)
    found = orature.search(
        sought,
        bench.recordings(),
        start=start,
        end=end,
        model=bench.model(model) if model and not recording else None,
        progress=bench.progress,
    )
    bench.report(found.problems)
    return [
        _place(bench, hit.path, hit.start, hit.end) | {"score": hit.score} for hit in found.hits
    ]


def train_topics(bench: Bench, name: str) -> str:
    if not (labels := bench.checked(LABEL)):
        raise OratureError(
            "No recording has a topic yet. Give two topics two recordings each, at least."
        )
    table, output = bench.table("labels", labels, text="topic"), models.new(bench.folder, name)
    result = orature.train_topics(table, output, progress=bench.progress)
    bench.report(result.problems)
    return f"Saved “{name}”. {result.accuracy:.0f}% of held-out answers got the right topic."


def predict_topics(bench: Bench, model: str) -> str:
    found = orature.predict_topics(
        bench.model(model), bench.recordings(), timeline=True, progress=bench.progress
    )
    bench.keep(found, TIMELINE)
    return f"Recordings tagged: {len(found.transcripts)}."


def keywords(bench: Bench, model: str) -> list[dict[str, Any]]:
    return [
        vars(keyword)
        | {
            "occurrences": [
                _place(bench, Path(p.path), p.start, p.end) for p in keyword.occurrences[:5]
            ]
        }
        for keyword in orature.topic_keywords(bench.model(model))
        if keyword.rank <= 5
    ]


def export(
    bench: Bench,
    file_format: str,
    drafts: bool = False,
    recording: str = "",
    template: str = "",
    writing_system: str = "",
) -> dict[str, str]:
    wanted = [
        e for e in bench.entries() if (drafts or e.is_checked) and recording in ("", e.recording)
    ]
    transcripts = [
        Transcript(bench.folder.recording(name), tuple(map(bench.segment, own)), DRAFTS)
        for name, own in groupby(wanted, lambda entry: entry.recording)
    ]
    if not transcripts:
        raise OratureError(
            "There is nothing to export yet." if drafts else "Nothing is checked yet."
        )
    writers = {**flex_writer(writing_system)}
    if template:
        writers["eaf"] = partial(into_template, bench.folder.file(template), TierChoice())
    files = bench.scratch / "transcripts"
    output = files / f"transcripts.{file_format}" if is_for_many(file_format) else files
    paths = [transcript.path for transcript in transcripts]
    destination = Destination(output, paths, file_format=file_format, writers=writers)
    for done, transcript in enumerate(transcripts, 1):
        destination.add(transcript)
        bench.progress.update("Exporting", done / len(transcripts))
    destination.finish()
    (result, *more) = (file for file in files.rglob("*") if file.is_file())
    result = Path(shutil.make_archive(str(files), "zip", files)) if more else result
    (kept := bench.folder.own / "exports").mkdir(exist_ok=True)
    return {"name": result.name, "key": result.rename(kept / uuid.uuid4().hex).name}


_TASKS: list[Callable[..., Any]] = [
    *(train, selftrain, mix, compare, transcribe, align, review),
    *(search, train_topics, predict_topics, keywords, export),
]


def run(bench: Bench, name: str, options: dict[str, Any]) -> Any:
    if not (task := next((task for task in _TASKS if task.__name__ == name), None)):
        raise OratureError(f"There is no job “{name}”.")
    try:
        return validate_call(config=ConfigDict(arbitrary_types_allowed=True))(task)(
            bench, **options
        )
    except ValidationError as error:
        fault = error.errors()[0]
        raise OratureError(f"{fault['loc'][0]}: {fault['msg']}.") from error


def _place(bench: Bench, path: Path, start: float, end: float) -> dict[str, Any]:
    return {"recording": bench.folder.name_of(path), "start": start, "end": end}
