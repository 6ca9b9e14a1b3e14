"""`compact`, the default view: what each direction leads to, the hero's own numbers, and its enemies.

Enemies come nearest first. Distances are walking distances, and ignore the heroes in the way.
"""

import numpy as np

from envs.core.grid import turned_directions
from envs.core.kernel import Array, Record, kernel, simd
from envs.core.kernel.arrays import copy_items
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout, Symmetries, in_a_row, starts
from envs.vindinium.boards import AIR, HEROES, OWNED, TAVERN
from envs.vindinium.config import Config
from envs.vindinium.features import mine_distances
from envs.vindinium.features.enemies import REACH, nearest_first
from envs.vindinium.features.mine_distances import TOUCH, Distances, blocks, tavern_nearness
from envs.vindinium.features.simd_neighbours import Neighbours, add, largest, less, maximum
from envs.vindinium.rules.turn import BEER_COST, MINE_DAMAGE, hits_to_kill
from envs.vindinium.state import STAY, State, after, beside, is_target, xy_of
from envs.vindinium.views.encoding import ACTIONS

ONE = 64
"""The value of a flag that is set."""
NEAR, WIDE = 6, 16
"""The two pulls add up, over all mines that the hero could take, this much less the mine's distance."""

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
) = starts(PARTS)  # fmt: skip
SIZE = sum(indices.size for indices in PARTS.values())


def _effect(hero: int, tile: int) -> int:
    """Bits 0, 4, 8 and 12 say whether a step onto this tile walks, captures, steals or drinks."""
    captures = is_target(tile, hero)
    return (tile == AIR) | captures << 4 | (captures and tile >= OWNED) << 8 | (tile == TAVERN) << 12


# Values are looked up where that is quicker than working them out.
_BYTE = np.arange(256)
_FLAGS = (ONE * (_BYTE[:16, None] >> np.arange(4) & 1)).astype(np.uint8)
"""The four flags for each mask of four bits."""
_STEPS = (6 * np.minimum(TOUCH - _BYTE, 8) + 2 * np.minimum(TOUCH - _BYTE, 40)).astype(np.uint8)
"""The encoding of each nearness. It is finer for the first eight steps, and constant from 40 on."""
_CLOSENESS = (12 * np.maximum(REACH + 1 - _BYTE, 0)).astype(np.uint8)
_SPAWN_CLOSENESS = (16 * np.maximum(5 - _BYTE, 0)).astype(np.uint8)
_TAVERN_CLOSENESS = (8 * np.maximum(_BYTE - (TOUCH - 10), 0)).astype(np.uint8)
_TAVERN_LEADS = (ONE + 16 * np.arange(-TOUCH, TOUCH + 1).clip(-4, 4)).astype(np.uint8)
_HITS = np.array([hits_to_kill(life) for life in range(256)], np.uint8)
_EFFECTS = np.array(
    [[_effect(hero, tile) for tile in range(OWNED + HEROES)] for hero in range(HEROES)], np.uint16
)

_drop_four = simd.shuffler(*range(4, 20))

new_canvas = mine_distances.new_distances
refresh = mine_distances.refresh


def layout(config: Config) -> Layout:
    cells = np.tile(np.arange(SIZE), (len(ACTIONS), 1))
    cells[:, :LIFE] = (np.arange(0, LIFE, 4)[:, None] + turned_directions()[:, None]).reshape(-1, LIFE)
    return Layout((SIZE,), 1 / ONE, symmetries=Symmetries(cells, ACTIONS, np.arange(LIFE)), parts=PARTS)


@kernel
def _clip(value: int) -> int:
    return min(max(value, 0), 255)


@kernel
def _write_flags(out: Array, at: int, bits: int) -> None:
    copy_items(out, at, _FLAGS, 4 * (bits & 15), 4)


@kernel
def observe(sight: State, distances: Distances, game: int, player: int, slot: int, out: Array) -> None:
    status, heroes = sight.games[game], sight.heroes[game]
    rounds = as_index(status.limit - min(status.turn, status.limit)) // HEROES
    mine_distances.prefetch_distances(sight, distances, as_index(min(game + 1, len(sight.games) - 1)))
    leader, best = 0, -1
    for offset in range(1, HEROES):
        other = after(player, offset)
        prospect = heroes[other].gold + heroes[other].mines * rounds
        leader, best = (other, prospect) if prospect > best else (leader, best)

    _write_hero(heroes[player], max(status.mines, 1), rounds, best, out)
    _write_ways(sight, distances, game, player, leader, out)
    _write_pulls(sight, distances, game, player, out)
    occupied = _write_enemies(sight, distances, game, player, leader, out)
    _write_neighbours(sight, distances, game, player, occupied, out)


@kernel
def _write_hero(hero: Record, all_mines: int, rounds: int, best_prospect: int, out: Array) -> None:
    life, gold, mines = np.uint8(hero.life), as_index(hero.gold), as_index(hero.mines)
    out[LIFE], out[CAN_PAY], out[GOLD] = life, ONE * (gold >= BEER_COST), 8 * min(gold, 8)
    _write_flags(out, SURVIVES_ONE, (1 << _HITS[life] >> 1) - 1)
    out[MINES], out[MINE_SHARE] = _clip(6 * mines), _clip(2 * ONE * mines // as_index(all_mines))
    out[ROUNDS_LEFT], out[ENDING] = _clip(rounds // 4), _clip(2 * (32 - rounds))
    lead = (gold + mines * rounds - best_prospect) / (all_mines * (rounds + 20))
    out[LEAD] = min(max(ONE + int(4 * ONE * lead), 0), 2 * ONE)


@kernel
def _write_ways(sight: State, distances: Distances, game: int, player: int, leader: int, out: Array) -> None:
    """Write the ways to three mines: the nearest that the hero could take, an enemy's and the leader's."""
    hero, stride = sight.heroes[game, player], sight.games[game].stride
    targets, enemys, leaders = _by_kind(distances, game, 0, player, leader, hero.cell, stride)
    for block in range(1, blocks(distances, game)):
        more = _by_kind(distances, game, block, player, leader, hero.cell, stride)
        targets, enemys = maximum(targets, more[0]), maximum(enemys, more[1])
        leaders = maximum(leaders, more[2])
    around, here = largest(targets, enemys, leaders)
    # Vector stores overshoot, into parts that are written later.
    flags = simd.subtract(simd.full(ONE), simd.equal(simd.maximum(around, here), here))
    simd.store(out, TO_MINE, flags)
    simd.store(out, TO_ENEMY_MINE, _drop_four(flags, flags))
    for kind in range(3):
        out[MINE_STEPS + kind] = _STEPS[simd.get(here, 4 * kind)]
    out[CAN_CAPTURE_NEXT] = ONE * (hero.life - (TOUCH - 1 - simd.get(here, 0)) > MINE_DAMAGE)


@kernel
def _write_pulls(sight: State, distances: Distances, game: int, player: int, out: Array) -> None:
    cell, stride = sight.heroes[game, player].cell, sight.games[game].stride

    def pulls_of(block: int) -> tuple[Neighbours, Neighbours]:
        targets = _by_kind(distances, game, block, player, player, cell, stride)[0]
        return less(targets, simd.full(TOUCH - NEAR)), less(targets, simd.full(TOUCH - WIDE))

    near, wide = pulls_of(0)
    for block in range(1, blocks(distances, game)):
        more = pulls_of(block)
        near, wide = add(near, more[0]), add(wide, more[1])
    near_here, wide_here = simd.total(near[STAY]), simd.total(wide[STAY])
    for direction in range(STAY):
        is_air = sight.tiles[game, beside(stride, cell, direction)] == AIR
        near_there, wide_there = simd.total(near[direction]), simd.total(wide[direction])
        out[NEAR_PULL_CHANGE + direction] = is_air * _clip(ONE + 16 * (near_there - near_here))
        out[WIDE_PULL_CHANGE + direction] = is_air * _clip(ONE + 8 * (wide_there - wide_here))
    out[NEAR_PULL], out[WIDE_PULL] = _clip(6 * near_here), _clip(wide_here)


@kernel
def _by_kind(
    distances: Distances, game: int, block: int, player: int, leader: int, cell: int, stride: int
) -> tuple[Neighbours, Neighbours, Neighbours]:
    """Return a block's nearness around a cell for the hero's targets, enemies' mines and the leader's."""
    neighbours = mine_distances.around(distances, game, block, cell, stride)
    tiles = mine_distances.tiles_of(distances, game, block)
    no_target, no_enemys = mine_distances.other_goals(tiles, player)
    not_leaders = simd.equal(simd.equal(tiles, simd.full(OWNED + leader)), simd.zeros())
    return (less(neighbours, no_target), less(neighbours, no_enemys), less(neighbours, not_leaders))


@kernel
def _write_neighbours(
    sight: State, distances: Distances, game: int, player: int, occupied: int, out: Array
) -> None:
    heroes, stride = sight.heroes[game], sight.games[game].stride
    here = signed(heroes[player].cell)
    tavern, effects = tavern_nearness(distances, game, here), 0
    for direction in range(STAY):
        cell = beside(stride, here, direction)
        effects |= signed(_EFFECTS[player, sight.tiles[game, cell]]) << direction
        out[TO_TAVERN + direction] = ONE * (tavern_nearness(distances, game, cell) > tavern)
    simd.store(out, WALKS, simd.choose(effects & ~(occupied * 0x1111), simd.full(ONE), simd.zeros()))
    _write_flags(out, SPAWN_RISK, 0)
    out[TAVERN_STEPS], out[AT_TAVERN], out[OWN_SPAWN_RISK] = _STEPS[tavern], ONE * (tavern == TOUCH - 1), 0

    for offset in range(1, HEROES):  # an enemy's spawn cell is riskier when that enemy has little life
        enemy = heroes[after(player, offset)]
        gap = abs(signed(enemy.spawn) - here)
        for direction in range(STAY + 1 if (gap <= 1) | (gap == stride) else 0):
            at = SPAWN_RISK + direction if direction < STAY else OWN_SPAWN_RISK
            out[at] = max(out[at], (beside(stride, here, direction) == enemy.spawn) * (2 * ONE - enemy.life))


@kernel
def _write_enemies(
    sight: State, distances: Distances, game: int, player: int, leader: int, out: Array
) -> int:
    """Write the enemies, nearest first. Returns a mask of the directions in which one is adjacent."""
    heroes, stride = sight.heroes[game], sight.games[game].stride
    hero, air = heroes[player], distances.air[game]
    x, y = xy_of(stride, hero.cell)
    in_order = nearest_first(heroes, air, stride, player, x, y)
    tavern, occupied = tavern_nearness(distances, game, hero.cell), 0
    hits, hits_later = signed(_HITS[hero.life & 0xFF]), signed(_HITS[hero.life - 1 & 0xFF])

    for order in range(HEROES - 1):
        steps, index = as_index(in_order[order]) >> 8, after(player, in_order[order] >> 4)
        enemy = heroes[index]
        life, mines = np.uint8(enemy.life), as_index(enemy.mines)
        spawn_x, spawn_y = xy_of(stride, enemy.spawn)
        its_hits, its_tavern = signed(_HITS[life]), tavern_nearness(distances, game, enemy.cell)
        occupied |= in_order[order] if steps == 1 else 0
        _write_flags(out, TO_ENEMY + 4 * order, in_order[order])
        _write_flags(out, IS_ONE_AWAY + 4 * order, 1 << min(steps, 5) >> 1)
        out[CLOSENESS + order], out[STEPS + order] = _CLOSENESS[steps], 3 * min(steps, 32)
        out[ITS_LIFE + order], out[IS_ONE_HIT_FROM_DEATH + order] = life, ONE * (its_hits <= 1)
        out[HITS_AHEAD + order] = ONE + 16 * (hits - its_hits)
        out[WINS_IF_FIRST + order] = ONE * (its_hits <= hits_later)
        out[WINS_IF_SECOND + order] = ONE * (its_hits < hits)
        out[ITS_MINES + order], out[IS_LEADER + order] = _clip(6 * mines), ONE * (index == leader)
        out[ITS_TAVERN_CLOSENESS + order] = _TAVERN_CLOSENESS[its_tavern]
        out[IS_AT_TAVERN + order] = ONE * (its_tavern == TOUCH - 1)
        out[TAVERN_LEAD + order] = _TAVERN_LEADS[as_index(TOUCH + tavern - its_tavern)]
        out[ITS_SPAWN_CLOSENESS + order] = _SPAWN_CLOSENESS[as_index(abs(spawn_x - x) + abs(spawn_y - y))]
    return occupied & 15
