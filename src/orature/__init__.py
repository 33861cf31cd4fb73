"""Orature makes recordings in small and mixed languages usable, on a laptop's CPU."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from orature.batch.convert import convert
    from orature.batch.run import Results
    from orature.bundling.bundle import bundle
    from orature.corpus.check import CorpusReport, check
    from orature.corpus.read import read_corpus
    from orature.corpus.records import Corpus, Segment, Transcript, Utterance, Word
    from orature.corpus.tiers import TierChoice
    from orature.demonstration.run import demo
    from orature.elan_extension.install import install_in_elan
    from orature.errors import OratureError
    from orature.mixing.language_model import LanguageModel, Perplexity, Switches, train_lm
    from orature.mixing.mix import Mixing, mix
    from orature.phone_recognition.transcribe import phones
    from orature.progress import Progress
    from orature.recognizer.align import align
    from orature.recognizer.model import Model
    from orature.recognizer.train import Training, train
    from orature.recognizer.transcribe import transcribe
    from orature.scoring.score import Score, score
    from orature.searching.search import Hit, Hits, search
    from orature.selftraining.bunches import Bunches, bunches
    from orature.selftraining.lattice_picking import Pick, pick
    from orature.selftraining.review import review
    from orature.selftraining.selftrain import SelfTraining, selftrain
    from orature.text.rules import Rules
    from orature.topics.evaluate import TopicScore, evaluate_topics
    from orature.topics.keywords import TopicKeyword, topic_keywords
    from orature.topics.material import TopicOptions
    from orature.topics.model import TopicModel
    from orature.topics.predict import predict_topics
    from orature.topics.train import TopicTraining, train_topics
    from orature.web.server import serve

# Imported on first use, so that each command pays only for the libraries that it needs.
_HOMES = {
    "corpus.check": ("CorpusReport", "check"),
    "corpus.read": ("read_corpus",),
    "corpus.records": ("Corpus", "Segment", "Transcript", "Utterance", "Word"),
    "corpus.tiers": ("TierChoice",),
    "demonstration.run": ("demo",),
    "elan_extension.install": ("install_in_elan",),
    "web.server": ("serve",),
    "batch.convert": ("convert",),
    "bundling.bundle": ("bundle",),
    "errors": ("OratureError",),
    "mixing.language_model": ("LanguageModel", "Perplexity", "Switches", "train_lm"),
    "mixing.mix": ("Mixing", "mix"),
    "phone_recognition.transcribe": ("phones",),
    "progress": ("Progress",),
    "recognizer.align": ("align",),
    "batch.run": ("Results",),
    "recognizer.model": ("Model",),
    "recognizer.train": ("Training", "train"),
    "recognizer.transcribe": ("transcribe",),
    "scoring.score": ("Score", "score"),
    "searching.search": ("Hit", "Hits", "search"),
    "selftraining.bunches": ("Bunches", "bunches"),
    "selftraining.lattice_picking": ("Pick", "pick"),
    "selftraining.review": ("review",),
    "selftraining.selftrain": ("SelfTraining", "selftrain"),
    "text.rules": ("Rules",),
    "topics.evaluate": ("TopicScore", "evaluate_topics"),
    "topics.keywords": ("TopicKeyword", "topic_keywords"),
    "topics.material": ("TopicOptions",),
    "topics.model": ("TopicModel",),
    "topics.predict": ("predict_topics",),
    "topics.train": ("TopicTraining", "train_topics"),
}

__all__ = [
    "Bunches", "Corpus", "CorpusReport", "Hit", "Hits", "LanguageModel", "Mixing", "Model",
    "OratureError", "Perplexity", "Pick", "Progress", "Results", "Rules", "Score", "Segment",
    "SelfTraining", "Switches", "TierChoice", "TopicKeyword", "TopicModel", "TopicOptions",
    "TopicScore", "TopicTraining", "Training", "Transcript", "Utterance", "Word",
    "align", "bunches", "bundle", "check", "convert", "demo", "evaluate_topics", "install_in_elan",
    "mix", "phones", "pick", "predict_topics", "read_corpus", "review", "score", "search",
    "selftrain", "serve", "topic_keywords", "train", "train_lm", "train_topics", "transcribe",
]  # fmt: skip


def __getattr__(name: str) -> object:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"orature.{module}"), name)
    raise AttributeError(f"module 'orature' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
