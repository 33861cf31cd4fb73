"""Spread work over a Dask cluster. It is the same work that threads do on one machine."""

import pickle
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import suppress
from importlib.metadata import version
from typing import Any

from threadpoolctl import threadpool_limits

from orature.errors import OratureError
from orature.parallel import Item, Result, on_one_core
from orature.progress import Progress

try:
    import cloudpickle
    import distributed
except ImportError as error:
    raise OratureError(
        "--cluster needs Dask. Install Orature again with its `cluster` extra."
    ) from error

_CONNECTING_SECONDS = 10
_LEAST_AHEAD, _AHEAD_PER_THREAD = 512, 8
_opening = threading.Lock()


class _Shipment(distributed.WorkerPlugin):  # type: ignore[misc]
    """The work, with its model. A plugin also reaches workers that join or restart later."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self._content, self._version = cloudpickle.dumps(work), version("orature")
        self._work: Callable[..., Any] | None = None

    def work(self) -> Callable[..., Any]:
        if (here := version("orature")) != self._version:
            raise OratureError(f"A worker has Orature {here}. Install {self._version} everywhere.")
        with _opening:
            if not self._work:
                self._work = pickle.loads(self._content)
                threadpool_limits(1, "blas")
            return self._work


def _run(name: str, item: bytes) -> object:
    shipment = distributed.get_worker().plugins[name]
    assert isinstance(shipment, _Shipment)
    with on_one_core():
        return shipment.work()(pickle.loads(item))


def cluster_map(
    address: str, work: Callable[[Item], Result], items: Iterable[Item], progress: Progress
) -> Iterator[Result | None]:
    """As `ordered_map`. An item that kills one worker after another gives `None`."""
    try:
        client: Any = distributed.Client(address, timeout=_CONNECTING_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise OratureError(
            f"{address}: no Dask scheduler answers there. Give the address that it printed."
        ) from error
    with client:
        if not (threads := sum(client.nthreads().values())):
            progress.note("The cluster has no workers yet. Waiting for some.")
        # Each run has its own name, since one that ends takes its plugin away.
        client.register_plugin(_Shipment(work), name := f"orature-{client.id}")
        running: deque[Any] = deque()
        try:
            for item in items:
                running.append(client.submit(_run, name, pickle.dumps(item), pure=False))
                if len(running) > max(_LEAST_AHEAD, _AHEAD_PER_THREAD * threads):
                    yield _result(running.popleft(), address)
            while running:
                yield _result(running.popleft(), address)
        finally:
            with suppress(OSError, CancelledError, RuntimeError):
                client.cancel(running)
                client.unregister_worker_plugin(name)


def _result(future: Any, address: str) -> Any:
    try:
        return future.result()
    except distributed.KilledWorker:
        return None
    except CancelledError as error:
        raise OratureError(
            f"{address}: the scheduler has gone. Run this again to resume."
        ) from error
