"""Transcribe recordings with a trained model."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from orature.corpus.read import Sources, read_audio
from orature.corpus.records import Seconds, Segment, Transcript, Utterance, Word
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.corpus.usable import past_the_end
from orature.decoding.confidence import STARTING_WEIGHTS, confidences
from orature.encoder.listen import Encoded, Listener
from orature.files import PathLike
from orature.progress import QUIET, Progress
from orature.recognizer.batch import Results, run_batch
from orature.recognizer.model import Model, opened
from orature.recognizer.timing import frame_times, word_times

# A whole recording that a corpus lists is taken as one utterance, up to this length.
_LONGEST_CLIP: Seconds = 60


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
    model = opened(model)
    listener = Listener(model.encoder, jobs, speech_only=True)

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        for heard in listener.map(
            partial(_recognised, model), utterances, progress, "Transcribing"
        ):
            if heard.error:
                yield heard.error
                continue
            segments: list[Segment] = []
            for row, windows in heard.results.items():
                if late := past_the_end(utterances[row], heard.ends.get(row)):
                    yield late
                if row in heard.ends:
                    segments += _segments(utterances[row], row, heard.ends[row], windows)
            yield Transcript(heard.path, tuple(segments))

    return run_batch(job, read_audio(audio, tiers), output, file_format, force)


def _recognised(model: Model, window: Encoded) -> Segment:
    decoder = model.decoder
    log_probs = model.head.log_probs(window.frames)
    words: tuple[Word, ...] = ()
    if choice := decoder.choose(log_probs, decoder.hypotheses(log_probs)):
        times = frame_times(window.start, len(log_probs))
        spans = word_times(choice.unit_frames, choice.bounds, times, window.end)
        weights = np.array([decoder.weights.confidence[name] for name in STARTING_WEIGHTS])
        chances = confidences(choice.evidence, weights).round(3).tolist()
        words = tuple(
            Word(text.replace("'", model.apostrophe), *span, chance)
            for text, span, chance in zip(choice.words, spans, chances, strict=True)
        )
    return Segment.of(words, window.start, window.end)


def _segments(
    utterance: Utterance, row: int, end: Seconds, windows: list[Segment]
) -> list[Segment]:
    """The user's own segmentation is kept; otherwise each stretch between pauses is a segment."""
    if utterance.end is not None or (utterance.source and end - utterance.start <= _LONGEST_CLIP):
        words = tuple(word for window in windows for word in window.words)
        windows = [Segment.of(words, utterance.start, utterance.end or end)]
    else:
        windows = [window for window in windows if window.words]
    return [replace(window, speaker=utterance.speaker, row=row) for window in windows]
