"""The parameters of `expert`. Distances are walking distances, and in a battle an own ant is worth 1."""

from dataclasses import dataclass
from typing import Annotated

from agents.ants.colony.parameters import Steps, Weight
from agents.scripted import Search
from envs.core.settings import Fraction, between

Count = Annotated[int, between(0, 1000)]
Turns = Annotated[int, between(0, 10_000)]


@dataclass(frozen=True)
class ExpertParameters:
    """The parameters of `expert`, in the order of the steps that use them."""

    recall: Annotated[Turns, Search(5, 150)] = 45
    """An enemy that is out of sight is remembered for this many turns."""

    raid_range: Annotated[Steps, Search(2, 14)] = 6
    """An ant within this many steps of an enemy hill goes for it."""
    alert: Annotated[Steps, Search(6, 18)] = 9
    """Enemies within this many steps of an own hill are met by guards, before any other task is given."""
    guards: Annotated[Weight, Search(0.6, 2.5)] = 1.1
    """The guards for each such enemy, rounded up."""
    homing: Annotated[Weight, Search(0, 1)] = 0.4
    """For a guard that is ahead of its enemies, the value of a step home. A step towards them has 1."""
    sentries: Annotated[Count, Search(0, 4)] = 2
    """The most ants that wait at each own hill."""
    sentry_every: Annotated[int, between(1, 1000), Search(8, 40)] = 24
    """One ant in this many is a sentry."""

    food_range: Annotated[Steps, Search(10, 50)] = 28
    """A food is fetched only if an ant can be there within this many turns."""
    detour: Annotated[Weight, Search(0, 1)] = 0.45
    """The share of an ant's way to its first food that counts towards its distance from the next."""
    concede: Annotated[Steps, Search(0, 12)] = 6
    """Give up a food if an enemy is more than this many steps nearer to it."""
    engage: Annotated[Count, Search(1, 4)] = 3
    """An ant with this many enemies near it is engaged. It does not scout, and fetches only near food."""
    engaged_range: Annotated[Steps, Search(2, 16)] = 10
    """An engaged ant fetches the food within this many steps."""

    novelty: Annotated[Weight, Search(50, 400)] = 110.0
    """An unexplored cell pulls a scout as much as one that has not been seen for this many turns."""
    falloff: Annotated[float, between(0, 8), Search(0.8, 2.5)] = 1.9
    """A cell's pull falls with this power of its distance."""
    watch: Annotated[Weight, Search(0, 2)] = 0.8
    """A cell within `alert` steps of an own hill pulls `1 + watch` times as much as another."""
    outward: Annotated[Weight, Search(0, 2)] = 0.55
    """What 50 steps from home add to the weight of an unexplored cell, which is 1 at home."""
    beyond: Annotated[Fraction, Search(0, 1)] = 0.22
    """The weight of a cell that is nearer to an enemy than to any scout."""
    scout_above: Annotated[Weight, Search(0.2, 6)] = 2.5
    """An ant becomes a scout if the cells nearest to it pull more than this."""
    scout_on: Annotated[Fraction, Search(0.1, 1)] = 0.4
    """It stays one for as long as they pull this share of that."""

    front_width: Annotated[Steps, Search(5, 16)] = 8
    """Enemies within this many steps of a front's first enemy belong to that front."""
    match: Annotated[Weight, Search(0.3, 1.3)] = 0.7
    """The ants that a front gets at first, for each of its enemies."""
    reserves: Annotated[Weight, Search(0, 4)] = 1.1
    """The ants that it gets next, if there are any. Those that are left then go for an enemy hill."""
    frontier_gap: Annotated[Steps, Search(10, 40)] = 20
    """Idle ants are also sent to unexplored places that lie this many steps apart."""
    close_range: Annotated[Steps, Search(5, 12)] = 9
    """Within this many steps of an enemy, an ant heads for the nearest one and not for its front."""
    flanking: Annotated[Weight, Search(0, 2)] = 0.65
    """There, the value of a step along a way to an enemy that leads round the ants who are fighting."""
    push: Annotated[Weight, Search(0, 0.6)] = 0.1
    """At a front, the value of a step towards an enemy hill. A step towards the enemies has the value 1."""

    simulations: Annotated[int, between(0, 10**8)] = 40_000
    """The battles that the search may simulate in a turn, beyond each squad's first three attempts."""
    trials: Annotated[int, between(1, 10_000)] = 40
    """The changes that are tried for each enemy, in looking for the enemies' best reply."""
    squad: Annotated[int, between(1, 30)] = 10
    """The most ants whose moves are searched together."""
    trade: Annotated[Weight, Search(0.6, 1.3)] = 1.0
    """The worth of an enemy ant where both sides are equally many."""
    crowded_trade: Annotated[Weight, Search(0.4, 1.1)] = 0.75
    """The same once two or more other players have been met, as a third gains from an even trade."""
    boldness: Annotated[Weight, Search(0, 0.1)] = 0.015
    """What each ant by which the colony outnumbers the enemies nearby adds to that worth."""
    haste: Annotated[Weight, Search(0, 4)] = 1.5
    """By the last turn, `boldness` has grown to `1 + haste` times its value."""
    boldest: Annotated[Weight, Search(1, 3)] = 1.7
    """The most that an enemy is worth, away from the own hills."""
    menace: Annotated[Weight, Search(0, 1.5)] = 0.6
    """What an enemy is worth in addition beside an own hill. It falls to 0 at `alert` steps."""
    advance: Annotated[Weight, Search(0.01, 0.08)] = 0.02
    """The worth of a step that serves an ant's task."""
    appetite: Annotated[Weight, Search(0.1, 0.7)] = 0.3
    """The same for a step towards food."""
    inertia: Annotated[Weight, Search(0, 1)] = 0.3
    """The weight of the outcome if the enemies all stay. The worst outcome has the weight 1."""
