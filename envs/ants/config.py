"""The settings of Ants. The rules' defaults are those of the finals."""

import math
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Annotated, Literal

from envs.ants import symmetry
from envs.ants.fixed_map import MAX_PLAYERS, MAX_SIDE, MIN_PLAYERS, MIN_SIDE, FixedMap, read_map
from envs.core.errors import InputError, naming
from envs.core.settings import between

MAX_TURNS = 10_000
MIN_CELLS_A_HILL = 40

RADII = ("viewradius2", "attackradius2", "spawnradius2")
"""The settings that the contest's messages and replays carry under the same names."""

Side = Annotated[int, between(MIN_SIDE, MAX_SIDE)]
Weight = Annotated[float, between(0, 100)]

_CELLS_A_PLAYER = {"small": 768, "contest": 2400}
_TURNS = {"small": 300, "contest": 1000}
_ASPECT = 1.5


@dataclass(frozen=True)
class Rules:
    """The settings that hold on any map."""

    turns: Annotated[int, between(1, MAX_TURNS)] | None = None
    """The turn limit: by default 300 on small generated maps, and 1000 on all others."""
    viewradius2: Annotated[int, between(1, 900)] = 77
    attackradius2: Annotated[int, between(1, 100)] = 5
    spawnradius2: Annotated[int, between(1, 100)] = 1
    """The squared range in which ants gather food."""
    food: bool = True
    """Whether food is dealt. A staged map without it needs no symmetry."""
    food_rate: Annotated[int, between(0, 1000)] | None = None
    food_turn: Annotated[int, between(1, 10_000)] | None = None
    """Each player is allotted `food_rate` food in `food_turn` turns. By default each game draws both."""
    food_start: Annotated[int, between(0, 100_000)] | None = None
    """Land cells for each starting food; 0 is none."""
    food_visible: Annotated[int, between(0, 1000)] | None = None
    """Starting food for each player in sight of its hills."""
    cutoff_percent: Annotated[float, between(0.51, 1)] = 0.85
    cutoff_turn: Annotated[int, between(1, 1_000_000)] = 150
    """A game ends once one player, or the food, has had `cutoff_percent` of all weight for so many turns."""
    staged: bool = False
    """Start from the ants and food of the map file: the contest's `scenario` option."""
    food_bonus: Weight = 0.15
    kill_bonus: Weight = 0.12
    defence_bonus: Weight = 0.1
    loss_penalty: Weight = 0.03
    """The weights of the training bonuses."""


@dataclass(frozen=True)
class Config(Rules):
    players: Annotated[int, between(MIN_PLAYERS, MAX_PLAYERS)] = 2
    map: str | None = None
    """The path of a `.map` file. It replaces the generators, and sets the players and sides."""
    maps: Literal["mixed", "random_walk", "maze", "cell_maze"] = "mixed"
    """The generator. With `mixed`, each seed draws one."""
    size: Literal["small", "contest"] = "small"
    """Sets the default sides and turn limit."""
    rows: Side | None = None
    cols: Side | None = None
    """Multiples of `players`."""
    hills: Annotated[int, between(1, 8)] = 1
    """For each player."""

    def __post_init__(self) -> None:
        if self.fixed_map is None:
            self._check_generated()
            return
        for name in ("maps", "size", "rows", "cols", "hills"):
            if getattr(self, name) != getattr(Config, name):
                raise InputError(f"{name} has no effect with a map file")
        if self.players not in (Config.players, self.fixed_map.players):
            raise InputError(f"players={self.players} contradicts a map for {self.fixed_map.players}")
        object.__setattr__(self, "players", self.fixed_map.players)
        with naming(self.map):
            self._check_fair(self.fixed_map)

    @cached_property
    def fixed_map(self) -> FixedMap | None:
        """The map of every game, unless maps are generated."""
        return None if self.map is None else read_map(Path(self.map))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """Rows and columns."""
        if self.fixed_map is not None:
            return len(self.fixed_map.rows), len(self.fixed_map.rows[0])
        cells = _CELLS_A_PLAYER[self.size] * self.players
        rows = self.rows or self._side(cells / self.cols if self.cols else math.sqrt(cells / _ASPECT))
        return rows, self.cols or self._side(cells / rows)

    @property
    def turn_limit(self) -> int:
        return _TURNS["contest" if self.fixed_map else self.size] if self.turns is None else self.turns

    def _side(self, wanted: float) -> int:
        least, most = math.ceil(MIN_SIDE / self.players), MAX_SIDE // self.players
        return self.players * min(max(round(wanted / self.players), least), most)

    def _check_generated(self) -> None:
        if self.staged:
            raise InputError("staged needs a map file")
        for name, side in zip(("rows", "cols"), self.shape, strict=True):
            if side % self.players:
                raise InputError(f"{name}={side} is no multiple of {self.players} players")
        rows, columns = self.shape
        if rows * columns < MIN_CELLS_A_HILL * self.hills * self.players:
            raise InputError(f"a {rows}x{columns} map is too small for {self.hills * self.players} hills")

    def _check_fair(self, fixed_map: FixedMap) -> None:
        if self.food or not self.staged:
            symmetry.of_map(fixed_map)
        if not self.staged:
            symmetry.check_connected(fixed_map)


@dataclass(frozen=True)
class GivenConfig(Config):
    """For a map that is no file, and need not be fair: that of a replay, a trace or a live game."""

    given: FixedMap | None = None

    def __post_init__(self) -> None:
        assert self.given is not None
        object.__setattr__(self, "players", self.given.players)

    @cached_property
    def fixed_map(self) -> FixedMap | None:
        return self.given
