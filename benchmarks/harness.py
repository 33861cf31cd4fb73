"""What the benchmarks share: options, timing of whole processes, and audio files."""

import argparse
import csv
import gzip
import json
import os
import re
import subprocess
import sys
import tempfile
import time
import wave
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path

import numpy as np

from orature.audio.stream import SAMPLE_RATE, Samples, read_blocks

Clip = tuple[Path, str]

ORATURE = (sys.executable, "-m", "orature")


def options(description: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--data", type=Path, required=True, help="holds a folder for each corpus")
    work = Path(__file__).with_name("work")
    parser.add_argument("--work", type=Path, default=work, help="where models and outputs go")
    return parser


@dataclass(frozen=True)
class Cost:
    seconds: float
    megabytes: float


def measured(*command: object, cache: Path | None = None) -> Cost:
    """The time and peak memory of a whole process, by default from an empty cache. Needs Linux."""
    with tempfile.TemporaryDirectory() as empty:
        began = time.perf_counter()
        environment = os.environ | {"ORATURE_CACHE": str(cache or empty)}
        process = subprocess.Popen([*map(str, command)], env=environment, stdout=sys.stderr)
        kilobytes = 0
        # The peak that wait4 reports would include this process's own, which a child inherits.
        while process.poll() is None:
            status = Path(f"/proc/{process.pid}/status").read_text()
            kilobytes = max([kilobytes, *map(int, re.findall(r"VmHWM:\s*(\d+)", status))])
            time.sleep(0.05)
        seconds = time.perf_counter() - began
    if process.returncode:
        sys.exit(f"Failed: {command}")
    return Cost(round(seconds, 1), round(kilobytes / 1024))


def peer(name: str) -> tuple[str, Path]:
    return sys.executable, Path(__file__).with_name(f"peer_{name}.py")


def trained(data: Path, corpus: str, work: Path) -> tuple[Path, Cost]:
    """A model made with default options, and what that cost. Delete `work` to train it anew."""
    model, record = work / corpus / "model", work / corpus / "training.json"
    if not record.exists():
        dev = data / corpus / "dev.tsv"
        held_out = ("--dev", dev) if dev.exists() else ()
        cost = measured(*ORATURE, "train", data / corpus / "train.tsv", *held_out, "-o", model)
        record.write_text(json.dumps(vars(cost)))
    return model, Cost(**json.loads(record.read_text()))


def rows(table: Path) -> list[dict[str, str]]:
    with (gzip.open if table.suffix == ".gz" else open)(table, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def first_minutes(corpus: Path, minutes: float) -> tuple[list[Clip], list[Clip]]:
    """The clips of a corpus's training table up to that time, and the rest."""
    listed = rows(corpus / "train.tsv")
    count = sum(end <= 60 * minutes for end in accumulate(float(row["seconds"]) for row in listed))
    clips = [(corpus.resolve() / row["path"], row["text"]) for row in listed]
    return clips[:count], clips[count:]


def samples_of(path: Path) -> Samples:
    return np.concatenate(list(read_blocks(path)))


def write_wav(path: Path, parts: Iterable[Samples]) -> float:
    """Write 16-bit audio, and return its length in seconds."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with wave.open(str(path), "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        for part in parts:
            file.writeframes((part.clip(-1, 1) * 32767).astype("<i2").tobytes())
        return file.getnframes() / SAMPLE_RATE


def write_table(path: Path, rows: Iterable[Clip]) -> Path:
    lines = [f"{audio}\t{' '.join(text.split())}\n" for audio, text in rows]
    path.write_text("".join(["path\ttext\n", *lines]), "utf-8")
    return path


def report(**figures: object) -> None:
    print(json.dumps(figures), flush=True)
