"""The workbench in a real browser: large inputs, a busy server, and the whole loop."""

import json
import shutil
import statistics
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import cycle, islice
from pathlib import Path

from conversations import clips_of
from harness import ORATURE, options, report, samples_of, write_wav
from playwright.sync_api import Page, expect, sync_playwright

expect.set_options(timeout=1_800_000)


@contextmanager
def served(folder: Path, tab: Page) -> Iterator[str]:
    command = [*ORATURE, "serve", folder, "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process.stdout.readline().strip()
        finally:
            tab.goto("about:blank")
            process.terminate()


def timed(action: Callable[[], object], times: int = 1) -> float:
    """The median, in seconds."""
    seconds = []
    for _ in range(times):
        began = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - began)
    return round(statistics.median(seconds), 2)


def opening(tab: Page, address: str, ready: str) -> Callable[[], None]:
    def action() -> None:
        tab.goto("about:blank")
        tab.goto(address)
        tab.wait_for_function("ready => document.querySelector(ready)", arg=ready, timeout=0)

    return action


def press(tab: Page, name: str, role: str = "button") -> None:
    tab.get_by_role(role, name=name).last.press("Enter", timeout=0)


def correct(tab: Page) -> None:
    tab.get_by_label("Text", exact=True).press("End")
    tab.keyboard.type("a")
    with tab.expect_response("**/api/edit*"):
        tab.keyboard.press("Enter")


def long_recording(data: Path, folder: Path, tab: Page) -> None:
    clips, rows, clock = clips_of(data / "mboshi" / "test.tsv")[:100], [], 0.0
    sounds = [(clip.text, samples_of(clip.path)) for clip in clips]
    for text, samples in cycle(sounds):
        if clock > 3 * 3600:
            break
        rows.append(
            {
                "path": "long.wav",
                "start": clock,
                "end": (clock := clock + len(samples) / 16e3),
                "text": text,
            }
        )
    write_wav(folder / "long.wav", (samples for _, samples in islice(cycle(sounds), len(rows))))
    (folder / "long.jsonl").write_text("\n".join(map(json.dumps, rows)))
    with served(folder, tab) as address:
        opening(tab, address, ".tag.good")()
        editor = opening(tab, f"{address}#editor?recording=long.wav&at=9000", "canvas[data-from]")
        report(
            hours=3,
            utterances=len(rows),
            first_opening=timed(editor),
            opening=timed(editor, 5),
            saving=timed(lambda: correct(tab), 5),
        )


def many_recordings(data: Path, folder: Path, tab: Page) -> None:
    for number, clip in enumerate(islice(cycle(clips_of(data / "mboshi" / "train.tsv")), 5000)):
        shutil.copyfile(clip.path, folder / f"{number}.opus")
        (folder / f"{number}.txt").write_text(clip.text, "utf-8")
    with served(folder, tab) as address:
        listing = opening(tab, address, "tbody tr")
        first, read = timed(listing), timed(opening(tab, address, "aside .card"))
        report(
            recordings=5000,
            first_listing=first,
            reading_transcripts=read,
            listing=timed(listing, 5),
        )


def whole_loop(data: Path, folder: Path, tab: Page) -> None:
    """Ten minutes with transcripts, and one long recording without."""
    corpus = data / folder.name
    for clip in clips_of(corpus / "train.tsv")[:190]:
        shutil.copyfile(clip.path, folder / clip.path.name)
        (folder / clip.path.name).with_suffix(".txt").write_text(clip.text, "utf-8")
    write_wav(folder / "new.wav", (samples_of(c.path) for c in clips_of(corpus / "test.tsv")[:60]))
    with served(folder, tab) as address:
        listing = opening(tab, address, "aside .card")
        editor = opening(tab, f"{address}#editor?recording=new.wav", "canvas[data-from]")

        def train(name: str, meanwhile: Callable[[], object]) -> None:
            press(tab, "Models", "link")
            tab.get_by_role("button", name="Train", exact=True).press("Enter")
            expect(tab.locator(".job .curve")).to_be_visible()
            meanwhile()
            press(tab, "Models", "link")
            expect(tab.get_by_role("row", name=name)).to_be_visible()

        def while_training() -> None:
            report(
                while_training=folder.name,
                listing=timed(listing, 5),
                opening=timed(editor, 5),
                saving=timed(lambda: correct(tab), 5),
            )

        listing()
        first = timed(lambda: train("model 1", lambda: None))
        editor()
        press(tab, "Transcribe the rest")
        transcribing = timed(lambda: expect(tab.locator(".word").first).to_be_visible())
        timed(lambda: correct(tab), 5)
        second = timed(lambda: train("model 2", while_training))
        rows = tab.locator("tbody tr").all_inner_texts()
        press(tab, "Export", "link")
        press(tab, "Export")
        with tab.expect_download(timeout=0) as download:
            press(tab, "Download", "link")
        size = Path(download.value.path()).stat().st_size
        report(
            loop=folder.name,
            training=[first, second],
            transcribing=transcribing,
            models=[row.split()[:11] for row in rows],
            exported_bytes=size,
        )


def main() -> None:
    parts = {
        "long": long_recording,
        "many": many_recordings,
        "mboshi": whole_loop,
        "killkan": whole_loop,
    }
    parser = options(__doc__)
    parser.add_argument("parts", nargs="*", default=[*parts])
    given = parser.parse_args()
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--mute-audio"]
        )
        for name in given.parts:
            shutil.rmtree(folder := given.work / "workbench" / name, ignore_errors=True)
            folder.mkdir(parents=True)
            parts[name](
                given.data, folder, browser.new_page(viewport={"width": 1366, "height": 768})
            )


if __name__ == "__main__":
    main()
