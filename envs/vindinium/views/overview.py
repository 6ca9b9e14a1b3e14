"""A whole Vindinium game as planes, as `envs.core.game.Boards`. They are those of the `board` view."""

import numpy as np

from envs.core.grid.drawing import Drawing, fill, mark, named_planes, put
from envs.core.kernel import Array, Compiled, kernel, rare_kernel
from envs.core.view import Layout
from envs.vindinium.boards import HEROES, MINE, OWNED
from envs.vindinium.config import ARENA_SIZES, Config
from envs.vindinium.state import State, after, xy_of
from envs.vindinium.views import board, encoding
from envs.vindinium.views.encoding import FULL

_observe = Compiled(board.observe)


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (17, 28, 28), with values from 0 to 1.

    This is the `board` view of player 0. The board lies in the middle, and a larger one widens the planes.

    - Planes 0, 1 and 2 mark air, taverns and neutral mines.
    - Planes 3 to 6 mark the mines of players 0 to 3.
    - Planes 7 to 10 have the life of players 0 to 3, divided by 100, at the hero's cell.
    - Planes 11 to 14 mark the spawn cells of players 0 to 3.
    - Plane 15 has each hero's gold at its cell, as a share of the richest one's, or 0 if it cannot buy beer.
    - Plane 16 is filled with the share of the moves that is left.
    """
    side = board.padded_side(int(state.games[game].stride) - 2)
    planes = np.empty((len(board.NAMES), side, side), np.uint8)
    _observe(state, None, game, 0, 0, planes.ravel())
    return planes / np.float32(FULL)


def state_layout(config: Config) -> Layout:
    side = board.padded_side(config.largest_size)
    return named_planes(board.NAMES, side, side, ("time left",))


@kernel
def draw_state(state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
    """The view draws a game in full, and this kernel then follows what a step can change."""
    status = state.games[game]
    if not follows:
        board.observe(state, board.Canvas(out.values), game, player, 0, out.values)  # it reads no canvas
    elif status.mines_changed > status.turn - (HEROES if status.rounds else 1):
        _put_mines(state, game, player, out)
    for offset in range(HEROES):
        hero = after(player, offset)
        y, x = cell(state, game, hero, 0)
        mark(out, board.LIFE + offset, y, x, encoding.life_byte(state, game, hero), FULL)
        mark(out, board.GOLD, y, x, encoding.gold_byte(state, game, hero), FULL)
    fill(out, board.TIME_LEFT, encoding.time_byte(state, game), FULL)


board_layout, draw_board = state_layout, draw_state


@rare_kernel
def _put_mines(state: State, game: int, player: int, out: Drawing) -> None:
    tiles, stride = state.tiles[game], state.games[game].stride
    for at in range(stride, stride * (state.games[game].side + 1)):
        if tiles[at] >= MINE:
            y, x = _place(state, game, at)
            put(out, board.NEUTRAL_MINE, y, x, 1.0 if tiles[at] == MINE else 0.0)
            for offset in range(HEROES):
                put(
                    out,
                    board.MINES + offset,
                    y,
                    x,
                    1.0 if tiles[at] == OWNED + after(player, offset) else 0.0,
                )


@kernel
def _place(state: State, game: int, at: int) -> tuple[int, int]:
    status = state.games[game]
    x, y = xy_of(status.stride, at)
    margin = (max(status.stride - 2, ARENA_SIZES[1]) - status.side) >> 1
    return y + margin, x + margin


@kernel
def cell(sight: State, game: int, player: int, slot: int) -> tuple[int, int]:
    return _place(sight, game, sight.heroes[game, player].cell)
