"""The jobs that make and compare recognisers."""

from itertools import groupby
from pathlib import Path
from typing import Any

import orature
from orature.corpus.timeline import Timeline
from orature.errors import OratureError
from orature.model_folders import DEV_FILE
from orature.web import models
from orature.web.bench import Bench
from orature.web.records import Entry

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
