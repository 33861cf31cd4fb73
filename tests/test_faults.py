"""Full disks, rival runs, no network, strangers' files, and input past the limits."""

import gzip
import io
import os
import shutil
import subprocess
import sys
import zipfile

import numpy as np
import onnx
import pytest
from making import STORY, STORY_TEXT
from onnx import helper, numpy_helper

import orature
from orature.encoder import spill
from orature.encoder.cache import DEFAULT_LIMIT_GIGABYTES, cache_folder
from orature.runtime import open_session

resource = pytest.importorskip("resource")
ORATURE = [sys.executable, "-m", "orature"]


def limited(*arguments, limit=None, seconds=120, **environment):
    return subprocess.run(
        [*ORATURE, *map(str, arguments)],
        env=os.environ | {name: str(value) for name, value in environment.items()},
        preexec_fn=limit and (lambda: resource.setrlimit(limit[0], (limit[1], limit[1]))),
        capture_output=True,
        encoding="utf-8",
        timeout=seconds,
    )


def test_a_full_disk_leaves_the_old_result_and_a_sound_cache(demo, model, tmp_path):
    (output := tmp_path / "out" / "a.jsonl").parent.mkdir()
    output.write_text("old")
    given = "transcribe", demo / "model", STORY, "-o", output, "--force"
    result = limited(*given, limit=(resource.RLIMIT_FSIZE, 2000), ORATURE_CACHE=tmp_path / "cache")
    assert result.returncode == 1 and "free space" in result.stderr
    assert [file.read_text() for file in output.parent.iterdir()] == ["old"]
    assert limited(*given, ORATURE_CACHE=tmp_path / "cache").returncode == 0
    orature.transcribe(model, STORY, tmp_path / "b.jsonl")
    assert output.read_bytes() == (tmp_path / "b.jsonl").read_bytes()


def test_two_runs_at_once_leave_one_whole_result(demo, model, tmp_path):
    command = [
        *ORATURE,
        "transcribe",
        demo / "model",
        demo / "corpus",
        "-o",
        tmp_path / "a.tsv",
        "--force",
    ]
    environment = os.environ | {"ORATURE_CACHE": str(tmp_path / "cache")}
    assert [
        run.wait() for run in [subprocess.Popen(command, env=environment) for _ in range(2)]
    ] == [0, 0]
    orature.transcribe(model, demo / "corpus", tmp_path / "b.tsv")
    assert (tmp_path / "a.tsv").read_bytes() == (tmp_path / "b.tsv").read_bytes()


def test_with_no_network(encoder, tmp_path):
    offline = {"HF_HUB_OFFLINE": 1, "HF_HOME": tmp_path / "hub", "HF_HUB_CACHE": tmp_path / "hub"}
    assert limited("phones", STORY, "-o", tmp_path / "a.tsv", **offline).returncode == 0
    result = limited(
        "phones", STORY, "-o", tmp_path / "b.tsv", ORATURE_CACHE=tmp_path / "new", **offline
    )
    assert (
        result.returncode == 1
        and "go online once" in result.stderr
        and "Traceback" not in result.stderr
    )


def test_an_ascii_locale_and_a_model_under_another_script(demo, tmp_path):
    folder = shutil.copytree(demo / "model", tmp_path / "модель ŋ")
    legacy = {
        "LC_ALL": "C",
        "PYTHONUTF8": 0,
        "PYTHONCOERCECLOCALE": 0,
        "PYTHONWARNDEFAULTENCODING": 1,
    }
    result = limited("transcribe", demo / "model", STORY, "-o", tmp_path / "a.eaf", **legacy)
    assert result.returncode == 0 and "orature/" not in result.stderr
    assert orature.transcribe(folder, STORY).transcripts[0].text.split()[0] in (
        tmp_path / "a.eaf"
    ).read_text("utf-8")


@pytest.mark.parametrize("absolute", [False, True])
def test_a_network_reads_no_other_file(tmp_path, monkeypatch, absolute):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "private").write_bytes(b"private!")
    weights = numpy_helper.from_array(np.zeros(8, np.uint8), "weights")
    onnx.external_data_helper.set_external_data(
        weights, str(tmp_path / "private") if absolute else "private"
    )
    weights.ClearField("raw_data")
    output = helper.make_tensor_value_info("output", onnx.TensorProto.UINT8, [8])
    graph = helper.make_graph(
        [helper.make_node("Identity", ["weights"], ["output"])], "g", [], [output], [weights]
    )
    network = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=9)
    with pytest.raises(orature.OratureError, match="not a usable network"):
        open_session(network.SerializeToString())


def test_a_model_or_an_annotation_reads_no_other_file(demo, tmp_path):
    (private := tmp_path / "private").write_text("private words")
    folder = shutil.copytree(demo / "model", tmp_path / "model")
    (folder / "rules.toml").unlink()
    (folder / "rules.toml").symlink_to(private)
    with pytest.raises(orature.OratureError, match="leaves the model"):
        orature.Model.load(folder)
    entity = f'?><!DOCTYPE a [<!ENTITY x SYSTEM "{private.as_uri()}">]>'
    (tmp_path / "a.eaf").write_text(
        STORY_TEXT.read_text("utf-8").replace("?>", entity).replace("VALUE>", "VALUE>&x;", 1),
        "utf-8",
    )
    with pytest.raises(orature.OratureError, match="not a sound ELAN file"):
        orature.read_corpus(tmp_path / "a.eaf")


def packed_workbook():
    with zipfile.ZipFile(
        content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=1
    ) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(201 * 10**6))
    return content.getvalue()


def entities():
    levels = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(12))
    return f'<!DOCTYPE a [<!ENTITY e0 "text">{levels}]><Trans>&e12;</Trans>'.encode()


PAST_THE_LIMITS = {
    "large.tsv.gz": (lambda: gzip.compress(bytes(10**7)) * 300, "over the limit of 200 MB"),
    "large.xlsx": (packed_workbook, "unpacks to over 200 MB"),
    "deep.eaf": (lambda: b"<ANNOTATION_DOCUMENT>" + b"<a>" * 10**6, "nest more than 100"),
    "entities.trs": (entities, "not a sound Transcriber file"),
    "deep.jsonl": (lambda: b"[" * 10**6, "not a JSON object"),
    "cuts.jsonl": (lambda: b'{"supervisions":' + b"[" * 10**6, "not a sound Lhotse manifest"),
}


@pytest.mark.parametrize("name", PAST_THE_LIMITS)
def test_input_past_a_limit_is_refused_quickly_in_little_memory(tmp_path, name):
    content, cause = PAST_THE_LIMITS[name]
    (tmp_path / name).write_bytes(content())
    result = limited(
        "check",
        tmp_path / name,
        limit=(resource.RLIMIT_DATA, 10**9),
        seconds=30,
        OPENBLAS_NUM_THREADS=1,
    )
    assert result.returncode == 1 and cause in result.stderr and "Traceback" not in result.stderr


def test_frames_on_the_disk_train_the_same_model(demo, tmp_path, monkeypatch):
    monkeypatch.setattr(spill, "MEMORY_BYTES", 10**5)
    first, dev = (demo / "corpus" / f"story-{number}.eaf" for number in (1, 2))
    orature.train(first, tmp_path / "model", dev=dev, effort=0.25)
    weights = [
        (folder / "acoustic.safetensors").read_bytes()
        for folder in (tmp_path / "model", demo / "selftraining" / "seed")
    ]
    assert weights[0] == weights[1]


def test_eighty_hours_of_frames_fit_in_the_cache(demo, model, tmp_path, monkeypatch):
    monkeypatch.setenv("ORATURE_CACHE", str(tmp_path))
    found = orature.transcribe(model, demo / "corpus").transcripts
    hours = sum(segment.seconds for each in found for segment in each.segments) / 3600
    size = sum(file.stat().st_size for file in (cache_folder() / "frames").glob("*/*"))
    assert size / hours * 80 < DEFAULT_LIMIT_GIGABYTES * 1e9 <= 6e9


def test_a_long_job_says_what_it_needs_before_it_starts(model, tmp_path):
    class Impatient(orature.Progress):
        def note(self, message):
            raise KeyboardInterrupt(message)

    for number in range(200):
        (tmp_path / f"{number}.opus").symlink_to(STORY)
    with pytest.raises(
        KeyboardInterrupt, match=r"For 1.9 hours of audio, allow about \d minutes.* 0.1 GB"
    ):
        orature.transcribe(model, tmp_path, progress=Impatient())
