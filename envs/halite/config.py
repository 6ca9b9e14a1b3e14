"""The settings of Halite III. The defaults are the contest's."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

from envs.core.errors import InputError
from envs.core.settings import Fraction, between
from envs.core.settings.size import apply_size

MAX_SIDE = 128
MAX_TURNS = 10_000

Side = Annotated[int, between(1, MAX_SIDE)]
FleetSide = Annotated[int, between(10, 64)]  # the sides that the compact view and `rule` support
Turns = Annotated[int, between(1, MAX_TURNS)]
Ratio = Annotated[int, between(1, 1000)]
Amount = Annotated[int, between(0, 1_000_000)]
Power = Annotated[float, between(0.1, 10)]


@dataclass(frozen=True)
class Physics:
    """The settings that both scenarios have: the map, the hold, and the rates of moving and mining."""

    width: Side = 32
    """The number of columns of the map."""
    height: Side = 32
    """The number of rows of the map."""
    max_cargo: Annotated[int, between(1, 100_000)] = 1000
    """The halite that a full ship carries."""
    move_cost_ratio: Ratio = 10
    """A move costs the halite of the cell that the ship leaves, divided by this and rounded down."""
    extract_ratio: Ratio = 4
    """Mining takes the cell's halite divided by this, rounded up."""
    min_peak: Annotated[int, between(1, 30_000)] = 900
    """The richest cell of a generated map holds at least this much."""
    max_peak: Annotated[int, between(1, 30_000)] = 1000
    """The richest cell of a generated map holds at most this much."""
    persistence: Fraction = 0.7
    """The weight of each finer layer of the generator's noise, relative to the one before."""
    noise_power: Power = 2.0
    """The power that the generator raises its noise to."""
    field_power: Power = 2.0
    """The power that the generator raises the sum of its layers to."""

    def __post_init__(self) -> None:
        if self.min_peak > self.max_peak:
            raise InputError(f"min_peak={self.min_peak} is above max_peak={self.max_peak}")


@dataclass(frozen=True)
class Config(Physics):
    """Every setting of the official engine. The rules, the `Referee` and replays use this class."""

    players: Annotated[int, between(1, 16)] = 2
    """The number of players."""
    map_players: Annotated[int, between(1, 16)] | None = None
    """Generate the map for this many players, if that is more than `players`."""
    turns: Turns | None = None
    """The turn limit; by default the map's size decides."""
    starting_bank: Amount = 5000
    """The halite that each player starts with."""
    ship_cost: Amount = 1000
    """The price of a ship."""
    dropoff_cost: Amount = 4000
    """The price of a dropoff, towards which the ship's cargo and the cell's halite count."""
    inspiration: bool = True
    """Whether ships near rival ships are inspired, which lets them mine more."""
    inspiration_radius: Annotated[int, between(0, 32)] = 4
    """The Manhattan distance within which rival ships count towards inspiration."""
    inspiration_ships: Annotated[int, between(0, 1000)] = 2
    """The number of rival ships that it takes to inspire a ship."""
    inspired_bonus: Annotated[float, between(0, 100)] = 2.0
    """The extra cargo that an inspired ship gains for each halite that it mines."""
    inspired_move_cost_ratio: Ratio = 10
    """The `move_cost_ratio` of an inspired ship."""
    inspired_extract_ratio: Ratio = 4
    """The `extract_ratio` of an inspired ship."""

    def __post_init__(self) -> None:
        super().__post_init__()
        columns, rows = self.tiles
        if self.width < columns or self.height < rows:
            raise InputError(f"a {self.width}x{self.height} map is too small for {columns * rows} players")

    @property
    def tiles(self) -> tuple[int, int]:
        """The columns and rows of mirrored tiles that make up the map."""
        doublings = (max(self.players, self.map_players or 1) - 1).bit_length()
        return 2 ** ((doublings + 1) // 2), 2 ** (doublings // 2)

    @property
    def turn_limit(self) -> int:
        """`turns`, or else the official limit: 400 turns on 32x32, rising to 500 on 64x64."""
        return self.turns or 400 + max(0, max(self.width, self.height) - 32) * 100 // 32


@dataclass(frozen=True)
class FleetConfig(Config):
    """The settings of the scenario `halite`. The contest's maps had sides of 32 to 64."""

    width: FleetSide = 32
    """The number of columns of the map. With several players it must be even."""
    height: FleetSide = 32
    """The number of rows of the map. With four players it must be even."""
    players: Literal[1, 2, 4] = 2
    """The number of players."""
    size: FleetSide | None = None
    """Sets both `width` and `height`."""

    def __post_init__(self) -> None:
        apply_size(self)
        super().__post_init__()
        columns, rows = self.tiles
        if self.width % columns or self.height % rows:
            raise InputError(
                f"a {self.width}x{self.height} map does not divide into {columns}x{rows} equal tiles"
            )


@dataclass(frozen=True)
class SoloConfig(Physics):
    """The settings of the scenario `halite-solo`: one ship, on a map whose second player never moves."""

    width: Annotated[int, between(2, MAX_SIDE)] = 32
    """The number of columns of the map."""
    turns: Annotated[int, between(2, MAX_TURNS)] = 300
    """The turn limit. The ship is spawned in turn 1 and acts in all others."""
    size: Annotated[int, between(2, MAX_SIDE)] | None = None
    """Sets both `width` and `height`."""

    def __post_init__(self) -> None:
        apply_size(self)
        super().__post_init__()

    @property
    def two_players(self) -> Config:
        """The game as a contest bot sees it, with the idle second player."""
        return Config(**{name: value for name, value in asdict(self).items() if name != "size"})

    @property
    def rules(self) -> Config:
        """The game that is simulated. The idle player changes nothing, so it is left out."""
        return replace(self.two_players, players=1, map_players=2, inspiration=False)
