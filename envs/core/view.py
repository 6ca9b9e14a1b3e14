"""Describes a view's observations, and converts them to floats. The `View` protocol is in `game`."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from envs.core.kernel import Array, Compiled


@dataclass(frozen=True, eq=False)
class Symmetries:
    """The rotations and reflections under which a view keeps its meaning. Symmetry 0 is the identity."""

    cells: Array
    """Shape `(symmetries, size)`: `observation.flat[cells[s]]` is the observation under symmetry s."""
    actions: Array
    """Shape `(symmetries, actions)`: action a under symmetry s is really the action `actions[s, a]`."""
    compass: Array
    """Flat indices, most significant first. The standard pose is the symmetry that maximises their values."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The shape and meaning of a view's observations."""

    shape: tuple[int, ...]
    """The shape of one observation."""
    scale: float
    """The factor that turns the stored values into a network's inputs."""
    dtype: Any = np.uint8
    """The dtype in which observations are stored."""
    high: float = 255
    """The largest stored value."""
    symmetries: Symmetries | None = None
    """The view's symmetries, if it has any."""
    advice: Mapping[int, int] = field(default_factory=dict)
    """For some actions, the flat index of a flag that is 0 where the view advises against the action."""
    parts: Mapping[str, Array] = field(default_factory=dict)
    """The observation's named parts, for the viewer.

    Each is an array of flat indices in the shape of a number, a list or a plane, with -1 for gaps.
    """
    low: float = 0
    """The smallest stored value."""
    ranges: tuple[float, ...] = ()
    """The largest stored value of each plane, if they differ so much that `scale` would hide some."""
    uniform: tuple[int, ...] = ()
    """The planes that hold one number in all their cells, which a network need not convolve."""
    advice_note: str = "the view advises against it"
    """What the viewer says of an action that `advice` rules out."""

    @property
    def size(self) -> int:
        """How many numbers one observation has."""
        return math.prod(self.shape)

    def stacked(self, frames: int) -> "Layout":
        """Return the layout of `frames` observations that are joined along the first axis."""
        symmetries, newest = self.symmetries, (frames - 1) * self.size
        if symmetries is not None:
            cells = np.hstack([symmetries.cells + frame * self.size for frame in range(frames)])
            symmetries = Symmetries(cells, symmetries.actions, symmetries.compass + newest)
        advice = {action: newest + index for action, index in self.advice.items()}
        parts = {
            f"{name}, {age} earlier" if age else name: np.where(
                indices < 0, indices, newest - age * self.size + indices
            )
            for age in range(frames)
            for name, indices in self.parts.items()
        }
        shape = (frames * self.shape[0], *self.shape[1:])
        uniform = tuple(frame * self.shape[0] + plane for frame in range(frames) for plane in self.uniform)
        stack = replace(self, shape=shape, symmetries=symmetries, advice=advice, parts=parts)
        return replace(stack, ranges=self.ranges * frames, uniform=uniform)


def in_a_row(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
    """Return the `Layout.parts` of pieces that follow each other from index 0.

    Args:
        shapes: The shape of each piece, by name and in order. A single number has the shape `()`.
    """
    parts, start = {}, 0
    for name, shape in shapes.items():
        parts[name] = np.arange(start, start + math.prod(shape)).reshape(shape)
        start += parts[name].size
    return parts


def starts(parts: Mapping[str, Array]) -> list[int]:
    """Return the index at which each of the parts that `in_a_row` made begins."""
    return [int(indices.min()) for indices in parts.values()]


@Compiled
def scale_observations(observations: Array, scale: float, floats: Array) -> None:
    """Write `observations * scale` into a float32 array. Both arrays are flat and equally long."""
    factor = np.float32(scale)
    for index in range(len(observations)):
        floats[index] = np.float32(observations[index]) * factor
