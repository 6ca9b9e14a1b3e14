"""The quick rules by which all heroes move in a rollout. A `STYLE` says how boldly each of them plays."""

from typing import NamedTuple

import numpy as np

from agents.vindinium.base import wins_fight
from agents.vindinium.expert.routes import NOWHERE, REACH, TAVERNS, Routes, approach
from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.indices import as_index, signed
from envs.vindinium.boards import HEROES, OWNED
from envs.vindinium.rules.turn import ATTACK_DAMAGE, BEER_COST, MINE_DAMAGE, THIRST, hits_to_kill
from envs.vindinium.state import STAY, after

STYLE = record(
    danger_steps=np.int64,  # it runs to a tavern from a stronger enemy that is this near
    kill_moves=np.int64,  # it attacks an enemy with mines that so many moves can kill
    tavern_steps=np.int64,  # but not if that enemy is this near to a tavern
    reserve=np.float64,  # the life that it wants to have left after taking a mine
    reserve_per_mine=np.float64,  # and so much more for each mine that it owns
    top_up_life=np.int64,  # with at most this much life, it drinks at a tavern that is close by
    top_up_steps=np.int64,  # a tavern is close by within this many steps
    steal_steps=np.int64,  # an enemy's mine counts as this many steps nearer
)

NO_RULE = -1
_FULL_LIFE = 80  # with more, a beer is mostly wasted
_CHOICES = np.array(
    [np.resize([way for way in range(STAY) if ways >> way & 1] or [STAY], 16) for ways in range(16)], np.uint8
)
"""For each set of directions, sixteen entries from which four random bits choose."""


class Board(NamedTuple):
    """The game of a rollout, and its tables."""

    heroes: Array
    tiles: Array
    routes: Routes


@kernel
def choose(ways: int, bits: int) -> int:
    """Return one of the directions whose bits are set, or `STAY` if none is."""
    return signed(_CHOICES[as_index(ways), as_index(bits & 15)])


@kernel
def fight_ways(board: Board, index: int, style: Record) -> tuple[int, int, int]:
    """Look at the enemies nearby.

    Returns the ways that fights call for, or `NO_RULE`; the ways to avoid; and whether the first is a flight.
    """
    hero, taverns = board.heroes[index], board.routes.sites[board.heroes[index].cell]
    blocked = threats = most = attackers = 0
    gap, attack, is_engaged = REACH + 1, NO_RULE, False
    for offset in range(1, HEROES):
        enemy = board.heroes[after(index, offset)]
        steps, ways = approach(board.routes, hero.cell, enemy.cell)
        if steps > REACH:
            continue
        blocked |= ways if steps == 1 else 0
        is_engaged, attackers = is_engaged or steps == 1, attackers + (steps <= 2)
        life = max(signed(hero.life) - max(steps - 2, 0), 1)
        can_kill = enemy.mines > most and max(steps - 2, 0) + hits_to_kill(enemy.life) <= style.kill_moves
        if not can_kill and steps > style.danger_steps:
            continue
        if not wins_fight(life, signed(enemy.life), steps <= 2, max(attackers, 1)):
            if steps <= style.danger_steps:
                threats, gap = threats | ways, min(gap, steps)
        elif can_kill and board.routes.sites[enemy.cell, 0].steps > style.tavern_steps:
            most, attack = signed(enemy.mines), ways if steps > 1 else 0
    if is_engaged and taverns[0].steps == 1 and hero.life <= _FULL_LIFE and hero.gold >= BEER_COST:
        return signed(taverns[0].ways), blocked, True
    if threats and hero.mines and hero.life <= _FULL_LIFE:
        return _flight(hero, taverns, threats, gap), blocked | threats, True
    return attack, blocked | threats, False


@kernel
def _flight(hero: Record, taverns: Array, threats: int, gap: int) -> int:
    """A pursuer hits at every step if it starts beside the hero, and otherwise never."""
    for index in range(TAVERNS):
        tavern = taverns[index]
        survives = gap > 1 or hero.life > (ATTACK_DAMAGE + THIRST) * (signed(tavern.steps) - 1)
        if signed(tavern.ways) & ~threats and survives:
            return signed(tavern.ways) & ~threats
    return threats if gap == 2 else 0


@kernel
def gather(board: Board, index: int, style: Record) -> int:
    """Return the ways to the nearest mine that the hero does not own, or to a tavern if it must drink."""
    hero, sites = board.heroes[index], board.routes.sites[board.heroes[index].cell]
    steps, ways, least = 0, 0, 1 << 20
    for at in range(TAVERNS, len(sites)):
        site = sites[at]
        if site.cell == NOWHERE or signed(site.steps) - style.steal_steps >= least:
            break
        tile = signed(board.tiles[site.cell])
        cost = signed(site.steps) - (style.steal_steps if tile >= OWNED else 0)
        if tile != OWNED + index and cost < least:
            steps, ways, least = signed(site.steps), signed(site.ways), cost
    tavern, left = sites[0], hero.life - (steps - 1) - MINE_DAMAGE
    if not ways:
        return 0 if tavern.steps == 1 and hero.life > style.top_up_life else signed(tavern.ways)
    is_weak = left <= 0 or (
        left <= style.reserve + style.reserve_per_mine * hero.mines and hero.life <= _FULL_LIFE
    )
    is_passing = hero.life <= style.top_up_life and tavern.steps <= style.top_up_steps
    can_pay = hero.gold + hero.mines * (signed(tavern.steps) - 1) >= BEER_COST
    return signed(tavern.ways) if (is_weak or is_passing) and can_pay and tavern.ways else ways
