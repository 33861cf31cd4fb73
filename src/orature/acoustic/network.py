"""The head's network: gated convolution blocks, run at half the encoder's frame rate."""

from collections.abc import Sequence
from pathlib import Path

import safetensors.torch
import torch
from torch import Tensor, nn
from torch.nn import functional

from orature.acoustic.examples import LARGEST_DEVIATION, Standardiser
from orature.acoustic.head import NETWORK_FILE, WEIGHTS_FILE
from orature.composition import composition
from orature.torch_export import export_onnx

WIDTH = 192
BLOCKS = 5
_KERNEL = 7
# Each step reads two frames and predicts two, which halves the cost yet keeps up with fast speech.
_FRAMES_PER_STEP = 2


class _Block(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.context = nn.Conv2d(WIDTH, WIDTH, (1, _KERNEL), padding="same", groups=WIDTH)
        self.norm = nn.LayerNorm(WIDTH)
        self.widen = nn.Linear(WIDTH, 4 * WIDTH)
        self.narrow = nn.Linear(2 * WIDTH, WIDTH)

    def forward(self, x: Tensor) -> Tensor:
        # As a channels-last image, the convolution needs no copy and takes the fast kernel.
        context = self.context(x.transpose(1, 2)[:, :, None])[:, :, 0].transpose(1, 2)
        gate, value = self.widen(self.norm(x + context)).chunk(2, -1)
        change: Tensor = self.narrow(functional.silu(gate) * value)
        return x + change


class Network(nn.Module):
    """From standardised frames (batch, time, channel) to the log probabilities of `units`."""

    composition: Tensor

    def __init__(self, channels: int, units: Sequence[str]) -> None:
        super().__init__()
        self.register_buffer("composition", composition(units))
        self.project = nn.Linear(channels, WIDTH)
        self.merge = nn.Linear(_FRAMES_PER_STEP * WIDTH, WIDTH)
        self.blocks = nn.Sequential(*(_Block() for _ in range(BLOCKS)))
        self.norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, _FRAMES_PER_STEP * len(self.composition))

    def forward(self, frames: Tensor) -> Tensor:
        batch, length = frames.shape[:2]
        x = functional.pad(self.project(frames), (0, 0, 0, length % _FRAMES_PER_STEP))
        x = self.blocks(self.merge(x.reshape(batch, -1, _FRAMES_PER_STEP * WIDTH)))
        parts: Tensor = self.output(self.norm(x)).reshape(batch, -1, len(self.composition))
        return (parts[:, :length] @ self.composition).log_softmax(-1)


class _Standalone(nn.Module):
    mean: Tensor
    deviation: Tensor

    def __init__(self, network: Network, standardiser: Standardiser) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", torch.from_numpy(standardiser.mean))
        self.register_buffer("deviation", torch.from_numpy(standardiser.deviation))

    def forward(self, frames: Tensor) -> Tensor:
        standard = (frames - self.mean) / self.deviation
        log_probs: Tensor = self.network(standard.clamp(-LARGEST_DEVIATION, LARGEST_DEVIATION))
        return log_probs


def save_head(network: Network, standardiser: Standardiser, folder: Path) -> None:
    """Write the network for use, and its weights for training further."""
    whole = _Standalone(network.cpu(), standardiser)
    (folder / WEIGHTS_FILE).write_bytes(safetensors.torch.save(whole.state_dict()))
    export_onnx(whole, torch.zeros(1, 9, len(standardiser.mean)), folder / NETWORK_FILE)
