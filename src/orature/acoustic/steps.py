"""Run optimiser steps on a network, and resume them from a checkpoint."""

import pickle
import time
from collections.abc import Iterator, Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import dataclass
from functools import reduce
from itertools import compress, islice
from pathlib import Path

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from orature.acoustic.batches import Batch, Row, distorted, planned
from orature.acoustic.network import Network
from orature.files import atomic
from orature.muon import muon_step

# Halves of a batch on separate threads keep two cores busier than one batch on both. The number
# is fixed, so that a seed means the same batches on every machine.
SHARDS = 2

# Three times as fast where the processor has it, and many times slower where it is emulated.
HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

_MUON_RATE, _ADAM_RATE = 0.02, 0.003
_WARM_UP_STEPS = 20
_LARGEST_GRADIENT = 2.0
_SAVE_EVERY_SECONDS = 15


@dataclass(frozen=True)
class Stage:
    name: str
    steps: int
    frames_per_step: int
    rates: tuple[float, float] = (1.0, 1.0)
    """The learning rate at the start and at the end, as shares of the full one."""
    prior_weight: float = 0.0
    """How far scores are divided by each unit's frequency, so the blank cannot take over."""
    noise: float = 1.0


def run_stage(
    network: Network,
    sentences: Sequence[Row],
    stage: Stage,
    seed: int,
    checkpoints: Path,
    pool: Executor,
) -> Iterator[int]:
    """Train in place, and yield each step's number. Steps already saved are not run again."""
    optimiser = _Optimiser(network, pool)
    checkpoint = checkpoints / stage.name
    done = optimiser.load(checkpoint)
    entropy = [seed, *stage.name.encode()]
    plans = planned(sentences, stage.frames_per_step // SHARDS, np.random.default_rng(entropy))
    shards = islice(enumerate(plans), done * SHARDS, None)

    def gradients(shard: tuple[int, list[Row]]) -> tuple[Sequence[Tensor], int]:
        batch = distorted(shard[1], np.random.default_rng([*entropy, shard[0] + 1]), stage.noise)
        loss = _loss(network, batch, stage.prior_weight)
        return torch.autograd.grad(loss, optimiser.parameters), len(batch.units)

    saved_at = time.monotonic()
    for step in range(done + 1, stage.steps + 1):
        parts, counts = zip(*pool.map(gradients, islice(shards, SHARDS)), strict=True)
        rate = float(np.interp(step, (0, stage.steps), stage.rates)) * min(step / _WARM_UP_STEPS, 1)
        summed = [
            reduce(Tensor.add_, shares).div_(sum(counts)) for shares in zip(*parts, strict=True)
        ]
        optimiser.step(summed, rate)
        if step == stage.steps or time.monotonic() - saved_at > _SAVE_EVERY_SECONDS:
            optimiser.save(checkpoint, step)
            saved_at = time.monotonic()
        yield step


def _loss(network: Network, batch: Batch, prior_weight: float) -> Tensor:
    device = network.composition.device
    with torch.autocast("cpu", enabled=HAS_BFLOAT16):
        log_probs = network(torch.from_numpy(batch.frames).to(device))
    if prior_weight:
        return _loss_with_prior(log_probs, batch, prior_weight)
    return _ctc(log_probs, batch)


def _ctc(log_probs: Tensor, batch: Batch) -> Tensor:
    # On the CPU even beside a GPU, whose version of this loss is not repeatable.
    return functional.ctc_loss(
        log_probs.transpose(0, 1).cpu(),
        torch.from_numpy(batch.units),
        torch.tensor(batch.lengths),
        torch.tensor(batch.unit_counts),
        reduction="sum",
        zero_infinity=True,
    )


def _loss_with_prior(log_probs: Tensor, batch: Batch, weight: float) -> Tensor:
    """Cross-entropy to the alignment that the scores give once they are divided by the prior."""
    scores = log_probs.detach()
    real = (torch.arange(scores.shape[1]) < torch.tensor(batch.lengths)[:, None]).to(scores.device)
    prior = scores[real].exp().mean(0).clamp(min=1e-4).log()
    evened = (scores - weight * prior).log_softmax(-1).requires_grad_()
    (gradient,) = torch.autograd.grad(_ctc(evened, batch), evened)
    # PyTorch's CTC gradient is the prediction less the alignment's share of each unit.
    return -((evened.detach().exp() - gradient) * log_probs)[real].sum()


class _Optimiser:
    """Muon for the inner matrices, and Adam for the rest."""

    def __init__(self, network: Network, pool: Executor) -> None:
        self._network, self._pool = network, pool
        self.parameters = list(network.parameters())
        inner = [p.ndim == 2 and p is not network.output.weight for p in self.parameters]
        self._matrices = list(compress(self.parameters, inner))
        self._momenta = [torch.zeros_like(matrix) for matrix in self._matrices]
        rest = [p for p, is_inner in zip(self.parameters, inner, strict=True) if not is_inner]
        self._adam = torch.optim.AdamW(rest, betas=(0.9, 0.98), fused=True)

    def step(self, gradients: Sequence[Tensor], rate: float) -> None:
        for parameter, gradient in zip(self.parameters, gradients, strict=True):
            # The fused update assumes that both have one memory layout.
            parameter.grad = gradient.flatten().view_as(parameter)
        if not torch.nn.utils.clip_grad_norm_(self.parameters, _LARGEST_GRADIENT).isfinite():
            return
        moves = [
            self._pool.submit(muon_step, matrix, matrix.grad, momentum, _MUON_RATE * rate)
            for matrix, momentum in zip(self._matrices, self._momenta, strict=True)
            if matrix.grad is not None
        ]
        self._adam.param_groups[0]["lr"] = _ADAM_RATE * rate
        self._adam.step()
        for move in moves:
            move.result()

    def save(self, path: Path, step: int) -> None:
        with atomic(path) as draft, draft.open("wb") as file:
            states = self._network.state_dict(), self._adam.state_dict()
            torch.save((step, *states, self._momenta), file)

    def load(self, path: Path) -> int:
        """Take up the saved state, if there is a sound one, and return its step."""
        device = self._network.composition.device
        with suppress(OSError, RuntimeError, EOFError, pickle.UnpicklingError):
            step, weights, adam, self._momenta = torch.load(path, device, weights_only=True)
            self._network.load_state_dict(weights)
            self._adam.load_state_dict(adam)
            return int(step)
        return 0
