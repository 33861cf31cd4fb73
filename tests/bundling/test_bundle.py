"""`.ci/run` makes real bundles. These tests need no network."""

import subprocess
import sys

import pytest
from making import STORY

import orature
from orature.encoder.encoder import Encoder


@pytest.fixture
def asked(monkeypatch):
    pins = []
    monkeypatch.setattr("orature.bundling.wheels._download", lambda new, *_: pins.extend(new))
    return pins


def test_its_own_wheel_installs_and_its_encoder_is_adopted(asked, encoder, tmp_path, monkeypatch):
    launcher = orature.bundle(tmp_path / "stick", platform="Windows", python="3.12")
    assert launcher.read_bytes().splitlines()[1].startswith(b'py -3.12 "%~dp0start.py"')
    assert any(pin.startswith("torch==") and "+" not in pin for pin in asked)
    assert not any(pin.startswith(("pytest", "dask")) for pin in asked)
    (wheel,) = (tmp_path / "stick" / "wheels").iterdir()
    options = "--no-index", "--no-deps", "--target", tmp_path / "site"
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *options, wheel], check=True)
    assert (tmp_path / "site" / "orature" / "web" / "static" / "app.js").is_file()

    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("orature.encoder.fetch.fetch", None)
    Encoder.adopt(str(tmp_path / "stick" / "encoder"))
    assert orature.phones(STORY).transcripts[0].text


def test_it_replaces_nothing(tmp_path):
    (tmp_path / "mine.txt").touch()
    with pytest.raises(orature.OratureError, match="already exists"):
        orature.bundle(tmp_path)
