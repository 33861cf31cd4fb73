"""Each topic's keywords and their occurrences, as a table and as a page to listen to."""

import os
from dataclasses import dataclass
from html import escape
from pathlib import Path

from orature.corpus.records import Utterance
from orature.errors import OratureError
from orature.files import PathLike, read_text, refuse_existing, write_text
from orature.output.page import check_page, page, play_buttons, table
from orature.output.tables import tab_separated
from orature.topics.model import Place, TopicModel, opened

_COLUMNS = ("topic", "rank", "keyword", "path", "start", "end")
_ON_PAGE, _TO_PLAY = 6, 5
_CONTEXT_SECONDS = 0.08


@dataclass(frozen=True)
class TopicKeyword:
    """`text` is phones with spaces between them. A topic's best keyword has rank 1."""

    topic: str
    rank: int
    text: str
    occurrences: list[Place]


def topic_keywords(
    model: TopicModel | PathLike, output: PathLike | None = None, *, force: bool = False
) -> list[TopicKeyword]:
    """The keywords, with their occurrences in the training answers.

    `output` is a `.tsv` file, an `.html` file, or a folder that gets one of each.
    """
    model = opened(model)
    keywords: list[TopicKeyword] = []
    for index, topic in enumerate(model.topics):
        pairs = zip(model.classifier.keywords, model.occurrences, strict=True)
        own = [
            (keyword.text, places) for keyword, places in pairs if keyword.topic == index and places
        ]
        keywords += [TopicKeyword(topic, rank, *each) for rank, each in enumerate(own, 1)]
    files = {} if output is None else _checked_files(Path(output), force)
    paths = [place.path for keyword in keywords for place in keyword.occurrences]
    if ".html" in files and paths and model.ear and not any(map(os.path.isfile, paths)):
        raise OratureError(
            f"{paths[0]}: the training recordings are gone from there, so the page would have no "
            "sound. Put them back, train again, or write a .tsv file."
        )
    if ".tsv" in files:
        rows = (
            (k.topic, str(k.rank), k.text, place.path, place.start, place.end)
            for k in keywords
            for place in k.occurrences
        )
        write_text(files[".tsv"], tab_separated([_COLUMNS, *rows]))
    if ".html" in files:
        write_text(files[".html"], _page(model, keywords))
    return keywords


def _checked_files(output: Path, force: bool) -> dict[str, Path]:
    suffix = "" if output.is_dir() else output.suffix.lower()
    if suffix not in ("", ".tsv", ".html"):
        raise OratureError(f"{output}: keywords go into a .tsv file, an .html file or a folder.")
    files = {suffix: output} if suffix else {s: output / f"keywords{s}" for s in (".tsv", ".html")}
    if ".html" in files:
        check_page(files[".html"], force)
    if (file := files.get(".tsv")) and file.exists():
        refuse_existing(file, force)
        if read_text(file).partition("\n")[0].split("\t") != list(_COLUMNS):
            raise OratureError(
                f"{file}: is not a table that this command wrote. Choose another name."
            )
    return files


def _page(model: TopicModel, keywords: list[TopicKeyword]) -> str:
    def examples(keyword: TopicKeyword) -> list[Utterance]:
        return [
            Utterance(Path(p.path), max(p.start - _CONTEXT_SECONDS, 0), p.end + _CONTEXT_SECONDS)
            for p in keyword.occurrences[: _TO_PLAY if model.ear else 0]
        ]

    shown = [keyword for keyword in keywords if keyword.rank <= _ON_PAGE]
    buttons = play_buttons(example for keyword in shown for example in examples(keyword))
    body = "<p>The sounds that mark each topic, best first. The IPA is a machine's guess.</p>\n"
    for topic in model.topics:
        rows = [
            (
                f"<b>{escape(k.text)}</b>",
                str(len(k.occurrences)),
                "".join(map(buttons.__getitem__, examples(k))),
            )
            for k in shown
            if k.topic == topic
        ]
        body += f'<h2 dir="auto">{escape(topic)}</h2>\n'
        body += (
            table(("Keyword", "Occurrences", "Listen"), rows) if rows else "<p>None found.</p>\n"
        )
    return page("Keywords", body)
