"""Indices for the hottest loops. Numba tests every signed index for a negative value, and no unsigned one."""

from collections.abc import Callable
from typing import Any

import numpy as np

from envs.core.kernel import kernel

# In a kernel `int` keeps an unsigned type, and mixing the two kinds gives a float.
signed: Callable[[Any], int] = np.int64  # type: ignore[assignment]
unsigned: Callable[[Any], int] = np.uint64  # type: ignore[assignment]


@kernel
def as_index(index: int) -> int:
    """An index below 2**32 as a signed number that the compiler knows not to be negative."""
    return signed(np.uint32(index))


@kernel
def around(position: int, size: int) -> int:
    """Wrap a position that is at most one side off the board into an unsigned index, without a branch."""
    position += size if position < 0 else 0
    return unsigned(position - (size if position >= size else 0))
