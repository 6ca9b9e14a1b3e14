"""The battle search of the article's bot.

The map is cut into blocks of 5x5 cells, which shift every turn. In each block, a *group* of up to five ants
that could come under attack tries all its moves together. Each set of moves is scored against five
hypotheses: every enemy goes the same one of the four ways, or all stay.

The group's *foes* are the enemies that it could meet. Its *helpers* are the other own ants in range of those
foes. A helper counts on the cell that its order leads to, or on its own cell if it has no order yet.
"""

import numpy as np

from agents.ants.colony.scratch import (
    BLOCK,
    BLOCK_ANTS,
    FETCH,
    HYPOTHESES,
    MAX_FOES,
    MAX_HELPERS,
    UNDECIDED,
    Scratch,
    decide,
    destination,
)
from envs.ants import bits
from envs.ants.features.distances import ANTS, HOME, RAID, THREAT, DistanceMaps, cell_at, is_downhill
from envs.ants.rules.orders import is_open, target
from envs.ants.rules.turn import falls
from envs.ants.state import STAY, STEP_X, STEP_Y, Sight
from envs.core.grid import offset
from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index, unsigned

LIFE = 10.0
"""The value of an own ant, against which kills and steps are weighed."""

_ORDERS = STAY + 1
_FIRST_HELPER = BLOCK_ANTS * _ORDERS
_FOES, _TRIED, _BEST, _TARGETS, _LINEUP = range(5)  # the rows of `Scratch.indices`
_AT_STAKE, _WINNABLE = MAX_FOES, MAX_FOES + 1  # the last columns of `Scratch.kill_values`
_ONE = np.uint64(1)


@rare_kernel
def fight(sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int, bot: Record) -> None:
    """Give orders to all ants that could come under attack, one group at a time."""
    size, colony = sight.rules[game], sight.colonies[game, player]
    area, shift = size.rows * size.cols, 2 * colony.turn % BLOCK
    count = 0
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        is_exposed = False
        for order in range(_ORDERS):
            cell = destination(maps, ant, order)
            is_exposed |= maps.planes[0, THREAT, cell] > 0 and not scratch.cells[cell].blocked
        if is_exposed:
            x, y = ant % size.cols + colony.turn % BLOCK, ant // size.cols + shift
            block = y // BLOCK * size.cols + x // BLOCK
            at = count
            while at and scratch.fighters[at - 1] > block * area + ant:
                scratch.fighters[at] = scratch.fighters[at - 1]
                at -= 1
            scratch.fighters[at] = block * area + ant
            count += 1
    if not count:
        return
    _predict_enemies(sight, maps, scratch, game, player)
    kill = bot.kill + bot.swarm_kill * colony.ants + (bot.duel_kill if bot.duel and colony.met < 2 else 0.0)
    first = 0
    while first < count:
        block, end = scratch.fighters[first] // area, first
        while end < min(count, first + BLOCK_ANTS) and scratch.fighters[end] // area == block:
            scratch.fighters[end] %= area
            _rescale_values(maps, scratch, scratch.fighters[end], bot)
            end += 1
        group = scratch.fighters[first:end]
        helpers = _find_combatants(size, maps, scratch, group, colony.enemies, kill, bot)
        _search(maps, scratch, group, helpers, bot.optimism)
        first = end


@kernel
def _predict_enemies(sight: Sight, maps: DistanceMaps, scratch: Scratch, game: int, player: int) -> None:
    """Work out where each enemy goes under each hypothesis, and which cells it then attacks."""
    size = sight.rules[game]
    scratch.attackers[:] = 0
    for index, enemy in enumerate(sight.sightings[game, player, : sight.colonies[game, player].enemies]):
        for hypothesis in range(HYPOTHESES):
            x, y = target(size, enemy, hypothesis)
            step = hypothesis if is_open(sight, game, player, x, y) else STAY
            to_x, to_y = enemy.x + STEP_X[step], enemy.y + STEP_Y[step]
            scratch.enemy_cells[hypothesis, index] = cell_at(size.rows, size.cols, to_x, to_y)
            for approach in maps.approaches:
                if approach.moves:
                    break
                cell = cell_at(size.rows, size.cols, to_x + approach.dx, to_y + approach.dy)
                scratch.attackers[hypothesis, cell] += 1


@kernel
def _rescale_values(maps: DistanceMaps, scratch: Scratch, ant: int, bot: Record) -> None:
    """Scale the values of a fighter's moves so that they can be weighed against lives."""
    entry, planes = scratch.cells[ant], maps.planes[0]
    entry.fought = True
    weight = bot.advance if entry.task != FETCH else bot.appetite if bot.food_in_battle else 0.0
    for order in range(_ORDERS):
        cell = destination(maps, ant, order)
        move_value = weight * scratch.values[ant, order] + (LIFE - 1) * (planes[RAID, cell] == 0)
        if bot.retreat_home and order < STAY and planes[THREAT, ant] > planes[THREAT, cell]:
            move_value += bot.homing * is_downhill(maps, 0, HOME, ant, order)
        scratch.values[ant, order] = move_value


@kernel
def _squared_distance(size: Record, one: int, other: int) -> int:
    dx = offset(one % size.cols, other % size.cols, size.cols)
    dy = offset(one // size.cols, other // size.cols, size.rows)
    return dx * dx + dy * dy


@rare_kernel
def _find_contact(size: Record, scratch: Scratch, foes: int, cell: int, at: int) -> bool:
    """Record whom an ant on `cell` would fight under each hypothesis, and return whether it meets a foe."""
    is_engaged = False
    for hypothesis in range(HYPOTHESES):
        contact = scratch.contacts[hypothesis, at]
        contact.foes, contact.enemies = 0, scratch.attackers[hypothesis, cell]
        for foe in range(foes if contact.enemies else 0):
            foe_cell = scratch.enemy_cells[hypothesis, scratch.indices[_FOES, foe]]
            if _squared_distance(size, cell, foe_cell) <= size.attackradius2:
                contact.foes |= _ONE << unsigned(foe)
                is_engaged = True
    return is_engaged


@kernel
def _find_combatants(
    size: Record, maps: DistanceMaps, scratch: Scratch, group: Array, enemies: int, kill: float, bot: Record
) -> int:
    """Find a group's foes and helpers and who would fight whom, and return the number of helpers."""
    reach = np.sqrt(size.attackradius2) + 2
    foes = helpers = 0
    for enemy in range(enemies):
        is_near = False
        for ant in group:
            is_near |= _squared_distance(size, ant, scratch.enemy_cells[STAY, enemy]) <= reach * reach
        if is_near and foes < MAX_FOES:
            scratch.indices[_FOES, foes] = enemy
            foes += 1
    for index in range(len(group) * _ORDERS):
        _find_contact(size, scratch, foes, destination(maps, group[index // _ORDERS], index % _ORDERS), index)
    for ant in maps.lists[0, ANTS, : maps.counts[0].ants]:
        entry = scratch.cells[ant]
        cell = destination(maps, ant, STAY if entry.order == UNDECIDED else entry.order)
        is_outside = maps.planes[0, THREAT, cell] > 0 and not (entry.fought and entry.order == UNDECIDED)
        if is_outside and helpers < MAX_HELPERS:
            helpers += _find_contact(size, scratch, foes, cell, _FIRST_HELPER + helpers)

    for hypothesis in range(HYPOTHESES):
        kill_values, reachable = scratch.kill_values[hypothesis], np.uint64(0)
        for index in range(len(group) * _ORDERS):
            reachable |= scratch.contacts[hypothesis, index].foes
        kill_values[_AT_STAKE] = kill_values[_WINNABLE] = 0
        for foe in range(foes):
            steps = maps.planes[0, HOME, scratch.enemy_cells[hypothesis, scratch.indices[_FOES, foe]]]
            menace = bot.menace * max(0.0, 1 - steps / (bot.guard_range + 1)) if bot.guard_hill else 0.0
            scratch.opponents[hypothesis, foe] = 0
            for helper in range(helpers):
                in_range = scratch.contacts[hypothesis, _FIRST_HELPER + helper].foes
                scratch.opponents[hypothesis, foe] += in_range >> unsigned(foe) & _ONE != 0
            kill_values[foe] = kill + menace
            kill_values[_AT_STAKE] += menace
            if scratch.opponents[hypothesis, foe] or reachable >> unsigned(foe) & _ONE:
                kill_values[_WINNABLE] += kill_values[foe]
    return helpers


@kernel
def _search(maps: DistanceMaps, scratch: Scratch, group: Array, helpers: int, optimism: float) -> None:
    """Try every set of moves in which no two own ants meet, and give the best one as orders."""
    tried, best = scratch.indices[_TRIED], scratch.indices[_BEST]
    targets, lineup = scratch.indices[_TARGETS], scratch.indices[_LINEUP]
    ants, best_case = len(group), 0.0
    for helper in range(helpers):
        lineup[ants + helper] = _FIRST_HELPER + helper
    for hypothesis in range(HYPOTHESES):
        best_case += scratch.kill_values[hypothesis, _WINNABLE] - scratch.kill_values[hypothesis, _AT_STAKE]
    top, last_refutation, depth = -np.inf, 0, 0
    tried[0] = _ORDERS
    while depth >= 0:
        tried[depth] -= 1
        if tried[depth] < 0:
            depth -= 1
            continue
        cell = targets[depth] = destination(maps, group[depth], tried[depth])
        entry = scratch.cells[cell]
        is_free = not (entry.blocked or entry.taken or (entry.has_friend and not entry.fought))
        for earlier in range(depth):
            is_free &= targets[earlier] != cell
        if not is_free:
            continue
        lineup[depth] = depth * _ORDERS + tried[depth]
        if depth + 1 < ants:
            depth += 1
            tried[depth] = _ORDERS
            continue

        move_value, worst, total, value, hypothesis = 0.0, np.inf, best_case, np.inf, last_refutation
        for index in range(ants):
            move_value += scratch.values[group[index], tried[index]]
        # `value` is an upper bound that each hypothesis lowers, until it is exact. The hypothesis that
        # ruled out the last set of moves is tried first.
        for _ in range(HYPOTHESES):
            outcome = _outcome(scratch, hypothesis, lineup, ants, helpers)
            total += outcome - scratch.kill_values[hypothesis, _WINNABLE]
            worst = min(worst, outcome - scratch.kill_values[hypothesis, _AT_STAKE])
            value = move_value + (1 - optimism) * worst + optimism * total / HYPOTHESES
            if value <= top:
                last_refutation = hypothesis
                break
            hypothesis = hypothesis + 1 if hypothesis + 1 < HYPOTHESES else 0
        if value > top:
            top = value
            for index in range(ants):
                best[index] = tried[index]
    for index in range(ants):
        decide(scratch, maps, group[index], best[index])


@kernel
def _outcome(scratch: Scratch, hypothesis: int, lineup: Array, ants: int, helpers: int) -> float:
    """Return the value of the enemies that would die, less that of the own ants that would die."""
    contacts, opponents = scratch.contacts[hypothesis], scratch.opponents[hypothesis]
    _count_opponents(contacts, opponents, lineup, ants, 1)
    value, dead = 0.0, np.uint64(0)
    for index in range(ants + helpers):
        contact, is_doomed = contacts[as_index(lineup[index])], False
        foes = contact.foes
        while foes:
            foe, foes = bits.pop_lowest(foes)
            is_doomed |= falls(contact.enemies, opponents[as_index(foe)])
            dead |= np.uint64(falls(opponents[as_index(foe)], contact.enemies)) << unsigned(foe)
        value -= LIFE * is_doomed
    while dead:
        foe, dead = bits.pop_lowest(dead)
        value += scratch.kill_values[hypothesis, as_index(foe)]
    _count_opponents(contacts, opponents, lineup, ants, -1)
    return value


@kernel
def _count_opponents(contacts: Array, opponents: Array, lineup: Array, ants: int, change: int) -> None:
    for index in range(ants):
        foes = contacts[as_index(lineup[index])].foes
        while foes:
            foe, foes = bits.pop_lowest(foes)
            opponents[as_index(foe)] += change
