"""A real server process, and a real browser."""

import json
import os
import shutil
import subprocess
import sys
import time
from http.client import HTTPConnection
from urllib.parse import urlencode, urlsplit

import pytest
from making import STORY
from playwright.sync_api import expect, sync_playwright

PATIENCE_MS = 180_000
expect.set_options(timeout=PATIENCE_MS)


class Server:
    def __init__(self, folder, port=0):
        command = [
            sys.executable,
            "-m",
            "orature",
            "serve",
            folder,
            "--no-browser",
            f"--port={port}",
        ]
        self.folder, self.process = (
            folder,
            subprocess.Popen(command, stdout=subprocess.PIPE, text=True),
        )
        self.url = self.process.stdout.readline().strip()
        self.port, self.token = urlsplit(self.url).port, self.url.partition("token=")[2]

    def ask(self, path, method="GET", body=None, headers=(), **values):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=60)
        content = body if isinstance(body, bytes | None) else json.dumps(body)
        query = urlencode({"token": self.token} | values)
        connection.request(
            method,
            f"{path}?{query}",
            content,
            {"Content-Type": "application/json", **dict(headers)},
        )
        response = connection.getresponse()
        return response.status, response.read()

    def json(self, path, *more, **values):
        status, content = self.ask(f"/api/{path}", *more, **values)
        assert status == 200, content
        return json.loads(content)

    def settled(self):
        while (folder := self.json("folder"))["reading"]:
            time.sleep(0.05)
        return folder

    def run(self, task, **options):
        number = self.json("jobs", "POST", options, task=task)["id"]
        while (job := next(j for j in self.json("jobs") if j["id"] == number))["state"] in (
            "waiting",
            "running",
        ):
            time.sleep(0.1)
        return job

    def kill(self):
        self.process.kill()
        self.process.wait()
        self.process.stdout.close()


@pytest.fixture
def serve():
    servers = []
    yield lambda *given: servers.append(Server(*given)) or servers[-1]
    for server in servers:
        server.kill()


@pytest.fixture
def project(demo, tmp_path):
    """Nine transcribed recordings, one that is not, and a model made by a command."""
    folder = shutil.copytree(demo / "corpus", tmp_path / "project")
    shutil.copytree(demo / "model", folder / "first")
    shutil.copy(STORY, folder)
    return folder


@pytest.fixture
def server(serve, project):
    (running := serve(project)).settled()
    return running


@pytest.fixture(scope="module")
def browser():
    program = (
        os.environ.get("ORATURE_BROWSER")
        or shutil.which("chromium")
        or shutil.which("google-chrome")
    )
    if not program:
        assert not os.environ.get("CI"), "CI must install Chromium"
        pytest.skip("no Chromium is on the PATH; set ORATURE_BROWSER")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--mute-audio"])


@pytest.fixture
def visit(browser):
    """Opens a page in a new tab. A script error, or a request to anywhere else, fails the test."""
    context, faults = browser.new_context(viewport={"width": 1366, "height": 768}), []
    context.set_default_timeout(PATIENCE_MS)
    context.on("request", lambda r: r.url.startswith("http://127.0.0.1:") or faults.append(r.url))
    context.on("weberror", lambda error: faults.append(error.error.message))

    def opened(server, page=""):
        tab = context.new_page()
        tab.goto(f"{server.url}#{page}")
        return tab

    yield opened
    context.close()
    assert not [fault for fault in faults if "in the folder already" not in fault]
