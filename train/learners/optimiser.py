"""Adam with gradient clipping."""

from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from train.runs.checkpoint import State

_SETTINGS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5}
_SETTINGS |= {"weight_decay": 0.0, "amsgrad": False, "maximize": False, "fused": True}
_STORED_NAMES = ("exp_avg", "exp_avg_sq", "step")


class Optimiser:
    """Does what `clip_grad_norm_`, `torch.optim.Adam(fused=True).step` and `zero_grad` do, bit for bit.

    It calls torch's Adam as a function, because the class is slower. Measured with torch 2.13 on one CPU
    thread, the class takes 1.0 s to import torch's compiler. It also adds 0.16 ms to each gradient step of
    the default network, which takes 1.5 ms with DQN's batch size and 2.5 ms with PPO's.
    """

    learning_rate = 0.0

    def __init__(self, parameters: Iterable[Tensor], max_norm: float) -> None:
        self._max_norm, self._parameters = max_norm, list(parameters)
        for parameter in self._parameters:
            # The fused step walks through memory, so a parameter must be laid out as its moments are.
            if parameter.stride() != torch.empty_like(parameter).stride():
                parameter.data = parameter.data.clone()
        self._largest_norm = torch.zeros((), device=self._parameters[0].device)
        self._moments = [
            (torch.zeros_like(parameter), torch.zeros_like(parameter), torch.zeros_like(self._largest_norm))
            for parameter in self._parameters
        ]

    def step(self) -> None:
        """Clip the gradients, apply them and clear them. It never waits for a GPU."""
        rows = [
            (parameter, parameter.grad, *moments)
            for parameter, moments in zip(self._parameters, self._moments, strict=True)
            if parameter.grad is not None
        ]
        parameters, gradients, means, squares, steps = map(list, zip(*rows, strict=True))
        norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
        self._largest_norm = torch.maximum(self._largest_norm, norm)
        torch._foreach_mul_(gradients, (self._max_norm / (norm + 1e-6)).clamp_(max=1))
        with torch.no_grad():
            adam(parameters, gradients, means, squares, [], steps, lr=self.learning_rate, **_SETTINGS)
        for parameter in parameters:
            parameter.grad = None

    @property
    def has_diverged(self) -> bool:
        """Whether any gradient so far was infinite or NaN."""
        return not self._largest_norm.isfinite()

    def state(self) -> State:
        return {name: tensor.cpu().numpy() for name, tensor in self._stored().items()}

    def restore(self, state: State) -> None:
        """An older checkpoint lacks the moments of a parameter that has had no step."""
        own = self._stored()
        for name, array in state.items():
            own[name].copy_(torch.tensor(array).reshape_as(own[name]))

    def _stored(self) -> dict[str, Tensor]:
        return {
            f"{index}/{name}": tensor
            for index, moments in enumerate(self._moments)
            for name, tensor in zip(_STORED_NAMES, moments, strict=True)
        }
