"""Sets of small numbers, kept as the bits of a word."""

from typing import Any

from numba.cpython.unsafe.numbers import trailing_zeros
from numba.extending import overload

from envs.core.kernel import INLINED
from envs.core.kernel.indices import as_index


def lowest_bit(word: int) -> int:
    """Return the index of the lowest set bit of a word that is not 0. In a kernel this needs no loop."""
    return (int(word) & -int(word)).bit_length() - 1


@overload(lowest_bit, jit_options=INLINED, strict=False)
def _compiled_lowest_bit(word: Any) -> Any:
    return lambda word: as_index(trailing_zeros(word))
