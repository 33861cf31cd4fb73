"""A trained recogniser, and the folder that holds it."""

import json
import uuid
from contextlib import suppress
from dataclasses import asdict, dataclass, field
from itertools import chain
from pathlib import Path
from typing import Any

from orature.acoustic.head import NETWORK_FILE, WEIGHTS_FILE, Head
from orature.corpus.records import Utterance
from orature.decoding.decoder import Decoder, Weights
from orature.decoding.graph import read_graph, write_graph
from orature.encoder.encoder import ENCODER_FILES, Encoder
from orature.errors import OratureError
from orature.files import PathLike, content_digest, read_text, write_text
from orature.lm.arpa import write_arpa
from orature.lm.mixture import MIXED_FILES, MixedModel
from orature.lm.ngram import NgramModel
from orature.lm.recurrent import RecurrentModel
from orature.lm.words import WordModel
from orature.model_folders import (
    DEV_FILE,
    RECOGNISER_FORMAT,
    RECOGNISER_MANIFEST,
    checked_manifest,
    write_manifest,
)
from orature.phone_recognition.letters import LetterMap, read_letters, write_letters
from orature.spelling.speller import Speller
from orature.text.rules import Rules
from orature.voices.model import VOICE_FILES, Voices

MANIFEST = RECOGNISER_MANIFEST
REPORT_FILE = "report.html"

_GRAPH = "graph.fst"
_TOKENS = "tokens.safetensors"
_RECURRENT = "tokens.onnx"
_LEXICON = "lexicon.json"
_RULES = "rules.toml"
_LETTERS = "letters.tsv"
_WORD_MODELS = (
    ("words.safetensors", "spelling.safetensors"),
    ("outside-words.safetensors", "outside-spelling.safetensors"),
)
_ARPA = "words.arpa"
# People may edit these; any change to another file is damage.
_EDITABLE = (MANIFEST, _RULES, DEV_FILE, _LETTERS, REPORT_FILE)
OWN_FILES = (
    *(*_EDITABLE, *chain(*_WORD_MODELS), *ENCODER_FILES, NETWORK_FILE, WEIGHTS_FILE),
    *(_GRAPH, _TOKENS, _RECURRENT, _ARPA, _LEXICON, *MIXED_FILES, *VOICE_FILES),
)


@dataclass(frozen=True)
class Model:
    """All that transcription needs. Load it once to use it in many calls."""

    encoder: Encoder
    head: Head
    decoder: Decoder
    speller: Speller
    rules: Rules
    apostrophe: str
    """The form of apostrophe that the training transcripts used."""
    letters: LetterMap
    """The phones that each letter stands for. It is empty with no phone model to guess by."""
    voices: Voices | None = None
    fingerprint: str = field(default_factory=lambda: uuid.uuid4().hex, init=False)
    """The same for each loading of one folder, and new for a model that is changed in memory."""

    @classmethod
    def load(cls, path: PathLike) -> "Model":
        """Open a model's folder. Nothing in it is run as code, and no other file is read."""
        folder = Path(path)
        with checked_manifest(folder, MANIFEST, RECOGNISER_FORMAT, "train") as manifest:
            model = cls._read(folder, manifest)
        object.__setattr__(model, "fingerprint", content_digest(folder / MANIFEST))
        return model

    @classmethod
    def _read(cls, folder: Path, manifest: dict[str, Any]) -> "Model":
        digests = manifest["files"]
        word_models = [
            WordModel(*(NgramModel.load(folder / name) for name in names))
            for names in _WORD_MODELS
            if names[0] in digests
        ]
        tokens = NgramModel.load(folder / _TOKENS)
        decoder = Decoder(
            read_graph(folder / _GRAPH),
            manifest["units"],
            tokens,
            RecurrentModel((folder / _RECURRENT).read_bytes(), tokens.ids),
            word_models,
            Weights(**manifest["weights"]),
            MixedModel.load(folder) if MIXED_FILES[0] in digests else None,
        )
        speller = Speller(json.loads(read_text(folder / _LEXICON)) if _LEXICON in digests else None)
        rules = Rules.load(folder / _RULES)
        letters = read_letters(folder / _LETTERS) if (folder / _LETTERS).exists() else {}
        apostrophe = manifest["apostrophe"]
        parts = Encoder(folder), Head(folder), decoder, speller, rules, apostrophe, letters
        return cls(*parts, Voices.load(folder, digests))

    def save(self, folder: Path, dev: list[Utterance], training: dict[str, Any]) -> None:
        """Complete a folder that already holds the head."""
        decoder = self.decoder
        self.encoder.copy_to(folder)
        write_graph(decoder.graph, folder / _GRAPH)
        decoder.tokens.save(folder / _TOKENS)
        (folder / _RECURRENT).write_bytes(decoder.recurrent.network)
        for (words, spelling), word_model in zip(_WORD_MODELS, decoder.word_models, strict=False):
            word_model.words.save(folder / words)
            word_model.spelling.save(folder / spelling)
        write_arpa(decoder.word_models[0].words, folder / _ARPA)
        if decoder.mixed:
            decoder.mixed.save(folder)
        if self.voices:
            self.voices.save(folder)
        if self.speller.lexicon:
            write_text(folder / _LEXICON, json.dumps(self.speller.lexicon, ensure_ascii=False))
        write_text(folder / _RULES, self.rules.source)
        if self.letters:
            write_letters(self.letters, folder / _LETTERS)
        rows = (
            {
                "path": str(u.path),
                "start": u.start,
                "end": u.end,
                "speaker": u.speaker,
                "text": u.text,
            }
            for u in dev
        )
        lines = (json.dumps(row, ensure_ascii=False) + "\n" for row in rows)
        write_text(folder / DEV_FILE, "".join(lines))
        facts = {
            "encoder": asdict(self.encoder.origin),
            "units": decoder.units,
            "apostrophe": self.apostrophe,
            "weights": asdict(decoder.weights),
            "training": training,
        }
        write_manifest(folder, MANIFEST, RECOGNISER_FORMAT, facts, _EDITABLE)


def opened(model: Model | PathLike) -> Model:
    return model if isinstance(model, Model) else Model.load(model)


def training_facts(folder: Path) -> dict[str, Any]:
    return dict(json.loads(read_text(folder / MANIFEST))["training"])


def corrected_letters(folder: Path) -> LetterMap:
    """What a person has written in the letter map of the model in `folder`, if there is one."""
    if not (folder / _LETTERS).exists():
        return {}
    guessed = {}
    with suppress(OratureError, ValueError, LookupError, TypeError):
        guessed = dict(training_facts(folder)["guessed_letters"])
    letters = read_letters(folder / _LETTERS)
    return {letter: phones for letter, phones in letters.items() if phones != guessed.get(letter)}
