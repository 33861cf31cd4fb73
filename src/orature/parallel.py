"""The one way in which work is spread over cores."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TypeVar

from threadpoolctl import threadpool_limits

Item = TypeVar("Item")
Result = TypeVar("Result")


_ON_ONE_CORE = ContextVar("on_one_core", default=False)


@contextmanager
def on_one_core() -> Iterator[None]:
    """For a cluster's tasks, of which there is one on each core already."""
    before = _ON_ONE_CORE.set(True)
    try:
        yield
    finally:
        _ON_ONE_CORE.reset(before)


def core_count(jobs: int | None = None) -> int:
    """How many workers to run: `jobs` if given, or else one for each core that we may use."""
    if _ON_ONE_CORE.get():
        return 1
    if jobs:
        return jobs
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def ordered_map(
    work: Callable[[Item], Result], items: Iterable[Item], jobs: int | None = None
) -> Iterator[Result]:
    """Like `map`, on all cores. It reads only a little ahead, so memory stays flat on a stream.

    Threads suffice: the costly calls release the interpreter's lock, and they share one network.
    """
    if _ON_ONE_CORE.get():
        yield from map(work, items)
        return
    workers = core_count(jobs)
    with threadpool_limits(1, "blas"), ThreadPoolExecutor(workers) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(pool.submit(work, item))
            if len(running) > 4 * workers:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
