"""Adam with a limit on the gradient's norm."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

_SETTINGS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5}
_SETTINGS |= {"weight_decay": 0.0, "amsgrad": False, "maximize": False}


class Optimiser:
    """Calls torch's fused Adam as a function.

    `torch.optim.Adam` gives the same numbers, but it imports the compiler, which takes a second, and its
    hooks cost a small network more than the step does.
    """

    def __init__(self, parameters: Iterable[Tensor], max_norm: float) -> None:
        self.rate, self._max_norm, self._parameters = 0.0, max_norm, list(parameters)
        for parameter in self._parameters:
            # The fused step walks through memory, so a parameter must lie there as its moments do.
            if parameter.stride() != torch.empty_like(parameter).stride():
                parameter.data = parameter.data.clone()
        self._moments = [
            {
                "exp_avg": torch.zeros_like(parameter),
                "exp_avg_sq": torch.zeros_like(parameter),
                "step": torch.zeros((), device=parameter.device),
            }
            for parameter in self._parameters
        ]
        self._largest_norm = torch.zeros((), device=self._parameters[0].device)

    def descend(self, loss: Tensor) -> None:
        """Take one gradient step. It reads nothing back, so a GPU need not be waited for."""
        loss.backward()
        rows = [
            (parameter, parameter.grad, *moments.values())
            for parameter, moments in zip(self._parameters, self._moments, strict=True)
            if parameter.grad is not None
        ]
        parameters, gradients, means, squares, steps = map(list, zip(*rows, strict=True))
        norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
        self._largest_norm = torch.maximum(self._largest_norm, norm)
        torch._foreach_mul_(gradients, (self._max_norm / (norm + 1e-6)).clamp_(max=1))
        with torch.no_grad():
            adam(parameters, gradients, means, squares, [], steps, lr=self.rate, fused=True, **_SETTINGS)
        for parameter in parameters:
            parameter.grad = None

    @property
    def has_diverged(self) -> bool:
        """Whether any gradient so far was infinite or no number."""
        return not self._largest_norm.isfinite()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{index}/{name}": tensor
            for index, moments in enumerate(self._moments)
            for name, tensor in moments.items()
        }

    def restore(self, state: dict[str, Tensor]) -> None:
        """A parameter that has had no step may be missing."""
        own = self.state()
        for name, tensor in state.items():
            own[name].copy_(tensor.reshape_as(own[name]))
