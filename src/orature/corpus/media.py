"""Finding files: recordings in a folder, and the recording that belongs to a transcript."""

import os
import unicodedata
from pathlib import Path

# In order of preference, for a recording that exists in several forms.
MEDIA_SUFFIXES = (
    *(".wav", ".flac", ".aif", ".aiff", ".w64", ".bwf", ".rf64", ".wv", ".ape", ".sph", ".au"),
    *(".caf", ".opus", ".ogg", ".oga", ".m4a", ".mp3", ".mp2", ".aac", ".ac3", ".wma", ".amr"),
    *(".mka", ".mp4", ".m4v", ".mov", ".mkv", ".webm", ".avi", ".mpg", ".mpeg", ".mts", ".m2ts"),
    *(".wmv", ".ogv", ".flv", ".3gp", ".mxf", ".dv", ".vob", ".m4b", ".ts", ".aifc", ".spx"),
    *(".wave", ".weba", ".asf", ".3g2", ".3ga", ".gsm", ".voc", ".tta", ".mpga", ".qt", ".dss"),
)


def is_media(path: Path) -> bool:
    return path.suffix.lower() in MEDIA_SUFFIXES


def absolute(path: str | Path) -> Path:
    """An absolute path that keeps the names of links, since users know files by those names."""
    return Path(os.path.realpath(path) if ".." in Path(path).parts else os.path.abspath(path))


def folded(name: str) -> str:
    """A name as compared: systems and people differ on letter case and on Unicode form."""
    return unicodedata.normalize("NFC", name).strip().casefold()


def files_under(folder: Path) -> list[Path]:
    """Every file below a folder, in order, but for hidden ones such as macOS's `._*`."""
    found: list[Path] = []
    visited: set[str] = set()
    for parent, folders, names in os.walk(folder, followlinks=True):
        if (real := os.path.realpath(parent)) in visited:
            folders.clear()
            continue
        visited.add(real)
        folders[:] = sorted(name for name in folders if not name.startswith((".", "__MACOSX")))
        found += [Path(parent, name) for name in names if not name.startswith((".", "~$"))]
    return sorted(found)


def found_near(folder: Path, name: str) -> Path:
    """Toolkits write paths from where their recipe was run, which is above the data's folder."""
    places = [absolute(start / local(name)) for start in (folder, *folder.parents[:4], Path())]
    return next(filter(os.path.isfile, places), places[0])


def local(name: str) -> str:
    """A path from a file, whichever system wrote it."""
    return name.replace("\\", "/").replace("\0", "")


class MediaFinder:
    """Looks up recordings by name, listing each folder only once."""

    def __init__(self) -> None:
        self._by_stem: dict[Path, dict[str, list[Path]]] = {}

    def named(self, folder: Path, stem: str) -> list[Path]:
        """The recordings in a folder that have this name before their suffix, best first."""
        if folder not in self._by_stem:
            self._by_stem[folder] = {}
            media = filter(is_media, folder.iterdir()) if os.path.isdir(folder) else ()
            for path in sorted(media, key=lambda path: MEDIA_SUFFIXES.index(path.suffix.lower())):
                self._by_stem[folder].setdefault(folded(path.stem), []).append(path)
        return self._by_stem[folder].get(folded(stem), [])

    def beside(self, transcript: Path) -> Path:
        """The recording named like a transcript or, if there is none, where it is expected."""
        found = self.named(transcript.parent, transcript.stem)
        return found[0] if found else transcript.with_suffix(".wav")

    def stated(self, transcript: Path, name: str) -> Path:
        """The recording that a transcript names, with or without its suffix, if it is beside it."""
        file = Path(local(name))
        found = self.named(transcript.parent, file.name) or self.named(transcript.parent, file.stem)
        return found[0] if found else self.beside(transcript)

    def spelled(self, path: Path) -> Path:
        """The path, or that of a recording whose name differs only in case or Unicode form."""
        if os.path.exists(path):
            return path
        alike = self.named(path.parent, path.stem)
        return next((found for found in alike if folded(found.name) == folded(path.name)), path)
