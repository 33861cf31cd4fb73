"""The models in the folder: those that the workbench made, and those that commands did."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Any

import regex

from orature.errors import OratureError
from orature.files import read_bytes
from orature.model_folders import RECOGNISER_MANIFEST, TOPICS_MANIFEST
from orature.web.folder import Folder, NotFoundError

_KINDS = {RECOGNISER_MANIFEST: "recogniser", TOPICS_MANIFEST: "topics"}
_NAME = regex.compile(r"[\p{L}\p{N}][\p{L}\p{M}\p{N} _-]{0,59}(?<! )")
_FIGURES = ("hours", "dev_cer", "dev_wer", "answers", "accuracy")


def listed(folder: Folder) -> list[dict[str, Any]]:
    """Newest first."""
    models = []
    for name, manifest in _manifests(folder).items():
        with suppress(OratureError, ValueError, LookupError, TypeError, RecursionError):
            training = json.loads(read_bytes(manifest))["training"]
            figures = {key: float(training[key]) for key in _FIGURES if key in training}
            facts = {"kind": _KINDS[manifest.name], "made": manifest.stat().st_mtime}
            models.append({"name": name, "path": str(manifest.parent), **facts, **figures})
    return sorted(models, key=lambda model: -model["made"])


def existing(folder: Folder, name: str) -> Path:
    if not (manifest := _manifests(folder).get(name)):
        raise NotFoundError(
            f"There is no model “{name}”. Train one first." if name else "Train a model first."
        )
    return manifest.parent


def new(folder: Folder, name: str) -> Path:
    if not _NAME.fullmatch(name):
        raise OratureError("A model's name is up to 60 letters, digits, spaces and hyphens.")
    if (path := folder.own / "models" / name).exists():
        raise OratureError(f"There is a model “{name}” already. Choose another name.")
    return path


def _manifests(folder: Folder) -> dict[str, Path]:
    own = (path for name in _KINDS for path in folder.own.glob(f"models/[!.]*/{name}"))
    theirs = (path for name in _KINDS for path in folder.root.glob(f"[!.]*/{name}"))
    found = {path.parent.name: path for path in own} | {f"{p.parent.name}/": p for p in theirs}
    return {name: path for name, path in found.items() if folder.holds(path)}
