"""Turn corpora into material for training: encoded utterances, split into train and dev."""

import random
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

import numpy as np

from orature.acoustic.examples import Example, Standardiser
from orature.corpus.records import Corpus, Seconds, Utterance
from orature.corpus.usable import past_the_end, reason_to_leave_out, split_off_dev, text_too_long
from orature.decoding.ctc import frames_needed
from orature.encoder.listen import Encoded, Listener
from orature.encoder.spill import MEMORY_BYTES, Spill
from orature.encoder.spreading import announce
from orature.errors import OratureError
from orature.parallel import ordered_map
from orature.progress import Progress
from orature.spelling.speller import Speller
from orature.spelling.tokens import unit_of
from orature.text.rules import Rules
from orature.voices.learning import learn_voices
from orature.voices.model import Voices
from orature.voices.network import VoiceNetwork

_LONG_ANNOTATION: Seconds = 30
_WINDOWS_PER_VOICE = 1500
_SPEEDS = (0.88, 1.12)
# At each speed. Large corpora gain least from the copies, and they cost time and memory.
_MOST_SPEECH_COPIED: Seconds = 75 * 60


@dataclass(frozen=True)
class Sample:
    """An utterance whose text has been through the rules, and its encoded audio."""

    utterance: Utterance
    windows: list[Encoded]

    @property
    def words(self) -> list[str]:
        return self.utterance.text.split()

    @property
    def seconds(self) -> Seconds:
        return sum(window.end - window.start for window in self.windows)

    @property
    def learned(self) -> list[Encoded]:
        """A long annotation loses its pauses, since its alignment is found from an even pace."""
        speech = [window for window in self.windows if window.speech]
        fits = sum(len(window.frames) for window in speech) > 2 * len(self.utterance.text)
        return speech if self.seconds > _LONG_ANNOTATION and fits else self.windows


def announce_training(
    progress: Progress,
    seconds: Seconds,
    jobs: int | None,
    effort: float = 1,
    rounds_of_decoding: int = 0,
) -> None:
    """By the times of the benchmarks, on two cores with no bfloat16."""
    hours = seconds / 3600
    minutes = 1 + 5.5 * effort * hours ** (2 / 3) + 0.7 * hours * rounds_of_decoding
    announce(progress, seconds, jobs, 60 * minutes, max(2 * (hours * 185e6 - MEMORY_BYTES), 0))


def keeper() -> Callable[[Encoded], Encoded]:
    """Keeps windows for later, on the disk once there are many."""
    spill = Spill()
    return lambda w: replace(w, frames=replace(w.frames, codes=spill.kept(w.frames.codes)))


@dataclass
class Gatherer:
    """Encodes what can be learned from, and keeps a message for each thing that is at fault."""

    listener: Listener
    rules: Rules
    speller: Speller
    progress: Progress
    problems: list[str]

    def samples(self, corpus: Corpus, name: str) -> list[Sample]:
        self.problems += corpus.problems
        usable: list[Utterance] = []
        reasons: Counter[str] = Counter()
        for utterance in corpus.utterances:
            spoken = self.rules.apply(utterance.text)
            if reason := reason_to_leave_out(utterance, spoken):
                reasons[reason] += 1
            else:
                usable.append(replace(utterance, text=" ".join(self.speller.words(spoken.words))))
        left_out = ", ".join(f"{count} {reason}" for reason, count in reasons.items())
        if left_out:
            self.progress.note(f"Utterances left out of the {name} set: {left_out}.")
        samples = self._encoded(usable, self.listener, f"Encoding the {name} set", self.problems)
        if not samples:
            headline = f"The {name} set has no usable utterance. `orature check` shows why."
            raise OratureError("\n".join([headline, *self.problems[:20]]))
        return samples

    def at_other_speeds(self, samples: Sequence[Sample], seed: int) -> list[Sample]:
        """Slower and faster copies, which stand in for other voices."""
        share = _MOST_SPEECH_COPIED / sum(sample.seconds for sample in samples)
        draw = random.Random(seed)
        copies: list[Sample] = []
        for speed in _SPEEDS:
            chosen = [sample.utterance for sample in samples if draw.random() < share]
            listener = replace(self.listener, speed=speed)
            copies += self._encoded(chosen, listener, f"Encoding at {speed:.0%} speed", [])
        return copies

    def voices(
        self, network: VoiceNetwork, samples: Sequence[Sample], other: Corpus | None
    ) -> Voices:
        """The samples' speakers, and the contact language if there are examples of it."""
        speech = [(s.utterance.speaker, w.frames) for s in samples for w in s.windows if w.speech]
        counts = Counter(name for name, _ in speech)
        draw = random.Random(0)
        speech = [each for each in speech if draw.random() * counts[each[0]] < _WINDOWS_PER_VOICE]
        spoken = ordered_map(lambda s: (s[0], network.steps(s[1])), speech, self.listener.jobs)
        return learn_voices(network, [*spoken], other, self.listener, self.problems, self.progress)

    def _encoded(
        self, utterances: list[Utterance], listener: Listener, stage: str, problems: list[str]
    ) -> list[Sample]:
        samples: dict[int, Sample] = {}
        for heard in listener.map(keeper(), utterances, self.progress, stage):
            if heard.error:
                problems.append(heard.error)
                continue
            for row, windows in heard.results.items():
                sample = Sample(utterances[row], windows)
                tokens = self.speller.sentence(sample.words)
                if late := past_the_end(sample.utterance, heard.ends.get(row)):
                    problems.append(late)
                elif frames_needed(tokens) > sum(len(window.frames) for window in windows):
                    problems.append(text_too_long(sample.utterance, len(tokens), sample.seconds))
                else:
                    samples[row] = sample
        return [samples[row] for row in sorted(samples)]


def train_and_dev(
    samples: list[Sample], dev: list[Sample] | None, seed: int, progress: Progress
) -> tuple[list[Sample], list[Sample]]:
    """Cut a dev set if none is given. If one is, none of its audio is trained on."""
    if dev is None:
        split = split_off_dev([s.utterance for s in samples], [s.seconds for s in samples], seed)
        train, dev = [samples[row] for row in split.train], [samples[row] for row in split.dev]
        if train and not split.whole_recordings:
            progress.note("There are too few recordings to hold one out, so dev is the end of one.")
    else:
        held = {(sample.utterance.path, sample.utterance.span) for sample in dev}
        train = [s for s in samples if (s.utterance.path, s.utterance.span) not in held]
        if len(train) < len(samples):
            progress.note(f"{len(samples) - len(train)} utterances are in dev, so not trained on.")
    if not train:
        raise OratureError(
            f"{samples[0].utterance.source}: nothing is left to train on once the dev set is held "
            "out. Give more utterances, with different sentences."
        )
    return train, dev


def taken_as_examples(
    samples: list[Sample], standardiser: Standardiser, speller: Speller, units: Sequence[str]
) -> list[Example]:
    """Empties `samples` as it goes, so that the frames are not in memory twice."""
    ids = {unit: index for index, unit in enumerate(units)}
    examples, spill = [], Spill()
    while samples:
        sample = samples.pop()
        codes = np.concatenate([standardiser.codes(window.frames) for window in sample.learned])
        said = map(unit_of, speller.sentence(sample.words))
        examples.append(
            Example(spill.kept(codes), np.array([ids[unit] for unit in said if unit in ids]))
        )
    return examples
