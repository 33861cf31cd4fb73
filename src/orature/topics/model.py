"""A trained topic model, and the folder that holds it."""

import json
import uuid
from collections.abc import Iterable
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from orature.corpus.records import Seconds
from orature.encoder.encoder import ENCODER_FILES, Encoder
from orature.files import PathLike, content_digest, read_text, write_text
from orature.lm.ngram import Floats
from orature.model_folders import TOPICS_MANIFEST, checked_manifest, write_manifest
from orature.phone_recognition.clusters import Clusters
from orature.phone_recognition.models import PhoneModels
from orature.topics.calibration import Calibration
from orature.topics.classifier import Classifier
from orature.topics.hearing import Ear
from orature.topics.methods import CLASSIFIERS, GIVEN_PHONES
from orature.topics.speech import Keyword, Speech
from orature.voices.model import VOICE_FILES, Voices

# Format 2 adds the files of a contact language.
FORMAT_VERSION = 2

_WEIGHTS, _OCCURRENCES = "topics.safetensors", "keywords.json"
_CLUSTERS, _PHONE_MODELS = "clusters.json", "phone-models"
_PLAIN_FIELDS = ("topics", "input", "method", "usual_steps", "longest_steps")
OWN_FILES = (
    TOPICS_MANIFEST,
    _WEIGHTS,
    _OCCURRENCES,
    _CLUSTERS,
    _PHONE_MODELS,
    *ENCODER_FILES,
    *VOICE_FILES,
)


@dataclass(frozen=True)
class Place:
    """Where a keyword was heard in training. In a table of phones, the times count phones."""

    path: str
    start: Seconds
    end: Seconds


@dataclass(frozen=True)
class TopicModel:
    """All that prediction needs. Load it once to use it in many calls."""

    topics: list[str]
    input: str
    method: str
    classifier: Classifier
    calibration: Calibration
    usual_steps: int
    longest_steps: int
    """The lengths of the answers that it was trained on."""
    occurrences: list[list[Place]]
    ear: Ear | None
    fingerprint: str = field(default_factory=lambda: uuid.uuid4().hex)

    def chances(self, speech: Speech) -> Floats:
        """For each topic, and last for none of them."""
        if not len(speech.phones):
            return np.append(np.zeros(len(self.topics)), 1)
        return self.calibration.chances(self.classifier.scores(speech))

    def save(self, folder: Path, training: dict[str, Any]) -> None:
        """It takes copies of the networks that it hears with, so that no release can change it."""
        arrays = {name: np.ascontiguousarray(a) for name, a in self.classifier.arrays.items()}
        (folder / _WEIGHTS).write_bytes(safetensors.numpy.save(arrays))
        keywords = [
            {**asdict(keyword), "occurrences": list(map(asdict, places))}
            for keyword, places in zip(self.classifier.keywords, self.occurrences, strict=True)
        ]
        write_text(folder / _OCCURRENCES, json.dumps(keywords))
        if self.ear:
            self.ear.encoder.copy_to(folder)
            self.ear.models.copy_to(folder / _PHONE_MODELS)
            if self.ear.voices:
                self.ear.voices.save(folder)
            if self.ear.clusters:
                self.ear.clusters.save(folder / _CLUSTERS)
        facts = {
            **{name: getattr(self, name) for name in _PLAIN_FIELDS},
            "calibration": asdict(self.calibration),
            "training": training,
        }
        write_manifest(folder, TOPICS_MANIFEST, FORMAT_VERSION, facts)

    @staticmethod
    def is_in(path: PathLike) -> bool:
        return Path(path, TOPICS_MANIFEST).is_file()

    @classmethod
    def load(cls, path: PathLike) -> "TopicModel":
        """Open a topic model's folder. Nothing in it is run as code, and no other file is read."""
        folder = Path(path)
        with checked_manifest(folder, TOPICS_MANIFEST, FORMAT_VERSION, "topics train") as manifest:
            listed = json.loads(read_text(folder / _OCCURRENCES))
            keywords = [Keyword(keyword["topic"], keyword["text"]) for keyword in listed]
            arrays = safetensors.numpy.load((folder / _WEIGHTS).read_bytes())
            return cls(
                **{name: manifest[name] for name in _PLAIN_FIELDS},
                classifier=CLASSIFIERS[manifest["method"]](arrays, keywords),
                calibration=Calibration(**manifest["calibration"]),
                occurrences=[[Place(**place) for place in each["occurrences"]] for each in listed],
                ear=_ear(folder, manifest["input"], manifest["files"]),
                fingerprint=content_digest(folder / TOPICS_MANIFEST),
            )


def _ear(folder: Path, input_name: str, files: Iterable[str]) -> Ear | None:
    if input_name == GIVEN_PHONES:
        return None
    clusters = Clusters.load(folder / _CLUSTERS) if input_name == "clusters" else None
    ear = Ear(input_name, PhoneModels(folder / _PHONE_MODELS), Encoder(folder), clusters)
    ear.voices = Voices.load(folder, files)
    return ear


def opened(model: TopicModel | PathLike) -> TopicModel:
    return model if isinstance(model, TopicModel) else TopicModel.load(model)
