"""Write the extension's folder into ELAN's."""

import os
import shlex
import sys
from pathlib import Path
from xml.etree.ElementTree import Element, SubElement

from orature.corpus.xml_files import xml_text
from orature.errors import OratureError
from orature.files import PathLike, atomic

_TITLES = {"transcribe": "Orature: transcription", "phones": "Orature: phones in any language"}
_OWN_FILES = {"orature.sh", "orature.bat", *(f"{task}.cmdi" for task in _TITLES)}
# ELAN has one folder for extensions, inside its own, and its place varies by version.
_WITHIN_ELAN = ("Contents/app", "Contents/Java", "lib/app", "app", "")
_SYSTEM_FOLDERS = (
    *("/Applications", "/opt"),
    *map(os.environ.get, ("ProgramFiles", "ProgramFiles(x86)", "LOCALAPPDATA")),
)


def install_in_elan(elan: PathLike | None = None) -> list[Path]:
    """Add transcription and phones to each ELAN that is found, or to the one in the folder `elan`.

    Returns the folders that were written.
    """
    homes = [Path(elan)] if elan else _usual_homes()
    found = [next(filter(Path.is_dir, _extension_folders(home)), None) for home in homes]
    if not (folders := [extensions / "orature" for extensions in found if extensions]):
        cause = f"{elan}: has no `extensions` folder" if elan else "ELAN was not found"
        raise OratureError(f"{cause}. Give ELAN's own folder: orature elan install FOLDER")
    for folder in folders:
        held = {file.name for file in folder.glob("[!.]*")}
        if folder.is_file() or not held <= _OWN_FILES:
            raise OratureError(f"{folder}: holds other things than this extension. Move them.")
        try:
            with atomic(folder) as draft:
                draft.mkdir()
                for name, content in _files().items():
                    (draft / name).write_bytes(content.encode())
        except PermissionError as error:
            raise OratureError(
                f"{folder.parent}: cannot be written to. Run this again as an administrator."
            ) from error
    return folders


def _usual_homes() -> list[Path]:
    parents = [
        *(Path(name) for name in _SYSTEM_FOLDERS if name),
        Path.home() / "Applications",
        Path.home(),
    ]
    return sorted({path for parent in parents for path in parent.glob("[Ee][Ll][Aa][Nn]*")})


def _extension_folders(home: Path) -> list[Path]:
    return [home] * (home.name == "extensions") + [
        home / part / "extensions" for part in _WITHIN_ELAN
    ]


def _files() -> dict[str, str]:
    """ELAN splits a command at spaces, so Python's path goes into a launcher."""
    command = "-P -m orature elan run"
    batch = [
        "@echo off",
        r'"%SystemRoot%\System32\chcp.com" 65001 >nul',
        f'"{sys.executable.replace("%", "%%")}" {command} %1',
    ]
    return {
        "orature.sh": f'#!/bin/sh\nexec {shlex.quote(sys.executable)} {command} "$1"\n',
        "orature.bat": "".join(f"{line}\r\n" for line in batch),
        **{f"{task}.cmdi": _description(task) for task in _TITLES},
    }


def _description(task: str) -> str:
    root = Element("CMD", CMDVersion="1.1")
    recogniser = SubElement(SubElement(root, "Components"), "RECOGNIZER")

    def add(tag: str, name: str, **attributes: str) -> None:
        SubElement(recogniser, tag, attributes).text = name

    shell, windows = f"/bin/sh orature.sh {task}", rf"cmd /c .\orature.bat {task}"
    runs = {"runLinux": shell, "runMac": shell, "runWin": windows}
    add("recognizer", f"orature-{task}", recognizerType="local", info=_TITLES[task], **runs)
    needed = {"level": "basic", "optional": "false"}
    add("input", "source", type="audio", info="Recording", **needed)
    if task == "transcribe":
        # ELAN's dialogue chooses files, and not folders.
        add(
            "input",
            "model",
            type="auxiliary",
            info="The model.json in your model's folder",
            **needed,
        )
    # ELAN loads several tiers from a `tier`, and nothing from a `multitier`.
    add("output", "tiers", type="tier", info="Result", **needed)
    return xml_text(root)
