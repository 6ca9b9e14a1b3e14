"""The parameters of the scripted bots. All values are relative to a step towards a goal, which is 1."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from envs.core.settings import Fraction, between

Weight = Annotated[float, between(0, 1000)]
Steps = Annotated[int, between(0, 1000)]


@dataclass(frozen=True)
class GreedyParameters:
    """The parameters of `greedy`, which decide the goal that each ant takes."""

    food_range: Annotated[Steps, Search(6, 30)] = 16
    """An ant within this many steps of a food goes for it before the rest of the map is shared out."""
    novelty: Annotated[Weight, Search(0.3, 6)] = 2.0
    """An unexplored cell pulls this many times as much as one that has not been seen for long."""
    watch: Annotated[Weight, Search(0, 6)] = 0.0
    """An unseen cell near an own hill pulls `1 + watch` times as much as another."""
    idle_below: Annotated[Weight, Search(0, 10)] = 2.0
    """An ant whose strongest pull is at most this goes to the frontier."""
    raid_below: Annotated[Weight, Search(0, 30)] = 8.0
    """An ant whose strongest pull is at most this goes to an enemy hill, once one is known."""
    raid_within: Annotated[Steps, Search(0, 25)] = 10
    """An ant within this many steps of an enemy hill goes for it, unless its food is two steps away."""


@dataclass(frozen=True)
class BattleParameters:
    """The parameters that `rule` and `field` share. The first seven switch the article's rules of thumb."""

    leave_hill: bool = True
    """Do not stand on an own hill, which would stop births."""
    no_pushing: bool = True
    """Do not step where a friend will be."""
    retreat_home: bool = True
    """Retreat towards an own hill."""
    bypass: bool = True
    """Plan paths around the cells that enemies attack."""
    guard_hill: bool = True
    """Treat enemies near an own hill like food, and kill them first."""
    food_in_battle: bool = True
    """In a battle, lean towards the food that the ant was fetching."""
    duel: bool = True
    """Be more aggressive for as long as only one other player is known."""
    kill: Annotated[Weight, Search(0, 12)] = 3.0
    """The value of a dead enemy. An own ant has the value 10."""
    duel_kill: Annotated[Weight, Search(0, 4)] = 1.0
    """What the switch `duel` adds to the value of a dead enemy."""
    swarm_kill: Annotated[Weight, Search(0, 0.3)] = 0.14
    """What each own ant adds to the value of a dead enemy."""
    optimism: Annotated[Fraction, Search(0, 1)] = 0.75
    """A set of moves scores `optimism * mean + (1 - optimism) * worst` over the five hypotheses."""
    advance: Annotated[Weight, Search(0, 3)] = 0.6
    """The value in a battle of a step towards a goal other than food."""
    appetite: Annotated[Weight, Search(0, 5)] = 1.8
    """The value in a battle of a step towards food."""
    homing: Annotated[Weight, Search(0, 2)] = 0.5
    """The value of a threatened ant's retreating step towards an own hill."""
    guard_range: Annotated[Steps, Search(4, 16)] = 10
    """Enemies within this many steps of an own hill are intruders."""
    guards: Annotated[int, between(0, 10), Search(1, 4)] = 2
    """The number of ants that are sent against each intruder."""
    emergency: Annotated[Steps, Search(0, 14)] = 8
    """When an intruder is within this many steps of a hill, even ants that fetch food are sent."""
    cover_range: Annotated[Steps, Search(0, 30)] = 14
    """For each enemy within this many steps of an own hill, one ant stays nearer to the hill."""
    cover_lead: Annotated[Steps, Search(0, 10)] = 3
    """The number of steps by which that ant stays nearer."""
    sentries: Annotated[int, between(0, 100), Search(0, 6)] = 2
    """The largest number of ants that wait beside the hills."""
    sentry_every: Annotated[int, between(1, 1000), Search(4, 20)] = 12
    """One ant in this many is a sentry."""
    menace: Annotated[Weight, Search(0, 40)] = 10.0
    """The extra value of killing an intruder on an own hill. It falls to 0 beyond `guard_range`."""
    raid_share: Fraction = 0.6
    """Only this share of the ants, those nearest to an enemy hill, is drawn to it."""
    raiders: Steps = 8
    """The least number of ants that are drawn to an enemy hill."""
    room: Annotated[int, between(0, 8)] = 3
    """The distance that an idle ant likes to keep from its friends."""
    spacing: Weight = 1.1
    """The cost of each step by which an idle ant comes nearer than `room` to a friend."""


@dataclass(frozen=True)
class RuleParameters(BattleParameters, GreedyParameters):
    """The parameters of `rule`."""

    hunt_range: Annotated[Steps, Search(0, 10)] = 7
    """An ant with no food to fetch joins a fight within this many steps."""
    concede: Annotated[Steps, Search(0, 12)] = 3
    """Give up a food if an enemy is this many steps nearer to it. With 0, no food is given up."""


@dataclass(frozen=True)
class FieldParameters(BattleParameters):
    """The parameters of `field`. Each target gives the cells around it a value that falls with distance."""

    food_range: Annotated[Steps, Search(6, 30)] = 16
    """The largest number of steps that the value of a food reaches."""
    food_value: Annotated[Weight, Search(2, 30)] = 12.0
    """The value of a food."""
    hill_value: Annotated[Weight, Search(2, 60)] = 20.0
    """The value of an enemy hill."""
    enemy_value: Annotated[Weight, Search(0, 10)] = 2.0
    """The value of an enemy ant."""
    fog_value: Annotated[Weight, Search(0, 3)] = 0.5
    """The value of a patch of 4x4 cells that has not been seen for long."""
    novelty: Annotated[Weight, Search(0.3, 6)] = 2.0
    """An unexplored patch has this many times that value."""
    softening: Annotated[float, between(0.1, 100), Search(1, 12)] = 4.0
    """A target gives a cell its value divided by `distance + softening`."""
