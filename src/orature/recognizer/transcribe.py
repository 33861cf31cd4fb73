"""Transcribe recordings with a trained model."""

from functools import partial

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
        tags = languages.tags(choice.words) if languages else [""] * len(spans)
        words = tuple(
            Word(text.replace("'", model.apostrophe), *span, chance, tag)
            for text, span, chance, tag in zip(choice.words, spans, chances, tags, strict=True)
        )
    return Segment.of(words, window.start, window.end)
