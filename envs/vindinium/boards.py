"""Tiles, and boards in the original's text form of two characters a cell."""

from pathlib import Path
from typing import NamedTuple

import numpy as np

from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings.files import read_text

HEROES = 4
MAX_SIZE = 60
MAX_BYTES = 100_000

AIR, WALL, TAVERN, MINE, OWNED = range(5)
"""`MINE` is a neutral mine, and `OWNED + h` a mine of hero h, which the original numbers h + 1."""

_SYMBOLS = ("  ", "##", "[]", "$-", "$1", "$2", "$3", "$4", "@1", "@2", "@3", "@4")
_HERO = _SYMBOLS.index("@1")
_NUMBERS = {symbol: tile for tile, symbol in enumerate(_SYMBOLS)}
_TEXT = np.array(_SYMBOLS, "S2")


class Board(NamedTuple):
    """A board apart from any game."""

    tiles: Array
    """Shape (size, size), uint8: the tile at each y and x."""
    heroes: list[tuple[int, int]]
    """Each hero's x and y."""


def read(path: Path) -> Board:
    """Read a map file. Raises `InputError` with the line and column of a fault."""
    text = read_text(path, "map", MAX_BYTES)
    with naming(path):
        return parse(text)


def parse(text: str) -> Board:
    """Read a map's text as the original does: the longest line sets the size, and air fills the rest."""
    lines = _rows(text)
    size = max(((len(line) + 1) // 2 for line in lines.values()), default=0)
    if size > MAX_SIZE:
        raise InputError(f"the map is {size} tiles wide: the limit is {MAX_SIZE}")
    tiles = np.full((max(size, len(lines)), size), AIR, np.uint8)
    heroes: dict[int, tuple[int, int]] = {}
    for y, (number, line) in enumerate(lines.items()):
        for x in range((len(line) + 1) // 2):
            symbol, where = line[2 * x : 2 * x + 2], f"line {number}, column {2 * x + 1}"
            if len(symbol) == 1:
                raise InputError(f"{where}: {symbol!r} is half a tile: each has two characters")
            tile = _tile_number(symbol, where)
            if tile < _HERO:
                tiles[y, x] = tile
            elif heroes.setdefault(tile - _HERO, (x, y)) != (x, y):
                raise InputError(f"{where}: the hero {symbol} is on the map twice")
    if len(lines) > size:
        raise InputError(f"line {list(lines)[size]}, column 1: a map {size} tiles wide has only {size} rows")
    if missing := [_SYMBOLS[_HERO + hero] for hero in range(HEROES) if hero not in heroes]:
        raise InputError(f"a map needs four heroes, and this has no {', '.join(missing)}")
    return Board(tiles, [heroes[hero] for hero in range(HEROES)])


def _rows(text: str) -> dict[int, str]:
    """The map's lines by line number. A line of spaces at its edge is a row of air, if there is room."""
    lines = list(enumerate(text.splitlines(), 1))
    drawn = [index for index, (_, line) in enumerate(lines) if line.strip() or set(line) == {" "}]
    lines = lines[drawn[0] : drawn[-1] + 1] if drawn else []
    size = max((len(line) for _, line in lines), default=0) // 2
    first, last = 0, len(lines) - 1
    while last - first >= max(size, 1):
        top, bottom = lines[first][1], lines[last][1]
        if not top.strip() and (bottom.strip() or len(top) < len(bottom)):
            first += 1
        elif not bottom.strip():
            last -= 1
        else:
            break
    # A space that is left over after a line's last tile cannot be seen, and changes nothing.
    return {number: line.removesuffix(" " * (len(line) % 2)) for number, line in lines[first : last + 1]}


def _tile_number(symbol: str, where: str) -> int:
    if symbol not in _NUMBERS:
        raise InputError(
            f"{where}: {symbol!r} is no tile: expected two spaces, ##, [], $-, $1 to $4 or @1 to @4"
        )
    return _NUMBERS[symbol]


def from_line(line: str, size: int) -> Array:
    """Read the tiles of a board whose rows are joined into one line, as the server sends it.

    A cell on which a hero is drawn becomes air.
    """
    if len(line) != 2 * size * size:
        raise InputError(f"a board of size {size} has {2 * size * size} characters, not {len(line)}")
    starts = range(0, len(line), 2)
    numbers = np.array([_tile_number(line[at : at + 2], f"character {at + 1}") for at in starts])
    return np.where(numbers < _HERO, numbers, AIR).astype(np.uint8).reshape(size, size)


def to_line(board: Board) -> str:
    """Write a board with its heroes as one line, as the server sends it."""
    numbers = board.tiles.copy()
    for hero, (x, y) in reversed(list(enumerate(board.heroes))):  # the lowest number shows
        numbers[y, x] = _HERO + hero
    return _TEXT[numbers].tobytes().decode()


def to_text(board: Board) -> str:
    """Write a board with its heroes as a map file."""
    line, width = to_line(board), 2 * len(board.tiles)
    return "".join(f"{line[at : at + width]}\n" for at in range(0, len(line), width))
