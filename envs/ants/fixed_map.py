"""Maps that are given and not generated, and the reader of the contest's `.map` files."""

import re
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np

from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings.files import read_text

MIN_SIDE, MAX_SIDE = 9, 200
MIN_PLAYERS, MAX_PLAYERS = 2, 10
MAX_HILLS = 120
MAX_BYTES = 1_000_000

# The glyphs of a map. The last three are player 0's, and player p's are p characters later.
LAND, WATER, FOOD, HILL, ANT, ANT_ON_HILL = b".%*0aA"

_LIMITS = {"rows": (MIN_SIDE, MAX_SIDE), "cols": (MIN_SIDE, MAX_SIDE), "players": (MIN_PLAYERS, MAX_PLAYERS)}


@dataclass(frozen=True)
class FixedMap:
    """A map in the symbols of a `.map` file.

    Making one checks its size and its symbols. `symmetry.py` checks that it is fair.
    """

    rows: tuple[str, ...]
    """One string for each row, with one glyph for each cell."""
    players: int
    """The number of players that the map is for."""
    lines: tuple[int, ...] = field(default=(), compare=False)
    """The line number of each row in the file that it came from, for error messages."""

    def __post_init__(self) -> None:
        _check_size("players", self.players)
        _check_size("rows", len(self.rows))
        _check_size("cols", len(self.rows[0]))
        owned = "".join(chr(first + p) for first in (HILL, ANT, ANT_ON_HILL) for p in range(self.players))
        for y, row in enumerate(self.rows):
            if len(row) != len(self.rows[0]):
                raise self.fault(y, f"expected {len(self.rows[0])} cells, got {len(row)}")
            if stray := re.search(f"[^.%*{owned}]", row):
                is_owned = re.fullmatch("[0-9a-jA-J]", stray[0])
                cause = f"belongs to none of the {self.players} players" if is_owned else "is no map symbol"
                raise self.fault(y, f"{stray[0]!r} in column {stray.start()} {cause}")
        if len(self.hills) > MAX_HILLS:
            raise self.fault(self.hills[MAX_HILLS][0], f"a map may have at most {MAX_HILLS} hills")

    @cached_property
    def glyphs(self) -> Array:
        """The glyphs as a uint8 array of shape (rows, columns)."""
        return np.frombuffer("".join(self.rows).encode(), np.uint8).reshape(len(self.rows), -1)

    def owners(self, *firsts: int) -> Array:
        """Return for each cell the player who has a thing of these kinds there, or -1.

        A kind is named by player 0's glyph: `HILL`, `ANT` or `ANT_ON_HILL`.
        """
        owners = np.full(self.glyphs.shape, -1)
        for first in firsts:
            chosen = (self.glyphs >= first) & (self.glyphs < first + self.players)
            owners[chosen] = self.glyphs[chosen] - first
        return owners

    @cached_property
    def hills(self) -> list[tuple[int, int, int]]:
        """The row, column and owner of each hill, in reading order."""
        owners = self.owners(HILL, ANT_ON_HILL)
        return [(y, x, int(owners[y, x])) for y, x in np.argwhere(owners >= 0).tolist()]

    def fault(self, row: int, cause: str) -> InputError:
        """Make an error that names the line of a row."""
        return InputError(f"line {self.lines[row]}: {cause}" if self.lines else f"row {row}: {cause}")


def read_map(path: Path) -> FixedMap:
    """Read a `.map` file. A malformed one raises an `InputError` with its line and the cause."""
    text = read_text(path, "map", MAX_BYTES)
    with naming(path):
        return parse_map(text)


@lru_cache(maxsize=32)
def parse_map(text: str) -> FixedMap:
    """Parse the text of a `.map` file. Unknown keys are ignored, as by the contest's engine."""
    sizes: dict[str, int] = {}
    rows: dict[int, str] = {}
    for number, line in enumerate(text.removesuffix("\n").split("\n"), 1):
        key, *values = re.split(r"(?:^|\s)#", line)[0].split(maxsplit=1) or [""]
        key, value = key.lower(), "".join(values).strip()
        if key in _LIMITS or key == "m":
            with naming(f"line {number}"):
                if key == "m":
                    _check_row(value, len(rows), sizes)
                    rows[number] = value
                else:
                    sizes[key] = _size(key, value, sizes)
    if not rows:
        raise InputError(f"line {number}: the file ends with no map row, which would begin with 'm '")
    if len(rows) < sizes["rows"]:
        raise InputError(f"line {number}: the file ends after {len(rows)} of {sizes['rows']} rows")
    return FixedMap(tuple(rows.values()), sizes["players"], tuple(rows))


def _size(key: str, value: str, sizes: dict[str, int]) -> int:
    if key in sizes:
        raise InputError(f"{key} is given twice")
    if not re.fullmatch("[0-9]{1,9}", value):
        raise InputError(f"{key} must be a whole number, got {value[:20]!r}")
    _check_size(key, int(value))
    return int(value)


def _check_size(key: str, value: int) -> None:
    low, high = _LIMITS[key]
    if not low <= value <= high:
        raise InputError(f"{key} must be from {low} to {high}, got {value}")


def _check_row(row: str, earlier: int, sizes: dict[str, int]) -> None:
    if missing := [key for key in _LIMITS if key not in sizes]:
        raise InputError(f"{' and '.join(missing)} must come before the first map row")
    if earlier == sizes["rows"]:
        raise InputError(f"the map has more than its {earlier} rows")
    if len(row) != sizes["cols"]:
        raise InputError(f"expected {sizes['cols']} cells, got {len(row)}")
