"""The ways of telling topics apart, and which of them suits each input."""

from dataclasses import dataclass
from pathlib import Path

import safetensors.numpy

from orature.encoder.cache import Arrays
from orature.errors import OratureError
from orature.topics.classifier import Classifier, Examples
from orature.topics.cnn import Cnn
from orature.topics.detector_training import train_detectors
from orature.topics.detectors import Detectors
from orature.topics.hearing import INPUTS, STEPWISE_INPUTS
from orature.topics.svm import SHORT_AND_LONG_RUNS, TRIPHONES, Svm, train_svm

CLASSIFIERS: dict[str, type[Classifier]] = {
    "detectors": Detectors,
    "ngrams": Svm,
    "cnn": Cnn,
    "svm": Svm,
}
GIVEN_PHONES = "phones"
"""The input when a table holds phones in place of recordings."""

ALPHA = 0.7

_ENGLISH_WEIGHTS = Path(__file__).with_name("data")


@dataclass(frozen=True)
class Method:
    name: str
    input: str
    alpha: float = ALPHA
    source: Arrays | None = None
    """The weights that the CNN begins from."""
    seed: int = 0
    jobs: int | None = None

    @property
    def stepwise(self) -> bool:
        return self.input in STEPWISE_INPUTS

    def fit(self, examples: Examples) -> Classifier:
        if self.name == "detectors":
            return train_detectors(examples, self.jobs, self.seed)
        if self.name == "cnn":
            from orature.topics.cnn_training import train_cnn  # It imports PyTorch.

            return train_cnn(examples, self.stepwise, self.alpha, self.source, self.seed)
        if self.name == "ngrams":
            return train_svm(examples, SHORT_AND_LONG_RUNS)
        return train_svm(examples, None if self.stepwise else TRIPHONES)


def chosen_input(name: str | None, method: str | None, given_phones: bool) -> str:
    name = name and name.lower()
    if name not in (None, *INPUTS):
        raise OratureError(f"--input {name}: no such input. Use {', '.join(INPUTS)}.")
    if given_phones and name in STEPWISE_INPUTS:
        raise OratureError(f"--input {name} needs recordings, and the table holds only phones.")
    return GIVEN_PHONES if given_phones else name or ("ipa" if method == "ngrams" else INPUTS[0])


def chosen_method(name: str | None, input_name: str, cnn_options: bool) -> str:
    """By default the one that measures best on this input, or the CNN if its options are given."""
    stepwise = {"encoder": ("detectors", "cnn", "svm"), "mfcc": ("cnn", "svm")}
    suitable = stepwise.get(input_name, ("ngrams", "cnn", "svm"))
    name = name or ("cnn" if cnn_options else suitable[0])
    if name not in suitable:
        raise OratureError(f"--method {name}: for {input_name}, use {' or '.join(suitable)}.")
    if cnn_options and name != "cnn":
        raise OratureError("--alpha, --source and --no-transfer are for --method cnn only.")
    return name


def english_weights_file(input_name: str, folder: Path = _ENGLISH_WEIGHTS) -> Path:
    return folder / f"{input_name if input_name in STEPWISE_INPUTS else GIVEN_PHONES}.safetensors"


def english_weights(input_name: str) -> Arrays:
    return safetensors.numpy.load(english_weights_file(input_name).read_bytes())
