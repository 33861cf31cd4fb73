"""Listen to answers, and give each as the input that a classifier was trained on."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from orature.audio.mfcc import mfcc
from orature.audio.stream import cut_spans, read_blocks
from orature.batch.segments import faults
from orature.corpus.records import Seconds, Utterance, rows_by_recording
from orature.encoder.encoder import Encoder
from orature.encoder.listen import Encoded, Heard, Listener
from orature.errors import OratureError
from orature.phone_recognition.clusters import Clusters
from orature.phone_recognition.models import PhoneModels
from orature.phone_recognition.pairing import ForeignReader
from orature.phone_recognition.reading import as_segment
from orature.phone_recognition.sounds import STEPS_PER_SECOND, Embedder, vectors_of
from orature.phone_recognition.transcribe import Read, reader
from orature.phonetics.alphabets import from_arpabet
from orature.phonetics.ipa import split_phones
from orature.progress import Progress
from orature.topics.speech import Speech
from orature.voices.model import Voiced, Voices

INPUTS = ("encoder", "ipa", "english", "clusters", "mfcc")
STEPWISE_INPUTS = ("encoder", "mfcc")

_MFCC_FRAMES_PER_STEP = 4


@dataclass(frozen=True)
class Answer:
    """`parts` is the speech between the turns in a contact language, which are left out."""

    parts: list[Speech]
    end: Seconds

    @property
    def speech(self) -> Speech:
        return Speech.joined(self.parts)


class Ear:
    """Phones are always IPA, so that what is learned on one input carries over to another."""

    voices: Voices | None = None

    def __init__(
        self, input_name: str, models: PhoneModels, encoder: Encoder, clusters: Clusters | None
    ) -> None:
        self.input, self.models, self.encoder, self.clusters = input_name, models, encoder, clusters
        self._embedder = Embedder(models.folder)
        self._read: Read = (
            ForeignReader(models, "english").read_ipa
            if input_name == "english"
            else reader(models, clusters=clusters)
        )

    def hear(
        self, answers: Sequence[Utterance], jobs: int | None, progress: Progress
    ) -> Iterator[Heard[Speech]]:
        """Each answer comes in parts, if the contact language interrupts it."""

        def both(window: Encoded) -> tuple[Speech, Voiced | None]:
            return self._window(window), self.voices.hear(window) if self.voices else None

        listener = Listener(self.encoder, jobs, speech_only=True)
        for heard in listener.map(both, answers, progress, "Listening"):
            found = {row: [speech for speech, _ in own] for row, own in heard.results.items()}
            if self.input == "mfcc" and not heard.error:
                _add_mfcc(heard.path, found)
            for row, own in heard.results.items():
                voiced = [window for _, window in own if window]
                aside = self.voices.set_aside(voiced) if self.voices else []
                turns = [(turn.start, turn.end) for window in aside for turn in window]
                whole = Speech.joined(found[row])
                found[row] = whole.between(turns) if turns else [whole]
            yield Heard(heard.path, found, heard.ends, heard.error)

    def _window(self, window: Encoded) -> Speech:
        values = vectors_of(self._embedder.codes(window.frames))
        times = window.start + np.arange(len(values)) / STEPS_PER_SECOND
        phones = as_segment(self._read(window.frames), window).words
        spans = np.array([(phone.start, phone.end) for phone in phones]).reshape(-1, 2)
        return Speech(values, times, np.array([phone.text for phone in phones], str), spans)


def _add_mfcc(path: Path, found: dict[int, list[Speech]]) -> None:
    places = [(own, index) for own in found.values() for index in range(len(own))]
    places.sort(key=lambda place: place[0][place[1]].times[0])
    spans = [own[index].span(0, -1) for own, index in places]
    for (own, index), blocks in zip(places, cut_spans(read_blocks(path), spans), strict=True):
        steps, frames = len(own[index].times), mfcc(np.concatenate(list(blocks)))
        frames = frames[np.arange(steps * _MFCC_FRAMES_PER_STEP).clip(max=len(frames) - 1)]
        own[index] = replace(own[index], values=frames.reshape(steps, -1, frames.shape[1]).mean(1))


def given_phones(text: str) -> Speech:
    """Symbols with spaces between them. ARPABET is read as IPA, as is a string with no spaces."""
    symbols = text.replace("|", " ").split()
    if phones := from_arpabet(symbols):
        return Speech.of_phones(phones)
    if len(symbols) == 1:
        return Speech.of_phones(split_phones(text))
    return Speech.of_phones(
        ["".join(split_phones(symbol)) if _is_ipa(symbol) else symbol for symbol in symbols]
    )


def _is_ipa(symbol: str) -> bool:
    """Capitals and digits tell phones apart in other alphabets, and must be kept."""
    return not any(sign.isupper() or sign.isdigit() for sign in symbol) and bool(
        split_phones(symbol)
    )


def speech_of(
    answers: Sequence[Utterance], ear: Ear | None, jobs: int | None, progress: Progress
) -> Iterator[tuple[Path, dict[int, Answer]] | str]:
    """For each recording or table, its answers by row; and any problems."""
    if all(answer.phones is not None for answer in answers):
        for path, rows in rows_by_recording(answers).items():
            given = {row: given_phones(answers[row].phones or "") for row in rows}
            yield path, {row: Answer([speech], len(speech.phones)) for row, speech in given.items()}
        return
    if ear is None or any(answer.phones is not None for answer in answers):
        raise OratureError(
            "Recordings and tables of phones cannot be mixed, in training or after it. "
            "Run `orature phones` on the recordings, and give its text as a `phones` column, "
            "in a table with no `path`."
        )
    for heard in ear.hear(answers, jobs, progress):
        yield from faults(heard, answers)
        if not heard.error:
            found = (row for row in heard.results if row in heard.ends)
            yield heard.path, {r: Answer(heard.results[r], heard.ends[r]) for r in found}
