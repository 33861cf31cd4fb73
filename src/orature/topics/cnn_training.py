"""Train the paper's network on topics and keywords at once, from nothing or from a source."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from orature.acoustic.steps import HAS_BFLOAT16
from orature.encoder.cache import Arrays
from orature.phonetics.features import is_phone, nearest
from orature.phonetics.ipa import split_phones
from orature.topics.classifier import Examples
from orature.topics.cnn import CHANNELS, FILTERS, PADDING, WIDTH, Cnn, network_input
from orature.topics.ngrams import all_runs
from orature.topics.patterns import PatternSpotter, find_patterns
from orature.topics.speech import Keyword

_BATCH, _RATE, _DECAY, _DROPOUT = 16, 3e-3, 0.05, 0.3
_STEPS, _FEWEST_PASSES, _MOST_PASSES = 500, 6, 40


class _Network(nn.Module):
    def __init__(self, inputs: int, scale: float, topics: int, keywords: int) -> None:
        super().__init__()
        self.embedding = nn.Parameter(torch.randn(inputs, CHANNELS) * scale)
        self.filters = nn.Parameter(torch.randn(FILTERS, CHANNELS, WIDTH) * 0.02)
        self.thresholds = nn.Parameter(torch.zeros(FILTERS))
        # The first keyword stands for none, so that every answer has a target.
        self.topics, self.keywords = nn.Linear(FILTERS, topics), nn.Linear(FILTERS, keywords + 1)

    def forward(self, answers: Sequence[Tensor]) -> Tensor:
        given = torch.cat(list(answers))
        steps = (
            functional.embedding(given, self.embedding)
            if given.ndim == 1
            else given @ self.embedding
        )
        lengths = [len(answer) for answer in answers]
        owners = torch.arange(len(answers)).repeat_interleave(torch.tensor(lengths))
        places = torch.arange(len(given)) + PADDING + WIDTH * owners
        padded = steps.new_zeros(len(given) + WIDTH * len(answers), CHANNELS).index_copy(
            0, places, steps
        )
        # Only each filter's best place has a gradient, so the places are found without one.
        with torch.no_grad(), torch.autocast("cpu", enabled=HAS_BFLOAT16):
            flat = self.filters.transpose(1, 2).flatten(1)
            everywhere = flat @ padded.flatten().unfold(0, WIDTH * CHANNELS, CHANNELS).T
            starts = np.cumsum([0, *lengths[:-1]]) + WIDTH * np.arange(len(answers))
            responses = everywhere.float().numpy()
            best = [
                at + responses[:, at : at + n + 1].argmax(1)
                for at, n in zip(starts, lengths, strict=True)
            ]
        covered = torch.from_numpy(np.array(best)[..., None] + np.arange(WIDTH))
        windows = padded.index_select(0, covered.flatten()).view(*covered.shape, CHANNELS)
        peaks = (windows * self.filters.transpose(1, 2)).sum((2, 3))
        return functional.dropout((peaks + self.thresholds).relu(), _DROPOUT)


def train_cnn(
    examples: Examples, stepwise: bool, alpha: float, source: Arrays | None, seed: int
) -> Cnn:
    """The loss is α·topic + (1 − α)·keyword. All but the outputs begin as in `source`."""
    keywords = find_patterns(examples.answers, examples.labels)
    described = _described_input(examples, stepwise, source)
    inputs = [torch.from_numpy(network_input(answer, described)) for answer in examples.answers]
    targets, labels = _keyword_targets(examples, keywords), torch.from_numpy(examples.labels)
    per_pass = -(-len(inputs) // _BATCH)
    passes = int(np.clip(_STEPS // per_pass, _FEWEST_PASSES, _MOST_PASSES))
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        size = len(described["deviation"]) if stepwise else len(described["symbols"]) + 1
        network = _Network(size, size**-0.5 if stepwise else 1, examples.topics, len(keywords))
        if source:
            _transfer(network, source, described)
        optimiser = torch.optim.AdamW(network.parameters(), _RATE, weight_decay=_DECAY, fused=True)
        schedule = torch.optim.lr_scheduler.LinearLR(optimiser, 1, 0.02, passes * per_pass)
        for batch in (
            b for _ in range(passes) for b in torch.split(torch.randperm(len(inputs)), _BATCH)
        ):
            hidden = network([inputs[row] for row in batch])
            loss = alpha * functional.cross_entropy(network.topics(hidden), labels[batch])
            loss += (1 - alpha) * functional.cross_entropy(network.keywords(hidden), targets[batch])
            optimiser.zero_grad()
            loss.backward()  # type: ignore[no-untyped-call]
            optimiser.step()
            schedule.step()
    return Cnn(described | {k: v.numpy() for k, v in network.state_dict().items()}, keywords)


def _described_input(examples: Examples, stepwise: bool, source: Arrays | None) -> Arrays:
    if stepwise and source:
        return {"deviation": source["deviation"]}
    if stepwise:
        spread = np.mean([answer.values.std(0) for answer in examples.answers], 0)
        return {"deviation": spread + np.float32(1e-6)}
    names = np.unique(np.concatenate([np.unique(answer.phones) for answer in examples.answers]))
    hashes = all_runs(names, [1])
    listed = "\n".join(names[hashes.argsort()]).encode()
    return {"symbols": np.sort(hashes), "names": np.frombuffer(listed, np.uint8)}


def _keyword_targets(examples: Examples, keywords: list[Keyword]) -> Tensor:
    targets, spotter = (
        torch.zeros(len(examples.answers), len(keywords) + 1),
        PatternSpotter(keywords),
    )
    for row, answer in enumerate(examples.answers):
        targets[row, [heard.keyword + 1 for heard in spotter.spot(answer)] or [0]] = 1
    return targets / targets.sum(1, keepdim=True)


@torch.no_grad()
def _transfer(network: _Network, source: Arrays, described: Arrays) -> None:
    """A phone that the source lacks begins as the nearest one that it has."""
    network.filters.copy_(torch.tensor(source["filters"]))
    network.thresholds.copy_(torch.tensor(source["thresholds"]))
    embedding = torch.tensor(source["embedding"])
    if "names" not in described:
        network.embedding.copy_(embedding)
        return
    theirs, ours = (each["names"].tobytes().decode().split("\n") for each in (source, described))
    phones = [name for name in theirs if is_phone(name)]
    for row, name in enumerate(ours, 1):
        first = "".join(split_phones(name)[:1])
        if name in theirs or (phones and is_phone(first)):
            alike = name if name in theirs else nearest(first, phones)
            network.embedding[row] = embedding[theirs.index(alike) + 1]
