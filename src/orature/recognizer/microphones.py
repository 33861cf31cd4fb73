"""Transcribe recordings in which each speaker has a channel."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from orature.audio.channels import STEPS_PER_SECOND, who_speaks
from orature.batch.run import Job
from orature.corpus.media import folded
from orature.corpus.records import Segment, Transcript, Utterance, rows_by_recording
from orature.errors import OratureError


def by_channel(
    job_for: Callable[[int], Job], names: Sequence[str], utterances: Sequence[Utterance]
) -> Iterator[Transcript | str]:
    """A whole recording is heard on every channel, and a span on its speaker's alone."""
    for path, rows in rows_by_recording(utterances).items():
        try:
            channels = {row: _channels_of(utterances[row], names) for row in rows}
        except OratureError as error:
            yield str(error)
            continue
        segments: list[Segment] = []
        for channel, name in enumerate(names):
            own = [row for row in rows if channel in channels[row]]
            for outcome in job_for(channel)([_heard_as(utterances[row], name) for row in own]):
                if isinstance(outcome, str):
                    yield outcome
                else:
                    segments += [replace(s, row=own[s.row]) for s in outcome.segments]
        yield Transcript(path, tuple(sorted(segments, key=lambda segment: segment.start)))


def _heard_as(utterance: Utterance, name: str) -> Utterance:
    if utterance.end is None:
        return replace(utterance, speaker=name, source="")
    return replace(utterance, speaker=utterance.speaker or name)


def _channels_of(utterance: Utterance, names: Sequence[str]) -> Sequence[int]:
    speaking = who_speaks(utterance.path)
    if (count := speaking.shape[1]) != len(names):
        raise OratureError(
            f"{utterance.path}: has {count} channel{'s' * (count > 1)}, and {len(names)} are "
            "named. Give --channel once for each, in order."
        )
    if named := [n for n, name in enumerate(names) if folded(name) == folded(utterance.speaker)]:
        return named
    if utterance.end is None:
        return range(count)
    steps = slice(int(utterance.start * STEPS_PER_SECOND), int(utterance.end * STEPS_PER_SECOND))
    return [int(speaking[steps].sum(0).argmax())]
