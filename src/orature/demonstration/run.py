"""Train and transcribe on the small synthetic corpus that the package ships."""

import shutil
from pathlib import Path

from orature.errors import OratureError
from orature.files import PathLike
from orature.progress import QUIET, Progress
from orature.recognizer.train import train
from orature.recognizer.transcribe import transcribe
from orature.scoring.score import Score, score

CORPUS = Path(__file__).with_name("data")


def demo(folder: PathLike = "orature-demo", *, progress: Progress = QUIET) -> Score:
    """Train on ELAN files of synthetic speech, transcribe a new recording, and score the result.

    `folder` gets `corpus`, `new` (the recording and its true text), `model` and `transcripts`.
    """
    folder = Path(folder)
    if folder.is_file() or (folder.exists() and any(folder.iterdir())):
        raise OratureError(f"{folder}: already exists. Name a new folder: orature demo DIR")
    shutil.copytree(CORPUS, folder, dirs_exist_ok=True, copy_function=shutil.copyfile)
    progress.note("Training on synthetic speech in an invented language.")
    train(folder / "corpus", folder / "model", progress=progress)
    transcribe(folder / "model", folder / "new", folder / "transcripts", progress=progress)
    return score(folder / "new", folder / "transcripts")
