"""Describes a game's picture once, for both `painter`, which makes frames, and the viewer's pages.

Begin with `Scene`. On a grid, (x, y) is the middle of the cell in column x and row y, and lengths count
cells. On a board without `ground`, it is a point from (0, 0) at the top left to (width, height).
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from envs.core.kernel import Array
from envs.core.shapes import DOT, Shape

NONE = -1
BACKGROUND = "#172036"
UNEXPLORED = "#000000"
NEUTRAL = "#8A93A3"
PLAYER_COLOURS = (
    *("#F5A623", "#56B4E9", "#E8508A", "#A8F5C0", "#7B62F7", "#F5F032"),
    *("#FFFFFF", "#0E8F5A", "#B8480F", "#9A5A9A"),
)
"""For dark boards. The first six stay apart under the common kinds of colour blindness."""


@dataclass(frozen=True)
class Kind:
    """A kind of mark, and a line of the legend."""

    name: str
    """Its name in the legend."""
    shape: Shape = DOT
    """How it looks. See `envs.core.shapes`."""
    colour: str | None = None
    """A colour as "#RRGGBB", to use in place of the owner's."""
    measure: str = ""
    """What a mark's `value` counts, such as "cargo"."""
    public: bool = False
    """Whether it shows through fog."""
    listed: bool = True
    """Whether the legend lists it."""


@dataclass(frozen=True, eq=False)
class Marks:
    """All things of one kind on the board. Each field has an entry for each thing, or one number for all.

    The viewer's pages are smallest when the things keep their order from turn to turn.
    """

    kind: Kind
    x: ArrayLike
    y: ArrayLike
    owner: ArrayLike = NONE
    """The seat of the player who owns it, or `NONE`."""
    slot: ArrayLike = NONE
    """The engine's slot of the owner's unit that the mark is part of. A click on the mark selects it."""
    size: ArrayLike = 1
    """The diameter."""
    value: ArrayLike = 0
    """The number that a `Gauge` or a `Number` shows."""
    dx: ArrayLike = 0
    dy: ArrayLike = 0
    """The heading, or the way to the other end of a `Link`."""
    hue: ArrayLike | None = None
    """The seat whose colour it has, if that is not its owner's."""
    full: float = 1
    """The `value` that fills a `Gauge`."""

    def table(self) -> Array:
        """Return all fields as one array: float64, shape `(len(COLUMNS), marks)`."""
        table = np.empty((len(COLUMNS), np.size(self.x)))
        for row, name in zip(table, COLUMNS, strict=True):
            row[:] = self.owner if (given := getattr(self, name)) is None else given
        return table


COLUMNS = ("x", "y", "owner", "slot", "size", "value", "dx", "dy", "hue")
VISION = Kind("vision")


@dataclass(frozen=True, eq=False)
class Tiles:
    """A palette for a ground whose cells hold the numbers of tiles, from 0."""

    colours: Mapping[str, str]
    """The colour of each tile by its name, in order. The legend leaves out the first."""

    @property
    def table(self) -> Sequence[str]:
        """The colour of each value. Larger values have the last."""
        return list(self.colours.values())


@dataclass(frozen=True)
class Ramp:
    """A palette for a ground whose cells hold amounts. It shades from `low` at 0 to `high` at `top`."""

    name: str
    top: int
    low: str
    high: str
    gamma: float = 1
    """A value below 1 makes small amounts easier to tell apart."""

    @property
    def table(self) -> Sequence[str]:
        low, high = (np.frombuffer(bytes.fromhex(end[1:]), np.uint8) * 1.0 for end in (self.low, self.high))
        shades = low + np.linspace(0, 1, self.top + 1)[:, None] ** self.gamma * (high - low)
        return [f"#{shade.tobytes().hex()}" for shade in shades.round().astype(np.uint8)]


@dataclass(frozen=True, eq=False)
class Scene:
    """One turn of one game. Its size, palette and kinds of marks are the same on every turn of a game."""

    width: float
    height: float
    marks: Sequence[Marks]
    """The marks in drawing order. A kind that is absent in this turn has empty arrays."""
    caption: str
    """A line above the board, such as "turn 7/400"."""
    players: Sequence[str]
    """A few words on each player, shown in its colour."""
    ground: Array | None = None
    """For a grid, a whole number from 0 up for each cell, in the shape `(height, width)`."""
    palette: Tiles | Ramp | None = None
    """What the ground's numbers mean: a constant of the game's module."""
    wraps: bool = False
    """Whether the board wraps around at its edges."""
    vision: Marks | None = None
    """In a game with fog: discs of the kind `VISION`, in which their owners see.

    On a grid they see the cells whose middles are in or on a disc, and otherwise all that overlaps it.
    """
    explored: Array | None = None
    """With `vision`, whether a player has ever seen a cell: bool, shape `(players, height, width)`.

    A player's fog hides the ground of the other cells. Without this, every player knows all the ground.
    """


def player_colour(player: int) -> str:
    return NEUTRAL if player < 0 else PLAYER_COLOURS[player % len(PLAYER_COLOURS)]
