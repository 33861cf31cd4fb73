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
from orature.corpus.records import DRAFTS, Transcript
from orature.corpus.tiers import TierChoice
from orature.corpus.timeline import Timeline
from orature.errors import OratureError
from orature.model_folders import DEV_FILE
from orature.output.destination import Destination, flex_writer, is_for_many
from orature.output.elan_filling import into_template
from orature.web import models
from orature.web.bench import Bench
from orature.web.records import LABEL, SPEECH, TIMELINE, Entry

# Below both, an earlier dev set has become too small for the corpus.
_LEAST_DEV_SHARE, _ENOUGH_DEV_UTTERANCES = 0.04, 100


def train(
    bench: Bench, name: str, effort: float = 1, text: str = "", other_language: str = ""
) -> str:
    """It keeps the last model's dev set while that is large enough, so that errors compare."""
    output, corpus, entries = models.new(bench.folder, name), bench.corpus(), bench.checked()
    earlier = [model for model in models.listed(bench.folder) if model["kind"] == "recogniser"]
    dev = _in_dev_of(bench, earlier[0]["name"], entries) if earlier else []
    enough = (
        min(_LEAST_DEV_SHARE * len(entries), _ENOUGH_DEV_UTTERANCES) <= len(dev) < len(entries) / 2
    )
    others = [
        p for p in bench.recordings() if any(map(p.is_relative_to, bench.files([other_language])))
    ]
    result = orature.train(
        corpus,
        output,
        dev=bench.table("dev", dev) if enough else None,
        text=bench.files([text]),
        other_language=others,
        effort=effort,
        progress=bench.progress,
    )
    bench.report(result.problems)
    return f"Saved “{name}”. On held-out speech, {result.dev.cer:.1f}% of characters are wrong."


def selftrain(bench: Bench, name: str, model: str, effort: float = 1, text: str = "") -> str:
    result = orature.selftrain(
        *(bench.model(model), bench.unfinished(), bench.corpus(), models.new(bench.folder, name)),
        dev=_own_dev(bench, model),
        text=bench.files([text]),
        effort=effort,
        progress=bench.progress,
    )
    bench.report(result.problems)
    if not result.gained:
        return f"Nothing was gained, so “{name}” is a copy of “{model}”."
    return (
        f"Saved “{name}”. Wrong words fell from {result.before.wer:.1f}% to {result.dev.wer:.1f}%."
    )


def mix(
    bench: Bench,
    name: str,
    model: str,
    effort: float = 1,
    text: str = "",
    parallel: str = "",
    embedded_text: str = "",
) -> str:
    result = orature.mix(
        *(bench.model(model), bench.corpus(), models.new(bench.folder, name)),
        dev=_own_dev(bench, model),
        text=bench.files([text]),
        parallel=bench.folder.file(parallel) if parallel else None,
        embedded_text=bench.files([embedded_text]),
        effort=effort,
        progress=bench.progress,
    )
    bench.report(result.problems)
    return (
        f"Saved “{name}”. Wrong words went from {result.before.wer:.1f}% to {result.dev.wer:.1f}%."
    )


def compare(bench: Bench, model: str, other: str) -> dict[str, Any]:
    """On the speech that neither was trained on, as it is transcribed now."""
    if not (shared := _in_dev_of(bench, other, _in_dev_of(bench, model, bench.checked()))):
        raise OratureError("These models hold out different speech, so no fair test is at hand.")
    truth, heard = bench.table("dev", shared), [bench.scratch / f"{n}.tsv" for n in range(2)]
    for name, table in zip((model, other), heard, strict=True):
        orature.transcribe(bench.model(name), truth, table, progress=bench.progress)
    score = orature.score(truth, heard[0], against=heard[1])
    assert score.against
    rates = [{"cer": each.cer, "wer": each.wer} for each in (score, score.against)]
    return {"rates": rates, "utterances": score.utterances, "p": score.against.p_values["wer"]}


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
    found = orature.search(
        bench.folder.recording(recording) if recording else typed if model else f"/{typed}/",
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


def _own_dev(bench: Bench, model: str) -> Path:
    """As it is transcribed now, and from this folder, wherever the model was trained."""
    if not (entries := _in_dev_of(bench, model, bench.checked())):
        raise OratureError(f"“{model}” was trained on other recordings. Train a model here first.")
    return bench.table("dev", entries)


def _in_dev_of(bench: Bench, model: str, entries: list[Entry]) -> list[Entry]:
    """By the ends of their paths, since the folder may have moved."""
    dev = orature.read_corpus(bench.model(model) / DEV_FILE).utterances
    by_name = {
        name: [*own]
        for name, own in groupby(sorted(dev, key=lambda u: u.path.name), lambda u: u.path.name)
    }

    def held(entry: Entry) -> bool:
        own = by_name.get(entry.recording.rpartition("/")[2], ())
        spans = Timeline(u.span for u in own if u.path.as_posix().endswith(f"/{entry.recording}"))
        start, end = entry.start, entry.end or entry.start + 1
        return spans.shared(start, end) > (end - start) / 2

    return [*filter(held, entries)]


def _place(bench: Bench, path: Path, start: float, end: float) -> dict[str, Any]:
    return {"recording": bench.folder.name_of(path), "start": start, "end": end}
