"""Start the workbench."""

import shutil
import socket
import time
import webbrowser
from collections.abc import Callable
from threading import Thread

import uvicorn

from orature.errors import OratureError
from orature.files import PathLike
from orature.web.api import build
from orature.web.folder import Folder
from orature.web.guard import Guard
from orature.web.jobs import Jobs
from orature.web.records import MACHINE
from orature.web.store import Store

_STALE_SECONDS = 3 * 24 * 3600


def _announce(address: str) -> None:
    print(address, flush=True)


def serve(
    folder: PathLike,
    *,
    port: int = 0,
    browser: bool = True,
    ready: Callable[[str], None] = _announce,
) -> None:
    """Run the workbench on a folder of recordings, until it is interrupted.

    It listens on this computer alone, by default on a free port. `ready` is given its address.
    """
    served = Folder(folder)
    store, jobs = Store(served.own), Jobs(served.root)
    _tidy(served, store)
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise OratureError(f"Port {port} is in use, or not allowed. Leave out --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    port = listener.getsockname()[1]
    guard, page = Guard(build(served, store, jobs), port), f"http://127.0.0.1:{port}/?token="
    ready(page + guard.token)
    if browser:
        Thread(target=webbrowser.open, args=[page + guard.ticket], daemon=True).start()
    # A log of requests would hold the token.
    quiet = uvicorn.Config(
        guard, access_log=False, log_level="warning", ws="none", proxy_headers=False
    )
    try:
        uvicorn.Server(quiet).run([listener])
    finally:
        jobs.close()


def _tidy(folder: Folder, store: Store) -> None:
    """Drop replaced drafts, and what downloads and cancelled jobs left."""
    with store.writing() as tables:
        tables.run("DELETE FROM entries WHERE deleted AND origin = ? AND source = ''", (MACHINE,))
    for path in [*folder.own.glob("job-*"), *folder.own.glob("exports")]:
        if time.time() - path.lstat().st_mtime > _STALE_SECONDS:
            shutil.rmtree(path, ignore_errors=True)
