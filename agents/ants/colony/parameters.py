"""What can be set and tuned in the scripted colonies. A step towards a goal is worth 1."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from envs.core.settings import Fraction, between

Weight = Annotated[float, between(0, 1000)]
Steps = Annotated[int, between(0, 1000)]


@dataclass(frozen=True)
class GreedyParameters:
    """Each ant takes one goal."""

    food_range: Annotated[Steps, Search(6, 30)] = 16
    """How far an ant walks for food."""
    novelty: Annotated[Weight, Search(0.3, 6)] = 2.0
    """How much more an unexplored cell pulls than one that has long not been seen."""
    watch: Annotated[Weight, Search(0, 6)] = 0.0
    """The extra pull of unseen cells near an own hill."""
    idle_below: Annotated[Weight, Search(0, 10)] = 2.0
    """An ant whose pull is weaker goes to the frontier."""
    raid_below: Annotated[Weight, Search(0, 30)] = 8.0
    """An ant whose pull is weaker goes to an enemy hill, once one is known."""
    raid_within: Annotated[Steps, Search(0, 25)] = 10
    """So near an enemy hill an ant goes for it whatever else there is."""


@dataclass(frozen=True)
class BattleParameters:
    """The minimax, the article's seven rules of thumb, and the cure for clumps."""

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
    """The worth of a dead enemy. An own ant is worth 10."""
    duel_kill: Annotated[Weight, Search(0, 4)] = 1.0
    """What `duel` adds to it."""
    swarm_kill: Annotated[Weight, Search(0, 0.3)] = 0.14
    """What each own ant adds to it."""
    optimism: Annotated[Fraction, Search(0, 1)] = 0.75
    """The weight of the mean of the five hypotheses, beside the worst of them."""
    advance: Annotated[Weight, Search(0, 3)] = 0.6
    """In a battle, the worth of a step towards a goal other than food."""
    appetite: Annotated[Weight, Search(0, 5)] = 1.8
    """The same towards food."""
    homing: Annotated[Weight, Search(0, 2)] = 0.5
    """The worth of a threatened ant's step towards home."""
    guard_range: Annotated[Steps, Search(4, 16)] = 10
    """Enemies within this many steps of an own hill are intruders."""
    guards: Annotated[int, between(0, 10), Search(1, 4)] = 2
    """Ants that are sent against each."""
    emergency: Annotated[Steps, Search(0, 14)] = 8
    """For an intruder this near, even ants that fetch food are called."""
    cover_range: Annotated[Steps, Search(0, 30)] = 14
    """For each enemy this near an own hill, one ant keeps nearer to it."""
    cover_lead: Annotated[Steps, Search(0, 10)] = 3
    """By this many steps."""
    sentries: Annotated[int, between(0, 100), Search(0, 6)] = 2
    """The most ants that wait beside the hills."""
    sentry_every: Annotated[int, between(1, 1000), Search(4, 20)] = 12
    """One ant in this many is a sentry."""
    menace: Annotated[Weight, Search(0, 40)] = 10.0
    """The extra worth of a dead intruder on the hill. It falls to 0 at `guard_range`."""
    raid_share: Fraction = 0.6
    """Only this share of the ants, the nearest to an enemy hill, is drawn to it."""
    raiders: Steps = 8
    """But at least so many."""
    room: Annotated[int, between(0, 8)] = 3
    """The steps that an ant with no errand and no battle likes to keep from its friends."""
    spacing: Weight = 1.1
    """The cost of each step too near to one."""


@dataclass(frozen=True)
class RuleParameters(BattleParameters, GreedyParameters):
    hunt_range: Annotated[Steps, Search(0, 10)] = 7
    """An ant with no food to fetch joins a fight within this many steps."""
    concede: Annotated[Steps, Search(0, 12)] = 3
    """Give up food to an enemy that is this many steps nearer to it; 0 never does."""


@dataclass(frozen=True)
class FieldParameters(BattleParameters):
    """Each target gives the cells around it a value, which falls with the walking distance."""

    food_range: Annotated[Steps, Search(6, 30)] = 16
    """How far the value of food reaches at most."""
    food_value: Annotated[Weight, Search(2, 30)] = 12.0
    hill_value: Annotated[Weight, Search(2, 60)] = 20.0
    enemy_value: Annotated[Weight, Search(0, 10)] = 2.0
    fog_value: Annotated[Weight, Search(0, 3)] = 0.5
    """Of a patch that has long not been seen."""
    novelty: Annotated[Weight, Search(0.3, 6)] = 2.0
    """How much more an unexplored patch is worth."""
    softening: Annotated[float, between(0.1, 100), Search(1, 12)] = 4.0
    """A target's value is divided by its distance plus this."""
