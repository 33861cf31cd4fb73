"""Transcribe recordings with a trained model."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from statistics import fmean

from orature.batch.run import Job, Results, run_batch
from orature.batch.segments import transcripts
from orature.batch.timing import frame_times, word_times
from orature.corpus.read import Sources, read_audio
from orature.corpus.records import Segment, Word
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.listen import Encoded, Listener
from orature.files import PathLike
from orature.progress import QUIET, Progress
from orature.recognizer.model import Model, opened
from orature.text.rules import has_han


def transcribe(
    model: Model | PathLike,
    audio: Sources,
    output: PathLike | None = None,
    *,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Find the words in recordings, folders of them, or the spans that a corpus lists.

    Each word has its times and a confidence. If `output` is given, results are also written there:
    a file for each recording in a folder, or one file if its name ends in a format's suffix.
    """
    job = transcriber(opened(model), jobs, progress)
    return run_batch(job, read_audio(audio, tiers), output, file_format, force)


def transcriber(model: Model, jobs: int | None, progress: Progress) -> Job:
    listener = Listener(model.encoder, jobs, speech_only=True)
    return partial(transcripts, listener, partial(_recognised, model), progress, "Transcribing")


def _recognised(model: Model, window: Encoded) -> Segment:
    decoder = model.decoder
    log_probs = model.head.log_probs(window.frames)
    words: tuple[Word, ...] = ()
    if choice := decoder.choose(log_probs, decoder.hypotheses(log_probs)):
        times = frame_times(window.start, len(log_probs))
        spans = word_times(choice.unit_frames, choice.bounds, times, window.end)
        chances = decoder.confidences(choice).round(3).tolist()
        languages = decoder.mixed and decoder.mixed.languages
        tags = languages.tags(choice.words, chances) if languages else [""] * len(spans)
        words = tuple(
            Word(text.replace("'", model.apostrophe), *span, chance, tag)
            for text, span, chance, tag in zip(choice.words, spans, chances, tags, strict=True)
        )
    if model.speller.by_character:
        words = tuple(_with_han_joined(words))
    return Segment.of(words, window.start, window.end)


def _with_han_joined(words: Sequence[Word]) -> Iterator[Word]:
    """Characters that were heard one by one are written as the script is, with no spaces."""
    for is_han, group in groupby(words, lambda word: has_han(word.text)):
        run = list(group)
        if is_han:
            confidence = round(fmean(word.confidence or 0 for word in run), 3)
            text = "".join(word.text for word in run)
            run = [Word(text, run[0].start, run[-1].end, confidence, run[0].language)]
        yield from run
