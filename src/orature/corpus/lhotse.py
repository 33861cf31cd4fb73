"""Read Lhotse manifests: supervisions with their recordings, or cuts."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import regex

from orature.corpus.kaldi import decoded_by
from orature.corpus.media import found_near
from orature.corpus.records import Corpus, Utterance
from orature.corpus.table import checked_span
from orature.errors import OratureError
from orature.files import read_text

_NAME = regex.compile(
    r"(?i)(?:^|.*[._-])(cuts|supervisions|recordings)(?:[._-].*)?\.jsonl?(?:\.gz)?"
)
_FIRST_LINE = regex.compile(r'"(supervisions|recording_id|sources)"\s*:')

Record = dict[str, Any]


def kind_of(path: Path) -> str:
    """`cuts`, `supervisions`, `recordings`, or nothing for a file that is no such manifest."""
    named = _NAME.fullmatch(path.name)
    return named[1].lower() if named and _FIRST_LINE.search(read_text(path)[:5000]) else ""


def read_lhotse(path: Path, kind: str) -> Corpus:
    corpus = Corpus(files=[path.resolve()])
    channels: dict[Path, set[str]] = {}
    for number, (recording, offset, supervision) in enumerate(_supervised(path, kind), 1):
        source = f"{path}, entry {number}"
        try:
            start = offset + supervision.get("start", 0)
            end = round(start + supervision["duration"], 6) if supervision else ""
            span = checked_span(str(max(round(start, 6), 0)), str(end))
            text, speaker = (str(supervision.get(key) or "") for key in ("text", "speaker"))
            media = _file_of(recording, supervision.get("channel", 0), path)
            channels.setdefault(media, set()).add(str(supervision.get("channel", 0)))
            corpus.utterances.append(
                Utterance(media, *span, " ".join(text.split()), speaker, source=source)
            )
        except (LookupError, TypeError, AttributeError):
            corpus.problems.append(f"{source}: lacks its times or its recording. Mend it.")
        except ValueError as error:
            corpus.problems.append(f"{source}: {error}.")
    shared = {media for media, own in channels.items() if len(own) > 1}
    corpus.problems += [
        f"{m}: has speech on separate channels. Save each as a file." for m in shared
    ]
    corpus.utterances = [u for u in corpus.utterances if u.path not in shared]
    return corpus


def _supervised(path: Path, kind: str) -> Iterator[tuple[Record, float, Record]]:
    records = _records(path)
    if kind == "recordings":
        yield from ((recording, 0.0, {}) for recording in records)
    elif kind == "cuts":
        for cut in records:
            supervisions = cut.get("supervisions") or [{"duration": cut.get("duration")}]
            yield from (
                (cut.get("recording", {}), cut.get("start", 0), each) for each in supervisions
            )
    else:
        beside = path.with_name(regex.sub("(?ir)supervisions", "recordings", path.name, count=1))
        by_id = {str(recording.get("id")): recording for recording in _records(beside)}
        yield from ((by_id.get(str(each.get("recording_id")), {}), 0.0, each) for each in records)


def _records(path: Path) -> list[Record]:
    text = read_text(path).strip()
    try:
        lines = (line for line in text.split("\n") if line.strip())
        return [
            dict(each) for each in (json.loads(text) if text[:1] == "[" else map(json.loads, lines))
        ]
    except (ValueError, TypeError, RecursionError) as error:
        raise OratureError(f"{path}: not a sound Lhotse manifest. Write it again.") from error


def _file_of(recording: Record, channel: object, manifest: Path) -> Path:
    sources = recording["sources"]
    source = next((each for each in sources if channel in each.get("channels", ())), sources[0])
    name = {"file": source["source"], "command": decoded_by(source["source"])}.get(source["type"])
    if not name or recording.get("transforms"):
        raise ValueError("its audio is a command, an address or transformed. Save it as a file")
    return found_near(manifest.parent, name)
