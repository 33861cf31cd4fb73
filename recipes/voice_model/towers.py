"""Two small networks whose outputs, summed over any stretch, name its voice and its language."""

from dataclasses import dataclass

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from orature.acoustic.examples import CODES_PER_DEVIATION
from orature.acoustic.steps import HAS_BFLOAT16
from orature.voices.network import VOICE_SIZE

_RATE, _BATCH, _FRAMES_PER_CROP = 3e-3, 192, 20
# A voice with a single clip, which gives two turns, could be known by its words.
_FEWEST_TURNS = 3
_SHORTEST_CROP, _LONGEST_CROP = 50, 250


@dataclass(frozen=True)
class Plan:
    channels: slice
    hidden: int
    size: int
    steps: int
    margin: float
    scale: float
    decay: float
    noise: float
    balance: float
    """At 1 every name is drawn equally often, and at 0 every turn."""


# The encoder's lower layer keeps more of the voice, and its upper one more of the language.
VOICE = Plan(
    slice(0, 512), 512, VOICE_SIZE, 2400, margin=0.15, scale=16, decay=1, noise=0, balance=0.3
)
LANGUAGE = Plan(
    slice(512, 1024), 256, 64, 1600, margin=0, scale=20, decay=0.3, noise=0.3, balance=1
)


class Tower(nn.Module):
    def __init__(self, plan: Plan) -> None:
        super().__init__()
        width = plan.channels.stop - plan.channels.start
        self.hidden, self.output = nn.Linear(width, plan.hidden), nn.Linear(plan.hidden, plan.size)
        self.gate, self.direct = nn.Linear(plan.hidden, 1), nn.Linear(width, plan.size, bias=False)

    def forward(self, frames: Tensor) -> Tensor:
        hidden = functional.gelu(self.hidden(frames))
        return (self.output(hidden) + self.direct(frames)).float() * self.gate(
            hidden
        ).float().sigmoid()


class Both(nn.Module):
    def __init__(self, voice: Tower, language: Tower) -> None:
        super().__init__()
        self.voice, self.language = voice, language

    def forward(self, frames: Tensor) -> Tensor:
        voice = self.voice(frames[..., VOICE.channels])
        return torch.cat([voice, self.language(frames[..., LANGUAGE.channels])], -1)


def trained(plan: Plan, turns: list[NDArray[np.int8]], names: list[str]) -> Tower:
    """By a softmax over cosines, with a margin."""
    torch.manual_seed(0)
    draw = np.random.default_rng(0)
    labels = np.unique(names, return_inverse=True)[1]
    counts = np.bincount(labels)[labels]
    chances = counts ** -float(plan.balance) * (counts >= _FEWEST_TURNS)
    tower, centres = Tower(plan), nn.Parameter(torch.randn(labels.max() + 1, plan.size) / 10)
    adam = torch.optim.AdamW([*tower.parameters(), centres], _RATE, weight_decay=plan.decay)
    schedule = torch.optim.lr_scheduler.OneCycleLR(adam, _RATE, plan.steps, pct_start=0.1)

    def crop(codes: NDArray[np.int8]) -> NDArray[np.int8]:
        length = min(len(codes), draw.integers(_SHORTEST_CROP, _LONGEST_CROP))
        places = (np.arange(_FRAMES_PER_CROP) + draw.random()) * length / _FRAMES_PER_CROP
        return codes[draw.integers(len(codes) - length + 1) + places.astype(int), plan.channels]

    for rows in draw.choice(len(turns), (plan.steps, _BATCH), p=chances / chances.sum()):
        frames = torch.from_numpy(np.stack([crop(turns[row]) for row in rows]))
        shifts = plan.noise * torch.randn(len(frames), 1, frames.shape[2])
        with torch.autocast("cpu", enabled=HAS_BFLOAT16):
            vectors = tower(frames / CODES_PER_DEVIATION + shifts).sum(1)
        cosines = functional.normalize(vectors) @ functional.normalize(centres).T
        own = torch.from_numpy(labels[rows])
        cosines[torch.arange(len(own)), own] -= plan.margin
        adam.zero_grad()
        functional.cross_entropy(plan.scale * cosines, own).backward()
        adam.step()
        schedule.step()
    return tower
