import re
import shlex
import shutil
from pathlib import Path

from making import run

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# The fixture has run the first; the others are tested with a browser, and by ELAN's protocol.
RUN_ELSEWHERE = ("demo", "serve", "elan")


def test_the_tutorial_works(demo, tmp_path, monkeypatch):
    for name in ("corpus", "new"):
        shutil.copytree(demo / name, tmp_path / name)
    monkeypatch.chdir(tmp_path)
    lines = re.findall(r"(?m)^    orature (.*)", (ROOT / "docs" / "tutorial.md").read_text("utf-8"))
    commands = [words for line in lines if (words := shlex.split(line))[0] not in RUN_ELSEWHERE]
    assert len(commands) >= 8
    for words in commands:
        result = run(*words)
        assert result.returncode == 0, (words, result.stderr)


def test_the_reference_of_commands_is_current(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "recipes")
    from command_reference import reference

    assert (ROOT / "docs" / "commands.md").read_text("utf-8") == reference()


def test_every_link_leads_somewhere():
    for page in PAGES:
        for target, anchor in re.findall(
            r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text("utf-8")
        ):
            file = page.parent / target if target else page
            assert file.exists(), (page.name, target)
            headings = re.findall(r"(?m)^#+ (.*)", file.read_text("utf-8")) if anchor else [""]
            assert anchor in [
                re.sub(r"[^\w-]", "", h.lower().replace(" ", "-")) for h in headings
            ], (page.name, anchor)
