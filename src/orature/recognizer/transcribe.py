"""Transcribe recordings with a trained model."""

from collections.abc import Iterator, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path
from statistics import fmean

from orature.batch.regrouping import AS_DETECTED, Lengths
from orature.batch.run import Archive, Job, Results, run_batch
from orature.batch.segments import transcripts, window_by_window
from orature.batch.timing import frame_times, word_times
from orature.corpus.read import Sources, read_audio
from orature.corpus.records import Seconds, Segment, Word
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.encoder.listen import Encoded, Listener
from orature.errors import OratureError
from orature.files import PathLike, identity
from orature.output.destination import flex_writer, format_of
from orature.output.elan_filling import OwnFile, into_template
from orature.progress import QUIET, Progress
from orature.recognizer import filling
from orature.recognizer.microphones import by_channel
from orature.recognizer.model import Model, opened
from orature.recognizer.turns import Recognised, in_turns
from orature.text.rules import has_han

FILLS = ("all", "empty")


def transcribe(
    model: Model | PathLike,
    audio: Sources,
    output: PathLike | None = None,
    *,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    template: PathLike | None = None,
    fill: str | None = None,
    speakers: bool = True,
    channels: Sequence[str] = (),
    pause: Seconds | None = None,
    longest: Seconds | None = None,
    writing_system: str | None = None,
    jobs: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Find the words in recordings, folders of them, or the spans that a corpus lists.

    Each word has its times and a confidence. If `output` is given, results are also written there:
    a file for each recording in a folder, or one file if its name ends in a format's suffix.

    Results take the tiers of an ELAN `template`. Or, with `fill`, `audio` is ELAN files, and copies
    of them get the text of their "empty" annotations, or of "all" that is not yet transcribed. In
    both cases `tiers` says which take the text. `channels` names the speaker on each channel.
    `pause` ends an utterance, and `longest` limits it. `writing_system` is FLEx's code for the
    language. `cluster` is the address of a Dask scheduler, whose workers then do the listening.
    """
    if fill not in (None, *FILLS):
        raise OratureError(f"“{fill}” cannot be filled. Use {' or '.join(FILLS)}.")
    if template and fill:
        raise OratureError("--template is for recordings, and --fill for ELAN files. Give one.")
    if (template or fill) and (output is None or format_of(output, file_format) != "eaf"):
        raise OratureError(f"{output}: --template and --fill write ELAN files. Give a folder.")
    writer = flex_writer(writing_system)
    if template:
        names = ", ".join(OwnFile(Path(template), tiers, Path(template)).tier_names)
        progress.note(f"The text goes on: {names}. --tier chooses otherwise.")
        writer, tiers = {"eaf": partial(into_template, Path(template), tiers)}, ANY_TIER
    model = opened(model)
    job_for = partial(transcriber, model, jobs, progress, speakers, Lengths(pause, longest))
    job = partial(by_channel, job_for, channels) if channels else job_for()
    options = template and identity(Path(template)), tiers, speakers, channels, pause, longest
    archive = Archive((model.fingerprint, writing_system, *options), jobs, cluster, progress)
    if fill and output is not None:
        return filling.fill(
            job, audio, output, tiers, fill == "empty", bool(channels), force, archive
        )
    corpus = read_audio(audio, tiers)
    corpus.files += [Path(template).resolve()] if template else []
    return run_batch(job, corpus, output, file_format, force, writer, archive)


def transcriber(
    model: Model,
    jobs: int | None,
    progress: Progress,
    speakers: bool = True,
    lengths: Lengths = AS_DETECTED,
    channel: int | None = None,
) -> Job:
    listener, voices = (
        Listener(model.encoder, jobs, speech_only=True, channel=channel),
        model.voices,
    )
    stage = "Transcribing" if channel is None else f"Transcribing channel {channel + 1}"
    if not voices or not (speakers or voices.contact):
        words = partial(_recognised, model)
        return partial(
            transcripts, listener, words, window_by_window, progress, stage, lengths=lengths
        )

    def both(window: Encoded) -> Recognised:
        return Recognised(_recognised(model, window), voices.hear(window))

    arrange = partial(in_turns, voices, speakers)
    return partial(transcripts, listener, both, arrange, progress, stage, lengths=lengths)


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
