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
    """The settings that apply on any map."""

    turns: Annotated[int, between(1, MAX_TURNS)] | None = None
    """The turn limit. By default it is 300 on small generated maps, and 1000 on all others."""
    viewradius2: Annotated[int, between(1, 900)] = 77
    """The squared distance within which an ant sees."""
    attackradius2: Annotated[int, between(1, 100)] = 5
    """The squared distance within which ants fight."""
    spawnradius2: Annotated[int, between(1, 100)] = 1
    """The squared distance within which an ant gathers food."""
    food: bool = True
    """Whether new food appears. A staged map without it needs no symmetry."""
    food_rate: Annotated[int, between(0, 1000)] | None = None
    """The food that is allotted to each player in `food_turn` turns. By default each game draws 5 to 11."""
    food_turn: Annotated[int, between(1, 10_000)] | None = None
    """The turns in which `food_rate` food is allotted. By default each game draws 19 to 37."""
    food_start: Annotated[int, between(0, 100_000)] | None = None
    """A game starts with one food for this many land cells; 0 gives none. By default it draws 75 to 175."""
    food_visible: Annotated[int, between(0, 1000)] | None = None
    """The starting food in sight of each player's hills. By default each game draws 3 to 5."""
    cutoff_percent: Annotated[float, between(0.51, 1)] = 0.85
    """The share of all ants and food at which one player, or the food on the map, dominates the game."""
    cutoff_turn: Annotated[int, between(1, 1_000_000)] = 150
    """A game ends once one player, or the food on the map, has dominated it for this many turns."""
    staged: bool = False
    """Whether to start from the ants and food of the map file. This is the contest's option `scenario`."""
    food_bonus: Weight = 0.15
    """The training bonus for a food, which the ants that gather it share."""
    kill_bonus: Weight = 0.12
    """The training bonus for an enemy that dies in battle, which the ants in range of it share."""
    defence_bonus: Weight = 0.1
    """What a kill earns in addition on an own hill. It falls to 0 at 12 steps from the hill."""
    loss_penalty: Weight = 0.03
    """The training penalty for an ant that dies."""


@dataclass(frozen=True)
class Config(Rules):
    """The settings of the scenario `ants`: those of `Rules`, and the choice of a map."""

    players: Annotated[int, between(MIN_PLAYERS, MAX_PLAYERS)] = 2
    """The number of players."""
    map: str | None = None
    """The path of a `.map` file to play in place of generated maps. It sets the players and the size."""
    maps: Literal["mixed", "random_walk", "maze", "cell_maze"] = "mixed"
    """The map generator. With `mixed`, each seed draws one of the three."""
    size: Literal["small", "contest"] = "small"
    """Sets the default size and turn limit: about 770 cells for each player, or 2,400 for `contest`."""
    rows: Side | None = None
    """The height of a generated map, which must be a multiple of `players`."""
    cols: Side | None = None
    """The width of a generated map, which must be a multiple of `players`."""
    hills: Annotated[int, between(1, 8)] = 1
    """The number of hills that each player has on a generated map."""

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
        """The map that every game is played on, or `None` if maps are generated."""
        return None if self.map is None else read_map(Path(self.map))

    @cached_property
    def shape(self) -> tuple[int, int]:
        """The map's rows and columns."""
        if self.fixed_map is not None:
            return len(self.fixed_map.rows), len(self.fixed_map.rows[0])
        cells = _CELLS_A_PLAYER[self.size] * self.players
        rows = self.rows or self._side(cells / self.cols if self.cols else math.sqrt(cells / _ASPECT))
        return rows, self.cols or self._side(cells / rows)

    @property
    def turn_limit(self) -> int:
        """The setting `turns`, or its default for this map."""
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
    """A config whose map is given as an object and need not be fair, as for a replay or a live game."""

    given: FixedMap | None = None

    def __post_init__(self) -> None:
        assert self.given is not None
        object.__setattr__(self, "players", self.given.players)

    @cached_property
    def fixed_map(self) -> FixedMap | None:
        return self.given
