"""Gymnasium's spaces, able to sample under the masks that `info` holds.

The classes keep Gymnasium's names, because some libraries tell spaces apart by name.
"""

from typing import Any

import numpy as np
from gymnasium import spaces
from gymnasium.vector.utils import batch_space

from envs.core.errors import InputError
from envs.core.kernel import Array


class Discrete(spaces.Discrete[np.int64]):
    def sample(self, mask: Any = None, probability: Any = None) -> np.int64:
        return super().sample(None if mask is None else _as_int8(mask, (int(self.n),)), probability)


class MultiDiscrete(spaces.MultiDiscrete[np.int64]):
    """One action for each game. A mask has a line for each."""

    def sample(self, mask: Any = None, probability: Any = None) -> Array:
        lines = None if mask is None else tuple(_as_int8(mask, (len(self), int(self.nvec[0]))))
        return super().sample(lines, probability)


class Box(spaces.Box[np.float32]):
    """Controls. A mask is about numbered actions, and rules out none of these."""

    def sample(self, mask: Any = None, probability: None = None) -> Array:
        return super().sample(None, probability)


@batch_space.register(Discrete)
def _batch_discrete(space: Discrete, n: int = 1) -> MultiDiscrete:
    plain = batch_space.dispatch(spaces.Discrete)(space, n)
    assert isinstance(plain, spaces.MultiDiscrete)
    return MultiDiscrete(plain.nvec, seed=plain.np_random)


@batch_space.register(Box)
def _batch_box(space: Box, n: int = 1) -> Box:
    plain = batch_space.dispatch(spaces.Box)(space, n)
    assert isinstance(plain, spaces.Box)
    return Box(plain.low, plain.high, seed=plain.np_random)


class ChannelsFirst(tuple[int, ...]):
    """The shape of planes.

    SB3 takes `np.argmin(space.shape)` for the axis of an image's channels, and would transpose a stack of
    more planes than a plane has lines. NumPy leaves that call to a method of the same name.
    """

    def argmin(self, **_: Any) -> np.intp:
        return np.intp(0)


def observation_box(low: float, high: float, shape: tuple[int, ...], dtype: Any) -> spaces.Box:
    space = spaces.Box(low, high, shape, dtype)
    if len(shape) == 3:
        space._shape = ChannelsFirst(space.shape)
    return space


def _as_int8(mask: Any, shape: tuple[int, ...]) -> Array:
    given = np.asarray(mask)
    if given.shape != shape:
        raise InputError(f"expected a mask of shape {shape}, got shape {given.shape}")
    return given.view(np.int8) if given.dtype == np.bool_ else given
