"""Each page's main task."""

import re
import shutil
import zipfile

from making import STORY, STORY_TEXT, Eaf, sentences_of, write_audio
from playwright.sync_api import expect

import orature
from orature.output.destination import FORMATS


def press(tab, name):
    """By keyboard, as every task must allow."""
    tab.get_by_role("button", name=name, exact=True).first.press("Enter")


def heard(tab, action):
    with tab.expect_response(re.compile("/api/sound")) as response:
        action()
    assert response.value.ok
    tab.wait_for_function("() => document.querySelector('audio').duration > 0")
    return tab.evaluate("document.querySelector('audio').duration")


def test_recordings_are_listed_checked_and_added(serve, visit, tmp_path):
    (folder := tmp_path / "new").mkdir()
    tab = visit(serve(folder))
    expect(tab.get_by_text("No recordings yet")).to_be_visible()
    eaf = Eaf("").tier("tx", (0, 3000, "pa ta")).tier("ft", (0, 3000, "hello there"))
    (tmp_path / "broken.wav").write_text("no sound")
    tab.set_input_files(
        "input[type=file]", [STORY, eaf.write(tmp_path / "story-10.eaf"), tmp_path / "broken.wav"]
    )
    expect(tab.get_by_text("Tick those that do")).to_be_visible()
    tab.get_by_role("checkbox", name="tx").press("Space")
    press(tab, "Use these")
    expect(tab.get_by_role("row", name="story-10")).to_contain_text("1 checked")
    expect(tab.get_by_role("row", name="broken")).to_contain_text("Cannot be played")
    expect(tab.get_by_text("1 utterance;")).to_be_visible()
    tab.set_input_files("input[type=file]", STORY)
    expect(tab.get_by_role("alert").last).to_contain_text("in the folder already")


def test_transcribe_listen_correct_and_export(server, visit, tmp_path):
    before = {file: file.read_bytes() for file in server.folder.glob("story*")}
    tab = visit(server)
    press(tab, "Transcribe the rest")
    expect(tab.get_by_role("row", name="story-10")).to_contain_text("drafts")
    tab.get_by_role("link", name="story-10.opus").press("Enter")
    text = tab.get_by_label("Text", exact=True)
    expect(text).to_be_focused()
    draft = text.input_value()
    assert 0.1 < heard(tab, lambda: tab.locator(".word").first.press("Enter")) < 1.5
    expect(tab.locator("canvas[data-from]")).to_be_visible()

    text.press("End")
    tab.keyboard.type(" e")
    press(tab, "ñ")
    tab.get_by_label("End (s)").press("ArrowUp")
    text.press("Enter")
    expect(tab.locator(".utterance").first).to_contain_text(f"{draft} eñ✓ Checked")
    expect(text).not_to_have_value(f"{draft} eñ")
    second = text.input_value()
    text.fill("שָׁלוֹם wá")
    expect(tab.locator(".status")).to_have_text("✓ Saved")
    assert text.evaluate("e => e.matches(':dir(rtl)')")
    text.press("Control+z")
    expect(text).to_have_value(second)
    expect(tab.locator(".utterance").nth(1)).to_contain_text("Draft")

    count = tab.locator(".utterance").count()
    text.evaluate("e => e.setSelectionRange(e.value.indexOf(' '), e.value.indexOf(' '))")
    press(tab, "Split")
    expect(tab.locator(".utterance")).to_have_count(count + 1)
    expect(text).to_have_value(second.split()[0])
    press(tab, "Join next")
    expect(text).to_have_value(second)

    press(tab, "Transcribe the rest")
    expect(tab.get_by_text("Recordings transcribed: 1.")).to_be_visible()
    tab.get_by_role("link", name="Export").press("Enter")
    press(tab, "Export")
    with tab.expect_download() as download:
        tab.get_by_role("link", name="Download").press("Enter")
    zipfile.ZipFile(download.value.path()).extractall(tmp_path / "out")
    read = orature.read_corpus(tmp_path / "out" / "story-10.eaf").utterances
    assert [(u.text, u.unchecked) for u in read[:2]] == [(f"{draft} eñ", False), (second, True)]
    assert len(read) == count and all(u.unchecked for u in read[2:])
    assert before == {file: file.read_bytes() for file in server.folder.glob("story*")}


def test_every_format_is_exported(server):
    server.run("align", model="first/", recordings=["story-1.opus"])
    for name in FORMATS:
        job = server.run("export", file_format=name, recording="story-1.opus")
        assert job["state"] == "done", job["error"]
        status, content = server.ask("/api/download", job=job["id"])
        assert status == 200 and len(content) > 300


def test_the_review_queue_is_worked_through(server, visit):
    tab = visit(server, "review")
    tab.get_by_label("Minutes").fill("0.12")
    press(tab, "Choose what to review")
    expect(tab.get_by_label("Text", exact=True)).to_be_focused()
    queue = server.json("queue")
    assert {entry["recording"] for entry in queue} == {STORY.name}
    for number in range(len(queue)):
        expect(tab.get_by_text(f"{number + 1} of {len(queue)}", exact=True)).to_be_visible()
        tab.get_by_label("Text", exact=True).fill(f"answer {number}")
        tab.keyboard.press("Enter")
    expect(tab.get_by_text("All checked")).to_be_visible()
    assert [e["text"] for e in server.json("queue")] == [f"answer {n}" for n in range(len(queue))]


def test_search_by_spelling_and_by_dragging(server, visit, model):
    word = max(
        orature.align(model, STORY_TEXT).transcripts[0].segments[0].words, key=lambda w: len(w.text)
    )
    tab = visit(server, "search")
    tab.get_by_label("Word").fill(word.text)
    tab.keyboard.press("Enter")
    assert heard(tab, lambda: tab.locator("td button").first.press("Enter")) < 2
    tab.get_by_label("Recording", exact=True).fill(STORY.name)
    tab.keyboard.press("Tab")
    (canvas := tab.locator("canvas[data-from='0']")).wait_for()
    box = canvas.bounding_box()
    for time, action in ((word.start, tab.mouse.down), (word.end, tab.mouse.up)):
        tab.mouse.move(box["x"] + box["width"] * time / 8, box["y"] + 30)
        action()
    assert abs(float(tab.get_by_label("From (s)").input_value()) - word.start) < 0.03
    press(tab, "Search by sound")
    expect(tab.locator("tbody tr").first).to_contain_text(f"{STORY.name}0:{word.start:04.1f}"[:-1])


def test_topics_are_labelled_learned_and_heard(serve, visit, tmp_path):
    for name in ("Ana", "Beto"):
        for number in range(4):
            write_audio(
                tmp_path / "t" / f"{name}-{number}.wav", sentences_of(name)[0][400 * number :]
            )
    tab = visit(serve(tmp_path / "t"), "topics")
    press(tab, "Train on the labels")
    expect(tab.get_by_text("No recording has a topic yet")).to_be_visible()
    for name, topic in (("Ana", "fishing"), ("Beto", "weather")):
        for number in range(3):
            tab.get_by_label(f"Topic of {name}-{number}.wav").fill(topic)
    press(tab, "Train on the labels")
    assert heard(tab, lambda: tab.locator(".keywords button").first.press("Enter")) < 3
    press(tab, "Tag all recordings")
    expect(tab.get_by_role("row", name="Beto-3.wav").locator(".timeline")).to_contain_text(
        "weather"
    )


def test_models_are_trained_cancelled_and_compared(server, visit):
    for number in range(4, 10):
        (server.folder / f"story-{number}.eaf").unlink()
    server.settled()
    tab = visit(server, "models")
    press(tab, "Self-train")
    press(tab, "Cancel")
    expect(tab.get_by_text("Cancelled")).to_be_visible()
    press(tab, "Mix")
    expect(tab.locator(".job").last).to_contain_text("Failed")
    tab.get_by_label("Effort").first.select_option("Quick trial")
    press(tab, "Train")
    expect(tab.locator(".job .curve")).to_be_visible()
    expect(tab.get_by_role("row", name="model 2").locator(".curve")).to_be_visible()
    shutil.copytree(server.folder / ".orature" / "models" / "model 2", server.folder / "copy")
    tab.reload()
    press(tab, "Compare")
    expect(tab.get_by_text("could be chance (p = 1.000)")).to_be_visible()
