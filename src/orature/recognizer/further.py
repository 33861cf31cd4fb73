"""What it takes to build a new model on a trained one: the model, its corpus and its dev set."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from orature.acoustic.head import NETWORK_FILE, WEIGHTS_FILE, Head
from orature.corpus.read import Sources, as_paths, read_corpus
from orature.corpus.records import Corpus
from orature.corpus.texts import read_sentences
from orature.corpus.tiers import TierChoice
from orature.corpus.usable import Stretches
from orature.encoder.listen import Listener
from orature.errors import OratureError
from orature.files import PathLike, atomic, write_text
from orature.lm.ngram import RESERVED, NgramModel, Sentence
from orature.lm.text import Text
from orature.model_folders import DEV_FILE, check_output, trained_speakers
from orature.parallel import ordered_map
from orature.progress import Progress
from orature.recognizer.material import Gatherer, Sample
from orature.recognizer.model import OWN_FILES, REPORT_FILE, Model, training_facts
from orature.recognizer.tuning import DevUtterance, dev_score
from orature.scoring.score import Score


def new_folder(output: PathLike, model: PathLike, force: bool) -> Path:
    """Fail now if the new model could not be saved, or would touch the one that it is built on."""
    folder, old = Path(output).resolve(), Path(model).resolve()
    if folder.is_relative_to(old):
        raise OratureError(
            f"{output}: would change the model that it starts from. Give another name."
        )
    check_output(folder, OWN_FILES, force)
    return folder


@dataclass(frozen=True)
class Basis:
    folder: Path
    model: Model
    gatherer: Gatherer
    samples: list[Sample]
    dev: list[Sample]
    text: Text
    """The transcripts, and any other text."""

    @classmethod
    def of(
        cls,
        path: PathLike,
        corpus: Sources,
        dev: Sources | None,
        text: Sources,
        tiers: TierChoice,
        jobs: int | None,
        progress: Progress,
    ) -> "Basis":
        """Without `dev`, the model's own dev set is used. No dev audio is among `samples`."""
        folder = Path(path).resolve()
        model = Model.load(path)
        transcribed = read_corpus(corpus, tiers)
        held_out = _own_dev(folder, transcribed) if dev is None else read_corpus(dev, tiers)
        more = [
            model.speller.words(words)
            for file in as_paths(text)
            for words in read_sentences(file, model.rules)
        ]
        gatherer = Gatherer(Listener(model.encoder, jobs), model.rules, model.speller, progress, [])
        dev_samples = gatherer.samples(held_out, "dev")
        samples = apart(gatherer.samples(transcribed, "training"), dev_samples)
        if not samples:
            raise OratureError(
                f"{as_paths(corpus)[0]}: all of it is in the dev set. Give the training corpus."
            )
        written = Text.of([s.words for s in samples]).with_outside(
            more, [s.words for s in dev_samples]
        )
        return cls(folder, model, gatherer, samples, dev_samples, written)

    @property
    def dev_sentences(self) -> list[Sentence]:
        return [sample.words for sample in self.dev]

    @property
    def outside(self) -> NgramModel | None:
        """The word model that was given to `train --arpa`."""
        return next((model.words for model in self.model.decoder.word_models[1:]), None)

    @property
    def written_words(self) -> int:
        """How many words the model learned from text, and not by self-training."""
        known = len(self.model.decoder.word_models[0].words.vocabulary) - len(RESERVED)
        return int(training_facts(self.folder).get("written_words", known))

    def lacks_text(self, more: Sequence[Sentence] = (), guessed_too: bool = False) -> bool:
        """Whether the model knows many words that are neither in its given text nor in `more`.

        Those that it learned by self-training count only if `guessed_too`.
        """
        words = self.model.decoder.word_models[0].words.vocabulary[len(RESERVED) :]
        given = set().union(*self.text.sentences, *self.dev_sentences, *more)
        expected = len(words) if guessed_too else self.written_words
        return len(given.intersection(words)) < 0.9 * expected

    def for_tuning(self, head: Head) -> list[DevUtterance]:
        jobs = self.gatherer.listener.jobs
        return list(ordered_map(lambda sample: DevUtterance.of(sample, head), self.dev, jobs))

    def heard(self) -> list[list[str]]:
        """The words that the model, as it is, hears in each dev utterance."""
        head, decoder = self.model.head, self.model.decoder

        def words(utterance: DevUtterance) -> list[str]:
            choices = (decoder.choose(w, decoder.hypotheses(w)) for w in utterance.windows)
            return [word for choice in choices if choice for word in choice.words]

        return list(ordered_map(words, self.for_tuning(head), self.gatherer.listener.jobs))

    def score(self, heard: Sequence[Sentence]) -> Score:
        return dev_score(self.dev, heard, self.model.rules, trained_speakers(self.folder) or ())

    def save(
        self,
        folder: Path,
        model: Model,
        head: Path,
        facts: dict[str, Any],
        report: str,
        force: bool,
    ) -> None:
        """`head` is the folder that holds the model's acoustic files."""
        with atomic(folder) as draft:
            draft.mkdir()
            for name in (NETWORK_FILE, WEIGHTS_FILE):
                shutil.copyfile(head / name, draft / name)
            write_text(draft / REPORT_FILE, report)
            references = [sample.utterance for sample in self.dev]
            model.save(draft, references, training_facts(self.folder) | facts)
            check_output(folder, OWN_FILES, force)


def apart(samples: Sequence[Sample], others: Sequence[Sample]) -> list[Sample]:
    """The samples whose audio is not among that of `others`."""
    held = Stretches([other.utterance for other in others])
    return [
        s for s in samples if not held.hold(s.utterance.path, s.windows[0].start, s.windows[-1].end)
    ]


def _own_dev(folder: Path, corpus: Corpus) -> Corpus:
    """Recordings that have moved are looked for in the corpus, by their names and times."""
    dev = read_corpus(folder / DEV_FILE)
    places: dict[tuple[str, tuple[float, float]], list[Path]] = {}
    for utterance in corpus.utterances:
        places.setdefault((utterance.path.name, utterance.span), []).append(utterance.path)
    for row, utterance in enumerate(dev.utterances):
        if not utterance.path.is_file():
            if len(moved := places.get((utterance.path.name, utterance.span), [])) != 1:
                raise OratureError(
                    f"{utterance.path}: is in the model's dev set, but is gone. Give --dev."
                )
            dev.utterances[row] = replace(utterance, path=moved[0])
    return dev
