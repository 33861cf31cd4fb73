"""Make a folder from which Orature installs and starts with no network."""

import json
import shutil
import sys
import time
from importlib.metadata import version
from pathlib import Path

import regex

from orature.bundling.wheels import PLATFORMS, gather_wheels
from orature.encoder.encoder import Encoder
from orature.errors import OratureError
from orature.files import PathLike, atomic
from orature.progress import QUIET, Progress

_SHELL = '#!/bin/sh\nexec python{python} "$(dirname "$0")/start.py" "$@"\n'
_LAUNCHERS = {
    "windows": (
        "Orature.bat",
        '@echo off\r\npy -{python} "%~dp0start.py" %*\r\nif errorlevel 1 pause\r\n',
    ),
    "macos": ("Orature.command", _SHELL),
    "linux": ("orature.sh", _SHELL),
}
_README = """Orature {version}, for {platform}

1. Install Python {python}. Its installer, from python.org, can travel on the same stick.
   Windows also needs Microsoft's Visual C++ Redistributable (vc_redist.x64.exe), if it lacks it.
2. Double-click {launcher}. The first time, it installs Orature in your home folder.
3. Choose your folder of recordings. The workbench opens in your browser.

No network is needed. To go on without the stick, copy this folder to the computer.
"""


def bundle(
    output: PathLike,
    *,
    platform: str | None = None,
    python: str | None = None,
    progress: Progress = QUIET,
) -> Path:
    """Write the folder `output`: every wheel, the encoder, and a launcher, which is returned.

    `platform` (windows, macos or linux) and `python` (such as 3.12) are by default this computer's.
    """
    here = {"win32": "windows", "darwin": "macos"}.get(sys.platform, "linux")
    platform, folder = (platform or here).lower(), Path(output).absolute()
    python = python or "{}.{}".format(*sys.version_info)
    if platform not in PLATFORMS or not regex.fullmatch(r"3\.(1[1-9]|[2-9]\d)", python):
        raise OratureError(f"Give --platform {' or '.join(PLATFORMS)}, and --python 3.11 or later.")
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise OratureError(f"{output}: already exists. Name a new folder.")
    launcher, script = _LAUNCHERS[platform]
    facts = {
        "version": version("orature"),
        "platform": platform,
        "python": python,
        "made": str(int(time.time())),
    }
    with atomic(folder) as draft:
        gather_wheels(draft / "wheels", platform, python, progress)
        (draft / "encoder").mkdir()
        Encoder.named(progress=progress).copy_to(draft / "encoder")
        shutil.copyfile(Path(__file__).with_name("start.py"), draft / "start.py")
        (draft / "bundle.json").write_text(json.dumps(facts), "utf-8")
        (draft / "README.txt").write_text(_README.format(launcher=launcher, **facts), "utf-8")
        (draft / launcher).write_bytes(script.format(python=python).encode())
        (draft / launcher).chmod(0o755)
    return folder / launcher
