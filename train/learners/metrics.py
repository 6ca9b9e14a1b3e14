"""The numbers that describe a round of learning, under the names that Stable-Baselines3 logs."""

from collections import defaultdict

import torch
from torch import Tensor

from envs.core.kernel import Array


class Averages:
    """Averages named tensors over their elements and over the gradient steps, without waiting for a GPU."""

    def __init__(self) -> None:
        self._tensors: dict[str, list[Tensor]] = defaultdict(list)

    def add(self, **tensors: Tensor) -> None:
        for name, tensor in tensors.items():
            self._tensors[name].append(tensor.detach())

    def means(self) -> dict[str, Tensor | float]:
        return {name: torch.hstack(tensors).float().mean() for name, tensors in self._tensors.items()}


def explained_variance(returns: Array, errors: Array) -> dict[str, float]:
    """The share of the returns' variance that the values predicted, unless the returns have none."""
    variance = float(returns.var()) if len(returns) else 0.0
    return {"explained_variance": 1 - float(errors.var()) / variance} if variance else {}
