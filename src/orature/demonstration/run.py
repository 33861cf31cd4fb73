"""Show each of Orature's tasks on the small synthetic corpus that the package ships."""

import shutil
from collections import Counter
from pathlib import Path

from orature.corpus.read import read_corpus
from orature.corpus.records import Utterance
from orature.errors import OratureError
from orature.files import PathLike, write_text
from orature.mixing.mix import mix
from orature.output.tables import tab_separated
from orature.phone_recognition.transcribe import phones
from orature.progress import QUIET, Progress
from orature.recognizer.train import train
from orature.recognizer.transcribe import transcribe
from orature.scoring.score import Score, score
from orature.selftraining.selftrain import selftrain
from orature.text.rules import Rules
from orature.topics.keywords import topic_keywords
from orature.topics.predict import predict_topics
from orature.topics.train import train_topics

CORPUS = Path(__file__).with_name("data")

_EFFORT = 0.25
_TOPICS = 3


def demo(folder: PathLike = "orature-demo", *, progress: Progress = QUIET) -> Score:
    """Train on ELAN files of synthetic speech, and score the transcript of a new recording.

    `folder` gets `corpus`, `new` (the recording and its true text), `model` and `transcripts`, and
    then `phones`, `topics`, `selftraining` and `mixing`.
    """
    folder = Path(folder)
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise OratureError(f"{folder}: already exists. Name a new folder: orature demo DIR")
    shutil.copytree(CORPUS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    progress.note("1 of 5: a recogniser, from synthetic speech in an invented language.")
    train(folder / "corpus", folder / "model", progress=progress)
    transcribe(folder / "model", folder / "new", folder / "transcripts", progress=progress)
    parts = {
        "phones, with no training": _phones,
        "topics and keywords. A sentence's topic is a common word in it": _topics,
        "self-training, from one transcribed recording and seven that are not": _selftraining,
        "two languages. The words with e or o play the second": _mixing,
    }
    for number, (title, part) in enumerate(parts.items(), 2):
        progress.note(f"{number} of 5: {title}.")
        progress.note(f"→ {part(folder, progress)}")
    return score(folder / "new", folder / "transcripts")


def _phones(folder: Path, progress: Progress) -> str:
    found = phones(
        folder / "new", folder / "phones", chart=folder / "phones" / "chart.html", progress=progress
    )
    return f"It begins [{found.transcripts[0].segments[0].text}]. See phones/chart.html."


def _topics(folder: Path, progress: Progress) -> str:
    own, sentences = folder / "topics", _sentences(folder)
    counts = Counter(word for words in sentences.values() for word in words if len(word) > 4)
    names = sorted(counts, key=lambda word: (-counts[word], word))[:_TOPICS]
    held = {u: [n for n in names if n in " ".join(words)] for u, words in sentences.items()}
    table = _table(own / "answers.tsv", "topic", {u: held[u][0] for u in held if len(held[u]) == 1})
    result = train_topics(table, own / "model", progress=progress)
    topic_keywords(result.model, own)
    predict_topics(result.model, folder / "new", own / "tagged", progress=progress)
    return (
        f"{result.accuracy:.0f}% of held-out sentences get their topic. See topics/keywords.html."
    )


def _selftraining(folder: Path, progress: Progress) -> str:
    own, corpus = folder / "selftraining", folder / "corpus"
    first, dev = corpus / "story-1.eaf", corpus / "story-2.eaf"
    train(first, own / "seed", dev=dev, effort=_EFFORT, progress=progress)
    result = selftrain(own / "seed", corpus, first, own / "model", rounds=2, progress=progress)
    change = f"from {result.before.wer:.0f}% to {result.dev.wer:.0f}%"
    return f"Wrong words went {change}. See selftraining/model/report.html."


def _mixing(folder: Path, progress: Progress) -> str:
    own, sentences = folder / "mixing", _sentences(folder)
    second = sorted(
        {word for words in sentences.values() for word in words if set(word) & set("eéo")}
    )

    def translated(word: str) -> str:
        return word if word in second else second[sum(map(ord, word)) % len(second)]

    rows = [(" ".join(words), " ".join(map(translated, words))) for words in sentences.values()]
    write_text(own / "parallel.tsv", tab_separated([("first", "second"), *rows]))
    corpus, parallel = folder / "corpus", own / "parallel.tsv"
    result = mix(
        folder / "model",
        corpus,
        own / "model",
        parallel=parallel,
        effort=_EFFORT,
        progress=progress,
    )
    found = transcribe(result.model, folder / "new", own / "tagged.tsv", progress=progress)
    return f"It begins “{found.transcripts[0].segments[0].word_languages}”. See mixing/tagged.tsv."


def _sentences(folder: Path) -> dict[Utterance, tuple[str, ...]]:
    rules = Rules()
    return {u: rules.apply(u.text).words for u in read_corpus(folder / "corpus").utterances}


def _table(path: Path, column: str, values: dict[Utterance, str]) -> Path:
    rows = ((f"../corpus/{u.path.name}", u.start, u.end, u.speaker, v) for u, v in values.items())
    write_text(path, tab_separated([("path", "start", "end", "speaker", column), *rows]))
    return path
