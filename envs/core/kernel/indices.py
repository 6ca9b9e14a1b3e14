"""Indices for the hottest loops.

Numba tests each signed index for a negative value, which would count from the end. These avoid that test.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from envs.core.kernel import kernel

# In a kernel `int` keeps an unsigned type, and mixing the two kinds gives a float.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]


@kernel
def as_index(index: int) -> int:
    """Return a number from 0 to 2**32 - 1 unchanged, in a form that the compiler knows is not negative."""
    return signed(np.uint32(index))


@kernel
def around(position: int, size: int) -> int:
    """Return `position % size` as an unsigned index without a branch, for `-size <= position < 2 * size`."""
    position += size if position < 0 else 0
    return unsigned(position - (size if position >= size else 0))
