"""Symbols as sums of their parts, so that á learns from a, and from é, as well as from itself."""

import unicodedata
from collections.abc import Sequence

import torch


def composition(symbols: Sequence[str]) -> torch.Tensor:
    """A column for each symbol; a row for each letter or mark, and then for each symbol."""
    parts = [set(unicodedata.normalize("NFD", symbol)) for symbol in symbols]
    shared = [[float(part in own) for own in parts] for part in sorted(set().union(*parts))]
    return torch.cat([torch.tensor(shared), torch.eye(len(symbols)) / 2])
