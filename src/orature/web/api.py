"""What the pages can ask for."""

import json
import mimetypes
from pathlib import Path
from typing import Annotated, Any

from fastapi import Body, FastAPI, Query, Request, Response
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles

from orature.audio.pictures import envelope, spectrogram
from orature.audio.stream import wav_bytes
from orature.corpus.media import is_media
from orature.encoder.sound import Sound
from orature.errors import OratureError
from orature.output.destination import FORMATS
from orature.web import editing, models
from orature.web.editing import Change, ConflictError
from orature.web.folder import Folder, NotFoundError
from orature.web.jobs import Jobs
from orature.web.library import Library
from orature.web.moves import remember
from orature.web.records import FILE, LABEL, PERSON, SPEECH, TIMELINE, Entry
from orature.web.store import Store, fields_of

_STATIC = Path(__file__).with_name("static")
_LONGEST_STRETCH = 600
_OVERVIEW_COLUMNS = 1200

Time = Annotated[float, Query(ge=0, le=1e7)]


def _json(content: object, status: int = 200) -> Response:
    """FastAPI's own encoder is too slow for three hours of words."""
    return Response(json.dumps(content), status, media_type="application/json")


def _entries(entries: list[Entry]) -> list[dict[str, Any]]:
    return [fields_of(entry) for entry in entries]


def build(folder: Folder, store: Store, jobs: Jobs) -> FastAPI:
    app = FastAPI(openapi_url=None)
    # Windows takes types from its registry, where this one is often wrong.
    mimetypes.add_type("text/javascript", ".js")
    app.mount("/static", StaticFiles(directory=_STATIC))

    @app.exception_handler(OSError)
    @app.exception_handler(OratureError)
    def refused(_: Request, error: Exception) -> Response:
        if isinstance(error, ConflictError):
            return _json({"error": str(error), "current": fields_of(error.current)}, 409)
        return _json(
            {"error": folder.shortened(str(error))},
            404 if isinstance(error, NotFoundError) else 400,
        )

    @app.get("/")
    def page() -> Response:
        return FileResponse(_STATIC / "index.html")

    for add in (_add_library, _add_entries):
        add(app, folder, store)
    _add_sound(app, folder)
    _add_jobs(app, folder, store, jobs)
    return app


def _add_library(app: FastAPI, folder: Folder, store: Store) -> None:
    library = Library(folder, store)

    @app.get("/api/folder")
    def contents() -> Response:
        files = folder.files()
        reading = library.refresh(files)
        with store.reading() as tables:
            survey, choice = tables.setting("survey", {}), tables.setting("choice", {})
            counted = tables.run(
                "SELECT recording, sum(origin IN (?1, ?2)), sum(origin NOT IN (?1, ?2)) "
                "FROM entries WHERE layer = ?3 AND text != '' AND NOT deleted GROUP BY recording",
                (FILE, PERSON, SPEECH),
            )
            counts = {name: own for name, *own in counted}
        seconds = survey.pop("seconds", {})
        recordings = {
            name: [seconds.get(name), *counts.get(name, (0, 0))]
            for name, file in files.items()
            if is_media(file)
        }
        others = [name for name in files if name not in recordings]
        facts = {"name": folder.root.name, "reading": reading, "choice": choice, "formats": FORMATS}
        return _json(
            survey
            | facts
            | {"recordings": [[n, *own] for n, own in recordings.items()], "files": others}
        )

    @app.post("/api/choice")
    def choose(tiers: list[str], tables: list[str]) -> None:
        with store.writing() as database:
            database.set("choice", {"tiers": tiers, "tables": tables})

    @app.put("/api/files")
    async def add(name: str, request: Request) -> None:
        with folder.new_file(name) as file:
            async for chunk in request.stream():
                file.write(chunk)

    @app.get("/api/symbols")
    def symbols() -> Response:
        with store.reading() as tables:
            return _json([*tables.setting("survey", {}).get("check", {}).get("symbols", ())])


def _add_entries(app: FastAPI, folder: Folder, store: Store) -> None:
    @app.get("/api/entries")
    def entries(recording: str) -> Response:
        folder.recording(recording)
        with store.reading() as tables:
            return _json(_entries([e for e in tables.of(recording, SPEECH) if not e.deleted]))

    @app.get("/api/queue")
    def queue() -> Response:
        with store.reading() as tables:
            queued = tables.entries("queued AND NOT deleted")
        return _json(_entries([e for e in queued if (folder.root / e.recording).is_file()]))

    @app.get("/api/topics")
    def topics() -> Response:
        with store.reading() as tables:
            return _json(
                _entries(tables.entries("layer IN (?, ?) AND NOT deleted", LABEL, TIMELINE))
            )

    @app.post("/api/edit")
    def edit(changes: list[Change]) -> Response:
        with store.writing() as tables:
            for name in {change.recording for change in changes}:
                remember(tables, name, folder.recording(name))
            number, saved = editing.edit(tables, changes)
        return _json({"edit": number, "entries": _entries(saved)})

    @app.post("/api/undo")
    def undo(edit: Annotated[int, Body(embed=True, ge=0, lt=2**63)]) -> Response:
        with store.writing() as tables:
            number, saved = editing.undo(tables, edit)
        return _json({"edit": number, "entries": _entries(saved)})

    @app.get("/api/history")
    def history(entry: Annotated[int, Query(ge=0, lt=2**63)]) -> Response:
        with store.reading() as tables:
            return _json(editing.history(tables, entry))


def _add_sound(app: FastAPI, folder: Folder) -> None:
    def stretch(recording: str, start: float, end: float) -> Any:
        if not 0 < end - start <= _LONGEST_STRETCH:
            raise OratureError(
                f"A stretch must last more than 0 s, and {_LONGEST_STRETCH} s at most."
            )
        return Sound(folder.recording(recording)).samples(start, end)

    @app.get("/api/outline")
    def outline(recording: str) -> Response:
        sound = Sound(folder.recording(recording))
        return _json(
            {"seconds": sound.seconds, "peaks": envelope(sound.peaks, _OVERVIEW_COLUMNS).tolist()}
        )

    @app.get("/api/picture")
    def picture(
        recording: str, start: Time, end: Time, columns: Annotated[int, Query(ge=1, le=4000)]
    ) -> Response:
        """A row of bytes for the waveform, and then the spectrogram's."""
        samples = stretch(recording, start, end)
        return Response(
            envelope(samples, columns).tobytes() + spectrogram(samples, columns).tobytes()
        )

    @app.get("/api/sound")
    def sound(recording: str, start: Time, end: Time) -> Response:
        return Response(wav_bytes(stretch(recording, start, end)), media_type="audio/wav")


def _add_jobs(app: FastAPI, folder: Folder, store: Store, jobs: Jobs) -> None:
    @app.get("/api/models")
    def listed() -> Response:
        with store.reading() as tables:
            found = models.listed(folder)
            return _json([m | {"curves": tables.setting(f"curves {m['name']}", {})} for m in found])

    @app.get("/api/jobs")
    def every() -> Response:
        return _json([*map(vars, jobs.all()[-30:])])

    @app.post("/api/jobs")
    def start(task: str, options: dict[str, Any]) -> Response:
        return _json(vars(jobs.start(task, options)))

    @app.post("/api/cancel")
    def cancel(job: int) -> None:
        jobs.cancel(jobs.get(job))

    @app.get("/api/download")
    def download(job: int) -> Response:
        if (done := jobs.get(job)).task != "export" or done.state != "done":
            raise NotFoundError("That job made no file.")
        return FileResponse(
            folder.own / "exports" / done.result["key"], filename=done.result["name"]
        )
