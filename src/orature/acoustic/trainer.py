"""Train a CTC head: find the alignment first, then learn from words cut out by it."""

import hashlib
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from importlib.metadata import version
from itertools import groupby
from pathlib import Path

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein

from orature.acoustic.batches import Row, length_of
from orature.acoustic.examples import CODES_PER_DEVIATION, Example, in_even_parts, in_words
from orature.acoustic.network import Network
from orature.acoustic.steps import SHARDS, Stage, run_stage
from orature.decoding.ctc import BLANK, align_units
from orature.decoding.search import LogProbs
from orature.encoder.cache import cache_folder
from orature.encoder.frames import FRAMES_PER_SECOND
from orature.errors import OratureError
from orature.parallel import core_count
from orature.progress import QUIET, Progress

_HOUR = 3600 * FRAMES_PER_SECOND
# The loss needs memory in the square of an example's length.
_LONGEST_UNALIGNED = 75 * FRAMES_PER_SECOND
# Output that ignores the sound has 70% of its units wrong, or more.
_WORST_CONVERGED_ERROR = 0.62
_WELL_ALIGNED_ERROR, _LEAST_GAIN = 0.4, 0.03
_CURVE_POINTS, _CURVE_UTTERANCES = 16, 24
_ATTEMPTS, _MOST_ROUNDS = 3, 6
_FEWEST_FIRST_STEPS, _WARM_STEPS = 200, 60
_KNOWN_PER_GUESSED = 0.25
_STUDENT_RATE, _STUDENT_NOISE = 0.7, 1.75


@dataclass(frozen=True)
class Budget:
    """How much speech the head hears in all, counting repeats, and in how many steps."""

    steps: int
    frames_per_step: int

    @classmethod
    def for_speech(cls, seconds: float, effort: float = 1.0) -> "Budget":
        # Small corpora need more passes: 60 over ten minutes, and 21 over four hours.
        frames = effort * 33 * (seconds / 3600) ** (2 / 3) * _HOUR
        frames_per_step = int(np.clip(frames / 700, 32 * FRAMES_PER_SECOND, 96 * FRAMES_PER_SECOND))
        return cls(max(round(frames / frames_per_step), 50), frames_per_step)


class Trainer:
    """Saves its state in the cache, so that the same call made again goes on where it stopped.

    The first attempt begins from the network `start`, if there is one, and any other from nothing.
    """

    def __init__(
        self,
        examples: Sequence[Example],
        dev: Sequence[Example],
        units: Sequence[str],
        budget: Budget,
        *,
        start: Network | None = None,
        seed: int = 0,
        jobs: int | None = None,
        progress: Progress = QUIET,
    ) -> None:
        self._examples, self._dev, self._units, self._budget = examples, dev, units, budget
        self._start, self._seed, self._jobs, self._progress = start, seed, jobs, progress
        self._pool = ThreadPoolExecutor(
            min(SHARDS, core_count(jobs)), initializer=torch.set_flush_denormal, initargs=(True,)
        )
        self.checkpoints = self._checkpoint_folder()

    def train(self) -> Network:
        if self.checkpoints.exists():
            self._progress.note("Resuming the training that was interrupted.")
        with self._pool, _threads_per_shard(self._jobs):
            for attempt in range(_ATTEMPTS):
                network = self._fresh_network(attempt)
                if self._find_alignment(network, attempt) and self._learn_words(network, attempt):
                    return network
                self._progress.note(f"Attempt {attempt + 1} of {_ATTEMPTS} did not converge.")
        raise OratureError(
            "Training did not converge, so no model was saved. Check that the transcripts, the dev "
            "set's too, match their recordings (tier, times and media link), or add more speech."
        )

    def refine(self, guessed: Sequence[Row], rate: float = _STUDENT_RATE) -> Network:
        """Train the start network on, under more noise, on the examples and `guessed` phrases."""
        network = self._fresh_network(0)
        with self._pool, _threads_per_shard(self._jobs):
            known = list(self._pool.map(lambda example: _words(network, example), self._examples))
            known_frames, guessed_frames = (sum(map(length_of, rows)) for rows in (known, guessed))
            repeats = max(round(_KNOWN_PER_GUESSED * guessed_frames / known_frames), 1)
            # The name sets one teacher's checkpoint apart from another's.
            said = b"".join(word.units.tobytes() for row in guessed for word in row)
            name = f"guessed-{hashlib.sha256(said).hexdigest()[:8]}"
            steps, frames = self._budget.steps, self._budget.frames_per_step
            stage = Stage(name, steps, frames, (rate, 0.01), noise=_STUDENT_NOISE)
            for step in self._run(network, [*known * repeats, *guessed], stage):
                self._report(network, step, steps)
        return network

    def _checkpoint_folder(self) -> Path:
        digest = hashlib.sha256(repr((self._units, self._budget, self._seed)).encode())
        digest.update(version("orature").encode())
        if self._start:
            digest.update(self._start.output.weight.detach().numpy().tobytes())
        for example in self._examples:
            digest.update(np.asarray(example.codes)[::8].tobytes() + example.units.tobytes())
        return cache_folder() / "training" / digest.hexdigest()[:16]

    def _fresh_network(self, attempt: int) -> Network:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(self._seed * _ATTEMPTS + attempt)
            network = Network(self._examples[0].codes.shape[1], self._units)
        if self._start and not attempt:
            network = self._start
        return network.to("cuda" if torch.cuda.is_available() else "cpu")

    def _find_alignment(self, network: Network, attempt: int) -> bool:
        """Learn from whole annotations, in rounds, until the error is low or has stopped falling.

        Each new attempt waits longer for it to fall, and is harder on the blank.
        """
        parts = [[part] for e in self._examples for part in in_even_parts(e, _LONGEST_UNALIGNED)]
        frames = min(self._budget.frames_per_step, 64 * FRAMES_PER_SECOND)
        steps = max(self._budget.steps // 10, _FEWEST_FIRST_STEPS) // 2
        error = 1.0
        if network is self._start:
            # It knows where sounds are already, and one short round tells it their new names.
            for step in self._run(network, parts, Stage("warm", _WARM_STEPS, frames, (0.3, 0.3))):
                self._progress.update("Finding the alignment", step / _WARM_STEPS)
            if (error := self._dev_error(network)) < _WELL_ALIGNED_ERROR:
                return True
        for done in range(_MOST_ROUNDS):
            name = f"{attempt}{'+' * done}"
            stages = [
                Stage(f"{name}-even", steps, frames, (0.5, 0.5), prior_weight=0.6 + attempt / 5),
                Stage(f"{name}-whole", steps, frames, (0.7, 0.3)),
            ]
            for index, stage in enumerate(stages):
                for step in self._run(network, parts, stage):
                    self._progress.update("Finding the alignment", (index + step / steps) / 2)
            before, error = error, self._dev_error(network)
            if error < _WELL_ALIGNED_ERROR or (done > attempt and error > before - _LEAST_GAIN):
                break
        return error <= _WORST_CONVERGED_ERROR

    def _run(self, network: Network, sentences: Sequence[Row], stage: Stage) -> Iterator[int]:
        return run_stage(network, sentences, stage, self._seed, self.checkpoints, self._pool)

    def _learn_words(self, network: Network, attempt: int) -> bool:
        steps, frames = self._budget.steps, self._budget.frames_per_step
        stages = [
            Stage(f"{attempt}-early", int(steps * 0.25), frames),
            Stage(f"{attempt}-late", int(steps * 0.65), frames, (1.0, 0.01)),
        ]
        done, total = 0, sum(stage.steps for stage in stages)
        for stage in stages:
            words = list(self._pool.map(lambda example: _words(network, example), self._examples))
            for step in self._run(network, words, stage):
                self._report(network, done + step, total)
            done += stage.steps
        return self._dev_error(network) <= _WORST_CONVERGED_ERROR

    def _report(self, network: Network, step: int, steps: int) -> None:
        self._progress.update("Training", step / steps)
        if self._progress.wants_curves and self._dev and step % max(steps // _CURVE_POINTS, 1) == 0:
            sample = self._dev[:: len(self._dev) // _CURVE_UTTERANCES + 1]
            self._progress.measure(
                "Wrong letters, by ear alone", 100 * self._error(network, sample)
            )

    def _dev_error(self, network: Network) -> float:
        error = self._error(network, self._dev)
        self._progress.note(f"Dev error with no language model: {error:.1%} of symbols.")
        return error

    def _error(self, network: Network, examples: Sequence[Example]) -> float:
        def errors(example: Example) -> int:
            return Levenshtein.distance(heard_units(network, example), example.units.tolist())

        return sum(self._pool.map(errors, examples)) / sum(len(e.units) for e in examples)


@contextmanager
def _threads_per_shard(jobs: int | None) -> Iterator[None]:
    before = torch.get_num_threads()
    torch.set_num_threads(max(core_count(jobs) // SHARDS, 1))
    try:
        yield
    finally:
        torch.set_num_threads(before)


@torch.no_grad()
def log_probs_of(network: Network, example: Example) -> LogProbs:
    codes = torch.from_numpy(np.asarray(example.codes)).to(network.composition.device)
    parts = torch.split(codes[None], _LONGEST_UNALIGNED, 1)
    return torch.cat([network(part / CODES_PER_DEVIATION)[0] for part in parts]).cpu().numpy()


def heard_units(network: Network, example: Example) -> list[int]:
    """With no language model."""
    best = log_probs_of(network, example).argmax(1).tolist()
    return [unit for unit, _ in groupby(best) if unit != BLANK]


def _words(network: Network, example: Example) -> Row:
    unit_frames = align_units(log_probs_of(network, example), example.units.tolist())
    if unit_frames is None:
        return in_even_parts(example, _LONGEST_UNALIGNED)
    return in_words(example, unit_frames)
