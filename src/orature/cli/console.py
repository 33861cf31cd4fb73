"""Progress and messages, on standard error."""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from orature.progress import Progress

if TYPE_CHECKING:
    from orature.batch.run import Results

_BAR_WIDTH = 24
# Control characters in a user's text or file names must not drive the terminal.
_HARMLESS = {code: "\ufffd" for code in (*range(32), *range(127, 160)) if chr(code) not in "\n\t"}


def say(text: str, *, error: bool = False) -> None:
    print(text.translate(_HARMLESS), file=sys.stderr if error else sys.stdout, flush=True)


def finish(problems: Sequence[str]) -> None:
    """List what went wrong, last of all, and make the exit status say so."""
    if problems:
        count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
        say("\n  ".join([f"{count}:", *problems]), error=True)
        raise typer.Exit(1)


def conclude(results: "Results", output: Path) -> None:
    if results.transcripts:
        count = sum(len(s.words) for transcript in results.transcripts for s in transcript.segments)
        kind, segments = (
            results.transcripts[0].kind,
            sum(len(t.segments) for t in results.transcripts),
        )
        found = f"{kind.words}s: {count}" if kind.words else f"{kind.segments}s: {segments}"
        say(f"Wrote {output}. Recordings: {len(results.transcripts)}; {found}.", error=True)
    finish(results.problems)


def _clock(seconds: float) -> str:
    return f"{round(seconds) // 60}:{round(seconds) % 60:02}"


class ConsoleProgress(Progress):
    """A bar on a terminal; in a log, a line every few seconds."""

    def __init__(self) -> None:
        self._live = sys.stderr.isatty()
        self._stage, self._line_open = "", False
        self._began = self._shown = self._first_fraction = self._fraction = 0.0

    def update(self, stage: str, fraction: float) -> None:
        now = time.monotonic()
        if stage != self._stage or fraction < self._fraction:
            self.close_line()
            self._stage, self._began, self._first_fraction, self._shown = stage, now, fraction, now
        self._fraction = fraction
        if fraction < 1 and now - self._shown < (0.2 if self._live else 10):
            return
        self._shown, elapsed = now, now - self._began
        left = elapsed * (1 - fraction) / max(fraction - self._first_fraction, 1e-9)
        timing = f"{_clock(left)} left" if self._first_fraction < fraction < 1 else _clock(elapsed)
        if self._live:
            bar = ("#" * int(fraction * _BAR_WIDTH)).ljust(_BAR_WIDTH, ".")
            print(f"\r{stage:<26} {bar} {fraction:4.0%} {timing:<12}", end="", file=sys.stderr)
            self._line_open = True
        else:
            say(f"{stage}: {fraction:.0%}, {timing}", error=True)
        if fraction >= 1:
            self.close_line()

    def note(self, message: str) -> None:
        self.close_line()
        say(message, error=True)

    def close_line(self) -> None:
        if self._line_open:
            print(file=sys.stderr)
        self._line_open = False
