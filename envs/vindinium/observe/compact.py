"""The default view: what each direction leads to, the hero's own numbers, and its enemies, nearest first.

Distances are walking distances, and ignore the heroes in the way.
"""

from typing import NamedTuple

import numpy as np

from envs.core import lanes
from envs.core.bits import lowest_bit
from envs.core.grid import EAST, NORTH, SOUTH, WEST, turned_directions
from envs.core.indices import natural, signed, unsigned
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.lanes import Lanes
from envs.core.view import Layout, Symmetries, in_a_row
from envs.vindinium.boards import AIR, HEROES, OWNED, TAVERN, WALL
from envs.vindinium.config import Config
from envs.vindinium.observe import atlas as maps
from envs.vindinium.observe.atlas import ENEMYS, OWN, TARGET, TOUCH, Atlas
from envs.vindinium.observe.frame import ACTIONS
from envs.vindinium.rules import ATTACK_DAMAGE, BEER_COST, MINE_DAMAGE, hits_to_kill, occupied_directions
from envs.vindinium.state import STAY, State, after, beside, cell_at, directions_of, is_target, place_of

ONE = 64
"""The code of a flag that is set."""
REACH = 7
"""Enemies within this many steps have their walking distance, and the others their Manhattan distance."""
NEAR, WIDE = 6, 16
"""A mine pulls with this many points less its distance."""

_BY_DIRECTION, _BY_ENEMY = (4,), (HEROES - 1,)
PARTS = in_a_row(
    {
        **dict.fromkeys(["to a mine", "to a tavern"], _BY_DIRECTION),
        "to each enemy": _BY_ENEMY + _BY_DIRECTION,
        **dict.fromkeys(["to an enemy's mine", "to the leader's mine", "walks", "captures"], _BY_DIRECTION),
        **dict.fromkeys(
            ["steals", "drinks", "near pull change", "wide pull change", "spawn risk"], _BY_DIRECTION
        ),
        "life": (),
        "survives 1 to 4 hits": (4,),
        **dict.fromkeys(["can pay", "gold", "mines", "share of mines", "rounds left", "ending", "lead"], ()),
        **dict.fromkeys(["steps to a mine", "steps to an enemy's mine", "steps to the leader's mine"], ()),
        **dict.fromkeys(["steps to a tavern", "at a tavern", "survives the next mine"], ()),
        **dict.fromkeys(["near pull", "wide pull", "spawn risk here"], ()),
        "enemy is 1 to 4 steps away": (*_BY_ENEMY, 4),
        **dict.fromkeys(
            ["enemy closeness", "steps to enemy", "enemy life", "enemy dies of one hit"], _BY_ENEMY
        ),
        **dict.fromkeys(
            ["hits ahead", "wins hitting first", "wins hitting second", "enemy mines"], _BY_ENEMY
        ),
        **dict.fromkeys(["enemy leads", "enemy near a tavern", "enemy at a tavern"], _BY_ENEMY),
        **dict.fromkeys(["lead to a tavern", "near enemy's spawn"], _BY_ENEMY),
    }
)
(
    TO_MINE, TO_TAVERN, TO_ENEMY, TO_ENEMY_MINE, TO_LEADERS_MINE, WALKS, CAPTURES,
    STEALS, DRINKS, NEAR_PULL_CHANGE, WIDE_PULL_CHANGE, SPAWN_RISK,
    LIFE, SURVIVES_ONE, CAN_PAY, GOLD, MINES, MINE_SHARE, ROUNDS_LEFT, ENDING, LEAD,
    MINE_STEPS, ENEMY_MINE_STEPS, LEADERS_MINE_STEPS, TAVERN_STEPS, AT_TAVERN, CAN_CAPTURE_NEXT,
    NEAR_PULL, WIDE_PULL, OWN_SPAWN_RISK,
    IS_ONE_AWAY, CLOSENESS, STEPS, ITS_LIFE, IS_ONE_HIT_FROM_DEATH, HITS_AHEAD, WINS_IF_FIRST, WINS_IF_SECOND,
    ITS_MINES, IS_LEADER, ITS_TAVERN_CLOSENESS, IS_AT_TAVERN, TAVERN_LEAD, ITS_SPAWN_CLOSENESS,
) = (int(indices.min()) for indices in PARTS.values())  # fmt: skip
SIZE = sum(indices.size for indices in PARTS.values())

_PAD = 4  # around the rows of air, so that a window may hang over the edge
_NOT_WEST, _NOT_EAST = unsigned(0xFEFEFEFEFEFEFEFE), unsigned(0x7F7F7F7F7F7F7F7F)


class Canvas(NamedTuple):
    nearness: Array
    taverns: Array
    mines: Array
    tiles: Array
    unless: Array
    notes: Array
    air: Array
    """By game and padded row: a bit for each cell of air."""


def layout(config: Config) -> Layout:
    cells = np.tile(np.arange(SIZE), (len(ACTIONS), 1))
    cells[:, :LIFE] = (np.arange(0, LIFE, 4)[:, None] + turned_directions()[:, None]).reshape(-1, LIFE)
    return Layout((SIZE,), 1 / ONE, symmetries=Symmetries(cells, ACTIONS, np.arange(LIFE)), parts=PARTS)


def new_canvas(config: Config, games: int) -> Canvas:
    return Canvas(
        *maps.new_atlas(config, games), np.zeros((games, config.largest_size + 4 * _PAD), np.uint64)
    )


@kernel
def _atlas(canvas: Canvas) -> Atlas:
    return Atlas(canvas.nearness, canvas.taverns, canvas.mines, canvas.tiles, canvas.unless, canvas.notes)


@kernel
def refresh(sight: State, canvas: Canvas, game: int, new_game: bool) -> None:
    maps.refresh(sight, _atlas(canvas), game, new_game)
    if new_game:
        _note_air(sight, canvas.air[game], game)


@rare_kernel
def _note_air(sight: State, air: Array, game: int) -> None:
    status = sight.games[game]
    for y in range(len(air) - _PAD):
        bits = 0
        for x in range(status.side if y < status.side else 0):
            bits |= (sight.tiles[game, cell_at(status.stride, x, y)] == AIR) << x
        air[y + _PAD] = unsigned(bits) << unsigned(_PAD)


@kernel
def _code(value: int) -> int:
    return min(max(value, 0), 255)


@kernel
def observe(sight: State, canvas: Canvas, game: int, player: int, slot: int, out: Array) -> None:
    status, heroes, atlas = sight.games[game], sight.heroes[game], _atlas(canvas)
    hero, rounds = heroes[player], natural(status.limit - min(status.turn, status.limit)) // HEROES

    maps.fetch_early(sight, atlas, natural(min(game + 1, len(sight.games) - 1)))

    leader, best = 0, -1
    for place in range(1, HEROES):
        other = after(player, place)
        prospect = heroes[other].gold + heroes[other].mines * rounds
        leader, best = (other, prospect) if prospect > best else (leader, best)

    out[LIFE], out[CAN_PAY], out[GOLD] = hero.life, ONE * (hero.gold >= BEER_COST), 8 * min(hero.gold, 8)
    for hits in range(4):
        out[SURVIVES_ONE + hits] = ONE * (hero.life > ATTACK_DAMAGE * (hits + 1))
    mines = max(status.mines, 1)
    out[MINES], out[MINE_SHARE] = _code(6 * hero.mines), _code(int(2.0 * ONE * hero.mines / mines))
    out[ROUNDS_LEFT], out[ENDING] = _code(rounds // 4), _code(2 * (32 - rounds))
    lead = (hero.gold + hero.mines * rounds - best) / (mines * (rounds + 20))
    out[LEAD] = min(max(ONE + int(4 * ONE * lead), 0), 2 * ONE)

    _write_mines(sight, atlas, game, player, leader, out)
    _write_neighbours(sight, atlas, game, player, out)
    _write_enemies(sight, canvas, game, player, leader, out)


@kernel
def _write_mines(sight: State, atlas: Atlas, game: int, player: int, leader: int, out: Array) -> None:
    """The ways to the nearest mines that the hero could take, and how all of them pull."""
    hero, stride = sight.heroes[game, player], sight.games[game].stride
    blank = lanes.zeros()
    here = north = south = east = west = (blank, blank, blank, blank, blank)
    cell = signed(hero.cell)
    for block in range(maps.blocks(atlas, game)):
        kinds = (
            maps.unless(atlas, game, block, TARGET, player),
            maps.unless(atlas, game, block, ENEMYS, player),
            maps.unless(atlas, game, block, OWN, leader),
        )
        here = _add(here, maps.at(atlas, game, block, cell), kinds)
        north = _add(north, maps.at(atlas, game, block, cell - stride), kinds)
        south = _add(south, maps.at(atlas, game, block, cell + stride), kinds)
        east = _add(east, maps.at(atlas, game, block, cell + 1), kinds)
        west = _add(west, maps.at(atlas, game, block, cell - 1), kinds)
    own, around = _summed(here), (_summed(north), _summed(south), _summed(east), _summed(west))
    for direction in range(STAY):
        there, is_air = around[direction], sight.tiles[game, beside(stride, cell, direction)] == AIR
        out[TO_MINE + direction] = ONE * (there[0] > own[0])
        out[TO_ENEMY_MINE + direction] = ONE * (there[1] > own[1])
        out[TO_LEADERS_MINE + direction] = ONE * (there[2] > own[2])
        out[NEAR_PULL_CHANGE + direction] = is_air * _code(ONE + 16 * (there[3] - own[3]))
        out[WIDE_PULL_CHANGE + direction] = is_air * _code(ONE + 8 * (there[4] - own[4]))
    out[MINE_STEPS], out[ENEMY_MINE_STEPS] = _steps(own[0]), _steps(own[1])
    out[LEADERS_MINE_STEPS], out[NEAR_PULL], out[WIDE_PULL] = _steps(own[2]), _code(6 * own[3]), _code(own[4])
    out[CAN_CAPTURE_NEXT] = ONE * (hero.life - (TOUCH - 1 - own[0]) > MINE_DAMAGE)


@kernel
def _steps(nearness: int) -> int:
    """Finer for the first eight steps, and the same from 40 on."""
    steps = TOUCH - nearness
    return 6 * min(steps, 8) + 2 * min(steps, 40)


@kernel
def _add(tally: tuple[Lanes, ...], nearness: Lanes, kinds: tuple[Lanes, ...]) -> tuple[Lanes, ...]:
    """Add a block to a cell's tally: the nearness of targets, enemies' and leader's mines, then the pulls."""
    wanted = lanes.subtract(nearness, kinds[0])
    return (
        lanes.maximum(tally[0], wanted),
        lanes.maximum(tally[1], lanes.subtract(nearness, kinds[1])),
        lanes.maximum(tally[2], lanes.subtract(nearness, kinds[2])),
        lanes.add(tally[3], maps.less(wanted, TOUCH - NEAR)),
        lanes.add(tally[4], maps.less(wanted, TOUCH - WIDE)),
    )


@kernel
def _summed(tally: tuple[Lanes, ...]) -> tuple[int, int, int, int, int]:
    target, enemys, leaders, near, wide = tally
    return (
        lanes.largest(target),
        lanes.largest(enemys),
        lanes.largest(leaders),
        lanes.total(near),
        lanes.total(wide),
    )


@kernel
def _write_neighbours(sight: State, atlas: Atlas, game: int, player: int, out: Array) -> None:
    heroes, stride = sight.heroes[game], sight.games[game].stride
    here, occupied = signed(heroes[player].cell), occupied_directions(heroes, stride, player)
    tavern = maps.tavern_nearness(atlas, game, here)
    for direction in range(STAY):
        cell = beside(stride, here, direction)
        tile = WALL if occupied >> direction & 1 else sight.tiles[game, cell]
        out[WALKS + direction], out[DRINKS + direction] = ONE * (tile == AIR), ONE * (tile == TAVERN)
        out[CAPTURES + direction] = ONE * is_target(tile, player)
        out[STEALS + direction] = ONE * (is_target(tile, player) & (tile >= OWNED))
        out[TO_TAVERN + direction] = ONE * (maps.tavern_nearness(atlas, game, cell) > tavern)
        out[SPAWN_RISK + direction] = 0
    out[TAVERN_STEPS], out[AT_TAVERN], out[OWN_SPAWN_RISK] = _steps(tavern), ONE * (tavern == TOUCH - 1), 0

    for place in range(1, HEROES):  # an enemy's spawn cell is the riskier, the less life that enemy has
        enemy = heroes[after(player, place)]
        gap = signed(enemy.spawn) - here
        if (gap == 0) | (directions_of(gap, stride) > 0):
            at = SPAWN_RISK + lowest_bit(unsigned(directions_of(gap, stride))) if gap else OWN_SPAWN_RISK
            out[at] = max(out[at], 2 * ONE - enemy.life)


@kernel
def _write_enemies(sight: State, canvas: Canvas, game: int, player: int, leader: int, out: Array) -> None:
    heroes, stride, atlas = sight.heroes[game], sight.games[game].stride, _atlas(canvas)
    hero, air = heroes[player], canvas.air[game]
    x, y = place_of(stride, hero.cell)
    first = _approach(air, stride, x, y, heroes[after(player, 1)].cell) | 1 << 4
    second = _approach(air, stride, x, y, heroes[after(player, 2)].cell) | 2 << 4
    third = _approach(air, stride, x, y, heroes[after(player, 3)].cell) | 3 << 4
    nearest, furthest = min(first, second, third), max(first, second, third)
    in_order = nearest, first + second + third - nearest - furthest, furthest
    tavern, hits = maps.tavern_nearness(atlas, game, hero.cell), hits_to_kill(hero.life)

    for order in range(HEROES - 1):
        steps, index = in_order[order] >> 8, after(player, in_order[order] >> 4)
        enemy = heroes[index]
        for direction in range(STAY):
            out[TO_ENEMY + 4 * order + direction] = ONE * (in_order[order] >> direction & 1)
        for away in range(4):
            out[IS_ONE_AWAY + 4 * order + away] = ONE * (steps == away + 1)
        out[CLOSENESS + order], out[STEPS + order] = 12 * max(REACH + 1 - steps, 0), 3 * min(steps, 32)
        ahead = hits - hits_to_kill(enemy.life)
        out[ITS_LIFE + order], out[IS_ONE_HIT_FROM_DEATH + order] = (
            enemy.life,
            ONE * (enemy.life <= ATTACK_DAMAGE),
        )
        out[HITS_AHEAD + order] = ONE + 16 * ahead
        out[WINS_IF_FIRST + order] = ONE * (hits_to_kill(enemy.life) <= hits_to_kill(hero.life - 1))
        out[WINS_IF_SECOND + order] = ONE * (ahead > 0)
        out[ITS_MINES + order], out[IS_LEADER + order] = _code(6 * enemy.mines), ONE * (index == leader)
        its_tavern = maps.tavern_nearness(atlas, game, enemy.cell)
        out[ITS_TAVERN_CLOSENESS + order] = 8 * max(its_tavern - (TOUCH - 10), 0)
        out[IS_AT_TAVERN + order] = ONE * (its_tavern == TOUCH - 1)
        out[TAVERN_LEAD + order] = ONE + 16 * min(max(tavern - its_tavern, -4), 4)
        spawn_x, spawn_y = place_of(stride, enemy.spawn)
        out[ITS_SPAWN_CLOSENESS + order] = 16 * max(5 - abs(spawn_x - x) - abs(spawn_y - y), 0)


@kernel
def _approach(air: Array, stride: int, x: int, y: int, enemy: int) -> int:
    """The steps to an enemy times 256, plus a bit for each direction that leads towards it."""
    its_x, its_y = place_of(stride, enemy)
    dx, dy = its_x - x, its_y - y
    steps = abs(dx) + abs(dy)
    if 0 < steps <= REACH:
        # Every way of up to `REACH` steps lies in this window of 8x8 cells, which is one word.
        detour = (REACH - steps) // 2
        left, top, window = min(x, its_x) - detour, min(y, its_y) - detour, unsigned(0)
        for row in range(8):
            bits = air[natural(top + _PAD + row)] >> unsigned(left + _PAD) & unsigned(0xFF)
            window |= bits << unsigned(8 * row)
        own = unsigned(1) << unsigned(8 * (y - top) + x - left)
        seen = unsigned(1) << unsigned(8 * (its_y - top) + its_x - left)
        one, eight = unsigned(1), unsigned(8)
        for walked in range(1, REACH + 1):
            north, south = seen << eight, seen >> eight
            east, west = seen >> one & _NOT_EAST, seen << one & _NOT_WEST
            if (north | south | east | west) & own:
                return walked << 8 | _ways(north & own > 0, south & own > 0, east & own > 0, west & own > 0)
            seen |= (north | south | east | west) & window
        steps = REACH + 1
    return steps << 8 | _ways(dy < 0, dy > 0, dx > 0, dx < 0)


@kernel
def _ways(north: bool, south: bool, east: bool, west: bool) -> int:
    return north << NORTH | south << SOUTH | east << EAST | west << WEST
