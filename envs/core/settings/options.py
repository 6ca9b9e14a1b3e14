"""The settings that every scenario has. They change what a learner sees and is paid, never the game."""

from dataclasses import dataclass
from typing import Annotated, Literal

from envs.core.settings import Fraction, between

Schedule = Literal["immediate", "interval", "delayed"]


@dataclass(frozen=True)
class Options:
    view: str = "compact"
    """Which of the game's views the units get."""
    frames: Annotated[int, between(1, 16)] = 1
    """How many of a unit's latest observations are stacked along the first axis, oldest first."""
    dtype: Literal["auto", "float32", "native"] = "auto"
    """What Gymnasium and SB3 get: scaled floats, the view's own bytes, or floats unless it is an image."""
    continuous: bool = False
    """Whether the action space is a Box of the game's controls, in place of its numbered actions."""
    reward: Schedule = "immediate"
    """When gains are paid: at once, every `interval` steps, or when the unit ends."""
    interval: Annotated[int, between(1, 1_000_000)] = 25
    """Steps between payments of the interval schedule."""
    team_share: Fraction = 0.0
    """A unit's gain is this share of its player's gain, and the rest of its own."""
    win_reward: Annotated[float, between(0, 1e9)] = 0.0
    """Added at the end for a sole first place, and taken away for any place but first."""
    bonuses: Annotated[float, between(0, 1000)] = 0.0
    """The weight of the game's training bonuses, which are paid on the schedule of gains."""
    bonus: str | None = None
    """A registered rule for those bonuses, in place of the game's own."""
    shaping: Annotated[float, between(0, 100)] = 0.0
    """The weight of the game's potential; 0 is no shaping."""
    gamma: Fraction = 0.99
    """The learner's discount, which shaping needs."""
    reward_scale: Annotated[float, between(1e-9, 1e9)] = 1.0
    """The factor on every reward."""
    max_episode_steps: Annotated[int, between(1, 2**31 - 1)] | None = None
    """Truncate a game after this many steps."""
