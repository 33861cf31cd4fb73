"""Read Kaldi data folders."""

import shlex
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from orature.corpus.media import found_near
from orature.corpus.records import Corpus, Utterance
from orature.corpus.table import checked_span
from orature.errors import OratureError
from orature.files import read_text

RECORDINGS = "wav.scp"
_DECODING = ("ffmpeg -nostdin -v error -i", "-ac 1 -ar 16000 -f wav -")

Runner = Callable[[str, str], Path]
"""Makes a recording from its id and its command."""


def read_kaldi(folder: Path, need_text: bool, run: Runner | None = None) -> Corpus:
    corpus = Corpus(files=[(folder / name).resolve() for name in (RECORDINGS, "text", "segments")])
    recordings, texts, speakers, segments = (
        _entries(folder / name) if (folder / name).is_file() or needed else {}
        for name, needed in (
            (RECORDINGS, True),
            ("text", need_text),
            ("utt2spk", False),
            ("segments", False),
        )
    )
    paths: dict[str, Path] = {}
    for key, entry in recordings.items():
        command = entry.removesuffix("|").strip()
        if name := decoded_by(command) if entry.endswith("|") else entry:
            paths[key] = found_near(folder, name)
        elif run:
            try:
                paths[key] = run(key, command)
            except OratureError as error:
                corpus.problems.append(str(error))
        else:
            corpus.problems.append(
                f"{folder / RECORDINGS}: {key} is a command, which Orature does not run unasked. "
                "If you trust it, use `orature convert` with --run-commands."
            )
    for key in segments or recordings:
        source = f"{folder}, utterance {key}"
        try:
            recording, *times = segments[key].split()[:3] if segments else (key, "", "-1")
            start, end = times
            if recording not in recordings:
                raise ValueError(f"{recording} is not in {RECORDINGS}. Add it")
            span = checked_span(start, "" if end.startswith("-1") else end)
        except ValueError as error:
            corpus.problems.append(f"{source}: {error}.")
            continue
        # Kaldi names each utterance as its own speaker where speakers are not known.
        speaker = "" if speakers.get(key) == key else speakers.get(key, "")
        if recording in paths:
            text = " ".join(texts.get(key, "").split())
            corpus.utterances.append(
                Utterance(paths[recording], *span, text, speaker, source=source)
            )
    if stray := texts.keys() - (segments or recordings).keys():
        corpus.problems.append(
            f"{folder / 'text'}: {min(stray)} and {len(stray) - 1} more have no audio."
        )
    return corpus


def _entries(path: Path) -> dict[str, str]:
    entries: dict[str, str] = {}
    for key, *rest in filter(None, (line.split(None, 1) for line in read_text(path).split("\n"))):
        value = "".join(rest).strip()
        if entries.setdefault(key, value) != value:
            raise OratureError(f"{path}: has two lines for {key}. Remove one.")
    return entries


def decoding(path: Path) -> str:
    return f" {shlex.quote(path.as_posix())} ".join(_DECODING)


def decoded_by(command: str) -> str:
    """The file in a command from `decoding`, which is known without being run."""
    before, after = _DECODING
    with suppress(ValueError):
        if command.startswith(before) and command.endswith(after):
            (name,) = shlex.split(command[len(before) : -len(after)])
            return name
    return ""
