"""The speech that shipped weights may learn from, encoded as it is and in distorted copies."""

import csv
import gzip
import zlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from orature.audio.stream import Samples, read_blocks
from orature.encoder.cache import FrameCache
from orature.encoder.encoder import Encoder
from orature.encoder.frames import Frames
from phone_models.distortion import distorted
from phone_models.readings import Words, arpabet_words, ipa_words, pinyin_words

TEST_LANGUAGES = ("cs", "el", "hu", "id", "pa-IN")
DEV_LANGUAGES = ("lv", "sl", "tr")


@dataclass(frozen=True)
class Clip:
    path: Path
    corpus: str
    language: str
    speaker: str
    text: str
    arpabet: str = ""

    def samples(self) -> Samples:
        return np.concatenate(list(read_blocks(self.path)))

    def words(self, units: str) -> Words | None:
        """Its labels for one of the recognisers, if it has any."""
        if units == "ipa":
            return ipa_words(self.text, self.language)
        if units == "mandarin":
            return pinyin_words(self.text) if self.language in ("zh-CN", "zh-TW") else None
        if self.arpabet:
            return [word.split() for word in self.arpabet.split("|")]
        return arpabet_words(self.text) if self.language == "en" else None


def rows(table: Path) -> list[dict[str, str]]:
    with (gzip.open if table.suffix == ".gz" else open)(table, "rt", encoding="utf-8") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def clips_of(table: Path, language: str = "") -> list[Clip]:
    return [
        Clip(
            table.parent / row["path"],
            table.parent.name,
            row.get("language", language),
            row.get("speaker", ""),
            row.get("text", ""),
            row.get("phones", ""),
        )
        for row in rows(table)
    ]


def shippable(data: Path) -> list[Clip]:
    """Test languages are left out; dev languages are not."""
    clips = clips_of(data / "commonvoice" / "all.tsv")
    clips += clips_of(data / "english-accented" / "train.tsv", "en")
    clips += clips_of(data / "mandarin" / "train.tsv", "zh-CN")
    return [clip for clip in clips if clip.language not in TEST_LANGUAGES]


def encoded(encoder: Encoder, clip: Clip, number: int) -> Frames:
    """Copy 0 is the clip itself, and each other number gives a distortion of its own."""
    name = f"{clip.corpus} {clip.language} {clip.path.name} {number}"
    key, cache = f"recipe {encoder.fingerprint} {name}", FrameCache()
    if arrays := cache.get(key):
        return Frames(**arrays)
    draw = np.random.default_rng(zlib.crc32(name.encode()))
    frames = encoder.encode(distorted(clip.samples(), draw)[0] if number else clip.samples())
    cache.put(key, vars(frames))
    return frames
