"""The settings of Agario, and the fixed numbers of its rules."""

import math
from dataclasses import dataclass
from typing import Annotated

from envs.core.errors import InputError
from envs.core.kernel import kernel
from envs.core.settings import between
from envs.core.settings.size import apply_size

MAX_PLAYERS = 4
MAX_FRAGMENTS = 16
MAX_TICKS = 100_000

START_MASS = 40.0
START_RADIUS = 2 * math.sqrt(START_MASS)
FOOD_RADIUS = 2.5
EJECTION_RADIUS, EJECTION_MASS = 4.0, 15.0
VIRUS_MASS = 40.0
EJECT_ABOVE, SPLIT_ABOVE = 40.0, 120.0
"""The masses above which a fragment can eject and split."""
THROW_SPEED = 8.0
"""The first speed of an ejection, of a new virus and of the pieces of a burst."""
SPLIT_SPEED = 9.0

SET = 4
"""Objects appear in mirrored sets of this many."""
FIRST_FOOD_SETS, FOOD_SETS, FOOD_PERIOD, FOOD_LIMIT = 4, 2, 40, 2000
MAX_FOOD = FOOD_LIMIT - 1 + FOOD_SETS * SET

CONTEST_RANGES = {
    "food_mass": (1, 4),
    "max_fragments": (4, 16),
    "fusion_ticks": (150, 500),
    "virus_radius": (15, 40),
    "virus_split_mass": (50, 100),
    "viscosity": (0.05, 0.5),
    "inertia_factor": (1, 20),
    "speed_factor": (25, 100),
}
"""The constants that each game draws uniformly, both ends included, unless a setting fixes them."""

CONTEST_NAMES = {
    "GAME_WIDTH": "width",
    "GAME_HEIGHT": "height",
    "GAME_TICKS": "ticks",
    "FOOD_MASS": "food_mass",
    "MAX_FRAGS_CNT": "max_fragments",
    "TICKS_TIL_FUSION": "fusion_ticks",
    "VIRUS_RADIUS": "virus_radius",
    "VIRUS_SPLIT_MASS": "virus_split_mass",
    "VISCOSITY": "viscosity",
    "INERTION_FACTOR": "inertia_factor",
    "SPEED_FACTOR": "speed_factor",
}
"""The settings by the names that the contest's messages and logs give them."""

Side = Annotated[int, between(110, 4096)]
Ticks = Annotated[int, between(1, MAX_TICKS)]
Bonus = Annotated[float, between(-1e6, 1e6)]


@dataclass(frozen=True)
class Config:
    """The settings of a game. Each game draws the constants that are `None` from `CONTEST_RANGES`."""

    players: Annotated[int, between(1, MAX_PLAYERS)] = 4
    """The number of players. Their seats go clockwise from the top left."""
    width: Side = 990
    """The width of the world."""
    height: Side = 990
    """The height of the world."""
    ticks: Ticks = 4000
    """The tick limit. The contest played 7,500, and 25,000 in its final."""
    repeat: Annotated[int, between(1, 1000)] = 4
    """The ticks in a turn. An action's target holds for all of them, and it splits or ejects in the first."""
    turns: Ticks | None = None
    """Sets `ticks` to this many turns."""
    food_mass: Annotated[float, between(0, 20)] | None = None
    """The mass that a fragment gains from one food."""
    max_fragments: Annotated[int, between(1, MAX_FRAGMENTS)] | None = None
    """The most fragments that one player can have."""
    fusion_ticks: Annotated[int, between(0, MAX_TICKS)] | None = None
    """The ticks for which the pieces of a split or a burst cannot merge."""
    virus_radius: Annotated[float, between(1, 200)] | None = None
    """The radius of every virus."""
    virus_split_mass: Annotated[float, between(40, 10_000)] | None = None
    """The mass above which a virus throws off a new one."""
    viscosity: Annotated[float, between(0.001, 10)] | None = None
    """The speed lost in each tick of free flight."""
    inertia_factor: Annotated[float, between(0.01, 1000)] | None = None
    """How quickly a fragment follows its steering. A low value makes it sluggish."""
    speed_factor: Annotated[float, between(0.1, 1000)] | None = None
    """A fragment's top speed is this divided by the square root of its mass."""
    death_bonus: Bonus = -20.0
    """The training bonus for losing the last fragment. The option `bonuses` weighs it."""
    loss_bonus: Bonus = -4.0
    """The training bonus for each other fragment that is eaten."""
    size: Side | None = None
    """Sets both `width` and `height`."""

    def __post_init__(self) -> None:
        apply_size(self)
        if self.turns:
            ticks = self.turns * self.repeat
            if ticks > MAX_TICKS:
                raise InputError(f"turns={self.turns} make {ticks:,} ticks: the limit is {MAX_TICKS:,}")
            if self.ticks not in (ticks, Config.ticks):
                raise InputError(f"turns={self.turns} of {self.repeat} ticks contradict ticks={self.ticks}")
            object.__setattr__(self, "ticks", ticks)
        radius = self.range_of("virus_radius")[1]
        if min(self.width, self.height) // 2 <= 4 * radius:
            raise InputError(
                f"a {self.width}x{self.height} world has no room for viruses of radius {radius:g}: "
                "set a smaller virus_radius"
            )

    def range_of(self, constant: str) -> tuple[float, float]:
        """Return the least and the greatest value that a game can draw for one of the constants."""
        fixed = getattr(self, constant)
        return CONTEST_RANGES[constant] if fixed is None else (fixed, fixed)


@kernel
def food_to_come(ticks: int) -> int:
    """Return the most food that can appear in a game of this many ticks."""
    return SET * (FIRST_FOOD_SETS + FOOD_SETS * (ticks // FOOD_PERIOD))
