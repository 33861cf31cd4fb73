"""Reading users' text files, and writing without loss."""

import gzip
import hashlib
import os
import shutil
import uuid
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import webencodings

from orature.errors import OratureError

PathLike = str | os.PathLike[str]

MAX_TEXT_MEGABYTES = 200


def read_bytes(path: Path) -> bytes:
    """The content of a transcript, table or other text file of a size that Orature accepts."""
    limit = MAX_TEXT_MEGABYTES * 10**6
    try:
        with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
            too_large = path.stat().st_size > limit or len(content := file.read(limit + 1)) > limit
    except (OSError, EOFError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise OratureError(f"{path}: cannot be read ({cause}). Check the name.") from error
    if too_large:
        raise OratureError(f"{path}: over the limit of {MAX_TEXT_MEGABYTES} MB. Split the file.")
    return content


def read_text(path: Path) -> str:
    """A UTF-8 or marked UTF-16 file, with plain line ends. Other encodings cannot be told apart."""
    not_unicode = OratureError(f"{path}: the encoding is not UTF-8. Save the file again as UTF-8.")
    try:
        text: str = webencodings.decode(read_bytes(path), "utf-8", errors="strict")[0]
    except UnicodeDecodeError as error:
        raise not_unicode from error
    if "\0" in text:
        raise not_unicode
    return text.replace("\r\n", "\n").replace("\r", "\n")


def content_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def identity(path: Path) -> str:
    """It changes whenever the file does, and costs no reading. A missing file has none."""
    try:
        status = os.stat(path)
    except OSError:
        return ""
    return f"{str(path)!a} {status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino}"


def refuse_existing(path: Path, force: bool) -> None:
    """Stop before the work starts if its result would replace something."""
    if path.exists() and not force:
        raise OratureError(f"{path}: already exists. Choose another name, or add --force.")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a name to write a file or folder under; it becomes `path` only once complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft, retired = (path.with_name(f".orature-{uuid.uuid4().hex}") for _ in range(2))
    try:
        yield draft
        if draft.is_dir() and path.is_dir():
            path.rename(retired)
        draft.replace(path)
    finally:
        if retired.exists() and not path.exists():
            retired.rename(path)
        for leftover in (draft, retired):
            if leftover.is_dir():
                shutil.rmtree(leftover)
            leftover.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    """Write UTF-8 text atomically."""
    with atomic(path) as draft:
        draft.write_bytes(text.encode())
