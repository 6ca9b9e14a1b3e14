"""The rules of Vindinium, with the quirks of the original engine."""

import numpy as np

from envs.core.grid import EAST, NORTH, SOUTH, WEST
from envs.core.kernel import Array, kernel, rare_kernel
from envs.core.kernel.indices import as_index, signed
from envs.vindinium.boards import AIR, HEROES, MINE, OWNED, TAVERN, WALL
from envs.vindinium.state import NOBODY, STAY, State, after, beside, mover

MAX_LIFE = 100
BEER_LIFE, BEER_COST = 50, 2
MINE_DAMAGE = ATTACK_DAMAGE = 20
THIRST = 1


@kernel
def play_turn(state: State, game: int) -> None:
    """Play the ordered move of the hero whose turn it is, or with `rounds` the moves of a whole round."""
    status, heroes = state.games[game], state.heroes[game]
    for index in range(HEROES):
        heroes[index].earned, heroes[index].mines_before = 0, heroes[index].mines
    while True:
        hero = heroes[mover(state, game)]
        if not play_move(state, game, hero.order):
            hero.last_direction = STAY
        hero.order = STAY
        if not status.rounds or status.finished or mover(state, game) == 0:
            break


@kernel
def play_move(state: State, game: int, direction: int) -> bool:
    """Play the move of the hero whose turn it is. Returns whether the direction had any effect."""
    hero = mover(state, game)
    state.heroes[game, hero].last_direction = direction
    acts = can_act(state, game, hero, direction)
    survives = not acts or _act(state, game, hero, direction)
    if survives and _has_neighbour(state.heroes[game], state.games[game].stride, hero):
        _fight(state, game, hero)
    _upkeep(state, game, hero)
    _next_turn(state, game)
    return acts


@kernel
def time_out(state: State, game: int) -> None:
    """Play the move of a hero that did not answer.

    It hits nobody, and if it ends the game it is not counted.
    """
    hero, heroes = mover(state, game), state.heroes[game]
    heroes[hero].crashed = True
    _upkeep(state, game, hero)
    crashed = 0
    for index in range(HEROES):
        crashed += heroes[index].crashed
    if state.games[game].training or crashed == HEROES:
        state.games[game].finished = True
    else:
        _next_turn(state, game)


@kernel
def can_act(state: State, game: int, hero: int, direction: int) -> bool:
    """Whether a move in this direction would have any effect that staying has not."""
    heroes = state.heroes[game]
    cell = beside(state.games[game].stride, heroes[hero].cell, direction)
    is_open = _open_tiles(heroes, hero) >> state.tiles[game, cell] & 1 == 1
    for index in range(HEROES):
        is_open &= heroes[index].cell != cell
    return is_open


@kernel
def _has_neighbour(heroes: Array, stride: int, hero: int) -> bool:
    found = False
    for offset in range(1, HEROES):
        gap = abs(signed(heroes[after(hero, offset)].cell) - signed(heroes[hero].cell))
        found |= (gap == 1) | (gap == stride)
    return found


@kernel
def _open_tiles(heroes: Array, hero: int) -> int:
    """Return a mask with a bit for each kind of tile that the hero can walk on, drink at or attack."""
    return ~(1 << WALL | 1 << OWNED + hero | signed(heroes[hero].gold < BEER_COST) << TAVERN)


@kernel
def hero_on(heroes: Array, cell: int) -> int:
    """Return the first hero on a cell, or `NOBODY`. With a map file, several can share a spawn cell."""
    for index in range(HEROES):
        if heroes[index].cell == cell:
            return index
    return NOBODY


@kernel
def hits_to_kill(life: int) -> int:
    return as_index(life + ATTACK_DAMAGE - 1) // ATTACK_DAMAGE


@kernel
def _act(state: State, game: int, index: int, direction: int) -> bool:
    """Walk, drink or attack a mine. Returns whether the hero survives."""
    status, heroes = state.games[game], state.heroes[game]
    hero = heroes[index]
    cell = beside(status.stride, hero.cell, direction)
    tile = state.tiles[game, cell]
    if tile == AIR:
        hero.cell = cell
    elif tile == TAVERN:
        hero.gold -= BEER_COST
        hero.earned -= BEER_COST
        hero.life = min(hero.life + BEER_LIFE, MAX_LIFE)
    elif hero.life > MINE_DAMAGE:
        hero.life -= MINE_DAMAGE
        if tile >= OWNED:
            heroes[tile - OWNED].mines -= 1
        state.tiles[game, cell] = OWNED + index
        hero.mines += 1
        status.mines_changed = status.turn + 1
    else:
        _die(state, game, index, NOBODY)  # whoever owns the mine
        return False
    return True


@rare_kernel
def _fight(state: State, game: int, index: int) -> None:
    """Hit the adjacent heroes, which are listed before any is hit.

    One that respawns neither hits nor is hit.
    """
    heroes, stride, cell = state.heroes[game], state.games[game].stride, state.heroes[game, index].cell
    respawned = 0
    for victim in (
        hero_on(heroes, beside(stride, cell, NORTH)),
        hero_on(heroes, beside(stride, cell, EAST)),
        hero_on(heroes, beside(stride, cell, SOUTH)),
        hero_on(heroes, beside(stride, cell, WEST)),
    ):
        if victim != NOBODY and not respawned & (1 << victim | 1 << index):
            heroes[victim].life -= ATTACK_DAMAGE
            if heroes[victim].life <= 0:
                respawned |= _die(state, game, victim, index)


@rare_kernel
def _die(state: State, game: int, victim: int, heir: int) -> int:
    """Give a dead hero's mines to its heir and respawn it, which kills any hero on its spawn cell in turn.

    Returns a mask with a bit for each hero that died.
    """
    heroes, tiles, died = state.heroes[game], state.tiles[game], 0
    while victim not in (NOBODY, heir):
        hero = heroes[victim]
        if hero.mines:
            lost, won = np.uint8(OWNED + victim), np.uint8(MINE if heir == NOBODY else OWNED + heir)
            for cell in range(len(tiles)):
                tile = tiles[cell]
                tiles[cell] = won if tile == lost else tile
            if heir != NOBODY:
                heroes[heir].mines += hero.mines
            hero.mines = 0
            state.games[game].mines_changed = state.games[game].turn + 1
        died |= 1 << victim
        victim, heir = hero_on(heroes, hero.spawn), victim
        hero.cell, hero.life = hero.spawn, MAX_LIFE
    return died


@kernel
def _upkeep(state: State, game: int, index: int) -> None:
    hero = state.heroes[game, index]
    hero.life = max(hero.life - THIRST, 1)
    hero.gold += hero.mines
    hero.earned += hero.mines


@kernel
def _next_turn(state: State, game: int) -> None:
    status = state.games[game]
    status.turn += 1
    status.finished = status.turn >= status.limit
