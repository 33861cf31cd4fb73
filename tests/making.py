"""Builders for the files that tests read."""

import subprocess
import sys
from functools import cache
from xml.sax.saxutils import escape

import av
import numpy as np

import orature
from orature.audio.stream import SAMPLE_RATE, read_blocks
from orature.demonstration.run import CORPUS

STORY = CORPUS / "new" / "story-10.opus"
STORY_TEXT = STORY.with_suffix(".eaf")


@cache
def samples_of(path):
    return np.concatenate(list(read_blocks(path)))


def clip(number):
    """The samples and the text of one sentence of the story that training never hears."""
    utterance = orature.read_corpus(STORY_TEXT).utterances[number]
    start, end = (round(time * SAMPLE_RATE) for time in utterance.span)
    return samples_of(STORY)[start:end], orature.Rules().apply(utterance.text).text


def write_audio(path, samples, codec="pcm_s16le", rate=SAMPLE_RATE):
    """`samples` are at 16 kHz, with a row for each channel if there are several."""
    channels = np.atleast_2d(samples).astype(np.float32)
    layout = {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(path, "w") as file:
        stream = file.add_stream(codec, rate=rate, layout=layout)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(channels), "fltp", layout)
        frame.sample_rate, frame.pts = SAMPLE_RATE, 0
        file.mux([*stream.encode(frame), *stream.encode(None)])
    return path


def write_table(path, *rows, header="path\ttext"):
    path.write_text("\n".join([header, *("\t".join(map(str, row)) for row in rows)]), "utf-8")
    return path


class Eaf:
    """An ELAN file, built tier by tier. Annotations are numbered from a1."""

    def __init__(self, links='<MEDIA_DESCRIPTOR MEDIA_URL="file:///gone/talk.wav"/>'):
        self.links, self.slots, self.tiers, self.count = links, [], "", 0

    def _annotation(self, tag, attributes, text):
        self.count += 1
        return (
            f'<ANNOTATION><{tag} ANNOTATION_ID="a{self.count}" {attributes}>'
            f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></{tag}></ANNOTATION>"
        )

    def _slot(self, ms):
        value = "" if ms is None else f'TIME_VALUE="{ms}"'
        self.slots.append(f'<TIME_SLOT TIME_SLOT_ID="t{len(self.slots)}" {value}/>')
        return f"t{len(self.slots) - 1}"

    def tier(self, name, *annotations, kind="text", who=""):
        """Annotations are (start, end, text), or (parent, previous, text) with ids as strings."""
        body = ""
        for first, second, text in annotations:
            if isinstance(first, str):
                previous = f' PREVIOUS_ANNOTATION="{second}"' if second else ""
                links = f'ANNOTATION_REF="{first}"{previous}'
                body += self._annotation("REF_ANNOTATION", links, text)
            else:
                slots = (
                    f'TIME_SLOT_REF1="{self._slot(first)}" TIME_SLOT_REF2="{self._slot(second)}"'
                )
                body += self._annotation("ALIGNABLE_ANNOTATION", slots, text)
        attributes = f'TIER_ID="{name}" LINGUISTIC_TYPE_REF="{kind}" PARTICIPANT="{who}"'
        self.tiers += f"<TIER {attributes}>{body}</TIER>"
        return self

    def write(self, path):
        path.write_text(
            f"<ANNOTATION_DOCUMENT><HEADER>{self.links}</HEADER><TIME_ORDER>{''.join(self.slots)}"
            f"</TIME_ORDER>{self.tiers}</ANNOTATION_DOCUMENT>",
            "utf-8",
        )
        return path


def run(*arguments):
    return subprocess.run(
        [sys.executable, "-m", "orature", *map(str, arguments)],
        capture_output=True,
        encoding="utf-8",
    )


def sentences_of(speaker):
    """The samples of each of a speaker's sentences in the demo's corpus."""
    own = (u for u in orature.read_corpus(CORPUS / "corpus").utterances if u.speaker == speaker)
    return [
        samples_of(u.path)[round(u.start * SAMPLE_RATE) : round(u.end * SAMPLE_RATE)] for u in own
    ]


def backwards(sentences):
    return [samples[::-1].copy() for samples in sentences]
