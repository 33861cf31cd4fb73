import os
import shutil
import socket
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler

import pytest
from making import STORY, Eaf
from playwright.sync_api import expect
from starlette.requests import HTTPConnection

from orature.web.guard import Guard


def test_it_listens_on_loopback_with_a_new_token_each_time(serve, server):
    assert server.url.startswith("http://127.0.0.1:") and len(server.token) >= 32
    # If it listened on every address, this one could not be taken.
    socket.create_server(("127.0.0.2", server.port)).close()
    assert serve(server.folder).token != server.token


def test_nothing_opens_without_the_token(server, browser):
    tab = browser.new_page()
    for address in (
        "",
        "?token=wrong",
        "?token=é",
        "api/folder",
        f"api/sound?recording={STORY.name}&start=0&end=1",
    ):
        assert tab.goto(f"http://127.0.0.1:{server.port}/{address}").status == 403
        assert "story" not in tab.content()


def test_the_ticket_that_opens_the_browser_works_once():
    guard = Guard(None, 8000)
    scope = {
        "type": "http",
        "method": "GET",
        "path": "/",
        "headers": [(b"host", b"localhost:8000")],
    }
    request = HTTPConnection(scope | {"query_string": f"token={guard.ticket}".encode()})
    assert guard._answer(request).headers["location"] == f"/?token={guard.token}"
    assert guard._answer(request).status_code == 403


def test_another_host_or_origin_is_refused_even_with_the_token(server, browser, tmp_path):
    tab = browser.new_page()
    assert tab.goto(server.url.replace("127.0.0.1", "other.localhost")).status == 403
    assert server.ask("/api/folder", headers={"Origin": "null"})[0] == 403
    other = HTTPServer(
        ("127.0.0.1", 0), lambda *given: SimpleHTTPRequestHandler(*given, directory=tmp_path)
    )
    threading.Thread(target=other.serve_forever, daemon=True).start()
    tab.goto(f"http://127.0.0.1:{other.server_port}/")
    address = f"http://127.0.0.1:{server.port}/api/jobs?task=train&token={server.token}"
    tab.evaluate(
        "address => fetch(address, {method: 'POST', mode: 'no-cors', body: '{}'}).catch(() => {})",
        address,
    )
    other.shutdown()
    other.server_close()
    assert (
        server.ask(
            "/api/jobs",
            "POST",
            {},
            {"Origin": f"http://127.0.0.1:{other.server_port}"},
            task="train",
        )[0]
        == 403
    )
    assert server.json("jobs") == []


def test_nothing_outside_the_folder_is_served(server, visit, tmp_path):
    secret = shutil.copy(STORY, tmp_path / "secret.opus")
    (server.folder / "link.opus").symlink_to(secret)
    (server.folder / "up").symlink_to(tmp_path)
    (server.folder / "list.wav").write_text("ffconcat version 1.0\nfile link.opus\n")
    (server.folder / "story-10.eaf").symlink_to(
        Eaf("").tier("text", (0, 900, "secret words")).write(tmp_path / "s.eaf")
    )
    Eaf(f'<MEDIA_DESCRIPTOR MEDIA_URL="{secret.as_uri()}"/>').tier("text", (0, 900, "x")).write(
        server.folder / "far.eaf"
    )
    listing = server.settled()
    assert len(listing["recordings"]) == 11 and "secret words" not in str(listing)
    assert server.json("entries", recording=STORY.name) == []
    for name in (
        "../secret.opus",
        str(secret),
        "link.opus",
        "up/secret.opus",
        ".orature/workbench.sqlite",
        "story-1.eaf",
        "a\0.wav",
        "list.wav",
    ):
        assert server.ask("/api/sound", recording=name, start=0, end=1)[0] in (400, 404)
    assert server.ask("/static/../api.py")[0] == server.ask("/static/%2e%2e/api.py")[0] == 404
    assert server.ask("/api/files", "PUT", b"x", name="../new.wav")[0] == 400
    assert server.run("search", recording="../secret.opus")["error"].endswith("not in the folder.")
    expect(visit(server, "editor?recording=../secret.opus").locator("main")).to_contain_text(
        "not in the folder"
    )


@pytest.mark.skipif(os.name == "nt", reason="Windows has no such file names")
def test_names_and_transcripts_are_shown_as_text(serve, visit, tmp_path):
    markup = "<img src=x id=made>&amp;#?"
    shutil.copy(STORY, tmp_path / f"{markup}.opus")
    Eaf("").tier("text", (0, 900, markup), who="&lt;img id=made>").write(tmp_path / f"{markup}.eaf")
    (server := serve(tmp_path)).settled()
    tab = visit(server)
    expect(tab.get_by_text("<img id=made>")).to_be_visible()
    tab.get_by_role("link", name=markup).click()
    expect(tab.locator(".utterance")).to_contain_text(markup)
    assert tab.locator("#made").count() == 0
    tab.get_by_role("link", name="Topics").click()
    expect(tab.get_by_label(f"Topic of {markup}.opus")).to_be_visible()
    assert tab.locator("#made").count() == 0
