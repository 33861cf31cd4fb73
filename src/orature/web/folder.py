"""The folder that is served. Nothing outside it is read, and nothing in it is replaced."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

import regex

from orature.corpus.media import files_under, is_media
from orature.corpus.read import TIER_SUFFIXES, without_models
from orature.corpus.table import TABLE_SUFFIXES
from orature.errors import OratureError
from orature.files import PathLike, atomic

TEXT_SUFFIXES = (".txt", ".flextext", ".lift")
_ADDABLE = (*TIER_SUFFIXES, *TABLE_SUFFIXES, *TEXT_SUFFIXES, ".lab", ".etf")
_NOT_UNICODE = regex.compile(r"\p{Cs}")
_PLAIN_NAME = regex.compile(r'[^.\s/\\:*?"<>|\p{Cc}][^/\\:*?"<>|\p{Cc}]{0,199}')


class NotFoundError(OratureError):
    pass


class Folder:
    def __init__(self, path: PathLike) -> None:
        self.root = Path(path).resolve()
        if not self.root.is_dir():
            raise OratureError(f"{path}: no such folder. Give the folder of your recordings.")
        self.own = self.root / ".orature"
        if not self.holds(self.own):
            raise OratureError(f"{self.own}: is a link to another place. Move its files here.")

    def holds(self, path: Path) -> bool:
        return path.resolve().is_relative_to(self.root)

    def files(self) -> dict[str, Path]:
        """By name. A link that leads out of the folder is passed over."""
        inside: dict[Path, bool] = {}

        def is_inside(file: Path) -> bool:
            if (parent := file.parent) not in inside:
                inside[parent] = self.holds(parent)
            return self.holds(file) if os.path.islink(file) else inside[parent]

        files = without_models(self.root, files_under(self.root))
        named = ((self.name_of(file), file) for file in files if is_inside(file))
        # A name that is not Unicode cannot be stored, or put into an address.
        return {name: file for name, file in named if not _NOT_UNICODE.search(name)}

    def name_of(self, path: Path) -> str:
        """Empty for a path that is not below the folder."""
        prefix = os.path.join(self.root, "")
        text = str(path)
        return text[len(prefix) :].replace(os.sep, "/") if text.startswith(prefix) else ""

    def shortened(self, message: str) -> str:
        return message.replace(os.path.join(self.root, ""), "")

    def file(self, name: str) -> Path:
        """A file or a folder that the pages may name."""
        parts = name.split("/")
        path = self.root.joinpath(*parts)
        # The first test comes before any touch of the disk, which on Windows could be a network's.
        plain = not any(part.startswith(".") or not part for part in parts) and "\0" not in name
        if not (plain and self.name_of(path) == name and self.holds(path) and os.path.exists(path)):
            raise NotFoundError(f"{name}: is not in the folder.")
        return path

    def recording(self, name: str) -> Path:
        if not is_media(path := self.file(name)):
            raise NotFoundError(f"{name}: is not a recording.")
        return path

    @contextmanager
    def new_file(self, name: str) -> Iterator[BinaryIO]:
        path = self.root / name
        if not _PLAIN_NAME.fullmatch(name):
            raise OratureError(f"{name}: cannot be a file's name here. Rename it.")
        if not (is_media(path) or path.suffix.lower() in _ADDABLE):
            raise OratureError(f"{name}: is no recording, transcript, table or text.")

        def refuse_existing() -> None:
            if os.path.lexists(path):
                raise OratureError(f"{name}: is in the folder already. Rename it to add it.")

        refuse_existing()
        with atomic(path) as draft:
            with draft.open("wb") as file:
                yield file
            refuse_existing()
