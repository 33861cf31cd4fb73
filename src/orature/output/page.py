"""Web pages that hold their own sound, and so work offline and when mailed."""

import base64
from collections.abc import Iterable, Sequence
from html import escape
from pathlib import Path

import numpy as np

from orature.audio.stream import Samples, cut_spans, read_blocks, wav_bytes
from orature.corpus.records import Utterance, rows_by_recording
from orature.errors import OratureError
from orature.files import PathLike, read_bytes, refuse_existing
from orature.parallel import ordered_map

_OWN_MARK = '<meta name="generator" content="Orature">'
_PAGE = """<!doctype html>
<html lang="en"><meta charset="utf-8">{mark}
<meta http-equiv="Content-Security-Policy"
 content="default-src 'none'; media-src data:; style-src 'unsafe-inline'; script-src 'nonce-play'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<style>
body {{ font: 16px/1.5 system-ui, sans-serif; margin: 2rem }}
table {{ border-collapse: collapse; margin-bottom: 2rem }}
th, td {{ border: 1px solid #bbb; padding: .3rem .6rem; text-align: start; vertical-align: top }}
b {{ font: 1.3em "Charis SIL", "Doulos SIL", "Gentium Plus", serif }}
small {{ color: #555 }} button {{ cursor: pointer; margin: 1px }} td div {{ white-space: nowrap }}
</style>
<h1>{title}</h1>
{body}
<script nonce="play">
addEventListener("click", event => event.target.closest("button")?.querySelector("audio").play());
</script></html>
"""


def check_page(path: PathLike, force: bool) -> None:
    """Refuse a name under which a page cannot be written, before the work starts."""
    file = Path(path)
    if file.suffix.lower() not in (".html", ".htm"):
        raise OratureError(f"{file}: the page is HTML. Give a name that ends in .html.")
    refuse_existing(file, force)
    if file.exists() and _OWN_MARK.encode() not in read_bytes(file):
        raise OratureError(f"{file}: is not a page that Orature wrote. Choose another name.")


def page(title: str, body: str) -> str:
    """`title` is text, and `body` is HTML."""
    return _PAGE.format(mark=_OWN_MARK, title=escape(title), body=body)


def table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """`header` is text, and the cells of `rows` are HTML."""
    lines = ["".join(f"<th>{escape(name)}</th>" for name in header)]
    lines += ["".join(f"<td>{cell}</td>" for cell in row) for row in rows]
    return "<table>\n" + "".join(f"<tr>{line}</tr>\n" for line in lines) + "</table>\n"


def play_buttons(stretches: Iterable[Utterance]) -> dict[Utterance, str]:
    """A button for each stretch. One whose recording can no longer be read gets a note."""
    listed = list(dict.fromkeys(stretches))

    def buttons(recording: tuple[Path, list[int]]) -> dict[Utterance, str]:
        own = [listed[row] for row in recording[1]]
        try:
            cuts = cut_spans(read_blocks(recording[0]), [stretch.span for stretch in own])
            return {s: _button(s, np.concatenate(list(c))) for s, c in zip(own, cuts, strict=True)}
        except (OratureError, ValueError):
            return dict.fromkeys(own, f"<small>{escape(recording[0].name)} is missing</small>")

    found = ordered_map(buttons, rows_by_recording(listed).items())
    return {stretch: button for each in found for stretch, button in each.items()}


def _button(stretch: Utterance, samples: Samples) -> str:
    place = escape(f"{stretch.path.name} at {stretch.start:.2f} s")
    source = f"data:audio/wav;base64,{base64.b64encode(wav_bytes(samples)).decode()}"
    audio = f'<audio preload="none" src="{source}"></audio>'
    return f'<button title="{place}" aria-label="Play {place}">▶{audio}</button>'
