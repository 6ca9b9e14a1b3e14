"""The arrays that hold a batch of Vindinium games. Nothing is hidden, so the state is also the sight.

Cells are numbered row by row on a board with a rim of walls: (x, y) is `(y + 1) * stride + x + 1`. The stride
is the same for all games of a state, whatever their sizes.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Array, kernel, record
from envs.core.kernel.indices import as_index, signed, unsigned
from envs.core.stored import stored_as
from envs.vindinium.boards import HEROES, MINE, OWNED, WALL, Board
from envs.vindinium.config import Config

STAY = 4
NO_DIRECTION = NOBODY = DRAWN = -1

_DX, _DY = np.array([*DX, 0]), np.array([*DY, 0])

GAME = record(
    turn=np.int32,  # the moves made so far
    limit=np.int32,  # the moves after which the game ends
    side=np.int32,  # the side of the board, without its rim
    stride=np.int32,  # the difference between the numbers of two cells that lie one above the other
    mines=np.int32,  # the number of mines on the board
    mines_changed=np.int32,  # the value of `turn` after the last move in which a mine changed hands
    given_size=np.int32,  # the setting `size`, or -1 if each game draws it
    wall_percent=np.int32,  # the setting of this name, or -1 if each game draws it
    mine_percent=np.int32,  # the setting of this name, or -1 if each game draws it
    rounds=np.bool_,  # whether a step plays a round of four moves
    training=np.bool_,  # whether a time-out ends the game, as in the server's training games
    finished=np.bool_,  # whether the game has ended
)
HERO = record(
    gold=np.int32,  # its gold, which is its score
    earned=np.int16,  # its change in gold in the last step
    mines=np.int16,  # the number of mines that it owns
    mines_before=np.int16,  # the number that it owned before the last step
    cell=np.uint16,  # the cell that it stands on; `places` turns cells into x and y
    spawn=np.uint16,  # the cell to which it returns when it dies
    start=np.uint16,  # the cell on which a map file starts it
    life=np.int16,  # its life, from 1 to 100
    last_direction=np.int8,  # the action of its last move, or -1 before its first
    order=np.int8,  # the action for its next move
    crashed=np.bool_,  # whether it has timed out on a server, after which it always stays
)


@stored_as("games heroes tiles opening")
class State(NamedTuple):
    """All the arrays of a batch of games."""

    games: Array
    """Shape (games,), dtype `GAME`: each game's progress and settings."""
    heroes: Array
    """Shape (games, 4), dtype `HERO`: the heroes, in their order of play."""
    tiles: Array
    """Shape (games, stride * stride), uint8: the tile on each cell.

    0 is air, 1 a wall, 2 a tavern, 3 a neutral mine, and 4 + h a mine of hero h.
    """
    opening: Array
    """Shape (games, stride * stride), uint8: a map file's first tiles. Without one, shape (games, 0)."""


def new_state(config: Config, games: int, slots: int = 1) -> State:
    """Allocate games that have not started yet. A player has one hero, so `slots` has no effect."""
    stride = config.largest_size + 2
    status = np.zeros(games, GAME)
    status["limit"], status["stride"], status["rounds"] = config.turns, stride, config.rounds
    settings = config.size, config.wall_percent, config.mine_percent
    for field, value in zip(("given_size", "wall_percent", "mine_percent"), settings, strict=True):
        status[field] = DRAWN if value is None else value
    tiles = np.full((games, stride * stride), WALL, np.uint8)
    state = State(status, np.zeros((games, HEROES), HERO), tiles, np.zeros((games, 0), np.uint8))
    return state if config.board is None else with_map(state, config.board)


def with_map(state: State, board: Board) -> State:
    """Return a state that shares these arrays, and whose games all start from this board."""
    opening = np.full_like(state.tiles, WALL)
    state.games["side"] = size = len(board.tiles)
    stride = int(state.games["stride"][0])
    opening.reshape(-1, stride, stride)[:, 1 : size + 1, 1 : size + 1] = board.tiles
    state.heroes["start"] = [cell_at(stride, x, y) for x, y in board.heroes]
    return state._replace(opening=opening)


@kernel
def cell_at(stride: int, x: int, y: int) -> int:
    return (y + 1) * stride + x + 1


@kernel
def xy_of(stride: int, cell: int) -> tuple[int, int]:
    row = signed(np.uint32(cell) // np.uint32(stride))
    return signed(cell) - row * stride - 1, row - 1


@kernel
def beside(stride: int, cell: int, direction: int) -> int:
    """Return the next cell in a direction, or for `STAY` the cell itself."""
    return as_index(signed(cell) + _DY[unsigned(direction)] * stride + _DX[unsigned(direction)])


@kernel
def mover(state: State, game: int) -> int:
    """Return the hero whose turn it is."""
    return as_index(state.games[game].turn & (HEROES - 1))


@kernel
def after(hero: int, moves: int) -> int:
    """Return the hero whose turn comes this many moves later."""
    return as_index((hero + moves) & (HEROES - 1))


@kernel
def is_target(tile: int, hero: int) -> bool:
    """Whether the tile is a mine that this hero does not own."""
    return tile >= MINE and tile != OWNED + hero


def as_grid(state: State, game: int, values: Array) -> Array:
    """Return a view of shape (side, side), by y and x, of an array with a value for each cell."""
    stride, size = int(state.games[game].stride), int(state.games[game].side)
    return values[: stride * stride].reshape(stride, stride)[1 : size + 1, 1 : size + 1]


def tiles_of(state: State, game: int) -> Array:
    """Return a view of one game's tiles with shape (side, side), by y and x."""
    return as_grid(state, game, state.tiles[game])


def places(state: State, game: int, cells: Sequence[int] | Array) -> list[tuple[int, int]]:
    """Return the x and y of each of some cell numbers in a game, such as the heroes' `cell`."""
    stride = int(state.games[game].stride)
    return [(cell % stride - 1, cell // stride - 1) for cell in np.asarray(cells).tolist()]


def board_of(state: State, game: int) -> Board:
    return Board(tiles_of(state, game), places(state, game, state.heroes["cell"][game]))
