"""Muon (Jordan et al. 2024), which learns far more than Adam from the few steps that a CPU allows.

PyTorch's own Muon computes in bfloat16, which most laptop processors have to emulate.
"""

import torch
from torch import Tensor

_MOMENTUM = 0.9
_WEIGHT_DECAY = 0.1
_ITERATIONS = 4
_POLYNOMIAL = 3.4445, -4.775, 2.0315


@torch.no_grad()
def muon_step(weight: Tensor, gradient: Tensor, momentum: Tensor, rate: float) -> None:
    """Move a matrix against its averaged gradient, with all singular values set near one."""
    momentum.lerp_(gradient, 1 - _MOMENTUM)
    direction = gradient.lerp(momentum, _MOMENTUM)
    tallness = len(weight) / weight.shape[1]
    direction = _orthogonalised(direction.T).T if tallness > 1 else _orthogonalised(direction)
    weight.mul_(1 - rate * _WEIGHT_DECAY).add_(direction, alpha=-rate * max(tallness, 1) ** 0.5)


def _orthogonalised(wide: Tensor) -> Tensor:
    # Newton-Schulz iteration on the small Gram matrix, so that the wide one is multiplied once.
    constant, linear, square = _POLYNOMIAL
    gram = wide @ wide.T
    norm = gram.norm() + 1e-20
    gram, product = gram / norm, None
    for left in reversed(range(_ITERATIONS)):
        factor = torch.addmm(gram, gram, gram, beta=linear, alpha=square)
        factor.diagonal().add_(constant)
        product = factor if product is None else factor @ product
        if left:
            gram = factor @ gram @ factor
    assert product is not None
    result: Tensor = (product / norm.sqrt()) @ wide
    return result
