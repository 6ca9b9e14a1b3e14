"""The expert's settings. Kernels read them at run time, so a change needs no compilation."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from agents.vindinium.expert.routes import REACH, TAVERNS
from envs.core.settings import Fraction, between

MAX_ROUNDS, MAX_GOALS = 200, 16

_Rounds = between(1, MAX_ROUNDS)
_Life = between(0, 100)
_Count = between(0, 100)


@dataclass(frozen=True)
class Parameters:
    rollouts: Annotated[int, between(1, 1_000_000)] = 160
    """The budget of a turn. Every plan gets at least one rollout."""
    rounds: Annotated[int, _Rounds] = 16
    """The length of a rollout."""

    mine_goals: Annotated[int, between(0, MAX_GOALS), Search(1, 10)] = 4
    """How many of the nearest mines get plans."""
    tavern_goals: Annotated[int, between(0, TAVERNS), Search(0, TAVERNS)] = 1
    """How many of the nearest taverns get plans."""
    hunt_rounds: Annotated[int, _Rounds, Search(2, 16)] = 10
    """For how long a plan hunts an enemy."""
    commitment: Annotated[int, _Rounds, Search(1, 6)] = 2
    """For how many rounds a plan goes before a flight."""

    discount: Annotated[Fraction, Search(0.7, 1)] = 0.87
    """The weight of each round of a rollout, relative to the one before."""
    mine_rounds: Annotated[float, between(0, 1000), Search(1, 30)] = 5.0
    """A mine is worth its gold of so many rounds."""
    life_worth: Annotated[Fraction, Search(0, 0.05)] = 0.02
    """The worth of a point of life, in mines."""
    rivalry: Annotated[float, between(0, 10), Search(0, 2)] = 0.6
    """What the enemies' losses are worth, relative to the expert's gains."""
    rival_spread: Annotated[float, between(0.01, 1000), Search(0.1, 3)] = 1.0
    """The lower it is, the more of that weight goes to the enemy that is heading for the most gold."""
    forecast_rounds: Annotated[float, between(0, 1000), Search(0, 100)] = 50.0
    """That forecast counts each hero's mines for so many rounds."""

    danger_steps: Annotated[int, between(0, REACH), Search(1, 6)] = 3
    """In rollouts, the expert runs to a tavern from a stronger enemy that is this near."""
    kill_moves: Annotated[int, _Count, Search(0, 10)] = 4
    """It attacks an enemy with mines that so many moves can kill."""
    tavern_steps: Annotated[int, _Count, Search(0, 4)] = 1
    """It does not if that enemy is this near to a tavern."""
    reserve: Annotated[float, _Life, Search(0, 60)] = 15.0
    """It wants this much life left after taking a mine."""
    reserve_per_mine: Annotated[float, _Life, Search(0, 8)] = 1.0
    """And so much more for each mine that it owns."""
    top_up_life: Annotated[int, _Life, Search(20, 95)] = 60
    """With at most this much life, it drinks at a tavern that is close by."""
    top_up_steps: Annotated[int, _Count, Search(1, 5)] = 1
    """A tavern is close by within this many steps."""
    steal_steps: Annotated[int, _Count, Search(0, 6)] = 1
    """An enemy's mine counts as this many steps nearer."""

    bold_share: Annotated[Fraction, Search(0, 1)] = 0.35
    """The probability that an enemy plays a rollout boldly, and not calmly."""
    calm_kill_moves: Annotated[int, _Count, Search(0, 6)] = 2
    """The `kill_moves` of a calm enemy."""
    bold_kill_moves: Annotated[int, _Count, Search(3, 12)] = 5
    """The `kill_moves` of a bold enemy."""
    bold_steal_steps: Annotated[int, _Count, Search(0, 6)] = 1
    """The `steal_steps` of a bold enemy."""
    enemy_reserve: Annotated[float, _Life, Search(0, 40)] = 7.0
    """The `reserve` of all enemies."""
    enemy_noise: Annotated[Fraction, Search(0, 0.3)] = 0.1
    """The probability that an enemy's move is random."""
