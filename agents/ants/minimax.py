"""The article's battle search.

The map is cut into blocks of 5x5 cells, which shift each turn. In each block up to five ants that could come
under attack try all their moves together, against five hypotheses: every enemy goes the same way, or stays.
Other own ants count where their orders take them, or where they stand if they have none yet.
"""

import numpy as np

from agents.ants.desk import (
    BLOCK,
    BLOCK_ANTS,
    FETCH,
    HYPOTHESES,
    MAX_FOES,
    MAX_HELPERS,
    UNDECIDED,
    Desk,
    decide,
    destination,
)
from envs.ants import bits
from envs.ants.features.distances import ANTS, HOME, RAID, THREAT, Survey, beside, is_downhill
from envs.ants.rules import turn
from envs.ants.state import STAY, STEP_X, STEP_Y, Sight
from envs.core.grid import offset
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index, unsigned

LIFE = 10.0

_ORDERS = STAY + 1
_FIRST_HELPER = BLOCK_ANTS * _ORDERS
_FOES, _TRIED, _BEST, _TARGETS, _PARTY = range(5)  # the rows of `Desk.picks`
_AT_STAKE, _WINNABLE = MAX_FOES, MAX_FOES + 1  # the last columns of `Desk.worths`
_ONE = np.uint64(1)


@rare_kernel
def fight(sight: Sight, survey: Survey, desk: Desk, game: int, player: int, bot: Record) -> None:
    size, colony = sight.rules[game], sight.colonies[game, player]
    cells, shift = size.rows * size.cols, 2 * colony.turn % BLOCK
    count = 0
    for ant in survey.lists[0, ANTS, : survey.counts[0].ants]:
        is_exposed = False
        for order in range(_ORDERS):
            cell = destination(survey, ant, order)
            is_exposed |= survey.planes[0, THREAT, cell] > 0 and not desk.spots[cell].blocked
        if is_exposed:
            block = (ant // size.cols + shift) // BLOCK * size.cols + (
                ant % size.cols + colony.turn % BLOCK
            ) // BLOCK
            at = count
            while at and desk.fighters[at - 1] > block * cells + ant:
                desk.fighters[at] = desk.fighters[at - 1]
                at -= 1
            desk.fighters[at] = block * cells + ant
            count += 1
    if not count:
        return
    _suppose(sight, survey, desk, game, player)
    kill = bot.kill + bot.swarm_kill * colony.ants + (bot.duel_kill if bot.duel and colony.met < 2 else 0.0)
    first = 0
    while first < count:
        block, end = desk.fighters[first] // cells, first
        while end < min(count, first + BLOCK_ANTS) and desk.fighters[end] // cells == block:
            desk.fighters[end] %= cells
            _temper(survey, desk, desk.fighters[end], bot)
            end += 1
        party = desk.fighters[first:end]
        helpers = _take_stock(size, survey, desk, party, colony.enemies, kill, bot)
        _search(survey, desk, party, helpers, bot.optimism)
        first = end


@kernel
def _suppose(sight: Sight, survey: Survey, desk: Desk, game: int, player: int) -> None:
    size = sight.rules[game]
    desk.pressure[:] = 0
    for index in range(sight.colonies[game, player].enemies):
        enemy = sight.sightings[game, player, index]
        for guess in range(HYPOTHESES):
            x, y = turn.target(size, enemy, guess)
            step = guess if turn.is_open(sight, game, player, x, y) else STAY
            to_x, to_y = enemy.x + STEP_X[step], enemy.y + STEP_Y[step]
            desk.guesses[guess, index] = beside(size.rows, size.cols, to_x, to_y)
            for near in range(len(survey.approaches)):
                approach = survey.approaches[near]
                if approach.moves:
                    break
                desk.pressure[
                    guess, beside(size.rows, size.cols, to_x + approach.dx, to_y + approach.dy)
                ] += 1


@kernel
def _temper(survey: Survey, desk: Desk, ant: int, bot: Record) -> None:
    """Scale a fighter's wishes to the worth of lives."""
    spot, planes = desk.spots[ant], survey.planes[0]
    spot.fought = True
    weight = bot.advance if spot.task != FETCH else bot.appetite if bot.food_in_battle else 0.0
    for order in range(_ORDERS):
        cell = destination(survey, ant, order)
        wish = weight * desk.wishes[ant, order] + (LIFE - 1) * (planes[RAID, cell] == 0)
        if bot.retreat_home and order < STAY and planes[THREAT, ant] > planes[THREAT, cell]:
            wish += bot.homing * is_downhill(survey, 0, HOME, ant, order)
        desk.wishes[ant, order] = wish


@kernel
def _squared_distance(size: Record, one: int, other: int) -> int:
    dx = offset(one % size.cols, other % size.cols, size.cols)
    dy = offset(one // size.cols, other // size.cols, size.rows)
    return dx * dx + dy * dy


@rare_kernel
def _take_stance(size: Record, desk: Desk, foes: int, cell: int, at: int) -> bool:
    """Note whom an ant on a cell would fight under each hypothesis. Returns whether anyone, under any."""
    is_engaged = False
    for guess in range(HYPOTHESES):
        stance = desk.stances[guess, at]
        stance.foes, stance.enemies = 0, desk.pressure[guess, cell]
        for foe in range(foes if stance.enemies else 0):
            if (
                _squared_distance(size, cell, desk.guesses[guess, desk.picks[_FOES, foe]])
                <= size.attackradius2
            ):
                stance.foes |= _ONE << unsigned(foe)
                is_engaged = True
    return is_engaged


@kernel
def _take_stock(
    size: Record, survey: Survey, desk: Desk, party: Array, enemies: int, kill: float, bot: Record
) -> int:
    """Find a party's foes and helpers, and who would fight whom. Returns how many helpers there are."""
    reach = np.sqrt(size.attackradius2) + 2
    foes = helpers = 0
    for enemy in range(enemies):
        is_near = False
        for ant in party:
            is_near |= _squared_distance(size, ant, desk.guesses[STAY, enemy]) <= reach * reach
        if is_near and foes < MAX_FOES:
            desk.picks[_FOES, foes] = enemy
            foes += 1
    for index in range(len(party) * _ORDERS):
        _take_stance(size, desk, foes, destination(survey, party[index // _ORDERS], index % _ORDERS), index)
    for ant in survey.lists[0, ANTS, : survey.counts[0].ants]:
        spot = desk.spots[ant]
        cell = destination(survey, ant, STAY if spot.order == UNDECIDED else spot.order)
        is_outside = survey.planes[0, THREAT, cell] > 0 and not (spot.fought and spot.order == UNDECIDED)
        if is_outside and helpers < MAX_HELPERS:
            helpers += _take_stance(size, desk, foes, cell, _FIRST_HELPER + helpers)

    for guess in range(HYPOTHESES):
        worths, reachable = desk.worths[guess], np.uint64(0)
        for index in range(len(party) * _ORDERS):
            reachable |= desk.stances[guess, index].foes
        worths[_AT_STAKE] = worths[_WINNABLE] = 0
        for foe in range(foes):
            steps = survey.planes[0, HOME, desk.guesses[guess, desk.picks[_FOES, foe]]]
            menace = bot.menace * max(0.0, 1 - steps / (bot.guard_range + 1)) if bot.guard_hill else 0.0
            desk.loads[guess, foe] = 0
            for helper in range(helpers):
                desk.loads[guess, foe] += (
                    desk.stances[guess, _FIRST_HELPER + helper].foes >> unsigned(foe) & _ONE != 0
                )
            worths[foe] = kill + menace
            worths[_AT_STAKE] += menace
            if desk.loads[guess, foe] or reachable >> unsigned(foe) & _ONE:
                worths[_WINNABLE] += worths[foe]
    return helpers


@kernel
def _search(survey: Survey, desk: Desk, party: Array, helpers: int, optimism: float) -> None:
    """Try every set of moves in which no two ants meet, and give the best as orders."""
    tried, best, targets, lineup = (
        desk.picks[_TRIED],
        desk.picks[_BEST],
        desk.picks[_TARGETS],
        desk.picks[_PARTY],
    )
    ants, hope = len(party), 0.0
    for helper in range(helpers):
        lineup[ants + helper] = _FIRST_HELPER + helper
    for guess in range(HYPOTHESES):
        hope += desk.worths[guess, _WINNABLE] - desk.worths[guess, _AT_STAKE]
    top, sharpest, depth = -np.inf, 0, 0
    tried[0] = _ORDERS
    while depth >= 0:
        tried[depth] -= 1
        if tried[depth] < 0:
            depth -= 1
            continue
        cell = targets[depth] = destination(survey, party[depth], tried[depth])
        spot = desk.spots[cell]
        is_free = not (spot.blocked or spot.taken or (spot.has_friend and not spot.fought))
        for earlier in range(depth):
            is_free &= targets[earlier] != cell
        if not is_free:
            continue
        lineup[depth] = depth * _ORDERS + tried[depth]
        if depth + 1 < ants:
            depth += 1
            tried[depth] = _ORDERS
            continue

        wish, worst, total, value, guess = 0.0, np.inf, hope, np.inf, sharpest
        for index in range(ants):
            wish += desk.wishes[party[index], tried[index]]
        for _ in range(
            HYPOTHESES
        ):  # the bound falls to the true value, and the last refutation is tried first
            outcome = _outcome(
                desk.stances[guess], desk.loads[guess], desk.worths[guess], lineup, ants, helpers
            )
            total += outcome - desk.worths[guess, _WINNABLE]
            worst = min(worst, outcome - desk.worths[guess, _AT_STAKE])
            value = wish + (1 - optimism) * worst + optimism * total / HYPOTHESES
            if value <= top:
                sharpest = guess
                break
            guess = guess + 1 if guess + 1 < HYPOTHESES else 0
        if value > top:
            top = value
            for index in range(ants):
                best[index] = tried[index]
    for index in range(ants):
        decide(desk, survey, party[index], best[index])


@kernel
def _outcome(stances: Array, loads: Array, worths: Array, lineup: Array, ants: int, helpers: int) -> float:
    """The worth of the dead enemies less that of the own dead."""
    _add_loads(stances, loads, lineup, ants, 1)
    value, dead = 0.0, np.uint64(0)
    for index in range(ants + helpers):
        stance, is_doomed = stances[as_index(lineup[index])], False
        foes = stance.foes
        while foes:
            foe, foes = bits.pop_lowest(foes)
            is_doomed |= turn.falls(stance.enemies, loads[as_index(foe)])
            dead |= np.uint64(turn.falls(loads[as_index(foe)], stance.enemies)) << unsigned(foe)
        value -= LIFE * is_doomed
    while dead:
        foe, dead = bits.pop_lowest(dead)
        value += worths[as_index(foe)]
    _add_loads(stances, loads, lineup, ants, -1)
    return value


@kernel
def _add_loads(stances: Array, loads: Array, lineup: Array, ants: int, change: int) -> None:
    for index in range(ants):
        foes = stances[as_index(lineup[index])].foes
        while foes:
            foe, foes = bits.pop_lowest(foes)
            loads[as_index(foe)] += change
