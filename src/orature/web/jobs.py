"""Long work runs in a process of its own, so that pages stay quick and cancelling is sure."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import Any

from orature.web.folder import NotFoundError

# These wait for each other. The rest have a queue of their own.
_TRAINING = ("train", "selftrain", "mix", "train_topics")
_LOW_PRIORITY = getattr(subprocess, "BELOW_NORMAL_PRIORITY_CLASS", 0)


@dataclass
class Job:
    """`state` is waiting, running, done, failed or cancelled."""

    id: int
    task: str
    options: dict[str, Any]
    state: str = "waiting"
    stage: str = ""
    fraction: float = 0.0
    notes: list[str] = field(default_factory=list)
    curves: dict[str, list[float]] = field(default_factory=dict)
    result: Any = None
    error: str = ""


class Jobs:
    def __init__(self, root: Path) -> None:
        self._root, self._numbers = root, count(1)
        self._jobs: dict[int, Job] = {}
        self._processes: dict[int, subprocess.Popen[str]] = {}
        self._queues = {is_training: ThreadPoolExecutor(1) for is_training in (True, False)}
        self._lock = threading.Lock()

    def all(self) -> list[Job]:
        return [*self._jobs.values()]

    def get(self, number: int) -> Job:
        if number not in self._jobs:
            raise NotFoundError("That job is gone, since the workbench was started anew.")
        return self._jobs[number]

    def start(self, task: str, options: dict[str, Any]) -> Job:
        job = Job(next(self._numbers), task, options)
        self._jobs[job.id] = job
        self._queues[task in _TRAINING].submit(self._run, job)
        return job

    def cancel(self, job: Job) -> None:
        with self._lock:
            if job.state in ("waiting", "running"):
                job.state = "cancelled"
                if process := self._processes.get(job.id):
                    process.kill()

    def close(self) -> None:
        for job in self.all():
            self.cancel(job)

    def _run(self, job: Job) -> None:
        try:
            with self._lock:
                if job.state != "waiting":
                    return
                job.state, job.stage = "running", "Starting"
                # -P keeps a stray .py file in the current folder from being imported.
                process = self._processes[job.id] = subprocess.Popen(
                    [sys.executable, "-P", "-m", "orature.web.worker"],
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    encoding="ascii",
                    creationflags=_LOW_PRIORITY,
                )
            with process:
                assert process.stdin and process.stdout
                print(
                    json.dumps([str(self._root), job.task, job.options]),
                    file=process.stdin,
                    flush=True,
                )
                for line in process.stdout:
                    _take(job, json.loads(line))
        finally:
            if job.state == "running":
                job.error = "The job stopped unexpectedly, perhaps for lack of memory."
                job.state = "failed"


def _take(job: Job, message: dict[str, Any]) -> None:
    if "note" in message:
        job.notes.append(message["note"])
    elif "curve" in message:
        name = message["curve"]
        job.curves = job.curves | {name: [*job.curves.get(name, ()), message["value"]]}
    else:
        vars(job).update(message)
