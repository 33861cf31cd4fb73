"""Share recordings out over a cluster, and say beforehand what a job will take."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from orature.audio.stream import duration
from orature.corpus.records import Seconds, Utterance, rows_by_recording
from orature.encoder.cache import cache_limit
from orature.encoder.frames import PACKED_BYTES_PER_SECOND
from orature.errors import OratureError
from orature.parallel import core_count
from orature.progress import Progress

Outcome = TypeVar("Outcome")

# Short clips travel together, since the scheduler takes milliseconds over each task.
_BYTES_PER_TASK = 300_000
_SAMPLED_FILES = 20
_WORTH_ANNOUNCING: Seconds = 10 * 60
# In multiples of real time, on one core of a laptop. More than four cores add little.
_LISTENING_SPEED, _USEFUL_CORES = 35, 4


def spread(
    job: Callable[[Sequence[Utterance]], Iterable[Outcome]],
    utterances: Sequence[Utterance],
    cluster: str | None,
    progress: Progress,
) -> Iterator[tuple[Sequence[int], Outcome | str]]:
    """Each outcome of the job, with the rows of the utterances that it was given."""
    if not (cluster and utterances):
        yield from ((range(len(utterances)), outcome) for outcome in job(utterances))
        return
    from orature.cluster import cluster_map  # Dask is optional.

    tasks: list[list[int]] = []
    size = _BYTES_PER_TASK
    for path, rows in rows_by_recording(utterances).items():
        if size >= _BYTES_PER_TASK:
            tasks.append([])
            size = 0
        tasks[-1] = sorted(tasks[-1] + rows)
        size += _size(path)
    parts = ([utterances[row] for row in rows] for rows in tasks)
    results = cluster_map(cluster, lambda part: list(job(part)), parts, progress)
    for done, (outcomes, rows) in enumerate(zip(results, tasks, strict=True), 1):
        if outcomes is None:
            paths = dict.fromkeys(utterances[row].path for row in rows)
            yield from (
                (rows, f"{path}: workers died on it. Give them more memory.") for path in paths
            )
        yield from ((rows, outcome) for outcome in outcomes or ())
        progress.update("On the cluster", done / len(tasks))


def audio_seconds(utterances: Sequence[Utterance]) -> Seconds:
    """Whole recordings are reckoned by their sizes, from a sample of them."""
    whole = list(dict.fromkeys(u.path for u in utterances if u.end is None))
    seconds, size = 0.0, 1
    for path in whole[:: len(whole) // _SAMPLED_FILES + 1]:
        with suppress(OratureError):
            seconds, size = seconds + duration(path), size + _size(path)
    spans = sum(u.end - u.start for u in utterances if u.end is not None)
    return spans + seconds / size * sum(map(_size, whole))


def announce(
    progress: Progress,
    seconds: Seconds,
    jobs: int | None,
    more_time: Seconds = 0,
    more_bytes: float = 0,
) -> None:
    """For listening to `seconds` of audio, and whatever `more` the job needs."""
    if seconds < _WORTH_ANNOUNCING:
        return
    time = seconds / _LISTENING_SPEED / min(core_count(jobs), _USEFUL_CORES) + more_time
    space = min(seconds * PACKED_BYTES_PER_SECOND, cache_limit()) + more_bytes
    progress.note(
        f"For {_spoken(seconds)} of audio, allow about {_spoken(time)} on a laptop, and "
        f"{max(space / 1e9, 0.1):.1f} GB of disk. What is cached already goes faster."
    )


def _spoken(seconds: Seconds) -> str:
    minutes = max(round(seconds / 60), 1)
    return (
        f"{seconds / 3600:.1f} hours" if minutes > 90 else f"{minutes} minute{'s' * (minutes > 1)}"
    )


def _size(path: Path) -> int:
    return os.path.getsize(path) if os.path.isfile(path) else 0
