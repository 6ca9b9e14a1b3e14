"""The neural network that DQN, PPO and imitation share, and the agent that plays it.

Begin with `Network` below. `agent` plays and stores a trained network, `pose` applies a view's symmetries
to observations and actions, and `sampling` draws actions from their probabilities.
"""

import copy
import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import Self, TypeAlias

import numpy as np
import torch
from torch import Tensor, nn

from envs.core.errors import InputError, unknown
from envs.core.kernel import Array
from envs.core.settings import Widths
from envs.core.view import Layout

_ADVICE_PENALTY = 30.0


@dataclass(frozen=True)
class NetworkSpec:
    """The architecture of a `Network`."""

    body: str
    """The layers before the dense ones, as a name in `BODIES`."""
    hidden: Widths
    """The widths of the dense layers."""
    follows_advice: bool = True
    """Whether an action that the view advises against gets so low a logit that it is a last resort."""


class _Convolutions(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        """With the channels last in memory, the backward pass is two to three times as fast on a CPU."""
        return super().forward(input.contiguous(memory_format=torch.channels_last))


def convolutions(body: str, shape: tuple[int, ...]) -> tuple[nn.Sequential, int]:
    """Return the layers of the body `cnn` or `paper` for planes of this shape, and their output's width."""
    if len(shape) != 3:
        raise InputError(f"the {body} network needs a view of planes, not one of shape {shape}")
    # (filters, side, stride, padding). The paper's are those of the Atari DQN, padded to fit.
    plan = (
        [(32, 8, 4, 4), (64, 4, 2, 2), (64, 3, 1, 1)] if body == "paper" else [(16, 3, 3, 0), (16, 3, 2, 0)]
    )
    layers: list[nn.Module] = []
    channels, *sides = shape
    for filters, side, stride, padding in plan:
        layers += [nn.Conv2d(channels, filters, side, stride, padding), nn.ReLU(inplace=True)]
        channels, sides = filters, [(size + 2 * padding - side) // stride + 1 for size in sides]
    return _Convolutions(*layers, nn.Flatten()), channels * math.prod(sides)


Body: TypeAlias = Callable[[tuple[int, ...]], tuple[nn.Module, int]]

BODIES: dict[str, Body | None] = {"mlp": None} | {
    name: partial(convolutions, name) for name in ("cnn", "paper")
}


def register_body(name: str, body: Body) -> None:
    """Add a choice to `--network`. Call it again before you load an agent that was trained with it.

    Args:
        name: The value for `--network`.
        body: A function that takes the shape of one observation and returns `(module, features)`. The module
            maps scaled float observations of shape `(rows, *shape)` to shape `(rows, features)`. It is in
            training mode during gradient steps, and in evaluation mode whenever it plays.
    """
    if BODIES.setdefault(name, body) is not body:
        raise InputError(f"there is a network {name!r} already")


class Network(nn.Module):
    """An optional body, dense layers, and one head that gives a logit for each action and a value.

    DQN reads the logits as the advantages of a dueling network.

    Args:
        spec: The architecture.
        layout: The layout of the view that it reads.
        actions: The number of actions.
    """

    def __init__(self, spec: NetworkSpec, layout: Layout, actions: int) -> None:
        super().__init__()
        self.spec, self._shape, self._scale = spec, layout.shape, layout.scale
        self.body: nn.Module | None = None
        features = layout.size
        if spec.body not in BODIES:
            raise unknown("network", spec.body, BODIES)
        if make_body := BODIES[spec.body]:
            match make_body(layout.shape):
                case (nn.Module() as body, count) if isinstance(count, Integral):
                    self.body, features = body, int(count)
                case _:
                    raise InputError(f"the network {spec.body!r} must return a torch module and a number")
        advice = layout.advice if spec.follows_advice else {}
        self._advised, self._flags = list(advice), list(advice.values())
        widths = [features, *spec.hidden]
        self.dense = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.head = nn.Linear(widths[-1], actions + 1)

    def forward(self, observations: Tensor) -> tuple[Tensor, Tensor]:
        """Compute logits and values.

        Args:
            observations: Shape `(rows, layout.size)`, unscaled and in the view's dtype.

        Returns:
            The unmasked logits, of shape `(rows, actions)`, and the values, of shape `(rows,)`.
        """
        features = observations.to(self.head.weight.dtype, copy=True).mul_(self._scale)
        if self.body is not None:
            features = self.body(features.view(-1, *self._shape))
        for layer in self.dense:
            features = layer(features).relu_()
        outputs = self.head(features)
        if self._advised:
            penalties = torch.zeros_like(outputs)
            penalties[:, self._advised] = (observations[:, self._flags] == 0).to(outputs.dtype)
            outputs = outputs.sub(penalties, alpha=_ADVICE_PENALTY)
        logits, values = outputs.split_with_sizes([outputs.shape[1] - 1, 1], 1)
        return logits, values.squeeze(1)

    def train(self, mode: bool = True) -> Self:
        """Switch only the body, which alone can depend on the mode. DQN switches at every gradient step."""
        self.training = mode
        if self.body is not None:
            self.body.train(mode)
        return self

    def allows(self, observations: Array, actions: Array) -> Array:
        """Return a bool for each row, which is false if the advice that it follows rules the action out."""
        allowed = np.ones(len(actions), np.bool_)
        for action, flag in zip(self._advised, self._flags, strict=True):
            allowed &= (actions != action) | (observations[:, flag] != 0)
        return allowed

    def check_body(self) -> None:
        """Refuse a body whose output has another width than it declares."""
        if self.body is not None:
            wanted = 2, (*self.dense, self.head)[0].in_features
            found = tuple(copy.deepcopy(self.body)(torch.zeros(2, *self._shape)).shape)
            if found != wanted:
                raise InputError(
                    f"the network {self.spec.body!r} gives 2 rows the shape {found}, not {wanted}"
                )

    def initialise(self, gain: float, generator: torch.Generator) -> None:
        """Draw orthogonal weights, with a head so small that all actions start out equally likely.

        A user's own body keeps the weights that it came with.
        """
        for layer in (*(self.body if isinstance(self.body, _Convolutions) else ()), *self.dense, self.head):
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else gain, generator)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)

    def stored_layers(self) -> nn.Module:
        """Return the layers under the names, and in the order, that weights files and checkpoints use."""
        body = {} if self.body is None else {"planes": self.body}
        return nn.ModuleDict(body | {"dense": self.dense, "head": self.head})

    def state(self) -> dict[str, Array]:
        """Return the weights by their stored names. On the CPU the arrays share the network's memory."""
        return {name: tensor.cpu().numpy() for name, tensor in self.stored_layers().state_dict().items()}

    def restore(self, state: Mapping[str, Array]) -> None:
        """Copy in the weights that `state` returned."""
        self.stored_layers().load_state_dict({name: torch.tensor(array) for name, array in state.items()})


def masked(logits: Tensor, masks: Tensor) -> Tensor:
    """Lower the logits of illegal actions so far that argmax never picks them and softmax gives them 0."""
    return torch.where(masks, logits, -1e9)
