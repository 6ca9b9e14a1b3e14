"""The planner's switches, budget and weights. Weights count in points of score."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from envs.core.settings import between

MAX_DEPTH = 120

Weight = Annotated[float, between(0, 10_000)]


@dataclass(frozen=True)
class Parameters:
    """A plan is a target and perhaps a split. A forecast simulates a plan under one guess about enemies."""

    border_targets: bool = True
    """Try a target on the border every 15 degrees."""
    enemy_targets: bool = True
    """Try a target on each enemy fragment."""
    ring_targets: bool = True
    """Try a target every 45 degrees on a ring as wide as the player's fragments lie apart."""
    split_now: bool = True
    """Try targets with a split at once."""
    split_later: bool = True
    """Try targets with a split at a later tick, while there is prey."""
    carry_plan: bool = True
    """Try the last turn's best plan again, with its split a turn nearer."""
    count_food: bool = True
    """Value the food that the player eats in a forecast, less a share of what enemies eat."""
    count_fights: bool = True
    """Value eating fragments and being eaten."""
    sooner_is_better: bool = True
    """Discount each tick of a forecast."""
    final_speed: bool = True
    """Value the speed at the end of a forecast."""
    danger_field: bool = True
    """Shun heavier enemies and approach lighter ones, by the inverse square of the distance."""
    corner_penalty: bool = True
    """Shun ending a forecast in a corner."""
    food_field: bool = True
    """Remember food that has left the sight, and head for where more will have fallen."""
    infer_timers: bool = True
    """Work out enemies' fusion timers from their free flight and their numbers."""
    both_timers: bool = True
    """Where a timer is unknown, forecast with its least and its greatest value, and count the worse."""
    infer_targets: bool = True
    """Forecast enemies both coasting and steering at their inferred target, and count the worse."""
    remember_enemies: bool = True
    """Keep enemies that have left the sight, moving as they did."""
    pursuit: bool = True
    """Also forecast enemies that hunt what they can eat and flee from the rest. The winner did not."""
    numbered: bool = False
    """Give the nearest numbered action in place of a continuous one, as a teacher must."""

    budget: Annotated[int, between(1, 10_000_000)] = 6000
    """The mean simulated work for each tick of the game. A simulated tick costs its fragments plus 3."""
    reach: Annotated[float, between(1, 2000), Search(60, 250)] = 180.0
    """A forecast lasts as long as it takes to travel this far."""
    memory_ticks: Annotated[int, between(0, 10_000), Search(10, 150)] = 50
    """The ticks for which an enemy out of sight is remembered."""
    horizon_worth: Annotated[float, between(0.001, 1), Search(0.1, 1)] = 0.4
    """What a point at the end of a forecast is worth."""
    mass_weight: Annotated[Weight, Search(0, 0.5)] = 0.1
    """The worth of each unit of mass that is won or lost."""
    rival_food_weight: Annotated[Weight, Search(0, 1)] = 0.3
    """The cost of each food that an enemy eats."""
    loss_weight: Annotated[Weight, Search(0, 40)] = 10.0
    """The cost of losing a fragment."""
    death_weight: Annotated[Weight, Search(50, 500)] = 300.0
    """The cost of losing the last fragment."""
    speed_weight: Annotated[Weight, Search(0, 2)] = 0.3
    """The worth of ending a forecast at top speed."""
    piece_weight: Annotated[Weight, Search(0, 3)] = 1.0
    """The worth of each fragment at the end of a forecast, since more of them see and collect more."""
    danger_weight: Annotated[Weight, Search(0, 2)] = 0.5
    """The cost of being right beside a heavier enemy, as a share of the cost of being eaten by it."""
    greed_weight: Annotated[Weight, Search(0, 1)] = 0.15
    """The worth of being right beside prey, as a share of the worth of eating it."""
    corner_weight: Annotated[Weight, Search(0, 5)] = 1.0
    """The cost of ending a forecast in the very corner."""
    field_weight: Annotated[Weight, Search(0, 2)] = 0.4
    """The worth of each food that is expected near the end of a forecast."""
