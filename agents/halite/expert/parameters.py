"""The settings of the expert. `Search` gives the range in which `train.ga` tunes each one."""

from dataclasses import dataclass
from typing import Annotated

from agents.scripted import Search
from envs.core.settings import Fraction, between

Weight = Annotated[float, between(0, 100)]
Positive = Annotated[float, between(0.01, 100)]
Signed = Annotated[float, between(-100, 100)]
Share = Annotated[float, between(-1, 1)]
Decay = Annotated[float, between(0, 0.99)]
Amount = Annotated[float, between(0, 1_000_000)]


@dataclass(frozen=True)
class Parameters:
    # Goals
    stay_bias: Annotated[Weight, Search(0.9, 1.7)] = 1.3
    """The factor on what the ship's own cell yields."""
    way_back: Annotated[Weight, Search(0.5, 2)] = 1.1
    """The weight of the turns by which a goal is farther from home than the ship."""
    repetition: Annotated[Fraction, Search(0.2, 1)] = 0.6
    """The share of the way to a goal that each later cell is expected to take again."""
    burn: Annotated[Weight, Search(0, 1.2)] = 0.54
    """The halite that is expected on the way to a goal, as a share of the mean around."""
    persistence: Annotated[Fraction, Search(0.5, 0.98)] = 0.81
    """For each step to a goal, the factor on the weight of its present inspiration."""
    inspiration: Annotated[Weight, Search(0.2, 1.1)] = 0.63
    """The share of the bonus that is expected at a distant cell among rival ships."""
    inspiration_hope: Annotated[Signed, Search(-0.3, 1.3)] = 0.6
    """What is added to the number of rival ships that are expected near a distant cell."""
    inspiration_doubt: Annotated[Positive, Search(0.6, 3.5)] = 1.7
    """The difference in that number between no chance of inspiration and the full chance."""
    drift: Annotated[Positive, Search(0.7, 3.5)] = 2.1
    """The steps that a rival ship is expected to move before an own ship arrives."""
    area_decay: Annotated[Decay, Search(0.6, 0.88)] = 0.75
    """For each step, the factor on a cell's weight in the mean of the area around another."""
    area_inspiration: Annotated[Fraction, Search(0, 1)] = 0.36
    """The share of the expected bonus that counts in that mean."""
    surroundings: Annotated[Fraction, Search(0, 0.8)] = 0.25
    """The most that a rich area adds to a cell's yield, as a share of it."""
    contest: Annotated[Share, Search(-0.3, 0.8)] = 0.13
    """What is added to a cell's yield, as a share of it, where the rivals have all the control."""
    occupied: Annotated[Fraction, Search(0.1, 1)] = 0.69
    """The factor on the yield of a cell under a rival ship."""
    leftover: Annotated[Fraction, Search(0.1, 0.8)] = 0.49
    """The share of a cell that is left for other ships once one has claimed it."""

    # Going home
    return_at: Annotated[Fraction, Search(0.8, 0.99)] = 0.91
    """The share of a full hold at which a ship always goes home."""
    return_rate: Annotated[Weight, Search(0, 1.4)] = 0.91
    """A ship goes home earlier if its best score is below this many times the fleet's rate."""
    return_load: Annotated[Weight, Search(0, 2)] = 0.82
    """What a full hold adds to that factor."""
    return_cargo: Annotated[Weight, Search(1, 7)] = 3.3
    """It does so only with this many times the fleet's rate on board for each step home."""
    haste: Annotated[Weight, Search(0, 1.2)] = 0.25
    """How much sooner ships go home while new ships are worth a lot."""
    top_up: Annotated[Weight, Search(0.5, 2.5)] = 1.1
    """A ship on its way home stops to mine for this many times the fleet's rate."""
    migration: Annotated[Weight, Search(0, 10)] = 3.5
    """The turns that a ship would travel to unload in the richest area and not in an empty one."""
    rate_update: Annotated[Fraction, Search(0.01, 0.1)] = 0.041
    """The weight of the last turn in the fleet's rate, which is what a ship mines in a turn."""
    recall: Annotated[Weight, Search(0, 4)] = 0.8
    """The turns to spare with which a ship starts its last way home."""
    recall_queue: Annotated[Weight, Search(0, 0.25)] = 0.11
    """The turns that are added for each ship that a structure serves."""
    crash_turns: Annotated[Weight, Search(0, 10)] = 3.5
    """Ships may crash on their own structures when this many turns more than that are left."""
    punctuality: Annotated[Weight, Search(0.3, 3)] = 1.0
    """The weight of the danger that a ship gets home too late."""
    last_trip: Annotated[Positive, Search(10, 35)] = 26.0
    """The turns that a new trip needs."""

    # Moves
    urgency: Annotated[Fraction, Search(0.2, 1)] = 0.86
    """The weight of a ship's own score, against the fleet's rate, in the price of its turn."""
    waiting: Annotated[Weight, Search(0.8, 2.2)] = 1.0
    """The turns that a ship loses by waiting on its way."""
    detour: Annotated[Weight, Search(1.2, 3)] = 1.9
    """The turns that it loses by a step that does not lead to its goal."""
    commitment: Annotated[Weight, Search(1, 5)] = 2.0
    """The turns over which it loses the difference in score if it takes a cell beside it instead."""
    openness: Annotated[Weight, Search(0, 0.5)] = 0.17
    """The turns that a step along the longer axis is worth."""
    homing: Annotated[Weight, Search(0.5, 2.5)] = 1.5
    """The price of a step home, in turns of the fleet's rate."""
    jam: Annotated[Weight, Search(0, 1.5)] = 0.51
    """The turns that a route loses by crossing an own ship that is mining."""
    blockade: Annotated[Weight, Search(0, 2)] = 0.46
    """The turns that it loses by crossing a rival ship."""
    gift: Annotated[Weight, Search(0, 1.2)] = 0.39
    """The weight of the inspiration that a move gives to rival ships, with two players."""
    goal_gift: Annotated[Weight, Search(0, 0.5)] = 0.19
    """The same for the choice of a goal."""

    # Collisions
    control_decay: Annotated[Decay, Search(0.55, 0.9)] = 0.83
    """For each step, the factor on a ship's part in the control of a cell."""
    control_doubt: Annotated[Positive, Search(0.2, 2.5)] = 0.9
    """The control of a cell that belongs to nobody."""
    control_gain: Annotated[Weight, Search(0.6, 2.5)] = 1.8
    """How fast a lead in control turns into the whole of a wreck."""
    laden_weakness: Annotated[Fraction, Search(0.1, 1)] = 0.71
    """The share of its control that a full ship lacks."""
    structure_control: Annotated[Weight, Search(0, 4)] = 0.97
    """The control of a structure, in ships."""
    salvage: Annotated[Weight, Search(0.7, 2.8)] = 1.5
    """What each halite of a wreck yields to the ships that mine it."""
    cell_stake: Annotated[Weight, Search(0, 0.8)] = 0.3
    """The share of a cell's own halite that goes to the side that wins a collision on it."""
    ship_stake: Annotated[Weight, Search(0.4, 3)] = 1.1
    """The factor on a ship's worth in a collision. With two players, the two ships cancel out."""
    reluctance: Annotated[Share, Search(-0.05, 0.12)] = 0.022
    """What any collision costs, as a share of a ship's worth."""
    aggression: Annotated[Weight, Search(0.1, 1.4)] = 0.85
    """The weight of the gain that is expected from a collision."""
    caution: Annotated[Weight, Search(0.4, 2)] = 0.97
    """The weight of the loss that is expected from one."""
    suspicion: Annotated[Fraction, Search(0, 0.05)] = 0.012
    """What is added to the predicted chance of each move of a rival ship."""
    learning_rate: Annotated[Fraction, Search(0.01, 0.15)] = 0.063
    """How fast the rivals' habits are learnt."""
    goal_risk: Annotated[Weight, Search(0, 2.5)] = 1.1
    """The weight of the expected loss in the score of a near goal."""
    goal_prize: Annotated[Weight, Search(0, 1.2)] = 0.31
    """The same for the expected gain."""
    exposure: Annotated[Weight, Search(0, 0.08)] = 0.031
    """The share of its cargo that a ship pays for a move among rival ships that outnumber its own."""
    goal_exposure: Annotated[Weight, Search(0, 0.05)] = 0.011
    """The same for each turn of mining at a goal."""
    way_exposure: Annotated[Weight, Search(0, 0.06)] = 0.017
    """The same for each cell of a route."""
    way_risk: Annotated[Weight, Search(0, 1.2)] = 0.45
    """The weight of the expected loss from collisions on the cells of a route."""
    hunting: Annotated[Weight, Search(0, 0.25)] = 0.034
    """The chance that a hunt is taken to have of ending in a collision."""
    pursuit: Annotated[Signed, Search(-1, 6)] = 2.1
    """A hunter may be this many steps farther than its prey from the prey's home."""

    # Ships and dropoffs
    haul: Annotated[Weight, Search(0.5, 3.2)] = 1.8
    """The cargo that each halite on the map is expected to yield."""
    dregs: Annotated[Amount, Search(0, 30)] = 5.8
    """The halite of a cell that is not expected to be mined."""
    pace: Annotated[Weight, Search(0.3, 1.3)] = 0.74
    """The share of the fleet's present rate that a new ship is expected to keep up."""
    spawn_priority: Annotated[Weight, Search(0.2, 4)] = 0.89
    """The turns that a ship should give up to let a new one be spawned."""
    spawn_queue: Annotated[Weight, Search(0, 2)] = 0.0
    """What is added to those turns for each further ship that the bank could pay for."""
    first_site_ships: Annotated[Amount, Search(7, 20)] = 13.0
    """The ships that the fleet needs for its first dropoff."""
    site_ships: Annotated[Amount, Search(5, 18)] = 13.0
    """The ships that it needs for each further one."""
    site_above: Annotated[Amount, Search(70, 260)] = 150.0
    """The least score of a site, which is about the mean yield of its area."""
    site_turns: Annotated[Amount, Search(80, 280)] = 160.0
    """With fewer turns left than this, a site has to be better in proportion."""
    site_near: Annotated[Amount, Search(2, 11)] = 6.1
    """A site scores nothing within so many steps of an own structure."""
    site_spacing: Annotated[Positive, Search(2, 12)] = 6.0
    """It has its plain score this many steps farther away."""
    site_far: Annotated[Weight, Search(0.9, 2.2)] = 1.1
    """The most that a yet greater distance multiplies its score by."""
    site_reach: Annotated[Amount, Search(10, 25)] = 16.0
    """A site scores less if it is more than so many steps from every own structure."""
    site_remote: Annotated[Weight, Search(0, 0.1)] = 0.0
    """What each further step adds to the divisor of its score."""
    site_alone: Annotated[Weight, Search(0.2, 1)] = 0.6
    """The factor on a site that no own ship is near."""
    site_rivals: Annotated[Weight, Search(0, 0.6)] = 0.18
    """What the rivals' control takes from a site's score."""
    site_loyalty: Annotated[Weight, Search(1, 1.6)] = 1.2
    """The factor on the site that was planned in the last turn."""
    site_delay: Annotated[Signed, Search(-3, 7)] = 2.2
    """The turns that are added to a return to the planned dropoff, in the scores of goals."""
    credit: Annotated[Weight, Search(0, 1.2)] = 0.84
    """The share of the cargo on its way home that counts towards the planned dropoff."""
    saving_turns: Annotated[Amount, Search(6, 26)] = 13.0
    """The fleet saves for that dropoff when a full ship could be there in so many turns."""


LARGE_MAP = {
    "stay_bias": 1.55,
    "occupied": 0.98,
    "leftover": 0.76,
    "return_rate": 0.35,
    "migration": 8.6,
    "recall": 2.6,
    "homing": 2.3,
    "spawn_queue": 0.87,
    "site_turns": 82.0,
    "site_far": 1.5,
    "site_remote": 0.04,
}
"""The defaults that differ on maps with more cells than 32x32. The richest site can then be too far away,
and a fleet that unloads at the shipyard can keep it from spawning. The two tables below override this one."""

ONE_PLAYER = {"haul": 0.7, "site_above": 200.0, "recall_queue": 0.25}
"""The defaults that differ without rivals. A new ship or dropoff then takes halite only from its own fleet,
and all ships live to queue for the structures at the end."""

FOUR_PLAYERS = {
    "stay_bias": 1.15,
    "inspiration": 0.5,
    "inspiration_hope": 0.8,
    "occupied": 0.52,
    "salvage": 1.85,
    "ship_stake": 1.55,
    "aggression": 0.55,
    "caution": 1.35,
    "learning_rate": 0.08,
    "goal_exposure": 0.017,
    "haul": 2.5,
    "pace": 0.66,
    "first_site_ships": 11.0,
    "site_above": 175.0,
    "site_spacing": 4.6,
}
"""The defaults that differ with four players, where a collision helps the two that keep out of it."""
