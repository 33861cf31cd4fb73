"""Train the token LSTM."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from orature.composition import composition
from orature.lm.ngram import UNKNOWN_ID, Sentence
from orature.lm.recurrent import RecurrentModel, padded
from orature.muon import muon_step
from orature.progress import Progress
from orature.torch_export import int8_onnx

_EMBEDDING, _HIDDEN = 64, 256
_PASSES, _MOST_TOKENS = 14, 2_000_000
_FEWEST_STEPS, _MOST_TOKENS_PER_STEP = 200, 1500
_LONGEST_SENTENCE = 150
_MUON_RATE, _ADAM_RATE = 0.03, 0.005


class _Network(nn.Module):
    def __init__(self, vocabulary: Sequence[str]) -> None:
        super().__init__()
        # Sparse, since a lexicon of Han characters has thousands of tokens.
        self._parts = composition(vocabulary).T.to_sparse()
        self.embedding = nn.Parameter(torch.randn(self._parts.shape[1], _EMBEDDING) * 0.7)
        self.lstm = nn.LSTM(_EMBEDDING, _HIDDEN, batch_first=True)
        self.output = nn.Linear(_HIDDEN, self._parts.shape[1])
        self.fixed: list[Tensor] = []

    def by_token(self) -> list[Tensor]:
        """The embedding, the output weights and the bias, each summed over a token's parts."""
        tables = self.embedding, self.output.weight, self.output.bias[:, None]
        return [self._parts @ table for table in tables]

    def forward(self, rows: Tensor) -> Tensor:
        embedding, weight, bias = self.fixed or self.by_token()
        x = functional.embedding(rows[:, :-1], embedding)
        if self.training:
            thinned = {
                "weight_hh_l0": functional.dropout(self.lstm.get_parameter("weight_hh_l0"), 0.3)
            }
            x = torch.func.functional_call(self.lstm, thinned, (functional.dropout(x, 0.1),))[0]
            x = functional.dropout(x, 0.25)
        else:
            x = self.lstm(x)[0]
        log_probs: Tensor = functional.linear(x, weight, bias[:, 0]).log_softmax(-1)
        return log_probs.gather(2, rows[:, 1:, None])[:, :, 0]


def train_recurrent(
    sentences: Sequence[Sentence],
    weights: Sequence[float],
    ids: Mapping[str, int],
    effort: float,
    seed: int,
    progress: Progress,
) -> RecurrentModel:
    """Learn from sentences drawn by their weights. A sentence that recurs counts once."""
    pieces: dict[tuple[str, ...], float] = {}
    for sentence, weight in zip(sentences, weights, strict=True):
        for start in range(0, len(sentence), _LONGEST_SENTENCE):
            pieces.setdefault(tuple(sentence[start : start + _LONGEST_SENTENCE]), weight)
    size = sum(len(piece) * weight for piece, weight in pieces.items())
    tokens = min(_PASSES * size, _MOST_TOKENS) * min(effort, 1)
    batches = list(_batches(pieces, tokens, np.random.default_rng(seed)))

    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(seed)
        network = _Network(list(ids))
        momenta = {p: torch.zeros_like(p) for p in network.lstm.parameters() if p.ndim == 2}
        adam = torch.optim.AdamW([p for p in network.parameters() if p not in momenta])
        for step, batch in enumerate(batches):
            rows, lengths = map(torch.from_numpy, padded(batch, ids))
            real = torch.arange(1, rows.shape[1]) < lengths[:, None]
            real &= rows[:, 1:] != UNKNOWN_ID
            network.zero_grad()
            (-network(rows)[real].mean()).backward()
            nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            rate = min(1.5 * (1 - step / len(batches)), 1)
            adam.param_groups[0]["lr"] = _ADAM_RATE * rate
            adam.step()
            for matrix, momentum in momenta.items():
                assert matrix.grad is not None
                muon_step(matrix, matrix.grad, momentum, _MUON_RATE * rate)
            progress.update("Learning the spelling", (step + 1) / len(batches))
    network.fixed = [table.detach() for table in network.by_token()]
    return RecurrentModel(int8_onnx(network, torch.zeros(2, 3, dtype=torch.int64), "LSTM"), ids)


def _batches(
    pieces: Mapping[tuple[str, ...], float], tokens: float, random: np.random.Generator
) -> Iterator[list[Sentence]]:
    """About `tokens` in all, pass by pass, in batches of sentences that are alike in length."""
    per_step = min(tokens / _FEWEST_STEPS, _MOST_TOKENS_PER_STEP)
    listed, chances = list(pieces), np.array(list(pieces.values()))
    while tokens > 0:
        drawn = [listed[i] for i in random.permutation(len(listed)) if random.random() < chances[i]]
        batches: list[list[Sentence]] = [[]]
        for piece in sorted(drawn, key=len):
            if len(batches[-1]) * len(piece) >= per_step:
                batches.append([])
            batches[-1].append(piece)
        for index in random.permutation(len(batches)):
            if tokens > 0:
                yield batches[index]
            tokens -= sum(map(len, batches[index]))
