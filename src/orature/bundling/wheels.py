"""Gather the wheels that Orature needs on some platform."""

import base64
import hashlib
import subprocess
import sys
import zipfile
from collections.abc import Iterable, Iterator
from email.parser import HeaderParser
from importlib.metadata import PackageNotFoundError, distribution, version
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import Version

from orature.errors import OratureError
from orature.progress import Progress

_MARKERS = ("sys_platform", "platform_system", "os_name", "platform_machine")
# The tags of each platform's wheels, and the values of its markers.
PLATFORMS = {
    "windows": (["win_amd64"], ("win32", "Windows", "nt", "AMD64")),
    "macos": (["macosx_14_0_arm64"], ("darwin", "Darwin", "posix", "arm64")),
    "linux": (
        [
            *(f"manylinux_2_{minor}_x86_64" for minor in range(5, 35)),
            "manylinux2014_x86_64",
            "linux_x86_64",
        ],
        ("linux", "Linux", "posix", "x86_64"),
    ),
}


def gather_wheels(folder: Path, platform: str, python: str, progress: Progress) -> None:
    """In the versions that are installed here.

    Requirements are followed here, since pip would judge them by this computer's platform.
    """
    tags, values = PLATFORMS[platform]
    markers = dict(zip(_MARKERS, values, strict=True))
    markers |= {"python_version": python, "python_full_version": f"{python}.0"}
    folder.mkdir(parents=True, exist_ok=True)
    _write_own_wheel(folder)
    extras, fetched = {"orature": {""}}, {"orature"}
    while True:
        before = repr(extras)
        wanted = {}
        for needed in _requirements(folder.glob("*.whl"), extras, markers):
            name = canonicalize_name(needed.name)
            extras[name] = extras.get(name, {""}) | needed.extras
            wanted[name] = _pinned(needed)
        new = [pin for name, pin in wanted.items() if name not in fetched]
        if not new and repr(extras) == before:
            return
        fetched |= wanted.keys()
        if new:
            progress.note(f"Fetching {len(new)} packages for {platform}.")
            _download(
                new, folder, [*(f"--platform={tag}" for tag in tags), f"--python-version={python}"]
            )


def _requirements(
    wheels: Iterable[Path], extras: dict[str, set[str]], markers: dict[str, str]
) -> Iterator[Requirement]:
    for wheel in wheels:
        with zipfile.ZipFile(wheel) as archive:
            name = next(
                n
                for n in archive.namelist()
                if n.endswith(".dist-info/METADATA") and n.count("/") == 1
            )
            metadata = HeaderParser().parsestr(archive.read(name).decode())
        own = extras.get(canonicalize_name(metadata["Name"]), {""})
        for needed in map(Requirement, metadata.get_all("Requires-Dist", [])):
            if not needed.marker or any(
                needed.marker.evaluate(markers | {"extra": e}) for e in own
            ):
                yield needed


def _pinned(needed: Requirement) -> str:
    try:
        here = Version(version(needed.name)).public
    except PackageNotFoundError:
        here = ""
    return (
        f"{needed.name}=={here}"
        if here and here in needed.specifier
        else f"{needed.name}{needed.specifier}"
    )


def _download(pins: list[str], folder: Path, target: list[str]) -> None:
    options = [
        "--quiet",
        "--disable-pip-version-check",
        "--no-deps",
        "--only-binary=:all:",
        *target,
    ]
    command = [sys.executable, "-m", "pip", "download", *options, "--dest", str(folder), *pins]
    result = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if result.returncode:
        cause = result.stderr.strip().rpartition("\n")[2]
        raise OratureError(
            f"A package could not be fetched ({cause}). "
            "This needs pip, the network, and a --python that has wheels."
        )


def _write_own_wheel(folder: Path) -> None:
    """From the installed files, since Orature's source may not be at hand."""
    installed, package = distribution("orature"), Path(__file__).parents[1]
    stem = f"orature-{installed.version}"
    files = {
        file.relative_to(package.parent).as_posix(): file.read_bytes()
        for file in sorted(package.rglob("*"))
        if file.is_file() and "__pycache__" not in file.parts
    }
    for name in ("METADATA", "WHEEL", "entry_points.txt", "licenses/LICENSE"):
        files[f"{stem}.dist-info/{name}"] = (installed.read_text(name) or "").encode()
    record = f"{stem}.dist-info/RECORD"
    digests = (
        base64.urlsafe_b64encode(hashlib.sha256(content).digest()) for content in files.values()
    )
    lines = [
        f"{n},sha256={d.decode().rstrip('=')},{len(files[n])}"
        for n, d in zip(files, digests, strict=True)
    ]
    files[record] = "\n".join([*lines, f"{record},,\n"]).encode()
    with zipfile.ZipFile(folder / f"{stem}-py3-none-any.whl", "w", zipfile.ZIP_DEFLATED) as wheel:
        for name, content in files.items():
            wheel.writestr(name, content)
