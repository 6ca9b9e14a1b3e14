"""Predicts where the rival ships will go, from habits that are learnt anew for each rival in every game.

A rival's habits are the weights of a softmax over the five moves of a ship. They start from `PRIOR`, and
take one step of gradient ascent for each move that one of its ships makes near an own ship.
"""

import math

import numpy as np

from agents.halite.expert import collisions
from agents.halite.expert.scratch import MOVES, STEPS, Scratch, apart
from envs.core.kernel import Array, Record, kernel, rare_kernel, record
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp
from envs.halite.state import AFLOAT, NOBODY, STAY, State

# The habits. "Reach" is that of the own ships, and "gain" is what a collision would bring the rival.
STAYS, STAYS_ON_BEST, STAYS_ON_RICH, STAYS_FULL, STAYS_IN_REACH, STAYS_BY_GAIN = range(6)
SEEKS_HALITE, GOES_HOME, GOES_HOME_FULL, FOLLOWS_FRIEND = range(6, 10)
ENTERS_REACH, ENTERS_BY_GAIN, ENTERS_TO_GAIN, RAMS, RAMS_TO_GAIN = range(10, 15)

PRIOR = np.concatenate([(-3, 7, 3, -1, 0, 1.5), (4, -0.3, 3, -0.7), (-1.5, 1.5, 1, -1, 1)])
"""The weights that a rival's habits are expected to have until it shows its own, in the order above."""

WATCHED = 32
"""The most rival ships that the fleet learns from in one turn."""

SIGHTING = record(
    features=(np.float32, (MOVES, len(PRIOR))),  # how far each move shows each habit
    odds=(np.float32, MOVES),  # the chance that was given to each move
    halite=(np.float32, MOVES),  # what the cell of each move held
    cell=np.int32,
    owner=np.int32,
    slot=np.int32,
    id=np.int32,
)

_PIVOTAL = np.array([0.2, 0.7, 0.25, 0.08, 0.0])


@rare_kernel
def learn(sight: State, game: int, scratch: Scratch, habits: Array, sightings: Array, rate: float) -> None:
    """Compare the last turn's predictions with what the ships did."""
    for sighting in sightings:
        move = _move_made(sight, game, scratch, sighting)
        if move == NOBODY:
            continue
        for habit in range(len(PRIOR)):
            surprise = sighting.features[move, habit]
            for other in range(MOVES):
                surprise -= sighting.odds[other] * sighting.features[other, habit]
            habits[sighting.owner, habit] += rate * surprise


@kernel
def _move_made(sight: State, game: int, scratch: Scratch, sighting: Record) -> int:
    """The contest's protocol does not say where a ship sank, but its cargo shows on the cell."""
    ship = sight.ships[game, sighting.owner, min(sighting.slot, sight.ships.shape[2] - 1)]
    is_afloat = ship.status == AFLOAT and ship.id == sighting.id
    for move in range(MOVES):
        cell = scratch.cells[scratch.around[sighting.cell, move]]
        if (cell.x == ship.x and cell.y == ship.y) if is_afloat else cell.halite > sighting.halite[move]:
            return move
    return NOBODY


@rare_kernel
def predict(
    sight: State, game: int, scratch: Scratch, habits: Array, sightings: Array, params: Record
) -> int:
    """Enter the odds of the rivals' moves in the cells, and return how many `sightings` to learn from."""
    fleet, count = scratch.fleet[0], 0
    for index in range(fleet.own, fleet.ships):
        ship, sighting = scratch.ships[index], sightings[count]
        sighting.odds[:] = 0
        sighting.odds[STAY] = 1
        if ship.can_move and scratch.cells[ship.cell].friends > 0:
            is_in_reach = _describe(scratch, ship, sighting, params)
            _weigh(sighting, habits[ship.owner])
            sighting.cell, sighting.owner, sighting.slot = ship.cell, ship.owner, ship.slot
            sighting.id = sight.ships[game, ship.owner, ship.slot].id
            count += is_in_reach and count < WATCHED
        for move in range(0 if ship.can_move else STAY, MOVES):
            cell, odds = (
                scratch.cells[scratch.around[ship.cell, move]],
                sighting.odds[move] + params.suspicion,
            )
            cell.odds += odds
            cell.prize += odds * ship.stake
            cell.rival_weight += odds * ship.weight * (1.0 if move == STAY else params.control_decay)
        mined = fleet.take * scratch.cells[ship.cell].halite
        ship.gift = clamp(fleet.hold - ship.cargo - mined, 0.0, fleet.bonus * mined)
    return count


@kernel
def _describe(scratch: Scratch, ship: Record, sighting: Record, params: Record) -> bool:
    """Fill in the features of a rival ship's moves, and return whether it could meet an own ship."""
    fleet, around, here = scratch.fleet[0], scratch.around[ship.cell], scratch.cells[ship.cell]
    full, best, can_meet = clamp(4 * ship.cargo / fleet.hold - 2.6, 0.0, 1.0), 0.0, False
    for move in range(STAY):
        best = max(best, scratch.cells[around[move]].halite)
    sighting.features[:] = 0
    for move in range(MOVES):
        cell, features = scratch.cells[around[move]], sighting.features[move]
        sighting.halite[move], is_in_reach, gain = cell.halite, cell.lightest < np.inf, 0.0
        if is_in_reach:
            share = collisions.wreck_share(cell, params.control_decay, ship.weight, params)
            wreck = ship.stake + cell.lightest
            gain = clamp(4 * (cell.lightest - share * wreck) / fleet.hold, -1.0, 1.0)
            can_meet = True
        if move == STAY:
            rich = cell.halite * (1 + fleet.bonus * ship.is_inspired)
            features[STAYS], features[STAYS_ON_BEST] = 1, cell.halite / (cell.halite + best + 1)
            features[STAYS_ON_RICH], features[STAYS_FULL] = rich / (rich + fleet.mean), full
            features[STAYS_IN_REACH], features[STAYS_BY_GAIN] = is_in_reach, gain
            continue
        is_homewards = apart(fleet, cell, scratch.cells[ship.home]) < ship.steps
        is_late, rams = fleet.turns_left < ship.steps + 8, NOBODY < cell.ship < fleet.own
        features[SEEKS_HALITE] = (1 - full) * (cell.halite / (best + here.halite + 1) - 0.3)
        features[GOES_HOME], features[GOES_HOME_FULL] = is_homewards, is_homewards * max(full, is_late)
        features[FOLLOWS_FRIEND], features[ENTERS_REACH] = cell.ship >= fleet.own, is_in_reach
        features[ENTERS_BY_GAIN], features[ENTERS_TO_GAIN] = gain, gain > 0
        features[RAMS], features[RAMS_TO_GAIN] = rams, rams and gain > 0
    return can_meet


@kernel
def _weigh(sighting: Record, habits: Array) -> None:
    total = 0.0
    for move in range(MOVES):
        logit = 0.0
        for habit in range(len(PRIOR)):
            logit += habits[habit] * sighting.features[move, habit]
        sighting.odds[move] = math.exp(clamp(logit, -30.0, 30.0))
        total += sighting.odds[move]
    for move in range(MOVES):
        sighting.odds[move] /= total


@rare_kernel
def measure_gifts(scratch: Scratch, radius: int) -> None:
    """Enter in the cells what an own ship there would add to the rivals' inspiration."""
    fleet = scratch.fleet[0]
    for index in range(fleet.own, fleet.ships):
        ship, around = scratch.ships[index], scratch.around[scratch.ships[index].cell]
        ship.watchers = at = 0
        while at < len(STEPS) and STEPS[at] <= radius:
            ship.watchers += NOBODY < scratch.cells[around[at]].ship < fleet.own
            at += 1
        gift = ship.gift * (pivotal(ship.watchers) + pivotal(max(ship.watchers - 1, 0))) / 2
        for near in range(at):
            scratch.cells[around[near]].gift += gift


@kernel
def pivotal(others: int) -> float:
    """Return the chance that a ship decides a rival's inspiration, with so many other own ships near."""
    return _PIVOTAL[as_index(min(others, len(_PIVOTAL) - 1))]
