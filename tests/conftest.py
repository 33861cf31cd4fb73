import os
from pathlib import Path

import pytest
from filelock import FileLock
from hypothesis import settings

import orature
from orature.encoder.encoder import Encoder

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")

# The workbench's jobs lower their own priority, and would wait behind the other process's tests.
if "PYTEST_XDIST_WORKER" in os.environ and hasattr(os, "nice"):
    os.nice(19)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ORATURE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session")
def formats():
    """Real annotation files from public corpora, which the project does not hold."""
    data = Path(os.environ.get("ORATURE_DATA", Path(__file__).parents[2] / "shared" / "data"))
    if not (data / "formats").is_dir():
        pytest.skip("the benchmark data is absent; set ORATURE_DATA to its folder")
    return data / "formats"


@pytest.fixture(scope="session")
def encoder():
    return Encoder.named()


@pytest.fixture(scope="session")
def demo(tmp_path_factory):
    """The folder that the demo leaves, with a model trained on default options. It is made once."""
    own = tmp_path_factory.getbasetemp()
    folder = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / "demo"
    with FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            orature.demo(folder)
    return folder


@pytest.fixture(scope="session")
def model(demo):
    return orature.Model.load(demo / "model")
