"""Where results go: a file for each recording in a folder, or one file for all."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path

from orature.corpus.media import absolute
from orature.corpus.records import Transcript
from orature.errors import OratureError
from orature.files import PathLike, atomic, read_bytes, refuse_existing, write_text
from orature.output import elan, flextext, subtitles, tables, textgrid, toolkits
from orature.output.layout import distinct_names

Writers = Mapping[str, Callable[[Transcript, Path], str]]

_FOR_ONE: Writers = {
    "eaf": elan.elan,
    "textgrid": textgrid.textgrid,
    "flextext": flextext.flextext,
    "srt": subtitles.srt,
    "vtt": subtitles.vtt,
}
_FOR_MANY: dict[str, Callable[[Sequence[Transcript]], str]] = {
    "tsv": tables.tsv,
    "jsonl": tables.json_lines,
    "ctm": tables.ctm,
}
_FOLDERS = {"kaldi": toolkits.kaldi, "lhotse": toolkits.lhotse}
FORMATS = (*_FOR_ONE, *_FOR_MANY, *_FOLDERS)
# The formats that people work in: how to know one, and how to know that Orature wrote it.
_ANNOTATIONS = {
    "flextext": (b"<interlinear-text", b"<!--Orature-->"),
    "eaf": (b"<ANNOTATION_DOCUMENT", b'AUTHOR="Orature"|"generator">Orature<'),
    "textgrid": (b"ooTextFile", b'name = "(utterance|hit-score|topic-confidence)'),
}
_DATE = re.compile(rb' DATE="[^"]*"')
_LIKELY_MEANT_AS_FILES = ("csv", "txt", "json", "xlsx", "xml", "docx")


def _suffix(output: Path) -> str:
    return "" if output.is_dir() else output.suffix[1:].lower()


def format_of(output: PathLike, file_format: str | None) -> str:
    suffix = _suffix(Path(output))
    named = (file_format or (suffix if suffix in FORMATS else "eaf")).lower()
    return "eaf" if named == "elan" else named


def is_editable(output: PathLike, file_format: str | None) -> bool:
    """Whether results can be corrected, and read again as a corpus."""
    return is_table(output, file_format) or format_of(output, file_format) in ("eaf", "textgrid")


def is_table(output: PathLike, file_format: str | None) -> bool:
    """Whether results go into rows, and not onto a recording's time line."""
    return format_of(output, file_format) in ("tsv", "jsonl")


def is_for_many(file_format: str) -> bool:
    return file_format in _FOR_MANY


def flex_writer(writing_system: str | None) -> Writers:
    return {"flextext": partial(flextext.flextext, code=writing_system)} if writing_system else {}


class Destination:
    """Refuses at once what cannot be written, so that no work is wasted."""

    def __init__(
        self,
        output: PathLike,
        recordings: Sequence[Path],
        *,
        file_format: str | None = None,
        force: bool = False,
        inputs: Collection[Path] = (),
        writers: Writers | None = None,
    ) -> None:
        self._writers = {**_FOR_ONE, **(writers or {})}
        self._output, self._force, self._inputs = absolute(Path(output)), force, set(inputs)
        suffix, self._format = _suffix(self._output), format_of(self._output, file_format)
        self._single = suffix in FORMATS
        self._names = {} if self._single else distinct_names(recordings)
        self._held: list[Transcript] = []
        if self._format not in FORMATS or suffix in _LIKELY_MEANT_AS_FILES:
            raise OratureError(
                f"{output}: Orature cannot write that format. Use {', '.join(FORMATS)}."
            )
        if self._single and self._format != suffix:
            raise OratureError(
                f"{output}: the name contradicts --format {self._format}. Change either."
            )
        if self._single and self._format in _FOR_ONE and len(recordings) > 1:
            raise OratureError(f"{output}: this format holds one recording. Give a folder for -o.")
        if self._format in _FOLDERS:
            self._single = True
            self._check_folder()
        elif self._single:
            self._check(self._output)
        elif self._output.is_file():
            raise OratureError(f"{output}: is a file. Give a folder, or a name such as out.tsv.")
        (self._output.parent if self._single else self._output).mkdir(parents=True, exist_ok=True)

    @property
    def is_per_recording(self) -> bool:
        return not self._single

    def check(self, recording: Path) -> None:
        """Raise if this recording's result would replace something."""
        if not self._single:  # One file for all was checked at the start.
            self._check(self.file_for(recording))

    def add(self, transcript: Transcript) -> None:
        if self._format in _FOR_ONE:
            self.put(transcript.path, partial(self._writers[self._format], transcript))
        elif self._single:
            self._held.append(transcript)
        else:
            self.put(transcript.path, lambda _: _FOR_MANY[self._format]([transcript]))

    def put(self, recording: Path, content_for: Callable[[Path], str]) -> None:
        file = self.file_for(recording)
        self._write(file, content_for(file))

    def finish(self) -> None:
        if self._held and self._format in _FOLDERS:
            with atomic(self._output) as draft:
                draft.mkdir()
                for name, content in _FOLDERS[self._format](self._held).items():
                    (draft / name).write_bytes(content)
                self._check_folder()
        elif self._held:
            self._write(self._output, _FOR_MANY[self._format](self._held))

    def file_for(self, recording: Path) -> Path:
        suffix = "TextGrid" if self._format == "textgrid" else self._format
        return self._output if self._single else self._output / f"{self._names[recording]}.{suffix}"

    def _check_folder(self) -> None:
        """These files bear no sign of who wrote them, so even --force replaces none."""
        if self._output.is_file() or (self._output.is_dir() and any(self._output.iterdir())):
            raise OratureError(f"{self._output}: already exists. Name a new folder for -o.")

    def _check(self, file: Path) -> None:
        if file.resolve() in self._inputs:
            raise OratureError(f"{file}: is one of the inputs. Give another name for -o.")
        if self._format in _ANNOTATIONS and file.is_file():
            format_mark, own_mark = _ANNOTATIONS[self._format]
            content = read_bytes(file).replace(b"\0", b"")
            if format_mark in content and not re.search(own_mark, content):
                raise OratureError(
                    f"{file}: holds a person's annotations, which even --force does not replace. "
                    "Give another name for -o."
                )
        refuse_existing(file, self._force)

    def _write(self, file: Path, text: str) -> None:
        self._check(file)
        if self._format in _ANNOTATIONS and file.is_file():
            _keep_if_different(file, text)
        write_text(file, text)


def _keep_if_different(file: Path, text: str) -> None:
    """An earlier result may hold corrections by now, so it is copied aside."""
    old = read_bytes(file)
    if _DATE.sub(b"", old) != _DATE.sub(b"", text.encode()):
        names = (file.with_name(f"{file.name}.{number}.bak") for number in count(1))
        with atomic(next(name for name in names if not name.exists())) as draft:
            draft.write_bytes(old)
