"""The compressed blocks that a page holds. `assets/data.js` reads them."""

import zlib
from collections.abc import Callable, Sequence
from typing import Any

import msgspec
import numpy as np

from envs.core.kernel import Array


class Block:
    """JSON that points into a run of bytes, deflated together.

    Numbers of several bytes are stored as planes, all first bytes first, which deflate far better.
    """

    def __init__(self) -> None:
        self._bytes = bytearray()

    def planes(self, numbers: Array) -> list[int]:
        """Add unsigned numbers, and return their offset, their count and how many planes are not all 0."""
        flat = np.ascontiguousarray(numbers, numbers.dtype.newbyteorder("<")).reshape(-1, 1)
        offset, used = len(self._bytes), (int(flat.max(initial=0)).bit_length() + 7) // 8
        self._bytes += flat.view(np.uint8).T[:used].tobytes()
        return [offset, flat.size, used]

    def integers(self, numbers: Array) -> list[int]:
        signed = numbers.astype(np.int32)
        return self.planes((signed << 1 ^ signed >> 31).view(np.uint32))  # 0, -1, 1, -2 become 0, 1, 2, 3

    def floats(self, numbers: Array) -> list[int]:
        return self.planes(float_bits(numbers).view(np.uint32))

    def tables(self, tables: Sequence[Array], identify: Callable[[Array], Array]) -> dict[str, Any]:
        """Add a table of whole numbers for each step, whose columns are things that `identify` numbers.

        A thing is stored as its change since the last step, and how many columns back it was then.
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

    def sealed(self, content: Any) -> bytes:
        text = msgspec.json.encode(content)
        return zlib.compress(len(text).to_bytes(4, "little") + text + self._bytes)


def float_bits(numbers: Array) -> Array:
    with np.errstate(over="ignore"):
        return np.ascontiguousarray(numbers, np.float32).view(np.int32)


def _columns_back(identities: Array, steps: Array) -> Array:
    """For each thing, the distance to itself one step earlier, or 0. Namesakes pair up in their order."""
    order = np.lexsort((steps, identities))
    identities, steps, places = identities[order], steps[order], np.arange(len(order))
    begins = (np.diff(identities, prepend=identities[:1] - 1) != 0) | (np.diff(steps, prepend=0) != 0)
    starts, run = np.flatnonzero(begins), np.cumsum(begins) - 1
    earlier = starts[np.maximum(run - 1, 0)] + places - starts[run]
    found = (earlier < starts[run]) & (identities[earlier] == identities) & (steps[earlier] == steps - 1)
    back = np.zeros(len(order), np.int64)
    back[order] = np.where(found, order - order[earlier], 0)
    return back
