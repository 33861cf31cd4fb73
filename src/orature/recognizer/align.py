"""Find the times of the words in existing transcripts."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from orature.batch.run import Results, run_batch
from orature.batch.timing import frame_times, word_times
from orature.corpus.read import Sources, read_corpus
from orature.corpus.records import ALIGNED, Seconds, Segment, Transcript, Utterance, Word
from orature.corpus.tiers import ANY_TIER, TierChoice
from orature.corpus.usable import past_the_end, text_too_long
from orature.decoding.ctc import WORD_END, align_units, word_bounds
from orature.decoding.search import LogProbs
from orature.encoder.listen import Encoded, Listener
from orature.files import PathLike
from orature.lm.ngram import Floats
from orature.output.destination import flex_writer
from orature.progress import QUIET, Progress
from orature.recognizer.model import Model, opened
from orature.spelling.tokens import BOUNDARY, unit_of
from orature.text.rules import Rules, usual_apostrophe

_COST_OF_ANYTHING = 0.5


def align(
    model: Model | PathLike,
    corpus: Sources,
    output: PathLike | None = None,
    *,
    file_format: str | None = None,
    tiers: TierChoice = ANY_TIER,
    rules: Rules | None = None,
    writing_system: str | None = None,
    jobs: int | None = None,
    force: bool = False,
    progress: Progress = QUIET,
) -> Results:
    """Time each spoken word of a corpus. Markup is read by the model's rules, or by `rules`.

    Utterances keep their text and times. `output` and `writing_system` are as for `transcribe`.
    """
    model = opened(model)
    model = replace(model, rules=rules or model.rules)

    def scored(window: Encoded) -> tuple[LogProbs, Floats]:
        return model.head.log_probs(window.frames), frame_times(window.start, len(window.frames))

    def job(utterances: Sequence[Utterance]) -> Iterator[Transcript | str]:
        for heard in Listener(model.encoder, jobs).map(scored, utterances, progress, "Aligning"):
            if heard.error:
                yield heard.error
                continue
            outcomes = [
                past_the_end(utterances[row], heard.ends.get(row))
                or _aligned(model, utterances[row], row, heard.ends[row], windows)
                for row, windows in heard.results.items()
            ]
            yield from (outcome for outcome in outcomes if isinstance(outcome, str))
            if segments := tuple(outcome for outcome in outcomes if isinstance(outcome, Segment)):
                yield Transcript(heard.path, segments, ALIGNED)

    return run_batch(
        job, read_corpus(corpus, tiers), output, file_format, force, flex_writer(writing_system)
    )


def _aligned(
    model: Model,
    utterance: Utterance,
    row: int,
    end: Seconds,
    windows: list[tuple[LogProbs, Floats]],
) -> Segment | str:
    spoken, decoder = model.rules.apply(utterance.text), model.decoder
    anything = len(decoder.units)
    units: list[int] = []
    for position in range(len(spoken.words) + 1):
        if position in spoken.gaps:
            units += [anything, WORD_END]
        if word := spoken.words[position : position + 1]:
            spelled = model.speller.sentence(model.speller.words(word), decoder.tokens.ids)
            tokens = [token for token in spelled if token != BOUNDARY]
            units += [decoder.unit_ids[unit_of(token)] for token in tokens] or [anything]
            units.append(WORD_END)
    words: tuple[Word, ...] = ()
    if spoken.words:
        too_long = text_too_long(utterance, len(units), end - utterance.start)
        if not windows:
            return too_long
        log_probs, times = (np.concatenate(parts) for parts in zip(*windows, strict=True))
        # An extra unit fits any sound, less well than the right one, to take up unwritten speech.
        log_probs = np.column_stack([log_probs, log_probs.max(1) - _COST_OF_ANYTHING])
        if (unit_frames := align_units(log_probs, units)) is None:
            return too_long
        spans = list(word_times(unit_frames, word_bounds(units), times, end))
        for position in sorted(set(spoken.gaps)):
            del spans[position]
        apostrophe = usual_apostrophe([utterance.text])
        texts = (word.replace("'", apostrophe) for word in spoken.words)
        words = tuple(Word(text, *span) for text, span in zip(texts, spans, strict=True))
    segment = Segment.of(words, utterance.start, utterance.end or end)
    return replace(segment, text=utterance.text, speaker=utterance.speaker, row=row)
