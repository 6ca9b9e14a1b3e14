"""The layers that a network may have before its dense ones, by the names that `--network` takes."""

import math
from collections.abc import Callable
from functools import partial
from typing import TypeAlias

import torch
from torch import Tensor, nn

from envs.core.errors import InputError
from envs.core.view import Layout

CENTRED, RECURRENT = "centred", "gru"
FILTERS = 16
NEAREST = 2
"""The cells within this many rows and columns of the unit skip the convolutions of the body `centred`."""
CONTRAST = 3.0
"""The body `centred` multiplies its inputs by this, which gives typical planes a spread of about 1."""


class Convolutions(nn.Sequential):
    def forward(self, input: Tensor) -> Tensor:
        """With the channels last in memory, the backward pass is two to three times as fast on a CPU."""
        return super().forward(input.contiguous(memory_format=torch.channels_last))


def convolutions(body: str, shape: tuple[int, ...]) -> tuple[nn.Sequential, int]:
    """Return the layers of the body `cnn` or `paper` for planes of this shape, and their output's width."""
    # The paper's are those of the Atari DQN, padded to fit.
    plan = (
        [(32, 8, 4, 4), (64, 4, 2, 2), (64, 3, 1, 1)] if body == "paper" else [(16, 3, 3, 0), (16, 3, 2, 0)]
    )
    return _stacked(plan, _planes(body, shape))


class Centred(nn.Module):
    """A body for planes that are centred on the unit. It takes flat observations in the view's own dtype.

    Convolutions summarise the planes. The nearest cells, on which the next action depends most, go to the
    dense layers one by one, and so does the one number of each uniform plane.
    """

    def __init__(self, layout: Layout) -> None:
        super().__init__()
        planes, height, width = self._shape = _planes(CENTRED, layout.shape)
        self._varied = [plane for plane in range(planes) if plane not in layout.uniform]
        self._uniform = list(layout.uniform)
        self._rows, self._columns = (slice(n // 2 - NEAREST, n // 2 + NEAREST + 1) for n in (height, width))
        plan = [(FILTERS, 3, 3, 0)] if min(height, width) < 15 else [(8, 3, 3, 0), (FILTERS, 3, 2, 0)]
        self.convolutions, summaries = _stacked(plan, (len(self._varied), height, width))
        self.features = summaries + len(self._varied) * (2 * NEAREST + 1) ** 2 + len(self._uniform)

    def forward(self, observations: Tensor, scales: Tensor) -> Tensor:
        planes, scales = observations.view(-1, *self._shape), CONTRAST * scales
        varied = planes[:, self._varied].to(scales.dtype).mul_(scales[self._varied, None, None])
        numbers = planes[:, self._uniform, 0, 0] * scales[self._uniform]
        return torch.cat(
            [self.convolutions(varied), varied[..., self._rows, self._columns].flatten(1), numbers], 1
        )


Body: TypeAlias = Callable[[tuple[int, ...]], tuple[nn.Module, int]]

BODIES: dict[str, Body | None] = dict.fromkeys(["mlp", RECURRENT, CENTRED]) | {
    name: partial(convolutions, name) for name in ("cnn", "paper")
}
"""Each choice of `--network`, with the function that makes its body. `Network` itself sets up the others."""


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


def _planes(body: str, shape: tuple[int, ...]) -> tuple[int, ...]:
    if len(shape) != 3:
        raise InputError(f"the {body} network needs a view of planes, not one of shape {shape}")
    return shape


def _stacked(plan: list[tuple[int, int, int, int]], shape: tuple[int, ...]) -> tuple[nn.Sequential, int]:
    """Make a convolution for each (filters, side, stride, padding), and return the output's width too."""
    layers: list[nn.Module] = []
    channels, *sides = shape
    for filters, side, stride, padding in plan:
        layers += [nn.Conv2d(channels, filters, side, stride, padding), nn.ReLU(inplace=True)]
        channels, sides = filters, [(size + 2 * padding - side) // stride + 1 for size in sides]
    return Convolutions(*layers, nn.Flatten()), channels * math.prod(sides)
