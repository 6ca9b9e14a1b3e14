"""The settings of Vindinium. The defaults are the arena's."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated

from envs.core.errors import InputError
from envs.core.settings import between
from envs.vindinium import boards
from envs.vindinium.boards import MAX_SIZE, MINE, Board

MAX_TURNS = 100_000
MIN_SIZE = 8

# What the server draws for each game, both ends included.
ARENA_SIZES, ARENA_WALLS, ARENA_MINES = (10, 28), (10, 41), (3, 9)


@dataclass(frozen=True)
class Config:
    """The settings of a game. Each game draws the board's settings that are `None`, as the server does."""

    turns: Annotated[int, between(1, MAX_TURNS)] = 1200
    """The limit, in single moves. Four moves make a round."""
    size: Annotated[int, between(MIN_SIZE, MAX_SIZE)] | None = None
    """The side of a generated board, which must be even."""
    wall_percent: Annotated[int, between(0, 50)] | None = None
    """The percentage of a generated board's cells that are drawn as walls."""
    mine_percent: Annotated[int, between(1, 20)] | None = None
    """The percentage of a generated board's cells that are drawn as mines."""
    map: str | None = None
    """A map file to play on, in place of generated boards."""
    rounds: bool = False
    """Whether all four heroes decide together, and a step plays their moves in order."""
    graph_nodes: Annotated[int, between(8, 256)] = 64
    """The number of nodes in the `graph` view."""

    def __post_init__(self) -> None:
        if self.size and self.size % 2:
            raise InputError(f"size={self.size} is odd: the generator mirrors a quarter of the board")
        if self.board:
            for name in ("size", "wall_percent", "mine_percent"):
                if getattr(self, name) is not None:
                    raise InputError(f"{name} has no effect with a map file")

    @cached_property
    def board(self) -> Board | None:
        """The board of the map file, if there is one."""
        return None if self.map is None else boards.read(Path(self.map))

    @property
    def largest_size(self) -> int:
        """The side of the largest board that a game can have."""
        return len(self.board.tiles) if self.board else self.size or ARENA_SIZES[1]

    @property
    def most_mines(self) -> int:
        """The mines to make room for. For generated boards it is seven standard deviations above the mean."""
        if self.board:
            return int((self.board.tiles >= MINE).sum())
        mean = (self.largest_size // 2) ** 2 * (self.mine_percent or ARENA_MINES[1]) / 100
        return 4 * math.ceil(mean + 7 * math.sqrt(mean))


@dataclass(frozen=True)
class GivenConfig(Config):
    """The settings of one game whose board comes from elsewhere, such as a server or a replay."""

    staged_size: int = ARENA_SIZES[1]
    """The side of that board."""

    @property
    def largest_size(self) -> int:
        return max(self.staged_size, ARENA_SIZES[1])

    @property
    def most_mines(self) -> int:
        return self.staged_size**2
