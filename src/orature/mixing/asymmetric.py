"""The asymmetric acoustic model: the bilingual head, as it was, mixed with an accented one."""

import copy
import shutil
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from random import Random

import numpy as np
import torch
from rapidfuzz.distance import Levenshtein
from torch import Tensor, nn

from orature.acoustic.examples import Example, Standardiser
from orature.acoustic.head import NETWORK_FILE
from orature.acoustic.network import Network, Standalone, load_network, save_head, with_units
from orature.acoustic.trainer import Budget, Trainer, heard_units, log_probs_of
from orature.decoding.ctc import align_units
from orature.lm.ngram import Floats
from orature.mixing.unit_mapping import Tie, articulatory_class, mapped_units
from orature.phone_recognition.letters import LetterMap
from orature.phone_recognition.models import PhoneModels
from orature.recognizer.further import Basis
from orature.recognizer.material import Sample, taken_as_examples
from orature.recognizer.warm_start import heard_letters
from orature.spelling.tokens import unit_inventory, unit_of
from orature.torch_export import export_onnx

_EFFORT, _GENTLE_RATE = 0.3, 0.25
_LIFT, _LARGEST_LOG_RATIO = 0.5, 2.5
_CHANNELS_SHOWN = 0.4
_EXAMPLES_COMPARED = 300
# Without some, the accented head would forget when to fire on the matrix language's sounds.
_MOST_MATRIX_SECONDS = 20 * 60


class _Mixture(nn.Module):
    """The paper's equation 1, on posteriors. `ties` shares the accented units among all."""

    ties: Tensor
    lift: Tensor

    def __init__(self, model: "Asymmetric", ties: Floats, weight: float) -> None:
        super().__init__()
        self.bilingual, self.accented, self.weight = model.bilingual, model.accented, weight
        self.register_buffer("ties", torch.from_numpy(ties).float())
        self.register_buffer("lift", torch.from_numpy(model.lift).float())

    def forward(self, frames: Tensor) -> Tensor:
        chances = self.weight * (self.bilingual(frames) + self.lift).softmax(-1)
        if self.weight < 1:
            chances = chances + (1 - self.weight) * self.accented(frames).exp() @ self.ties
        return torch.log(chances + 1e-20)


@dataclass(frozen=True)
class Asymmetric:
    """`units` begins with the model's own, and goes on with those that only embedded speech has."""

    units: list[str]
    letters: LetterMap
    standardiser: Standardiser
    bilingual: Network
    accented: Network
    ties: list[Tie]
    lift: Floats
    """Added to the bilingual head's scores, which are too low for units that it rarely heard."""

    def save(self, folder: Path, weight: float, merging: bool) -> None:
        """`weight` is the bilingual head's share. Its weights are the ones kept to train on."""
        shares = np.eye(len(self.units))
        for tie in self.ties:
            shares[tie.embedded, tie.matrix] = tie.confusion * tie.merged * merging
        save_head(self.bilingual, self.standardiser, folder)
        mixture = _Mixture(self, shares / shares.sum(1, keepdims=True), weight)
        example = torch.zeros(1, 9, len(self.standardiser.mean))
        export_onnx(Standalone(mixture, self.standardiser), example, folder / NETWORK_FILE)


def learn_accent(
    basis: Basis,
    embedded: list[Sample],
    mixed: list[Sample],
    matrix: list[Sample],
    effort: float,
    seed: int,
) -> Asymmetric:
    """From speech in the embedded language, mixed speech, and speech in the matrix language."""
    model, gatherer = basis.model, basis.gatherer
    old = list(model.decoder.units)
    heard = unit_inventory(token for s in embedded for token in model.speller.sentence(s.words))
    units = old + [unit for unit in heard if unit not in old]
    network, standardiser = load_network(basis.folder, old)
    start = np.eye(len(units), len(old), dtype=np.float32)
    start[len(old) :, 2:] = 1 / (len(old) - 2)
    bilingual = with_units(network, units, start)

    def examples(samples: Sequence[Sample]) -> list[Example]:
        return taken_as_examples(list(samples), standardiser, model.speller, units)

    random = Random(seed)
    accented, matrix = (random.sample(part, len(part)) for part in (embedded + mixed, matrix))
    seconds = sum(sample.seconds for sample in accented)
    wanted = min(seconds, _MOST_MATRIX_SECONDS)
    kept = matrix[: sum(end <= wanted for end in accumulate(s.seconds for s in matrix))]
    trainer = Trainer(
        examples(accented + kept + gatherer.at_other_speeds(accented, seed)),
        examples(basis.dev),
        units,
        Budget.for_speech(seconds + wanted, effort * _EFFORT),
        start=copy.deepcopy(bilingual),
        seed=seed,
        jobs=gatherer.listener.jobs,
        progress=gatherer.progress,
    )
    # Only new units need the alignment to be found again.
    trained = (trainer.train() if units != old else trainer.refine([], _GENTLE_RATE)).cpu()
    shutil.rmtree(trainer.checkpoints, ignore_errors=True)

    models, foreign = PhoneModels(None), embedded or mixed
    sounds = dict(model.letters)
    if models.fit(model.encoder):
        sounds |= heard_letters(foreign, model.speller, models, gatherer.listener.jobs)
    theirs, ours = (
        examples(part[:: len(part) // _EXAMPLES_COMPARED + 1]) for part in (foreign, matrix)
    )
    ties = mapped_units(
        _confusions(bilingual, theirs, len(units)),
        [articulatory_class(sounds.get(unit, ())) for unit in units],
        [articulatory_class(model.letters.get(unit, ())) for unit in units],
        1 - _centres(trained, theirs, len(units)) @ _centres(bilingual, ours, len(units)).T,
    )
    letters = {unit: sounds[unit] for unit in units if unit in sounds} | model.letters

    def log_shares(samples: Sequence[Sample]) -> Floats:
        said = Counter(unit_of(token) for s in samples for token in model.speller.sentence(s.words))
        return np.log([(said[unit] + 5) / said.total() for unit in units])

    lift = _LIFT * (log_shares(foreign) - log_shares(accented + matrix)).clip(0, _LARGEST_LOG_RATIO)
    lift[:2] = 0
    return Asymmetric(units, letters, standardiser, bilingual, trained, ties, lift)


def _confusions(network: Network, examples: Sequence[Example], units: int) -> Floats:
    """How often each unit that was said (a row) is heard as each unit (a column)."""
    counts, random = np.zeros((units, units)), np.random.default_rng(0)
    for example in examples:
        # The head may know this speech by heart, so part of each frame is hidden from it.
        shown = random.random(example.codes.shape[1]) < _CHANNELS_SHOWN
        heard = heard_units(network, Example(np.asarray(example.codes) * shown, example.units))
        for step in Levenshtein.opcodes(example.units.tolist(), heard):
            if step.tag in ("equal", "replace"):
                said = example.units[step.src_start : step.src_end]
                np.add.at(counts, (said, np.array(heard[step.dest_start : step.dest_end])), 1)
    return counts


def _centres(network: Network, examples: Sequence[Example], units: int) -> Floats:
    """The direction of each unit's mean frame."""
    sums = np.zeros((units, network.project.in_features))
    for example in examples:
        frames = align_units(log_probs_of(network, example), example.units.tolist())
        if frames is not None:
            codes = np.asarray(example.codes)
            np.add.at(sums, example.units, codes[frames[:, 0]] - codes.mean(0))
    return np.asarray(sums / (np.linalg.norm(sums, axis=1, keepdims=True) + 1e-9))
