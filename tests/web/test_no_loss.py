import re
import shutil
import sqlite3
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st
from playwright.sync_api import expect

from orature import OratureError, Segment, Word
from orature.batch.retiming import retimed
from orature.web.editing import Change, ConflictError, edit, put_drafts, put_files, undo
from orature.web.records import FILE, LABEL, SPEECH, Entry
from orature.web.store import Store

EDITOR = "editor?recording=story-1.opus"


def test_a_kill_loses_nothing_that_was_shown_as_saved(serve, server, visit):
    tab = visit(server, EDITOR)
    tab.get_by_label("Text", exact=True).fill("saved wá")
    expect(tab.locator(".status")).to_have_text("✓ Saved")
    server.kill()
    tab.get_by_label("Text", exact=True).fill("too late")
    expect(tab.locator(".status")).to_have_text("⚠ Not saved")
    tab.keyboard.press("ArrowDown")
    expect(tab.get_by_label("Text", exact=True)).to_have_value("too late")
    again = visit(serve(server.folder, server.port), EDITOR)
    expect(again.get_by_label("Text", exact=True)).to_have_value("saved wá")
    again.get_by_text("Earlier versions").click()
    expect(again.get_by_role("button", name="Restore")).to_have_count(1)


@pytest.mark.parametrize(("choice", "kept"), [("Keep mine", "second"), ("Take theirs", "first")])
def test_two_tabs_cannot_overwrite_each_other_silently(server, visit, choice, kept):
    one, two = visit(server, EDITOR), visit(server, EDITOR)
    expect(two.get_by_label("Text", exact=True)).not_to_have_value("")
    one.get_by_label("Text", exact=True).fill("first")
    expect(one.locator(".status")).to_have_text("✓ Saved")
    two.get_by_label("Text", exact=True).fill("second")
    expect(two.get_by_text("changed in another tab")).to_contain_text("first")
    assert server.json("entries", recording="story-1.opus")[0]["text"] == "first"
    two.get_by_role("button", name=choice).click()
    expect(two.locator(".utterance").first).to_contain_text(kept)
    expect(two.get_by_label("Text", exact=True)).to_have_value(kept)
    assert server.json("entries", recording="story-1.opus")[0]["text"] == kept


@pytest.fixture
def tables(tmp_path):
    with Store(tmp_path / "own").writing() as tables:
        yield tables


def draft(start, text):
    return Segment.of((Word(text, start, start + 2, 0.5),), start, start + 2)


def texts(tables):
    return [entry.text for entry in tables.entries("NOT deleted")]


def change(entry, **new):
    return replace(
        Change("a", entry.start, entry.end, entry.text, id=entry.id, version=entry.version), **new
    )


def test_a_new_transcription_replaces_only_drafts(tables):
    put_drafts(tables, "a", [draft(start, "old") for start in (0, 3, 6, 9)], SPEECH)
    first, second, third, _ = tables.entries()
    edit(tables, [change(first, text="mine"), change(second, deleted=True)])
    put_drafts(tables, "a", [draft(start + 0.1, "new") for start in (0, 3, 6, 9)], SPEECH)
    assert texts(tables) == ["mine", "new", "new"]
    edit(tables, [change(third, text="typed meanwhile")])
    assert texts(tables) == ["mine", "typed meanwhile", "new"]


def test_a_correction_hides_the_file_until_the_file_changes_too(tables):
    def file(*said):
        put_files(
            tables,
            [Entry("a", 3 * n, 3 * n + 2, t, origin=FILE, source=t) for n, t in enumerate(said)],
        )

    put_drafts(tables, "a", [draft(0, "draft")], SPEECH)
    file("one", "two")
    edit(tables, [change(tables.entries("NOT deleted")[0], text="mine")])
    file("one", "changed")
    assert texts(tables) == ["mine", "changed"]
    file("mine", "two")
    assert texts(tables) == ["mine", "two"]
    file("from elan")
    assert texts(tables) == ["mine", "from elan"]


def test_undo_and_labels_notice_other_tabs(tables):
    number, (label,) = edit(tables, [new := Change("a", 0, None, "fish", layer=LABEL)])
    with pytest.raises(ConflictError):
        edit(tables, [new])
    later, _ = edit(tables, [change(label, text="rain")])
    with pytest.raises(ConflictError):
        undo(tables, number)
    undo(tables, later)
    undo(tables, number)
    assert texts(tables) == []


def test_a_newer_format_is_left_alone(tmp_path):
    Store(tmp_path)
    sqlite3.connect(tmp_path / "workbench.sqlite").execute(
        "PRAGMA user_version = 2"
    ).connection.close()
    with pytest.raises(OratureError, match="newer Orature"):
        Store(tmp_path)


@given(
    st.lists(st.sampled_from("abc"), min_size=1, max_size=8),
    st.lists(st.sampled_from("abcd"), max_size=12),
)
def test_corrected_words_stay_in_order_and_within_the_utterance(old, new):
    words = [Word(text, n, n + 1, 0.5) for n, text in enumerate(old)]
    found = retimed(words, " ".join(new), 0, len(old))
    assert [word.text for word in found] == new
    times = [0, *(time for word in found for time in (word.start, word.end)), len(old)]
    assert times == sorted(times) and all(word.start < word.end for word in found)
    assert new != old or [(w.start, w.end) for w in found] == [(w.start, w.end) for w in words]


def test_fast_typing_lands_on_the_next_utterance(server, visit):
    first, second = server.json("entries", recording="story-1.opus")[:2]
    tab = visit(server, EDITOR)
    tab.get_by_label("Text", exact=True).press("End")
    tab.keyboard.type(" one\n two words")
    expect(tab.locator(".utterance").nth(1)).to_contain_text("two words")
    saved = server.json("entries", recording="story-1.opus")[:2]
    assert [e["text"] for e in saved] == [f"{first['text']} one", f"{second['text']} two words"]


def test_a_join_that_met_a_conflict_keeps_both_texts(server, visit):
    first, second = server.json("entries", recording="story-1.opus")[:2]
    tab = visit(server, EDITOR)
    expect(tab.get_by_label("Text", exact=True)).to_be_focused()
    server.json("edit", "POST", [second | {"text": "elsewhere"}])
    tab.get_by_role("button", name="Join next").click()
    tab.get_by_role("button", name="Keep mine").click()
    expect(tab.get_by_label("Text", exact=True)).to_have_value(f"{first['text']} elsewhere")


def test_corrections_follow_a_recording_and_survive_faults_in_other_files(server):
    first = server.json("entries", recording="story-1.opus")[0]
    server.json("edit", "POST", [first | {"text": "mine"}])
    (server.folder / "sub").mkdir()
    for suffix in ("opus", "eaf"):
        moved = (server.folder / f"story-1.{suffix}").rename(server.folder / "sub" / f"a.{suffix}")
    moved.write_text(
        moved.read_text("utf-8").replace('PARTICIPANT="', 'PARTICIPANT=" Dr '), "utf-8"
    )
    server.settled()
    found = server.json("entries", recording="sub/a.opus")
    assert (len(found), found[0]["text"], found[1]["speaker"][:2]) == (11, "mine", "Dr")
    moved.write_text(moved.read_text("utf-8").replace('TIER_ID="text"', 'TIER_ID="tx"'), "utf-8")
    assert "Settle that" in server.run("train", name="x")["error"]
    assert server.json("entries", recording="sub/a.opus") == found


def test_machine_text_is_a_draft_until_a_person_reads_it(demo, server):
    shutil.copy(demo / "transcripts" / "story-10.eaf", server.folder)
    blanked = server.folder / "story-1.eaf"
    blanked.write_text(re.sub("VALUE>[^<]+</", "VALUE></", blanked.read_text("utf-8")), "utf-8")
    server.json("choice", "POST", {"tiers": ["text", "utterance@*"], "tables": []})
    server.settled()
    drafts, blanks = (server.json("entries", recording=f"story-{n}.opus") for n in (10, 1))
    assert len(drafts) == len(blanks) == 11 and not any(e["checked"] for e in drafts + blanks)
    server.json("edit", "POST", [blanks[0] | {"start": 0.123}])
    server.run("transcribe", model="first/", recordings=["story-1.opus"])
    filled = server.json("entries", recording="story-1.opus")
    assert [e["start"] for e in filled] == [0.123, *(e["start"] for e in blanks[1:])]
    assert all(entry["text"] and not entry["checked"] for entry in filled)
