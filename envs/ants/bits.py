"""Bit boards, which hold one bit for each cell of the map.

A bit board is a uint64 array of shape (rows, words). Column x is bit `x % 64` of word `x // 64`.
"""

import numpy as np

from envs.core.grid import wrap
from envs.core.kernel import Array, kernel
from envs.core.kernel.bits import lowest_bit
from envs.core.kernel.indices import as_index, signed, unsigned

WORD = 64

_ONE = np.uint64(1)


def words(columns: int) -> int:
    """Return the number of words in a row of a bit board."""
    return -(-columns // WORD)


def unpacked(boards: Array, columns: int) -> Array:
    """Turn bit boards into booleans.

    Args:
        boards: A uint64 array of shape (..., rows, words), such as `sight.layers[game, player]`.
        columns: The width of the map.

    Returns:
        A bool array of shape (..., rows, columns).
    """
    return np.unpackbits(boards.view(np.uint8), axis=-1, count=columns, bitorder="little").view(np.bool_)


def disc(radius2: int) -> Array:
    """Return the cells within a squared distance of a square's middle, as one word for each row."""
    radius = int(np.sqrt(radius2))
    span = range(-radius, radius + 1)
    return np.array([sum(1 << x + radius for x in span if x * x + y * y <= radius2) for y in span], np.uint64)


@kernel
def has(board: Array, x: int, y: int) -> bool:
    return (board[as_index(y), as_index(x) >> 6] >> unsigned(x & 63)) & _ONE != 0


@kernel
def put(board: Array, x: int, y: int) -> None:
    board[as_index(y), as_index(x) >> 6] |= _ONE << unsigned(x & 63)


@kernel
def take(board: Array, x: int, y: int) -> None:
    board[as_index(y), as_index(x) >> 6] &= ~(_ONE << unsigned(x & 63))


@kernel
def clear(board: Array) -> None:
    """Clear every bit. This is a flat loop, because Numba would fill a slice one short row at a time."""
    cells = board.flat
    for at in range(board.size):
        cells[at] = 0


@kernel
def pop_lowest(word: np.uint64) -> tuple[int, np.uint64]:
    """Return the index of a word's lowest set bit, and the word without that bit."""
    return lowest_bit(signed(word)), word & (word - _ONE)


@kernel
def list_cells(board: Array, columns: int, out: Array) -> int:
    """Write the numbers of the set cells to `out` in reading order, and return how many there are."""
    count = 0
    for y in range(board.shape[0]):
        for index in range(board.shape[1]):
            word = board[y, index]
            while word:
                bit, word = pop_lowest(word)
                out[as_index(count)] = y * columns + index * WORD + bit
                count += 1
    return count


@kernel
def stamp(board: Array, columns: int, shape: Array, x: int, y: int) -> None:
    """Set the cells of a square `shape`, as made by `disc`, around the cell (x, y). The map wraps around."""
    (rows, stride), side, cells = board.shape, len(shape), board.flat
    left, top = wrap(signed(x) - side // 2, columns), wrap(signed(y) - side // 2, rows)
    done = 0
    while done < side:  # in strips that cross neither a word's end nor the map's edge
        width = min(side - done, WORD - (left & 63), columns - left)
        kept, shift = ((_ONE << unsigned(width)) - _ONE) << unsigned(done), unsigned((left - done) & 63)
        line, row = 0, top
        while line < side:
            run, at = min(side - line, rows - row), unsigned(row * stride + (left >> 6))
            for step in range(run):
                piece = shape[unsigned(line + step)] & kept
                cells[at] |= piece << shift | piece >> (-shift & unsigned(63))
                at += unsigned(stride)
            line, row = line + run, 0
        done += width
        left = left + width if left + width < columns else 0


@kernel
def may_differ(one: Array, other: Array, columns: int, x: int, y: int, reach: int) -> bool:
    """Test quickly whether two boards may differ in the square within `reach` of the cell (x, y).

    False means that they agree there. True is also returned for a square that crosses the end of a word or
    the side of the map.
    """
    left, side, rows = signed(x) - reach, 2 * reach + 1, one.shape[0]
    if left < 0 or left + side > columns or (left & 63) + side > WORD:
        return True
    row, index, changes = wrap(signed(y) - reach, rows), as_index(left) >> 6, np.uint64(0)
    for _ in range(side):
        changes |= one[as_index(row), index] ^ other[as_index(row), index]
        row = row + 1 if row + 1 < rows else 0
    return (changes >> unsigned(left & 63)) & ((_ONE << unsigned(side)) - _ONE) != 0


@kernel
def may_be_near(board: Array, columns: int, index: int, y: int, reach: int) -> np.uint64:
    """Return a mask for word `index` of row `y` that covers every cell within `reach` of a set cell.

    It may cover other cells too, so it only serves to rule cells out quickly.
    """
    near = _ONE | _ONE << unsigned(min(columns - index * WORD, WORD) - 1)  # the next words may be set
    for row in range(y - reach, y + reach + 1):
        near |= board[as_index(wrap(row, board.shape[0])), index]
    for _ in range(reach):
        near |= near << _ONE | near >> _ONE
    return near
