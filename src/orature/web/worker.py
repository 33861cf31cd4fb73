"""The process of one job. It reads the job as a line of JSON, and reports in such lines."""

import json
import os
import sys
import threading
import time
from typing import TextIO

from orature.errors import OratureError
from orature.progress import Progress
from orature.web.bench import Bench
from orature.web.tasks import run


class _Reporter(Progress):
    wants_curves = True

    def __init__(self, pipe: TextIO) -> None:
        self._pipe, self._stage, self._reported = pipe, "", 0.0
        self.curves: dict[str, list[float]] = {}

    def send(self, **message: object) -> None:
        print(json.dumps(message), file=self._pipe, flush=True)

    def update(self, stage: str, fraction: float) -> None:
        if stage != self._stage or time.monotonic() - self._reported > 0.25:
            self._stage, self._reported = stage, time.monotonic()
            self.send(stage=stage, fraction=fraction)

    def note(self, message: str) -> None:
        self.send(note=message)

    def measure(self, curve: str, value: float) -> None:
        self.curves.setdefault(curve, []).append(value)
        self.send(curve=curve, value=value)


def _end_with_the_server(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


def main() -> None:
    if hasattr(os, "nice"):
        os.nice(10)
    # Whatever a library prints goes to the terminal, and not among the reports.
    reporter = _Reporter(os.fdopen(os.dup(1), "w"))
    os.dup2(2, 1)
    root, task, options = json.loads(sys.stdin.readline())
    # On Windows, a library cannot be loaded while a thread waits on standard input itself.
    pipe = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    threading.Thread(target=_end_with_the_server, args=[pipe], daemon=True).start()
    try:
        bench = Bench(root, reporter)
        result = run(bench, task, options)
        if reporter.curves:
            with bench.store.writing() as tables:
                tables.set(f"curves {options['name']}", reporter.curves)
        reporter.send(result=result, state="done")
    except (OratureError, OSError) as error:
        reporter.send(error=str(error), state="failed")


if __name__ == "__main__":
    main()
