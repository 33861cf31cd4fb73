import json
import shutil
import subprocess
import sys

import pytest
from making import STORY, STORY_TEXT, run

import orature


def test_a_bad_file_is_listed_last_and_the_rest_is_done(demo, tmp_path):
    (tmp_path / "in").mkdir()
    shutil.copy(STORY, tmp_path / "in" / "ŋ good.opus")
    (tmp_path / "in" / "bad.wav").write_text("not audio")
    arguments = ("transcribe", demo / "model", tmp_path / "in", "-o", tmp_path / "out")
    done = run(*arguments)
    assert done.returncode == 1
    assert "bad.wav: cannot be decoded" in done.stderr.splitlines()[-1]
    (output,) = (tmp_path / "out").iterdir()
    assert output.name == "ŋ good.eaf"

    output.write_text("corrected")
    assert "--force" in run(*arguments).stderr
    assert output.read_text() == "corrected"


def test_check_align_and_score(demo, tmp_path):
    assert json.loads(run("check", demo / "corpus", "--json").stdout)["utterances"] == 99
    assert "Chelo" in run("check", demo / "corpus").stdout
    assert (
        run("align", demo / "model", STORY_TEXT, "-o", tmp_path, "--format", "TextGrid").returncode
        == 0
    )
    scores = json.loads(run("score", STORY_TEXT, tmp_path, "--json").stdout)
    assert not scores["problems"]
    assert [scores[key] for key in ("wer", "cer", "mer", "utterances")] == [0, 0, 0, 11]
    assert "p = " in run("score", STORY_TEXT, demo / "transcripts", "--against", tmp_path).stdout


def test_printed_rules_can_be_given_back(tmp_path):
    (tmp_path / "rules.toml").write_text(run("rules").stdout, "utf-8")
    assert orature.Rules.load(tmp_path / "rules.toml").source == orature.Rules().source


@pytest.mark.parametrize(
    "arguments",
    [
        ("check", "{}"),
        ("train", "{}", "-o", "{}-model"),
        ("transcribe", "{}", "a.wav", "-o", "{}-out"),
        ("score", "{}", "{}"),
    ],
)
def test_a_missing_input_is_named_with_no_traceback(tmp_path, arguments):
    done = run(*(argument.format(tmp_path / "absent") for argument in arguments))
    assert done.returncode == 1
    assert "absent" in done.stderr and "Traceback" not in done.stderr


def test_applying_a_model_imports_neither_torch_nor_transformers(demo):
    program = (
        "import sys, orature; orature.transcribe(*sys.argv[1:]); orature.align(*sys.argv[1:]);"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    arguments = [sys.executable, "-c", program, demo / "model", STORY_TEXT]
    assert subprocess.run(arguments, capture_output=True, text=True).stdout == "set()\n"


def test_every_public_name_exists():
    assert all(getattr(orature, name).__name__ == name for name in orature.__all__)
