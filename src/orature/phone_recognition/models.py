"""The phone models that ship with Orature, or a set that the recipe made for another encoder."""

import shutil
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from orature.acoustic.head import Head
from orature.encoder.encoder import Encoder
from orature.errors import OratureError
from orature.files import PathLike, content_digest
from orature.model_folders import checked_manifest
from orature.progress import QUIET, Progress

SHIPPED = Path(__file__).with_name("data")
MANIFEST = "phones.json"
FORMAT_VERSION = 1

_RECIPE = "recipes/phone_models"


@dataclass(frozen=True)
class Recogniser:
    head: Head
    units: list[str]
    """The blank, the word boundary, and then the phones."""


class PhoneModels:
    def __init__(self, folder: PathLike | None = None) -> None:
        self.folder = Path(folder or SHIPPED)
        with checked_manifest(self.folder, MANIFEST, FORMAT_VERSION, _RECIPE) as manifest:
            self.units: dict[str, list[str]] = manifest["units"]
            self._networks = list(manifest["files"])
            self._encoder_name: str = manifest["encoder"]["name"]
            self._response = [*map(float, manifest["encoder_response"])]

    def copy_to(self, folder: Path) -> None:
        """Enough to hear with, though not to train further."""
        for name in (MANIFEST, *self._networks):
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(self.folder / name, folder / name)

    @cached_property
    def fingerprint(self) -> str:
        """The manifest holds a digest of every network."""
        return content_digest(self.folder / MANIFEST)

    def recogniser(self, name: str) -> Recogniser:
        return Recogniser(Head(self.folder / name), self.units[name])

    def fit(self, encoder: Encoder) -> bool:
        return encoder.responds_as(self._response)

    def encoder(self, name: PathLike | None = None, progress: Progress = QUIET) -> Encoder:
        """The encoder that these models were trained on, perhaps from a folder."""
        encoder = Encoder.named(str(name or self._encoder_name), progress)
        if not self.fit(encoder):
            raise OratureError(
                f"{name or self._encoder_name}: there are no phone weights for this encoder, only "
                f"for {self._encoder_name}. Leave out --encoder, or train weights with the recipe "
                f"in Orature's source ({_RECIPE}) and give them to --phone-models."
            )
        return encoder
