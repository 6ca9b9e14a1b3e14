"""What an observation looks like, and its conversion from compact codes to floats."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from envs.core.kernel import Array, Compiled


@dataclass(frozen=True, eq=False)
class Symmetries:
    """The turns and mirrors under which a view means the same. Row 0 of each table changes nothing."""

    cells: Array
    """`observation.flat[cells[s]]` is the observation of the world turned by s."""
    actions: Array
    """Action a in the turned world is action `actions[s, a]` in the real one."""
    compass: Array
    """Flat indices, most significant first. The standard pose is the one that makes these values largest."""


@dataclass(frozen=True, eq=False)
class Layout:
    """The shape and meaning of a view's codes, which run from `low` to `high`."""

    shape: tuple[int, ...]
    scale: float
    """A network reads code x scale."""
    dtype: Any = np.uint8
    high: float = 255
    symmetries: Symmetries | None = None
    advice: Mapping[int, int] = field(default_factory=dict)
    """For some actions, the flat index of a flag that is 0 where the view advises against the action."""
    parts: Mapping[str, Array] = field(default_factory=dict)
    """For the viewer, by name: the flat indices of one number, of a list or of a plane, with -1 for gaps."""
    low: float = 0

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def stacked(self, frames: int) -> "Layout":
        """The layout of `frames` observations joined along the first axis."""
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
        return replace(self, shape=shape, symmetries=symmetries, advice=advice, parts=parts)


def in_a_row(shapes: Mapping[str, tuple[int, ...]]) -> dict[str, Array]:
    """The `Layout.parts` of pieces that follow each other from index 0. One number has the shape ()."""
    parts, start = {}, 0
    for name, shape in shapes.items():
        parts[name] = np.arange(start, start + math.prod(shape)).reshape(shape)
        start += parts[name].size
    return parts


@Compiled
def scale_observations(codes: Array, scale: float, floats: Array) -> None:
    """Write `codes x scale` into a float32 array; both are flat and of one length."""
    factor = np.float32(scale)
    for index in range(len(codes)):
        floats[index] = np.float32(codes[index]) * factor
