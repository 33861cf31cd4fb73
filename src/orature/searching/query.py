"""Turn what the user asks for into a pattern."""

import os
import unicodedata
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import regex
from numpy.typing import NDArray

from orature.audio.stream import SAMPLE_RATE, Samples, cut_spans, read_blocks
from orature.corpus.media import is_media
from orature.corpus.records import Seconds
from orature.encoder.encoder import Encoder
from orature.encoder.frames import Features, Frames
from orature.errors import OratureError
from orature.files import PathLike
from orature.phone_recognition.sounds import STEPS_PER_SECOND, Embedder, vectors_of
from orature.phonetics.alphabets import from_arpabet
from orature.phonetics.features import distances, is_phone
from orature.phonetics.ipa import split_phones
from orature.searching.spoken import SpokenPattern
from orature.searching.typed import TypedPattern

LONGEST_QUERY: Seconds = 10
MOST_SYMBOLS = 100

_STEP = SAMPLE_RATE // STEPS_PER_SECOND
_FEWEST_STEPS = 3
# The encoder hears a word better among its neighbours.
_CONTEXT_STEPS = 2 * STEPS_PER_SECOND
# Shares of the loudest step's power: below the first is a pause; speech varies by the second.
_PAUSE, _STEADY = 2e-3, 0.6
_LEAST_POWER = 1e-9
_SHARPNESS = 2.5
_OTHER_MARKS = 0.3
_BRACKETED = regex.compile(r"/[^/]*/|\[.*\]")


def is_bracketed(query: str) -> bool:
    return bool(_BRACKETED.fullmatch(query.strip()))


def is_recording(query: PathLike) -> bool:
    """A typed word may happen to be the name of a folder, or of a file with no suffix."""
    if not isinstance(query, str):
        return True
    like_a_path = is_media(Path(query)) or bool(regex.search(r"[/\\]", query))
    is_file = os.path.isfile(query) and bool(Path(query).suffix)
    return not is_bracketed(query) and (like_a_path or is_file)


def spoken_pattern(
    path: Path, start: Seconds | None, end: Seconds | None, encoder: Encoder, embedder: Embedder
) -> SpokenPattern:
    first = round((start or 0) * STEPS_PER_SECOND)
    if first < 0 or (end is not None and end <= (start or 0)):
        raise OratureError(f"{path}: the query ends before it starts. Check --start and --end.")
    lead, most = min(first, _CONTEXT_STEPS), LONGEST_QUERY * STEPS_PER_SECOND
    span = (first - lead) / STEPS_PER_SECOND, (first + most + _CONTEXT_STEPS) / STEPS_PER_SECOND
    samples = np.concatenate([np.zeros(0, np.float32), *next(cut_spans(read_blocks(path), [span]))])
    steps = len(samples) // _STEP - lead
    steps = steps if end is None else min(steps, round(end * STEPS_PER_SECOND) - first)
    if steps > most:
        raise OratureError(
            f"{path}: the query is over {LONGEST_QUERY} s long. "
            "Cut out a word or a phrase, or mark one with --start and --end."
        )
    if steps < _FEWEST_STEPS:
        raise OratureError(
            f"{path}: the query is empty, too short, or past the recording's end. "
            "Give at least a syllable, with times in seconds."
        )
    sounding = lead + _sounding_steps(samples[lead * _STEP : (lead + steps) * _STEP], path)
    frames: Frames = encoder.encode(samples[: (lead + steps + _CONTEXT_STEPS) * _STEP])
    vectors = vectors_of(embedder.codes(frames))[sounding[0] : sounding[-1] + 1]
    return SpokenPattern.of(vectors)


def _sounding_steps(samples: Samples, path: Path) -> NDArray[np.intp]:
    powers = samples.reshape(-1, _STEP).var(1)
    sounding = np.flatnonzero(powers > _PAUSE * powers.max())
    steady = powers.min() > _STEADY * powers.max()
    if steady or powers.max() < _LEAST_POWER or len(sounding) < _FEWEST_STEPS:
        raise OratureError(f"{path}: the query is silent, or holds only noise. Give a spoken word.")
    return sounding


def phone_pattern(query: str, units: list[str]) -> TypedPattern:
    """The query is IPA or, in capitals with spaces between them, ARPABET."""
    phones = from_arpabet(query.strip(" /[]").split()) or split_phones(query)
    check_length(query, len(phones))
    if strange := [phone for phone in phones if not is_phone(phone)]:
        raise OratureError(
            f"“{strange[0]}” in the query is not IPA. Type phones, or add --model to type a word."
        )
    likeness = np.zeros((len(phones), len(units)), np.float32)
    likeness[:, 2:] = np.exp(-_SHARPNESS * distances(phones, units[2:]))
    return TypedPattern(likeness)


def word_pattern(said: Sequence[str], units: Sequence[str]) -> TypedPattern:
    """A letter also matches itself with other marks, since tones are often heard wrongly."""
    plain = [unicodedata.normalize("NFD", unit)[:1] if len(unit) == 1 else unit for unit in units]
    wanted = [units.index(unit) for unit in said]
    likeness: Features = np.equal.outer(plain, plain)[wanted] * np.float32(_OTHER_MARKS)
    likeness[np.arange(len(wanted)), wanted] = 1
    return TypedPattern(likeness)


def check_length(query: str, symbols: int) -> None:
    if not symbols:
        raise OratureError(
            f"The query “{query[:40]}” is empty of sounds. Give a recording, phones in IPA, "
            "or with --model a word in the model's own letters."
        )
    if symbols > MOST_SYMBOLS:
        raise OratureError(f"The query has over {MOST_SYMBOLS} sounds. Search for a part of it.")
