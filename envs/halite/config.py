"""The settings of Halite III. The defaults are the contest's."""

from dataclasses import asdict, dataclass, replace
from typing import Annotated, Literal

from envs.core.errors import InputError
from envs.core.settings import Fraction, between
from envs.core.settings.size import apply_size

MAX_SIDE = 128
MAX_TURNS = 10_000

Side = Annotated[int, between(1, MAX_SIDE)]
FleetSide = Annotated[int, between(10, 64)]  # what the compact view and the scripted fleet can survey
Turns = Annotated[int, between(1, MAX_TURNS)]
Ratio = Annotated[int, between(1, 1000)]
Amount = Annotated[int, between(0, 1_000_000)]
Power = Annotated[float, between(0.1, 10)]


@dataclass(frozen=True)
class Physics:
    """The settings that matter even to a lone ship."""

    width: Side = 32
    height: Side = 32
    max_cargo: Annotated[int, between(1, 100_000)] = 1000
    move_cost_ratio: Ratio = 10
    """A move costs the halite of the cell left, divided by this and rounded down."""
    extract_ratio: Ratio = 4
    """Mining takes the cell's halite divided by this, rounded up."""
    min_peak: Annotated[int, between(1, 30_000)] = 900
    max_peak: Annotated[int, between(1, 30_000)] = 1000
    """The richest cell of a generated map holds from `min_peak` to `max_peak`."""
    persistence: Fraction = 0.7
    """The weight of each finer layer of the generator's noise, relative to the one before."""
    noise_power: Power = 2.0
    field_power: Power = 2.0

    def __post_init__(self) -> None:
        if self.min_peak > self.max_peak:
            raise InputError(f"min_peak={self.min_peak} is above max_peak={self.max_peak}")


@dataclass(frozen=True)
class Config(Physics):
    """The whole rule set."""

    players: Annotated[int, between(1, 16)] = 2
    map_players: Annotated[int, between(1, 16)] | None = None
    """Generate the map for this many players, if that is more than `players`."""
    turns: Turns | None = None
    """The turn limit; by default the map's size decides."""
    starting_bank: Amount = 5000
    ship_cost: Amount = 1000
    dropoff_cost: Amount = 4000
    inspiration: bool = True
    inspiration_radius: Annotated[int, between(0, 32)] = 4
    inspiration_ships: Annotated[int, between(0, 1000)] = 2
    inspired_bonus: Annotated[float, between(0, 100)] = 2.0
    inspired_move_cost_ratio: Ratio = 10
    inspired_extract_ratio: Ratio = 4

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
        return self.turns or 400 + max(0, max(self.width, self.height) - 32) * 100 // 32


@dataclass(frozen=True)
class FleetConfig(Config):
    """The whole game. The contest's sides were 32 to 64."""

    width: FleetSide = 32
    height: FleetSide = 32
    players: Literal[1, 2, 4] = 2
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
    """The paper's task: one ship on a two-player map whose other player never moves."""

    width: Annotated[int, between(2, MAX_SIDE)] = 32
    turns: Annotated[int, between(2, MAX_TURNS)] = 300
    """The turn limit. The ship is spawned in turn 1 and acts in all others."""
    size: Annotated[int, between(2, MAX_SIDE)] | None = None
    """Sets both `width` and `height`."""

    def __post_init__(self) -> None:
        apply_size(self)
        super().__post_init__()

    @property
    def two_players(self) -> Config:
        """The game as a contest bot is shown it."""
        return Config(**{name: value for name, value in asdict(self).items() if name != "size"})

    @property
    def rules(self) -> Config:
        """A player that never has a ship changes nothing, so only its half of the map is there."""
        return replace(self.two_players, players=1, map_players=2, inspiration=False)
