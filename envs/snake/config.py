"""The settings of Snake Master."""

from dataclasses import dataclass
from typing import Annotated

from envs.core.errors import InputError
from envs.core.settings import between
from envs.core.settings.size import apply_size

MAX_SIDE = 256
MAX_PLAYERS = 256
FIT_TO_SPLIT = 6
"""The length from which views advise a split and the bonus pays for one. No rule depends on it.

The halves of a shorter snake often starve.
"""

Side = Annotated[int, between(3, MAX_SIDE)]
Bonus = Annotated[float, between(0, 1000)]
Cells = Annotated[int, between(0, MAX_SIDE**2)]


@dataclass(frozen=True)
class Config:
    """The settings of the scenario `snake`.

    The default board is a quarter of the article's, with the same share of walls and of food.
    """

    players: Annotated[int, between(1, MAX_PLAYERS)] = 2
    """The number of players."""
    snakes: Annotated[int, between(1, 256)] = 1
    """How many snakes each player starts with."""
    turns: Annotated[int, between(1, 1_000_000)] = 500
    """The number of ticks in a game. The original has no limit."""
    width: Side = 40
    """The width of the board, including the ring of walls around it."""
    height: Side = 30
    """The height of the board, including the ring of walls around it."""
    walls: Cells = 75
    """The number of single wall cells inside the ring."""
    balance: Cells = 250
    """The total of food and snake segments, which the engine keeps constant."""
    start_length: Annotated[int, between(1, 100)] = 4
    """The number of segments of a starting snake, which all lie on one cell."""
    energy: Annotated[int, between(1, 10_000)] = 10
    """A snake loses a segment once in this many ticks."""
    mortal: bool = False
    """Whether a player's last snake can die, as in the article."""
    eat_restores_energy: bool = False
    """Whether eating restores a snake's energy, as in the article."""
    radius: Annotated[int, between(1, 32)] = 4
    """How far the view `compact` sees. A radius of 4 gives the article's 9x9 cells."""
    split_bonus: Bonus = 1.0
    """The training bonus for a split of six segments or more."""
    raid_bonus: Bonus = 1.0
    """The training bonus for eating where the nearest other snake is another player's."""
    size: Side | None = None
    """Sets both `width` and `height`."""

    def __post_init__(self) -> None:
        apply_size(self)
        room, snakes = (self.width - 2) * (self.height - 2), self.players * self.snakes
        if self.walls + self.balance + snakes > room:
            raise InputError(
                f"walls={self.walls}, balance={self.balance} and {snakes} snakes do not fit the {room} cells "
                f"inside a {self.width}x{self.height} board"
            )
