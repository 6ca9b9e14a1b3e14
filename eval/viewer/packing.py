"""The compressed blocks that a page holds. `assets/data.js` reads them."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from envs.core.kernel import Array


class Block:
    """A JSON value and the arrays that it refers to, compressed together.

    Each method that adds an array returns a reference to it, for use in the JSON. Numbers are stored as byte
    planes, with all their lowest bytes first, because that compresses far better.
    """

    def __init__(self) -> None:
        self._bytes = bytearray()

    def planes(self, numbers: Array) -> list[int]:
        """Add unsigned integers. The reference is their offset, their count and the number of planes."""
        flat = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("<")).reshape(-1, 1)
        offset, used = len(self._bytes), (int(flat.max(initial=0)).bit_length() + 7) // 8
        self._bytes += flat.view(np.uint8).T[:used].tobytes()
        return [offset, flat.size, used]

    def integers(self, numbers: Array) -> list[int]:
        """Add signed integers that fit in 32 bits."""
        signed = numbers.astype(np.int32)
        return self.planes((signed << 1 ^ signed >> 31).view(np.uint32))  # 0, -1, 1, -2 become 0, 1, 2, 3

    def floats(self, numbers: Array) -> list[int]:
        """Add numbers as float32."""
        return self.planes(float_bits(numbers).view(np.uint32))

    def tables(self, tables: Sequence[Array], identify: Callable[[Array], Array]) -> dict[str, Any]:
        """Add a table of integers for each step. Each column describes one object, such as a unit.

        A column is stored as its change since the step before, with the distance back to that earlier column.

        Args:
            tables: For each step, an array of shape (fields, objects).
            identify: Gives each column of a table an integer that stays the same from step to step.
        """
        counts = np.array([table.shape[1] for table in tables])
        joined = np.hstack(tables)
        back = _columns_back(identify(joined), np.repeat(np.arange(len(tables)), counts))
        changes = joined - joined[:, np.arange(len(back)) - back] * (back > 0)
        return {
            "counts": self.integers(counts),
            "back": self.integers(np.diff(back, prepend=0)),
            "rows": [self.integers(row) for row in changes],
        }

    def compress(self, content: Any) -> bytes:
        """Return the finished block, with `content` as its JSON value."""
        text = msgspec.json.encode(content)
        return zlib.compress(len(text).to_bytes(4, "little") + text + self._bytes)


def float_bits(numbers: Array) -> Array:
    """Return the bits of numbers as float32, in an int32 array."""
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(numbers, np.float32).view(np.int32)


def _columns_back(identities: Array, steps: Array) -> Array:
    """Return for each column the distance back to the same object one step earlier, or 0 if there is none.

    Objects that share an identity are paired in their order.
    """
    order = np.lexsort((steps, identities))
    identities, steps, positions = identities[order], steps[order], np.arange(len(order))
    begins = (np.diff(identities, prepend=identities[:1] - 1) != 0) | (np.diff(steps, prepend=0) != 0)
    starts, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    earlier = starts[np.maximum(run - 1, 0)] + positions - starts[run]
    found = (earlier < starts[run]) & (identities[earlier] == identities) & (steps[earlier] == steps - 1)
    back = np.zeros(len(order), np.int64)
    back[order] = np.where(found, order - order[earlier], 0)
    return back
