"""Decode any audio or video block by block, so that no recording is held whole."""

import gc
import io
import os
import re
import struct
import wave
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count, groupby, pairwise
from pathlib import Path

import av
import numpy as np
from numpy.typing import NDArray

from orature.errors import OratureError

SAMPLE_RATE = 16_000
BLOCK_SECONDS = 2
# Smaller jumps in a stream's time stamps are rounding, and larger ones are a clock that was reset.
_SHORTEST_GAP_SECONDS, _LONGEST_GAP_SECONDS = 0.05, 120

_MOST_CHUNKS = 30
# A playlist under a recording's name must not make FFmpeg open other files, or go online.
_CONTAINERS = ",".join(sorted(av.formats_available - {"hls", "concat", "dash", "imf", "vobsub"}))
_ONLY_THE_FILE = {"protocol_whitelist": "file", "format_whitelist": _CONTAINERS}
# These state no length, and FFmpeg guesses one from the first packets.
_BARE_STREAMS = ("mp3", "aac", "ac3", "eac3", "amr")
_STREAMS_BETWEEN_COLLECTIONS = 100
_streams_resampled = count(1)

Samples = NDArray[np.float32]


@contextmanager
def _opened(path: Path) -> Iterator[av.container.InputContainer]:
    if not os.path.isfile(path):
        raise OratureError(f"{path}: no such recording. Check the name, or the link to it.")
    if path.stat().st_size == 0:
        raise OratureError(f"{path}: the file is empty. Copy the recording again.")
    try:
        options = _ONLY_THE_FILE | {"ignore_length": str(int(_runs_past_header(path)))}
        with av.open(str(path.absolute()), options=options, metadata_errors="ignore") as media:
            if not media.streams.audio:
                raise OratureError(f"{path}: the file has no sound track. Give the audio file.")
            yield media
    except av.FFmpegError as error:
        raise OratureError(
            f"{path}: cannot be decoded as audio ({error.strerror}). "
            "Check that it plays, or export it again as WAV."
        ) from error


def _runs_past_header(path: Path) -> bool:
    """Whether sound goes on after a WAV file's stated end, as when a recorder lost power."""
    with path.open("rb") as file:
        if not re.fullmatch(rb"(?s)RIFF....WAVE", file.read(12)):
            return False
        name = b""
        for _ in range(_MOST_CHUNKS):
            last, (name, size) = name, struct.unpack("<4sI", file.read(8).ljust(8, b"\x7e"))
            if last == b"data":
                return not re.fullmatch(rb"[ -~]{4}|ID3.", name)
            file.seek(size + size % 2, os.SEEK_CUR)
    return False


def duration(path: Path) -> float:
    """A recording's length in seconds, from its header if that is sound."""
    with _opened(path) as media:
        if media.format.name in _BARE_STREAMS:
            packets = (
                p.duration * p.time_base for p in media.demux(audio=0) if p.duration and p.time_base
            )
            return max(float(sum(packets)) - (media.start_time or 0) / av.time_base, 0.0)
        stated = None if _runs_past_header(path) else media.duration
    if stated:
        return float(stated / av.time_base)
    return sum(map(len, read_blocks(path))) / SAMPLE_RATE


@dataclass(frozen=True)
class Properties:
    container: str
    codec: str
    rate: int
    channels: int


def properties(path: Path) -> Properties:
    with _opened(path) as media:
        sound = media.streams.audio[0].codec_context
        return Properties(media.format.name, sound.name, sound.sample_rate, sound.channels)


def read_blocks(path: Path) -> Iterator[Samples]:
    """A recording as consecutive blocks of 16 kHz mono samples."""
    return map(_mono, read_channels(path))


def read_channels(path: Path) -> Iterator[Samples]:
    """As `read_blocks`, with a column for each channel."""
    empty = True
    with _opened(path) as media:
        for frame in _resampled(_gathered(_decoded(media))):
            empty = False
            channels = frame.to_ndarray().reshape(frame.samples, -1)
            yield np.nan_to_num(channels.astype(np.float32), posinf=0, neginf=0)
    if empty:
        raise OratureError(f"{path}: the file holds no sound. Copy the recording again.")


def _decoded(media: av.container.InputContainer) -> Iterator[av.AudioFrame]:
    """Frames on the player's clock: a late start or a damaged stretch becomes silence."""
    clock = (media.start_time or 0) / av.time_base
    damage: av.FFmpegError | None = None
    decoded_any = False
    for packet in media.demux(audio=0):
        try:
            frames = packet.decode()
        except av.FFmpegError as error:
            damage = error
            continue
        for frame in frames:
            assert isinstance(frame, av.AudioFrame)
            gap = 0.0 if frame.time is None else frame.time - clock
            if _SHORTEST_GAP_SECONDS < gap < _LONGEST_GAP_SECONDS:
                yield _silence_like(frame, gap)
            elif abs(gap) <= _SHORTEST_GAP_SECONDS:
                gap = 0.0
            clock += gap + frame.samples / frame.sample_rate
            decoded_any = True
            yield frame
    if damage and not decoded_any:
        raise damage


def _silence_like(frame: av.AudioFrame, seconds: float) -> av.AudioFrame:
    silence = av.AudioFrame(
        frame.format.name, frame.layout.name, round(seconds * frame.sample_rate)
    )
    silence.sample_rate, silence.time_base = frame.sample_rate, frame.time_base
    for plane in silence.planes:
        plane.update(bytes([128 * frame.format.name.startswith("u8")]) * plane.buffer_size)
    return silence


def _shape(frame: av.AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _gathered(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    # Codecs give 20 ms at a time; resampling such small frames costs more than decoding them.
    for _, run in groupby(frames, _shape):
        queue = av.AudioFifo()
        for frame in run:
            frame.pts = None
            queue.write(frame)
            if queue.samples >= BLOCK_SECONDS * frame.sample_rate and (block := queue.read()):
                yield block
        if block := queue.read():
            yield block


def _resampled(frames: Iterable[av.AudioFrame]) -> Iterator[av.AudioFrame]:
    for _, run in groupby(frames, _shape):
        resampler = av.AudioResampler(format="flt", rate=SAMPLE_RATE)
        for frame in run:
            frame.pts = None
            yield from resampler.resample(frame)
        yield from resampler.resample(None)
    # A resampler's buffers sit in a reference cycle, which Python takes for a few small objects.
    if next(_streams_resampled) % _STREAMS_BETWEEN_COLLECTIONS == 0:
        gc.collect()


def _mono(channels: Samples) -> Samples:
    if channels.shape[1] == 1:
        return channels[:, 0]
    # A plain mean would cancel channels that were wired in opposite phase.
    products = channels.T @ channels
    loudest = int(np.diag(products).argmax())
    opposed = products[loudest] < -0.5 * np.sqrt(np.diag(products) * products[loudest, loudest])
    return np.asarray(channels @ np.where(opposed, -1.0, 1.0) / channels.shape[1], np.float32)


def cut_spans(
    blocks: Iterable[Samples], spans: Sequence[tuple[float, float]]
) -> Iterator[Iterator[Samples]]:
    """The blocks of each (start, end) span in turn. Spans are sorted by start and may overlap."""
    source = iter(blocks)
    kept: deque[tuple[int, Samples]] = deque()
    position = 0

    def blocks_within(start: float, end: float, next_start: float) -> Iterator[Samples]:
        nonlocal position
        pending = deque(kept)
        while pending or position < end:
            if not pending:
                if (block := next(source, None)) is None:
                    return
                kept.append((position, block))
                pending.append((position, block))
                position += len(block)
            at, block = pending.popleft()
            while kept and kept[0][0] + len(kept[0][1]) <= next_start:
                kept.popleft()
            part = block[int(max(start - at, 0)) : int(min(max(end - at, 0), len(block)))]
            if len(part):
                yield part

    bounds = np.rint(np.array([*spans, (np.inf, np.inf)]) * SAMPLE_RATE)
    for (start, end), (next_start, _) in pairwise(bounds):
        yield blocks_within(start, end, next_start)


def at_speed(samples: Samples, speed: float) -> Samples:
    """The samples played faster or slower, as on a tape: tempo and pitch change together."""
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), "flt", "mono")
    frame.sample_rate = round(SAMPLE_RATE * speed)
    return np.concatenate([part.to_ndarray()[0] for part in _resampled([frame])], dtype=np.float32)


def levelled(samples: Samples) -> Samples:
    """The samples at a standard loudness, so that results do not depend on the recording level."""
    centred = samples - samples.mean()
    # A high quantile, since a single click would set the peak.
    level = np.quantile(np.abs(centred[::3]), 0.995)
    return np.asarray(centred * (0.4 / max(level, 1e-6)), np.float32).clip(-2, 2)


def wav_bytes(samples: Samples) -> bytes:
    """A WAV file to listen to, as loud as it can be without clipping."""
    peak, sound = np.abs(samples).max(initial=1e-6), io.BytesIO()
    with wave.open(sound, "wb") as file:
        file.setparams((1, 2, SAMPLE_RATE, 0, "NONE", ""))
        file.writeframes((samples * (25_000 / peak)).astype("<i2").tobytes())
    return sound.getvalue()
