"""All that an experiment in self-training starts from."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from orature.acoustic.head import Head
from orature.corpus.read import Sources, as_paths, read_audio
from orature.corpus.tiers import TierChoice
from orature.corpus.usable import Stretches
from orature.decoding.decoder import Decoder
from orature.encoder.frames import Frames
from orature.encoder.spreading import audio_seconds
from orature.errors import OratureError
from orature.files import PathLike
from orature.lm.ngram import Sentence
from orature.parallel import ordered_map
from orature.progress import Progress
from orature.recognizer.further import Basis
from orature.recognizer.material import announce_training
from orature.recognizer.tuning import shared_out
from orature.selftraining.criteria import Dev, Picker, checked_criteria
from orature.selftraining.guesses import Guess, guess
from orature.selftraining.pool import Pool, gather_pool
from orature.selftraining.structures import read_tags
from orature.text.rules import Rules

DEFAULT_HOURS = 8.0


@dataclass(frozen=True)
class Setting:
    basis: Basis
    pool: Pool
    picker: Picker
    cluster: str | None = None

    @classmethod
    def of(
        cls,
        model: PathLike,
        audio: Sources,
        corpus: Sources,
        dev: Sources | None,
        text: Sources,
        criteria: str | Sequence[str],
        tags: PathLike | None,
        hours: float,
        tiers: TierChoice,
        jobs: int | None,
        progress: Progress,
    ) -> "Setting":
        names = checked_criteria(criteria)
        recordings = read_audio(audio)
        if not any(utterance.path.is_file() for utterance in recordings.utterances):
            cause = f"{as_paths(audio)[0]}: no recording was found. Check the name."
            raise OratureError("\n".join(recordings.problems) or cause)
        user_tags = read_tags(Path(tags), Rules.load(model)) if tags else None
        seconds = min(audio_seconds(recordings.utterances), hours * 3600)
        announce_training(progress, seconds, jobs, rounds_of_decoding=3)
        basis = Basis.of(model, corpus, dev, text, tiers, jobs, progress)
        transcribed = Stretches([sample.utterance for sample in (*basis.samples, *basis.dev)])
        pool = gather_pool(
            recordings, transcribed, hours * 3600, basis.gatherer, basis.model.voices
        )
        return cls(basis, pool, Picker(names, [s.words for s in basis.samples], user_tags))

    def guesses(self, head: Head, decoder: Decoder, rows: Sequence[int], stage: str) -> list[Guess]:
        """For these windows of the pool."""
        gatherer, guesses = self.basis.gatherer, []
        frames = (self.pool.windows[row].frames for row in rows)
        work = partial(_guessed, head, decoder)
        found: Iterable[Guess | None]
        if self.cluster:
            from orature.cluster import cluster_map  # Dask is optional.

            found = cluster_map(self.cluster, work, frames, gatherer.progress)
        else:
            found = ordered_map(work, frames, gatherer.listener.jobs)
        for each in found:
            guesses.append(each or Guess([]))
            gatherer.progress.update(stage, len(guesses) / len(rows))
        return guesses

    def dev_guesses(self, head: Head, decoder: Decoder) -> Dev:
        pairs: list[tuple[Guess, Sentence]] = []
        for utterance in self.basis.for_tuning(head):
            guesses = [guess(decoder, window) for window in utterance.windows]
            truths = shared_out(utterance.words, [found.words for found in guesses])
            pairs += zip(guesses, truths, strict=True)
        return pairs


def _guessed(head: Head, decoder: Decoder, frames: Frames) -> Guess:
    return guess(decoder, head.log_probs(frames))
