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
from orature.encoder.frames import Features
from orature.torch_export import export_onnx, int8_onnx

WIDTH = 192
BLOCKS = 5
_KERNEL = 7
# Each step reads two frames and predicts two, which halves the cost yet keeps up with fast speech.
_FRAMES_PER_STEP = 2


class Block(nn.Module):
    def __init__(self, kernel: int = _KERNEL) -> None:
        super().__init__()
        self.context = nn.Conv2d(WIDTH, WIDTH, (1, kernel), padding="same", groups=WIDTH)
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
        self.blocks = nn.Sequential(*(Block() for _ in range(BLOCKS)))
        self.norm = nn.LayerNorm(WIDTH)
        self.output = nn.Linear(WIDTH, _FRAMES_PER_STEP * len(self.composition))

    def forward(self, frames: Tensor) -> Tensor:
        batch, length = frames.shape[:2]
        x = functional.pad(self.project(frames), (0, 0, 0, length % _FRAMES_PER_STEP))
        x = self.blocks(self.merge(x.reshape(batch, -1, _FRAMES_PER_STEP * WIDTH)).float())
        parts: Tensor = self.output(self.norm(x)).reshape(batch, -1, len(self.composition))
        return (parts[:, :length] @ self.composition).float().log_softmax(-1)


class Standalone(nn.Module):
    """A network that takes the encoder's frames as they are."""

    mean: Tensor
    deviation: Tensor

    def __init__(self, network: nn.Module, standardiser: Standardiser) -> None:
        super().__init__()
        self.network = network
        self.register_buffer("mean", torch.from_numpy(standardiser.mean))
        self.register_buffer("deviation", torch.from_numpy(standardiser.deviation))

    def forward(self, frames: Tensor) -> Tensor:
        standard = (frames - self.mean) / self.deviation
        output: Tensor = self.network(standard.clamp(-LARGEST_DEVIATION, LARGEST_DEVIATION))
        return output


def save_head(
    network: Network, standardiser: Standardiser, folder: Path, *, small: bool = False
) -> None:
    """Write the network for use, and its weights for training further.

    `small` writes them at one and at two bytes a weight.
    """
    whole = Standalone(network.cpu(), standardiser)
    weights = {name: w.half() if small else w for name, w in whole.state_dict().items()}
    (folder / WEIGHTS_FILE).write_bytes(safetensors.torch.save(weights))
    example = torch.zeros(1, 9, len(standardiser.mean))
    if small:
        (folder / NETWORK_FILE).write_bytes(int8_onnx(whole, example, "MatMul"))
    else:
        export_onnx(whole, example, folder / NETWORK_FILE)


def load_network(folder: Path, units: Sequence[str]) -> tuple[Network, Standardiser]:
    weights = safetensors.torch.load((folder / WEIGHTS_FILE).read_bytes())
    standardiser = Standardiser(*(weights[name].float().numpy() for name in ("mean", "deviation")))
    network = Network(len(standardiser.mean), units)
    Standalone(network, standardiser).load_state_dict(weights)
    return network, standardiser


@torch.no_grad()
def with_units(network: Network, units: Sequence[str], mixture: Features) -> Network:
    """A copy whose every unit begins as a mixture (a row) of the network's own units."""
    copy = Network(network.project.in_features, units)
    weights = network.state_dict()
    change = network.composition @ torch.from_numpy(mixture).T @ torch.linalg.pinv(copy.composition)
    for name in ("output.weight", "output.bias"):
        by_part = weights[name].unflatten(0, (_FRAMES_PER_STEP, -1))
        weights[name] = torch.einsum("fo...,on->fn...", by_part, change).flatten(0, 1)
    copy.load_state_dict(weights | {"composition": copy.composition})
    return copy
