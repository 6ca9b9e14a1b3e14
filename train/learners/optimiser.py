"""Adam and Muon, with gradient clipping."""

from collections.abc import Iterable, Sequence
from typing import Any

import torch
from torch import Tensor
from torch.optim.adam import adam

from train.learners.group import ALONE, Group
from train.runs.checkpoint import State

_SETTINGS: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-5}
_SETTINGS |= {"weight_decay": 0.0, "amsgrad": False, "maximize": False, "fused": True}
_STORED_NAMES = ("exp_avg", "exp_avg_sq", "step")


MOMENTUM = 0.9
_NEWTON_SCHULZ = 3.4445, -4.7750, 2.0315
"""The coefficients that Muon's authors give. They move all singular values close to 1 in five steps."""


class Optimiser:
    """Does what `clip_grad_norm_`, `torch.optim.Adam(fused=True).step` and `zero_grad` do, bit for bit.

    It calls torch's Adam as a function, because the class is slower. Measured with torch 2.13 on one CPU
    thread, the class takes 1.0 s to import torch's compiler. It also adds 0.16 ms to each gradient step of
    the default network, which takes 1.5 ms with DQN's batch size and 2.5 ms with PPO's.

    Args:
        parameters: All that is trained.
        max_norm: The norm to which the gradient is clipped.
        by_muon: Those of the parameters that Muon updates in place of Adam. `torch.optim.Muon` computes in
            bfloat16, which many CPUs only emulate.
        group: The processes over which gradients are averaged, and which share Muon's matrices.
    """

    learning_rate = 0.0

    def __init__(
        self,
        parameters: Iterable[Tensor],
        max_norm: float,
        by_muon: Sequence[Tensor] = (),
        group: Group = ALONE,
    ) -> None:
        self._group = group
        self._max_norm, self._parameters, self._by_muon = max_norm, list(parameters), set(by_muon)
        for parameter in self._parameters:
            # The fused step walks through memory, so a parameter must be laid out as its moments are.
            if parameter.stride() != torch.empty_like(parameter).stride():
                parameter.data = parameter.data.clone()
        self.gradient_norm = self._largest_norm = torch.zeros((), device=self._parameters[0].device)
        """The norm of the latest gradient, before clipping."""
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
        gradients = [row[1] for row in rows]
        self._group.average(gradients)
        self.gradient_norm = norm = torch.linalg.vector_norm(torch.stack(torch._foreach_norm(gradients)))
        self._largest_norm = torch.maximum(self._largest_norm, norm)
        torch._foreach_mul_(gradients, (self._max_norm / (norm + 1e-6)).clamp_(max=1))
        with torch.no_grad():
            by_adam = (row for row in rows if row[0] not in self._by_muon)
            parameters, gradients, means, squares, steps = map(list, zip(*by_adam, strict=True))
            adam(parameters, gradients, means, squares, [], steps, lr=self.learning_rate, **_SETTINGS)
            by_muon = [row for row in rows if row[0] in self._by_muon]
            ahead = [
                gradient.lerp(mean.lerp_(gradient, 1 - MOMENTUM), MOMENTUM).flatten(1)
                for _, gradient, mean, *_ in by_muon
            ]
            for (parameter, *_), change in zip(
                by_muon, self._group.mapped(orthogonalised, ahead), strict=True
            ):
                # With this factor a step is as large as Adam's, so both take the same learning rates.
                size = 0.2 * max(change.shape) ** 0.5 * self.learning_rate
                parameter.sub_(change.view_as(parameter), alpha=size)
        for parameter in self._parameters:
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


def orthogonalised(matrix: Tensor) -> Tensor:
    """Return a matrix with the same singular vectors, whose singular values are all about 1."""
    if len(matrix) > matrix.shape[1]:
        return orthogonalised(matrix.T).T.contiguous()
    a, b, c = _NEWTON_SCHULZ
    matrix = matrix / (matrix.norm() + 1e-12)
    for _ in range(5):
        gram = matrix @ matrix.T
        matrix = matrix.addmm(gram.addmm(gram, gram, beta=b, alpha=c), matrix, beta=a)
    return matrix
