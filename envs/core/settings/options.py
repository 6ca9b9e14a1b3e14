"""The settings that every scenario has. They change observations and rewards, and never the game itself."""

from dataclasses import dataclass
from typing import Annotated, Literal

from envs.core.settings import Fraction, between

Schedule = Literal["immediate", "interval", "delayed"]
MAX_FRAMES = 16
Frames = Annotated[int, between(1, MAX_FRAMES)]


@dataclass(frozen=True)
class Options:
    """The settings that every scenario has, beside the fields of its game's config."""

    view: str = "compact"
    """Which of the game's views the units get."""
    frames: Frames = 1
    """How many of a unit's latest observations are stacked along the first axis, oldest first."""
    dtype: Literal["auto", "float32", "native"] = "auto"
    """Whether adapters give scaled floats or the view's own dtype. "auto" gives floats except for images."""
    continuous: bool = False
    """Whether the action space is a Box of the game's controls, in place of its numbered actions."""
    reward: Schedule = "immediate"
    """When gains become rewards: at once, every `interval` steps, or when the unit ends."""
    interval: Annotated[int, between(1, 1_000_000)] = 25
    """The number of steps between rewards when `reward` is "interval"."""
    team_share: Fraction = 0.0
    """Mixes team and unit rewards: `team_share * team + (1 - team_share) * own`."""
    win_reward: Annotated[float, between(0, 1e9)] = 0.0
    """Is added to the last reward of a sole winner, and subtracted from that of a player who is not first."""
    bonuses: Annotated[float, between(0, 1000)] = 0.0
    """The weight of the game's training bonuses. They follow the same schedule as gains."""
    bonus: str | None = None
    """The name of a registered rule for those bonuses, to use in place of the game's own."""
    shaping: Annotated[float, between(0, 100)] = 0.0
    """The weight of potential-based reward shaping. 0 turns it off."""
    gamma: Fraction = 0.99
    """The learner's discount factor, which reward shaping needs."""
    reward_scale: Annotated[float, between(1e-9, 1e9)] = 1.0
    """The factor by which every reward is multiplied."""
    max_episode_steps: Annotated[int, between(1, 2**31 - 1)] | None = None
    """Truncate a game after this many steps."""

    @property
    def bootstraps(self) -> bool:
        """Whether a learner should bootstrap at a truncation, which pays a delayed reward whole."""
        return self.reward != "delayed"
