"""The networks that every learner shares: a view's codes in, a value and one number an action out."""

import copy
import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from numbers import Integral
from typing import TypeAlias

import torch
from torch import Tensor, nn

from envs.core.errors import InputError, unknown
from envs.core.settings import Widths
from envs.core.view import Layout

_ILL_ADVISED = 30.0


@dataclass(frozen=True)
class Design:
    body: str
    """What comes before the dense layers: a name in `BODIES`."""
    hidden: Widths
    """The widths of the dense layers."""
    follows_advice: bool = True
    """Whether actions that the view advises against get a preference so low that they come last."""


class _Convolutions(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        """With the channels last in memory, the backward pass is two to three times as fast on a CPU."""
        return super().forward(input.contiguous(memory_format=torch.channels_last))


def convolutions(body: str, shape: tuple[int, ...]) -> tuple[nn.Sequential, int]:
    """Return the layers that read planes of this shape, and how many features they give."""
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
"""For a view's shape: the layers that read a batch of it, and how many features they give."""

BODIES: dict[str, Body | None] = {"mlp": None} | {
    name: partial(convolutions, name) for name in ("cnn", "paper")
}


def register_body(name: str, body: Body) -> None:
    """Make a network's first layers known to `--network`, and to the agents that were trained with them."""
    if BODIES.setdefault(name, body) is not body:
        raise InputError(f"there is a network {name!r} already")


class Network(nn.Module):
    """The best action has the largest preference: an advantage for DQN, a logit for PPO and imitation."""

    def __init__(self, design: Design, layout: Layout, actions: int) -> None:
        super().__init__()
        self.design, self._shape, self._scale = design, layout.shape, layout.scale
        self.planes: nn.Module | None = None
        features = layout.size
        if design.body not in BODIES:
            raise unknown("network", design.body, BODIES)
        if body := BODIES[design.body]:
            match body(layout.shape):
                case (nn.Module() as planes, count) if isinstance(count, Integral):
                    self.planes, features = planes, int(count)
                case _:
                    raise InputError(f"the network {design.body!r} must return a torch module and a number")
        advice = layout.advice if design.follows_advice else {}
        self._advised, self._flags = list(advice), list(advice.values())
        widths = [features, *design.hidden]
        self.dense = nn.ModuleList(nn.Linear(*pair) for pair in pairwise(widths))
        self.head = nn.Linear(widths[-1], actions + 1)

    def forward(self, codes: Tensor) -> tuple[Tensor, Tensor]:
        """Map flat rows of codes to preferences and values."""
        features = codes.to(self.head.weight.dtype, copy=True).mul_(self._scale)
        if self.planes is not None:
            features = self.planes(features.view(-1, *self._shape))
        for layer in self.dense:
            features = layer(features).relu_()
        outputs = self.head(features)
        if self._advised:
            penalties = torch.zeros_like(outputs)
            penalties[:, self._advised] = (codes[:, self._flags] == 0).to(outputs.dtype)
            outputs = outputs.sub(penalties, alpha=_ILL_ADVISED)
        preferences, values = outputs.split_with_sizes([outputs.shape[1] - 1, 1], 1)
        return preferences, values.squeeze(1)

    def check_body(self) -> None:
        """Refuse first layers that give other features than they declare."""
        if self.planes is not None:
            wanted = 2, (*self.dense, self.head)[0].in_features
            found = tuple(copy.deepcopy(self.planes)(torch.zeros(2, *self._shape)).shape)
            if found != wanted:
                raise InputError(
                    f"the network {self.design.body!r} gives 2 rows the shape {found}, not {wanted}"
                )

    def initialise(self, gain: float, generator: torch.Generator) -> None:
        """Draw orthogonal weights, with a head so small that all actions start out equal.

        A user's own layers keep the weights that they came with.
        """
        for layer in (
            *(self.planes if isinstance(self.planes, _Convolutions) else ()),
            *self.dense,
            self.head,
        ):
            if isinstance(layer, nn.Linear | nn.Conv2d):
                nn.init.orthogonal_(layer.weight, 0.01 if layer is self.head else gain, generator)
                if layer.bias is not None:
                    nn.init.zeros_(layer.bias)


def masked(preferences: Tensor, masks: Tensor) -> Tensor:
    """Put illegal actions so far down that no maximum picks them and softmax gives them nothing."""
    return torch.where(masks, preferences, -1e9)
