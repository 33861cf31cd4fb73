"""Time each command, function and page on a small input, and on ten times as much.

The speech is accented English, on which no speed was tuned. Frames are cached where a command
follows one that has heard the same audio, as they would be for a user.
"""

import json
import os
import shutil
import sys
from pathlib import Path

from harness import ORATURE, measured, options, report, rows
from playwright.sync_api import sync_playwright
from workbench import opening, served, timed

import orature

_MINUTES = (2, 20)
_PAGES = {
    "recordings": "aside .card",
    "editor?recording=new/0.opus": "canvas[data-from]",
    "review": ".empty",
    "topics": "tbody tr",
    "search": ".empty",
    "models": "tbody tr",
    "export": "form",
}


def prepared(data: Path, folder: Path, minutes: int) -> None:
    """That much speech with text and without, and a thousand pairs of sentences a minute."""
    listed, clock = rows(data / "english-accented" / "train.tsv"), 0.0
    parts: dict[str, list[dict[str, str]]] = {"corpus": [], "new": []}
    for number, row in enumerate(listed):
        if (clock := clock + float(row["seconds"])) < 120 * minutes:
            name = [*parts][number % 2]
            (folder / name).mkdir(parents=True, exist_ok=True)
            path = f"{name}/{len(parts[name])}.opus"
            shutil.copyfile(data / "english-accented" / row["path"], folder / path)
            parts[name].append(
                {"path": path, "text": row["text"], "topic": f"topic {number // 2 % 4}"}
            )
    for name, own in parts.items():
        (folder / f"{name}.jsonl").write_text("\n".join(map(json.dumps, own)))
    english = next(data.glob("spanish-english/tatoeba*"))
    pairs = [[*row.values()][:2] for row in rows(english)[: 1000 * minutes]]
    lines = ["es\ten", *("\t".join(pair) for pair in pairs)]
    (folder / "pairs.csv").write_text("\n".join(lines), "utf-8")
    for name, side in (("first.txt", 0), ("second.txt", 1)):
        (folder / name).write_text("\n".join(pair[side] for pair in pairs), "utf-8")
    # Each word backwards stands in for its translation.
    texts = [row["text"] for row in parts["corpus"]] * 2
    lines = [f"{text}\t{' '.join(word[::-1] for word in text.split())}" for text in texts]
    (folder / "mixed.csv").write_text("\n".join(["en\tne", *lines]), "utf-8")


_COMMANDS = """--help
check corpus.jsonl
convert corpus.jsonl -o out/kaldi --format kaldi
train corpus.jsonl -o model
transcribe model new -o out/elan
transcribe model new.jsonl -o out/heard.tsv
align model corpus.jsonl -o out/aligned
score new.jsonl out/heard.tsv
review model new --minutes 1 -o out/drafts
phones new -o out/phones
search ðæt new -o out/first.tsv
search ðæt new -o out/again.tsv
topics train corpus.jsonl -o out/topics
topics predict out/topics new -o out/tagged
topics keywords out/topics -o out/keywords
topics evaluate out/topics new.jsonl
lm train first.txt --parallel pairs.csv -o out/lm
lm perplexity out/lm first.txt
selftrain model new --corpus corpus.jsonl -o out/better --rounds 1
mix model --corpus corpus.jsonl --parallel mixed.csv -o out/both"""


def functions() -> dict[str, float]:
    """With the model loaded, and frames cached."""
    model, topics = orature.Model.load("model"), orature.TopicModel.load("out/topics")
    calls = {
        "Model.load": lambda: orature.Model.load("model"),
        "read_corpus": lambda: orature.read_corpus("corpus.jsonl"),
        "check": lambda: orature.check("corpus.jsonl"),
        "transcribe": lambda: orature.transcribe(model, "new"),
        "align": lambda: orature.align(model, "corpus.jsonl"),
        "score": lambda: orature.score("new.jsonl", "out/heard.tsv"),
        "phones": lambda: orature.phones("new"),
        "search": lambda: orature.search("ðæt", "new"),
        "predict_topics": lambda: orature.predict_topics(topics, "new"),
    }
    return {name: timed(call) for name, call in calls.items()}


def pages(folder: Path) -> dict[str, float]:
    shutil.rmtree(folder / "out")
    for name in ("pairs.csv", "mixed.csv", "new.jsonl"):
        (folder / name).unlink()
    with sync_playwright() as playwright:
        tab = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        with served(folder, tab) as address:
            return {
                page.partition("?")[0]: timed(opening(tab, f"{address}#{page}", ready), 3)
                for page, ready in _PAGES.items()
            }


def main() -> None:
    given = options(__doc__).parse_args()
    data, work = given.data.resolve(), given.work.resolve() / "everything"
    shutil.rmtree(work, ignore_errors=True)
    for minutes in _MINUTES:
        prepared(data, folder := work / str(minutes), minutes)
        os.chdir(folder)
        os.environ["ORATURE_CACHE"] = str(cache := work / f"cache-{minutes}")
        measured(
            sys.executable,
            "-c",
            "from orature.encoder.encoder import *; Encoder.named()",
            cache=cache,
        )
        for command in _COMMANDS.split("\n"):
            report(
                minutes=minutes,
                command=command,
                **vars(measured(*ORATURE, *command.split(), cache=cache)),
            )
        report(minutes=minutes, functions=functions())
        report(minutes=minutes, pages=pages(folder))


if __name__ == "__main__":
    main()
