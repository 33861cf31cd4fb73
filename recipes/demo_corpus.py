"""Make the demo's corpus: synthetic speech in an invented language, with ELAN files.

    python recipes/demo_corpus.py src/orature/demonstration/data

Needs eSpeak NG, whose Spanish voice reads the invented words.
"""

import random
import subprocess
import sys
import tempfile
from pathlib import Path

import av
import numpy as np

from orature.audio.stream import SAMPLE_RATE, read_blocks

ONSETS = ("p", "t", "k", "m", "n", "ñ", "s", "l", "ch", "f")
SUFFIXES = ("", "", "", "ta", "mi", "kuna", "pé")
VOICES = {"Ana": "es+f2", "Beto": "es+m3", "Chelo": "es+f4"}
RECORDINGS, SENTENCES_EACH, STEMS = 9, 11, 70

EAF = """<?xml version="1.0" encoding="UTF-8"?>
<ANNOTATION_DOCUMENT AUTHOR="" DATE="2027-01-01T00:00:00Z" FORMAT="3.0" VERSION="3.0">
  <HEADER TIME_UNITS="milliseconds">
    <MEDIA_DESCRIPTOR MEDIA_URL="file:///{name}.opus" RELATIVE_MEDIA_URL="./{name}.opus"
        MIME_TYPE="audio/ogg"/>
  </HEADER>
  <TIME_ORDER>{slots}
  </TIME_ORDER>
  <TIER TIER_ID="text" LINGUISTIC_TYPE_REF="text" PARTICIPANT="{speaker}">{annotations}
  </TIER>
  <LINGUISTIC_TYPE LINGUISTIC_TYPE_ID="text" TIME_ALIGNABLE="true"/>
</ANNOTATION_DOCUMENT>
"""
SLOT = '\n    <TIME_SLOT TIME_SLOT_ID="ts{0}" TIME_VALUE="{1}"/>'
ANNOTATION = """
    <ANNOTATION>
      <ALIGNABLE_ANNOTATION ANNOTATION_ID="a{0}" TIME_SLOT_REF1="ts{1}" TIME_SLOT_REF2="ts{2}">
        <ANNOTATION_VALUE>{3}</ANNOTATION_VALUE>
      </ALIGNABLE_ANNOTATION>
    </ANNOTATION>"""


def sentence(stems: list[str], draw: random.Random) -> str:
    by_rank = [1 / (rank + 4) for rank in range(len(stems))]
    chosen = draw.choices(stems, by_rank, k=draw.randint(3, 6))
    return " ".join(stem + draw.choice(SUFFIXES) for stem in chosen).capitalize() + "."


def spoken(text: str, voice: str, draw: random.Random) -> np.ndarray:
    with tempfile.TemporaryDirectory() as scratch:
        wav = Path(scratch, "speech.wav")
        manner = ["-s", str(draw.randint(140, 175)), "-p", str(draw.randint(35, 65))]
        subprocess.run(["espeak-ng", "-v", voice, *manner, "-w", wav, text], check=True)
        return np.concatenate(list(read_blocks(wav)))


def write_recording(base: Path, speaker: str, stems: list[str], draw: random.Random) -> None:
    pause = np.zeros(int(0.8 * SAMPLE_RATE), np.float32)
    samples, times, annotations = pause, [], ""
    for number in range(SENTENCES_EACH):
        text = sentence(stems, draw)
        times.append(len(samples) * 1000 // SAMPLE_RATE - 150)
        samples = np.concatenate([samples, spoken(text, VOICES[speaker], draw)])
        times.append(len(samples) * 1000 // SAMPLE_RATE)
        samples = np.concatenate([samples, pause])
        annotations += ANNOTATION.format(number + 1, 2 * number, 2 * number + 1, text)
    samples = samples + np.random.default_rng(0).normal(0, 0.001, len(samples)).astype(np.float32)

    base.parent.mkdir(parents=True, exist_ok=True)
    with av.open(base.with_suffix(".opus"), "w") as file:
        stream = file.add_stream("libopus", rate=SAMPLE_RATE, layout="mono", bit_rate=14_000)
        frame = av.AudioFrame.from_ndarray(samples[None], "flt", "mono")
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    slots = "".join(SLOT.format(*slot) for slot in enumerate(times))
    eaf = EAF.format(name=base.name, speaker=speaker, slots=slots, annotations=annotations)
    base.with_suffix(".eaf").write_text(eaf, "utf-8")


def main(folder: Path) -> None:
    draw = random.Random(0)
    syllables = [onset + vowel for onset in ONSETS for vowel in "aeiou"]
    stems = ["".join(draw.choices(syllables, k=2)) for _ in range(STEMS)]
    for number in range(RECORDINGS):
        speaker = list(VOICES)[number % len(VOICES)]
        write_recording(folder / "corpus" / f"story-{number + 1}", speaker, stems, draw)
    write_recording(folder / "new" / "story-10", "Beto", stems, draw)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
