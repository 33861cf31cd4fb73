"""A real scheduler and real worker processes, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time

import distributed
import pytest
from making import STORY, run

import orature
from orature.cluster import cluster_map
from orature.progress import QUIET

DASK = (sys.executable, "-m", "dask")


class Cluster:
    def __init__(self, folder):
        self.folder, self.processes = folder, []
        file = folder / "scheduler.json"
        self.start(
            "scheduler", "--port=0", "--scheduler-file", file, "--dashboard-address=127.0.0.1:0"
        )
        while not (file.exists() and file.read_text().endswith("}")):
            time.sleep(0.05)
        self.address = json.loads(file.read_text())["address"]

    def start(self, *arguments):
        """With a cache of its own, as on another machine."""
        environment = os.environ | {
            "ORATURE_CACHE": str(self.folder / f"cache{len(self.processes)}")
        }
        command = [*DASK, *map(str, arguments), "--host=127.0.0.1", "--no-dashboard"]
        self.processes.append(
            subprocess.Popen(command, env=environment, cwd=self.folder, stderr=subprocess.DEVNULL)
        )
        return self.processes[-1]

    def worker(self):
        return self.start(
            "worker", self.address, "--nthreads=1", "--no-nanny", "--dashboard-address=127.0.0.1:0"
        )


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    running = Cluster(tmp_path_factory.mktemp("cluster"))
    running.worker()
    running.worker()
    yield running
    for process in running.processes:
        process.kill()
        process.wait()


@pytest.fixture(autouse=True)
def a_task_for_each_recording(monkeypatch):
    monkeypatch.setattr("orature.encoder.spreading._BYTES_PER_TASK", 1)


def test_results_equal_those_of_one_process(demo, model, cluster, tmp_path):
    corpus = orature.read_corpus(demo / "corpus").utterances[::9]
    table = tmp_path / "rows.tsv"
    rows = [f"{u.path}\t{u.start}\t{u.end}" for u in [*corpus[::2], *corpus[1::2]]]
    table.write_text("\n".join(["path\tstart\tend", *rows, "gone.wav\t0\t1", str(STORY)]), "utf-8")
    calls = {
        "words": lambda *given, **options: orature.transcribe(model, *given, **options),
        "phones": orature.phones,
        "clusters": lambda *given, **options: orature.phones(*given, units="clusters", **options),
        "topics": lambda *given, **options: orature.predict_topics(
            demo / "topics" / "model", *given, **options
        ),
        "hits": lambda *given, **options: orature.search("/tʃilita/", *given, **options),
    }
    for name, call in calls.items():
        spread = call(table, tmp_path / f"{name}-spread.tsv", cluster=cluster.address)
        shutil.rmtree(orature.encoder.cache.cache_folder() / "index", ignore_errors=True)
        alone = call(table, tmp_path / f"{name}.tsv")
        assert spread.problems == alone.problems and len(alone.problems) == 1
        assert (tmp_path / f"{name}-spread.tsv").read_bytes() == (
            tmp_path / f"{name}.tsv"
        ).read_bytes()


def test_self_training_decodes_there(demo, cluster, tmp_path):
    given = demo / "selftraining" / "seed", STORY, demo / "corpus" / "story-1.eaf"
    spread, alone = (
        orature.selftrain(
            *given, tmp_path / name, retrain="language", rounds=1, effort=0.02, cluster=address
        )
        for name, address in (("spread", cluster.address), ("alone", None))
    )
    assert spread.rounds == alone.rounds and alone.rounds[1].minutes > 0


def test_a_killed_worker_loses_nothing(demo, model, cluster):
    class Killer(orature.Progress):
        def update(self, stage, fraction):
            if victim.poll() is None:
                victim.kill()

    victim = cluster.worker()
    with distributed.Client(cluster.address) as client:
        client.wait_for_workers(3)
    spread = orature.transcribe(model, demo / "corpus", cluster=cluster.address, progress=Killer())
    assert victim.wait() and spread == orature.transcribe(model, demo / "corpus")


@pytest.mark.parametrize("output", ["out", "out.tsv"])
@pytest.mark.parametrize("spread", [True, False])
def test_a_killed_client_skips_what_is_done(demo, cluster, tmp_path, output, spread):
    script = (
        "import os, sys, orature\n"
        "from orature.batch.journal import Journal\n"
        "add, calls = Journal.add, []\n"
        "Journal.add = lambda *a: (add(*a), calls.append(1), len(calls) == 4 and os._exit(9))\n"
        "orature.transcribe(*sys.argv[1:4], cluster=(sys.argv[4:] or [None])[0])"
    )
    given, address = (
        (demo / "model", demo / "corpus", tmp_path / output),
        [cluster.address] * spread,
    )
    assert subprocess.run([sys.executable, "-c", script, *given, *address]).returncode == 9
    written = {file: file.stat().st_mtime_ns for file in tmp_path.glob("out/*")}
    again = run("transcribe", *given[:2], "-o", given[2], *["--cluster", cluster.address] * spread)
    assert again.returncode == 0 and "Resuming: 4 of 9" in again.stderr
    assert written == {file: file.stat().st_mtime_ns for file in written}
    orature.transcribe(*given[:2], tmp_path / "whole" / output)
    assert (
        orature.read_corpus(given[2]).utterances
        == orature.read_corpus(tmp_path / "whole" / output).utterances
    )
    assert "already exists" in run("transcribe", *given[:2], "-o", given[2]).stderr


def test_an_absent_scheduler_is_named(cluster, monkeypatch):
    monkeypatch.setattr("orature.cluster._CONNECTING_SECONDS", 0.3)
    for process in cluster.processes:
        process.kill()
        process.wait()
    with pytest.raises(orature.OratureError, match="no Dask scheduler answers"):
        next(cluster_map(cluster.address, abs, [1], QUIET))
