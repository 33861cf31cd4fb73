"""What every kind of model folder shares: a checked manifest, and care in replacing one."""

import json
import tempfile
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from safetensors import SafetensorError

from orature.errors import OratureError
from orature.files import content_digest, read_text, refuse_existing, write_text

RECOGNISER_MANIFEST, TOPICS_MANIFEST = "model.json", "topics.json"
DEV_FILE = "dev.jsonl"
# Format 2 adds the files of `mix`, and format 3 those of voices.
RECOGNISER_FORMAT = 3

_SIGNS_OF_DAMAGE = ValueError, LookupError, TypeError, OSError, RuntimeError, SafetensorError


@contextmanager
def checked_manifest(folder: Path, name: str, newest: int, maker: str) -> Iterator[dict[str, Any]]:
    """The manifest, once its files match their digests. A fault while reading on is damage too."""
    if not (folder / name).is_file():
        raise OratureError(f"{folder}: not a model (no {name}). Give a folder made by `{maker}`.")
    try:
        manifest = json.loads(read_text(folder / name))
        if manifest["format_version"] > newest:
            raise OratureError(
                f"{folder}: made by a newer Orature (model format {manifest['format_version']}; "
                f"this one reads up to {newest}). Upgrade Orature."
            )
        for file, digest in dict(manifest["files"]).items():
            outside = Path(file).anchor or ".." in Path(file).parts
            if outside or content_digest(folder / file) != digest:
                raise ValueError(f"{file} is not as it was saved")
        # A link is harmless only where its content is known beforehand.
        for link in filter(Path.is_symlink, folder.rglob("*")):
            vouched = link.relative_to(folder).as_posix() in (name, *manifest["files"])
            if not (vouched or link.resolve().is_relative_to(folder.resolve())):
                raise OratureError(
                    f"{link}: is a link that leaves the model. Copy the file itself."
                )
        yield manifest
    except _SIGNS_OF_DAMAGE as error:
        raise OratureError(
            f"{folder}: the model is damaged ({error}). Copy it again, or train it again."
        ) from error


def trained_speakers(folder: Path) -> list[str] | None:
    """The speakers that a recogniser was trained on. Those before format 3 do not list them."""
    with checked_manifest(folder, RECOGNISER_MANIFEST, RECOGNISER_FORMAT, "train") as manifest:
        listed = manifest["training"].get("speakers")
        return None if listed is None else [*map(str, listed)]


def write_manifest(
    folder: Path, name: str, number: int, facts: dict[str, Any], editable: Collection[str] = ()
) -> None:
    """Complete a folder, with its format's `number` and a digest of each file not `editable`."""
    files = (f for f in sorted(folder.rglob("*")) if f.is_file() and f.name not in editable)
    manifest = {
        "format_version": number,
        "orature_version": version("orature"),
        **facts,
        "files": {file.relative_to(folder).as_posix(): content_digest(file) for file in files},
    }
    write_text(folder / name, json.dumps(manifest, ensure_ascii=False, indent=1) + "\n")


def check_output(folder: Path, own_files: Sequence[str], force: bool) -> None:
    """Fail now if a model could not be written as `folder`, or would replace anything else.

    The first of `own_files` is the manifest.
    """
    held = {path.name for path in folder.iterdir()} - {".DS_Store"} if folder.is_dir() else set()
    if folder.is_file() or not held <= set(own_files) or (held and own_files[0] not in held):
        raise OratureError(
            f"{folder}: holds other things than a model of this kind, which --force does not "
            "delete. Choose another name."
        )
    if held:
        refuse_existing(folder, force)
    folder.parent.mkdir(parents=True, exist_ok=True)
    tempfile.TemporaryFile(dir=folder.parent).close()
