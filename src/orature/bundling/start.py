"""A bundle's launcher runs this: install Orature if need be, and open the workbench.

It runs before Orature is installed, so it uses only Python's own library.
"""

import json
import os
import subprocess
import sys
import venv
from pathlib import Path

_ADOPT = "import sys; from orature.encoder.encoder import Encoder; Encoder.adopt(sys.argv[1])"


def _installed(bundle: Path) -> Path:
    """The Python that has Orature."""
    facts = json.loads((bundle / "bundle.json").read_bytes())
    home = Path.home() / f"orature-{facts['version']}"
    python = home / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
    done = home / f"complete-{facts['made']}"
    if not done.exists():
        print(f"Installing Orature in {home}. This takes a few minutes, once.", flush=True)
        venv.create(home, with_pip=True)
        offline = [
            "--isolated",
            "install",
            "--no-index",
            "--force-reinstall",
            "--find-links",
            str(bundle / "wheels"),
        ]
        subprocess.run([str(python), "-I", "-m", "pip", *offline, "orature"], check=True)
        done.touch()
    subprocess.run([str(python), "-I", "-c", _ADOPT, str(bundle / "encoder")], check=True)
    return python


def _chosen_folder() -> str:
    try:
        from tkinter import filedialog

        return filedialog.askdirectory(title="Your folder of recordings") or ""
    except Exception:  # Python may lack Tk, and Tk may lack a screen.
        return input("Type the path of your folder of recordings: ").strip(" \"'")


def main() -> int:
    try:
        python = _installed(Path(__file__).resolve().parent)
    except (OSError, subprocess.CalledProcessError) as error:
        sys.exit(f"Orature could not be installed ({error}). Check that the disk has 3 GB free.")
    arguments = sys.argv[1:] or [_chosen_folder()]
    return (
        subprocess.call([str(python), "-I", "-m", "orature", "serve", *arguments])
        if arguments[0]
        else 0
    )


if __name__ == "__main__":
    sys.exit(main())
