"""Search recordings for a word or a phrase."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from orature.batch.run import run_batch
from orature.corpus.read import Sources, read_audio
from orature.corpus.records import HITS, Seconds, Segment, Transcript, Utterance
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.encoder import Encoder
from orature.encoder.listen import Listener
from orature.errors import OratureError
from orature.files import PathLike
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.sounds import Embedder
from orature.progress import QUIET, Progress
from orature.searching import query as queries
from orature.searching.index import Index, Layer
from orature.searching.ranking import Pattern, best_matches
from orature.searching.typed import likeliest_units
from orature.spelling.tokens import BOUNDARY, unit_of

if TYPE_CHECKING:
    from orature.recognizer.model import Model

_MOST_HITS = 1000


@dataclass(frozen=True)
class Hit:
    """`score` is from 0 to 1. It ranks the hits of one query, and is not a probability."""

    path: Path
    start: Seconds
    end: Seconds
    score: float


@dataclass(frozen=True)
class Hits:
    """The hits, best first, and a message for each recording that could not be searched."""

    hits: list[Hit]
    problems: list[str]


@dataclass(frozen=True)
class _Plan:
    pattern: Pattern
    encoder: Encoder
    layers: list[Layer]
    """The first is the one to search."""


def search(
    query: PathLike,
    audio: Sources,
    output: PathLike | None = None,
    *,
    start: Seconds | None = None,
    end: Seconds | None = None,
    model: "Model | PathLike | None" = None,
    limit: int = 100,
    encoder: PathLike | None = None,
    phone_models: PathLike | None = None,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    jobs: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Hits:
    """Find where `query` is said. The first search indexes `audio`, and later ones reuse that.

    The query is a recording, or its part from `start` to `end`; or phones in IPA; or, with `model`,
    a written word. `output` and `cluster` are as for `transcribe`.
    """
    spoken, label = queries.is_recording(query), " ".join(str(query).split())
    if not spoken and model is None and os.path.isdir(query):
        raise OratureError(f"{label}: is a folder. Give the query first, with phones as /{label}/.")
    if not 1 <= limit <= _MOST_HITS:
        raise OratureError(f"--limit {limit}: give a number from 1 to {_MOST_HITS}.")
    if not spoken and (start, end) != (None, None):
        raise OratureError(f"{label}: not a recording, so it has no --start or --end.")
    if model is not None and not spoken and not queries.is_bracketed(label):
        plan = _for_word(label, model, progress)
    else:
        plan = _for_sounds(query, start, end, PhoneModels(phone_models), encoder, progress)
    corpus = read_audio(audio, tiers)
    if spoken:
        label = Path(query).stem
        corpus.files.append(Path(query).resolve())
    hits: list[Hit] = []

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        index = Index(utterances, Listener(plan.encoder, jobs, speech_only=True), plan.layers)
        matches = best_matches(plan.pattern, index.stretches(cluster, progress), limit, jobs)
        for match in matches:
            figures = (round(figure, 3) for figure in (match.start, match.end, match.score))
            hits.append(Hit(index.recordings[match.recording], *figures))
        yield from index.problems
        yield from _transcripts(
            hits, label, [p for p in index.recordings if p not in index.unreadable]
        )

    return Hits(hits, run_batch(job, corpus, output, file_format, force).problems)


def _for_sounds(
    query: PathLike,
    start: Seconds | None,
    end: Seconds | None,
    models: PhoneModels,
    encoder_name: PathLike | None,
    progress: Progress,
) -> _Plan:
    embedder, universal = Embedder(models.folder), models.recogniser("ipa")
    typed = (
        None if queries.is_recording(query) else queries.phone_pattern(str(query), universal.units)
    )
    encoder = models.encoder(encoder_name, progress)
    name = f"{encoder.fingerprint} {models.fingerprint}"
    layers = [
        Layer(f"{name} sounds", embedder.codes),
        Layer(f"{name} phones", partial(likeliest_units, universal.head)),
    ]
    if typed:
        return _Plan(typed, encoder, layers[::-1])
    return _Plan(
        queries.spoken_pattern(Path(query), start, end, encoder, embedder), encoder, layers
    )


def _for_word(query: str, model: "Model | PathLike", progress: Progress) -> _Plan:
    from orature.recognizer.model import opened  # Other queries need no decoder.

    model = opened(model)
    units, words = model.decoder.units, model.rules.apply(query).words
    queries.check_length(query, sum(map(len, words)))
    tokens = model.speller.sentence(words, model.decoder.tokens.ids)
    said = [unit_of(token) for token in tokens if token != BOUNDARY and unit_of(token) in units]
    queries.check_length(query, len(said))
    if len(tokens) < len(model.speller.sentence(words)):
        progress.note(f"The model lacks some of these letters, so it seeks “{''.join(said)}”.")
    name = f"{model.encoder.fingerprint} {model.head.fingerprint}"
    layer = Layer(name, partial(likeliest_units, model.head))
    return _Plan(queries.word_pattern(said, units), model.encoder, [layer])


def _transcripts(hits: Sequence[Hit], label: str, recordings: Sequence[Path]) -> list[Transcript]:
    found: dict[Path, list[Segment]] = {path: [] for path in recordings}
    for rank, hit in enumerate(hits):
        segment = Segment(hit.start, hit.end, label, (), row=rank, score=hit.score)
        found.setdefault(hit.path, []).append(segment)
    return [
        Transcript(path, tuple(sorted(segments, key=lambda segment: segment.start)), HITS)
        for path, segments in found.items()
    ]
