"""The settings of the scripted fleet. `Search` gives the range in which `train.ga` tunes each one."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from envs.core.settings import Fraction, between

Weight = Annotated[float, between(0, 100)]
Amount = Annotated[float, between(0, 1_000_000)]


@dataclass(frozen=True)
class Parameters:
    patience: Annotated[float, between(0.1, 100), Search(1, 8)] = 3.0
    """The turns that a stop takes. A goal, which is a cell to mine, scores its worth divided by these
    turns plus the turns of travel."""
    way_back: Annotated[Weight, Search(0, 1)] = 0.3
    """The weight of the way from a goal back home in those turns of travel."""
    stay_bias: Annotated[Weight, Search(1, 3)] = 1.8
    """The factor on the score of the ship's own cell."""
    stay_above: Annotated[Weight, Search(1, 6)] = 2.5
    """Always mine a cell that is worth this many times the map's mean."""
    leave_below: Annotated[Weight, Search(0, 1)] = 0.3
    """Never mine a cell that is worth less than this many times the map's mean."""
    inspiration: Annotated[Fraction, Search(0, 1)] = 0.7
    """The share of the inspiration bonus that is expected at another cell."""
    surroundings: Annotated[Weight, Search(0, 1.5)] = 0.3
    """The weight of the mean halite around a goal."""
    far: Annotated[Weight, Search(0.5, 4)] = 2.0
    """The weight of the mean halite of a distant block."""
    far_company: Annotated[Weight, Search(0, 1)] = 0.3
    """What each of up to two rival ships adds to a distant block's worth."""
    crowding: Annotated[Weight, Search(0, 0.5)] = 0.15
    """What each own ship in a distant block takes from its worth."""
    taken: Annotated[Fraction, Search(0, 1)] = 0.5
    """The factor on a goal that a nearer ship has claimed."""
    return_at: Annotated[Fraction, Search(0.7, 0.95)] = 0.9
    """The share of a full hold at which a ship goes home."""
    return_near: Annotated[Fraction, Search(0.3, 0.9)] = 0.65
    """The same share for a ship on a structure. It rises by 0.05 with each step away, up to `return_at`."""
    top_up: Annotated[Weight, Search(0.3, 3)] = 1.0
    """A ship on its way home stops to mine if that gains more than a cell with this many times the mean."""
    recall: Annotated[int, between(-10, 100), Search(-1, 6)] = 0
    """The final recall starts this many turns before the right of way expects it."""
    caution: Annotated[float, between(-2, 2), Search(-0.5, 1)] = 0.2
    """With two players, avoid a rival's reach when carrying this share of a hold more than it."""
    melee_caution: Annotated[float, between(-2, 2), Search(-1, 1)] = 0.0
    """The same with more players, where every crash helps the others."""
    outnumbering: Annotated[Fraction, Search(0, 0.3)] = 0.1
    """What each own ship nearby adds to both cautions, and each rival ship takes from them."""
    flee: Annotated[float, between(0, 4), Search(0, 1.5)] = 0.5
    """What is added to the caution when a ship judges whether its own cell is too dangerous to stay on."""
    spawn_above: Annotated[Amount, Search(700, 2500)] = 1600.0
    """With two players, spawn while the map holds this much for each ship afloat."""
    spawn_turns: Annotated[Amount, Search(150, 400)] = 250.0
    """With fewer turns left than this, the map's halite counts only in proportion when deciding to spawn."""
    spawn_until: Annotated[Amount, Search(50, 220)] = 110.0
    """Never spawn with fewer turns left."""
    site_above: Annotated[Amount, Search(60, 260)] = 130.0
    """Build on the fleet's best site only if its mean halite is at least this."""
    site_ships: Annotated[Amount, Search(6, 24)] = 14.0
    """Build only with this many ships for each structure."""
    site_until: Annotated[Amount, Search(50, 220)] = 100.0
    """Never build with fewer turns left."""
