"""The start of a game: its board, and the heroes on their first cells."""

from envs.core.kernel import rare_kernel
from envs.core.kernel.arrays import copy_items
from envs.vindinium.boards import HEROES, MINE, OWNED
from envs.vindinium.rules import maps
from envs.vindinium.rules.turn import MAX_LIFE
from envs.vindinium.state import NO_DIRECTION, STAY, State, cell_at, xy_of


@rare_kernel
def new_game(state: State, game: int, seed: int) -> None:
    """Start a game on the seed's board, or on the map file's. Spawn cells mirror the first hero's start."""
    status, heroes, tiles = state.games[game], state.heroes[game], state.tiles[game]
    is_generated = state.opening.shape[1] == 0
    if is_generated:
        status.side, heroes[0].start = maps.draw_board(status, seed, tiles)
    else:
        copy_items(tiles, 0, state.opening[game], 0, len(tiles))
    status.turn = status.mines_changed = 0
    status.finished = False
    x, y = xy_of(status.stride, heroes[0].start)
    for index in range(HEROES):
        hero, last = heroes[index], status.side - 1
        hero.spawn = cell_at(status.stride, last - x if index >= 2 else x, last - y if 0 < index < 3 else y)
        hero.cell = hero.spawn if is_generated else hero.start
        hero.life, hero.gold, hero.earned, hero.mines, hero.mines_before = MAX_LIFE, 0, 0, 0, 0
        hero.last_direction, hero.order, hero.crashed = NO_DIRECTION, STAY, False
    mines = 0
    for cell in range(len(tiles)):
        mines += tiles[cell] >= MINE
    status.mines = mines
    for tile in state.opening[game]:
        if tile >= OWNED:
            heroes[tile - OWNED].mines += 1
