"""Train the network that makes sound vectors.

Each vector must name the phone that it lies on, and must match the vector for the same moment in
another copy of the clip. One copy is a snippet that was encoded alone, as a spoken query is.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from orature.acoustic.examples import CODES_PER_DEVIATION, Standardiser
from orature.acoustic.head import Head
from orature.acoustic.network import WIDTH, Block, Standalone, load_network
from orature.acoustic.steps import HAS_BFLOAT16
from orature.audio.stream import SAMPLE_RATE
from orature.decoding.ctc import WORD_END, align_units
from orature.encoder.encoder import Encoder
from orature.encoder.frames import FRAMES_PER_SECOND
from orature.muon import muon_step
from orature.parallel import ordered_map
from orature.phone_recognition.sounds import FRAMES_PER_STEP, SOUNDS_FILE
from orature.phonetics.ipa import base_letters
from orature.torch_export import int8_onnx
from phone_models.distortion import distorted
from phone_models.material import Clip, encoded
from phone_models.readings import Words
from phone_models.recognisers import unit_ids

DIMENSIONS = 64
_FRAME = SAMPLE_RATE // FRAMES_PER_SECOND
_LENGTHS, _MARGIN, _COPIES = (16, 24, 32, 44), 4, 3
_PHONES_PER_SNIPPET, _SHARE_DISTORTED = 9, 0.7
# A step further than this many frames from every phone's mark is a pause.
_PAUSE_FRAMES = 7
_STEPS, _FRAMES_PER_BATCH, _MASKED_CHANNELS = 700, 1400, 0.15
_PHONE_SCALE, _MATCH_SCALE, _MATCH_WEIGHT = 8, 14, 0.4
_MUON_RATE, _ADAM_RATE = 0.02, 0.006


@dataclass(frozen=True)
class Snippet:
    alone: NDArray[np.int8]
    in_context: NDArray[np.int8]
    """From each copy of the whole clip, with a margin."""
    phones: NDArray[np.int64]


class SoundNetwork(nn.Module):
    """It sees little context, so that a word has the same vectors in any sentence."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.project = nn.Linear(channels, WIDTH)
        self.merge = nn.Linear(FRAMES_PER_STEP * WIDTH, WIDTH)
        self.blocks = nn.Sequential(Block(3), Block(3), nn.LayerNorm(WIDTH))
        self.output = nn.Linear(WIDTH, DIMENSIONS)

    def forward(self, frames: Tensor) -> Tensor:
        x = functional.pad(self.project(frames), (0, 0, 0, frames.shape[1] % FRAMES_PER_STEP))
        x = self.merge(x.reshape(frames.shape[0], -1, FRAMES_PER_STEP * WIDTH)).float()
        return functional.normalize(self.output(self.blocks(x)).float(), dim=-1)


def train_sounds(labels: dict[Clip, Words], encoder: Encoder, folder: Path, ipa: list[str]) -> None:
    standardiser, head = load_network(folder / "ipa", ipa)[1], Head(folder / "ipa")
    classes = np.unique(["", "", *map(base_letters, ipa[2:])], return_inverse=True)[1]

    def cut(numbered: tuple[int, Clip]) -> list[Snippet]:
        seed, clip = numbered
        units = np.array(unit_ids(labels[clip], ipa))
        return list(_snippets(clip, units, classes, head, standardiser, encoder, seed))

    clips = [clip for clip in labels if clip.corpus == "commonvoice"]
    snippets = [snippet for own in ordered_map(cut, enumerate(clips)) for snippet in own]
    network = Standalone(_trained(snippets, classes.max() + 1), standardiser)
    example = torch.zeros(1, 9, len(standardiser.mean))
    (folder / SOUNDS_FILE).write_bytes(int8_onnx(network, example, "MatMul"))


def _snippets(
    clip: Clip,
    units: NDArray[np.int64],
    classes: NDArray[np.int64],
    head: Head,
    standardiser: Standardiser,
    encoder: Encoder,
    seed: int,
) -> Iterator[Snippet]:
    copies = [encoded(encoder, clip, number) for number in range(_COPIES)]
    unit_frames = align_units(head.log_probs(copies[0]), units.tolist())
    if unit_frames is None or np.count_nonzero(units > WORD_END) < 4:
        return
    marks, phones = unit_frames[units > WORD_END].mean(1), classes[units[units > WORD_END]]
    samples, frames, draw = clip.samples(), len(copies[0]), np.random.default_rng(seed)
    codes = [standardiser.codes(copy) for copy in copies]
    for length in draw.choice(_LENGTHS, len(phones) // _PHONES_PER_SNIPPET + 1):
        first = int(
            max(min(draw.choice(marks) - length / 2, marks[-1] + 6 - length), marks[0] - 4, 0)
        )
        if first + length > frames:
            continue
        sound = samples[first * _FRAME : (first + length) * _FRAME]
        sound = distorted(sound, draw)[0] if draw.random() < _SHARE_DISTORTED else sound
        alone = _at(standardiser.codes(encoder.encode(sound)), np.arange(length), length)
        around = np.arange(first - _MARGIN, first + length + _MARGIN)
        gaps = abs(np.arange(first, first + length, FRAMES_PER_STEP)[:, None] + 0.5 - marks)
        named = np.where(gaps.min(1) < _PAUSE_FRAMES, phones[gaps.argmin(1)], 0)
        yield Snippet(alone, np.stack([_at(copy, around, frames) for copy in codes]), named)


def _at(codes: NDArray[np.int8], moments: NDArray[np.int64], frames: int) -> NDArray[np.int8]:
    """The frames of a copy at another speed, at moments of an original that has `frames`."""
    return codes[((moments + 0.5) * len(codes) / frames).astype(int).clip(0, len(codes) - 1)]


def _trained(snippets: list[Snippet], classes: int) -> SoundNetwork:
    torch.manual_seed(0)
    draw = np.random.default_rng(0)
    by_length = {size: [s for s in snippets if len(s.alone) == size] for size in _LENGTHS}
    network, namer = SoundNetwork(snippets[0].alone.shape[1]), nn.Linear(DIMENSIONS, classes)
    matrices = {p: torch.zeros_like(p) for p in network.parameters() if p.ndim == 2}
    rest = [p for p in network.parameters() if p.ndim != 2]
    adam = torch.optim.AdamW([*rest, *namer.parameters()])

    def vectors(codes: list[NDArray[np.int8]]) -> Tensor:
        kept = draw.random((len(codes), 1, codes[0].shape[1])) > _MASKED_CHANNELS
        scale = (kept / CODES_PER_DEVIATION / (1 - _MASKED_CHANNELS)).astype(np.float32)
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            return network(torch.from_numpy(np.stack(codes) * scale))

    for step in range(_STEPS):
        length = draw.choice(_LENGTHS, p=np.divide(_LENGTHS, sum(_LENGTHS)))
        chosen = draw.choice(len(by_length[length]), _FRAMES_PER_BATCH // length, replace=False)
        batch = [by_length[length][index] for index in chosen]
        alone = vectors([snippet.alone for snippet in batch])
        margin = _MARGIN // FRAMES_PER_STEP
        whole = vectors([s.in_context[draw.integers(_COPIES)] for s in batch])[:, margin:-margin]
        phones = torch.from_numpy(np.concatenate([snippet.phones for snippet in batch]))
        network.zero_grad()
        namer.zero_grad()
        _loss(alone.flatten(0, 1), whole.flatten(0, 1), phones, namer).backward()
        rate = min((step + 1) / 20, 1) * (1 - step / _STEPS)
        for matrix, momentum in matrices.items():
            muon_step(matrix, matrix.grad, momentum, _MUON_RATE * rate)
        adam.param_groups[0]["lr"] = _ADAM_RATE * rate
        adam.step()
    return network


def _loss(alone: Tensor, whole: Tensor, phones: Tensor, namer: nn.Linear) -> Tensor:
    directions = _PHONE_SCALE * functional.normalize(namer.weight, dim=-1)
    scores = functional.linear(torch.cat([alone, whole]), directions, namer.bias)
    naming = functional.cross_entropy(scores, phones.repeat(2))
    # To be told from the same phone elsewhere, a vector would have to encode the speaker.
    steps = torch.arange(len(phones))
    apart = (steps[:, None] - steps).abs()
    excused = ((phones[:, None] == phones) | (apart == 1)) & (apart != 0)
    matches = (_MATCH_SCALE * alone @ whole.T).masked_fill(excused, -1e4)
    return naming + _MATCH_WEIGHT * functional.cross_entropy(matches, steps)
