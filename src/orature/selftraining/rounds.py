"""One round of self-training: decode, pick, retrain."""

import json
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import compress, groupby
from pathlib import Path

import numpy as np

from orature.acoustic.batches import Row
from orature.acoustic.examples import Example, Standardiser, in_words
from orature.acoustic.head import Head
from orature.acoustic.network import load_network, save_head
from orature.acoustic.trainer import Budget, Trainer
from orature.encoder.spill import Spill
from orature.files import atomic, read_text, write_text
from orature.lm.ngram import GARBAGE, Sentence
from orature.lm.recurrent import RecurrentModel
from orature.recognizer.language import Language, build_language
from orature.recognizer.material import Sample, taken_as_examples
from orature.recognizer.tuning import Tuned, retune, tune
from orature.selftraining.guesses import Guess
from orature.selftraining.setting import Setting

_FOLDS = 3
# Of what training on as much transcribed speech would take.
_EFFORT_PER_ROUND = 0.12


@dataclass(frozen=True)
class Learner:
    """A recogniser, and the guesses that its language model has learned: a list for each window."""

    head: Path
    tuned: Tuned
    picked: Sequence[Sentence] = ()
    weight: float = 0.0


@dataclass(frozen=True)
class Teaching:
    """What is done is kept in `work`, so that an interrupted run goes on from there."""

    setting: Setting
    work: Path
    effort: float
    seed: int

    def guesses(self, teacher: Learner, number: int) -> list[Guess]:
        file = self.work / f"guesses-{number}.json"
        if not file.exists():
            write_text(file, json.dumps([vars(g) for g in self._decoded(teacher, number)]))
        return [Guess(**fields) for fields in json.loads(read_text(file))]

    def _decoded(self, teacher: Learner, number: int) -> list[Guess]:
        """No window is decoded by a language model that holds its own earlier guess.

        Such a model would only repeat the guess, where the rest of the audio might correct it.
        """
        count, head = len(self.setting.pool.windows), Head(teacher.head)
        folds = _FOLDS if teacher.weight else 1
        guesses = [Guess([])] * count
        for fold in range(folds):
            decoder = teacher.tuned.decoder
            if teacher.weight:
                others = [words for row, words in enumerate(teacher.picked) if row % folds != fold]
                language = self._language(others, teacher.weight, decoder.recurrent)
                graph = language.graph(teacher.tuned.bonus)
                decoder = replace(
                    decoder, graph=graph, tokens=language.tokens, word_models=language.word_models
                )
            stage = f"Round {number}: decoding" + (f" {fold + 1}/{folds}" if folds > 1 else "")
            guesses[fold::folds] = self.setting.guesses(
                head, decoder, range(fold, count, folds), stage
            )
        return guesses

    def new_head(
        self, teacher: Learner, guesses: Sequence[Guess], picked: Sequence[Sentence], number: int
    ) -> Path:
        folder = self.work / f"head-{number}"
        if folder.exists():
            return folder
        basis, units = self.setting.basis, teacher.tuned.decoder.units
        network, standardiser = load_network(teacher.head, units)
        known = taken_as_examples(list(self._known), standardiser, basis.model.speller, units)
        seconds = sum(compress(self.setting.pool.seconds, picked)) + sum(
            s.seconds for s in basis.samples
        )
        trainer = Trainer(
            known,
            [],
            units,
            Budget.for_speech(seconds, self.effort * _EFFORT_PER_ROUND),
            start=network,
            seed=self.seed,
            jobs=basis.gatherer.listener.jobs,
            progress=basis.gatherer.progress,
        )
        network = trainer.refine(list(self._phrases(guesses, picked, standardiser)))
        with atomic(folder) as draft:
            draft.mkdir()
            save_head(network, standardiser, draft)
        shutil.rmtree(trainer.checkpoints, ignore_errors=True)
        return folder

    @cached_property
    def _known(self) -> list[Sample]:
        basis = self.setting.basis
        return basis.samples + basis.gatherer.at_other_speeds(basis.samples, self.seed)

    def _phrases(
        self, guesses: Sequence[Guess], picked: Sequence[Sentence], standardiser: Standardiser
    ) -> Iterator[Row]:
        """The stretches between the garbage, cut into words."""
        spill = Spill()
        for window, guess, words in zip(self.setting.pool.windows, guesses, picked, strict=True):
            if words:
                whole = Example(
                    spill.kept(standardiser.codes(window.frames)), np.array(guess.units)
                )
                parts = zip(words, in_words(whole, np.array(guess.unit_frames)), strict=True)
                for doubtful, run in groupby(parts, lambda part: part[0] == GARBAGE):
                    if not doubtful:
                        yield [example for _, example in run]

    def with_same_language(self, teacher: Learner, head: Path) -> Learner:
        basis = self.setting.basis
        tuned = retune(teacher.tuned.decoder, basis.for_tuning(Head(head)), basis.gatherer.progress)
        return Learner(head, tuned)

    def with_new_language(
        self, head: Path, picked: Sequence[Sentence], recurrent: RecurrentModel | None
    ) -> Learner:
        """With no `recurrent` model to keep, one is trained."""
        basis = self.setting.basis
        weight = basis.text.best_weight([*filter(None, picked)], basis.dev_sentences)
        language = self._language(picked, weight, recurrent)
        tuned = tune(language, basis.for_tuning(Head(head)), basis.gatherer.progress)
        return Learner(head, tuned, picked, weight)

    def _language(
        self, picked: Sequence[Sentence], weight: float, recurrent: RecurrentModel | None
    ) -> Language:
        basis = self.setting.basis
        return build_language(
            basis.text.plus([*filter(None, picked)], weight),
            basis.outside,
            basis.model.speller,
            basis.model.decoder.units,
            recurrent,
            effort=self.effort,
            seed=self.seed,
            progress=basis.gatherer.progress,
        )
