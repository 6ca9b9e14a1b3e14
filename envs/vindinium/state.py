"""Vindinium's arrays.

Cells are numbered row by row on a board with a rim of walls: (x, y) is `(y + 1) * stride + x + 1`.
The stride is the same for all games of a state, whatever their sizes.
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
    turn=np.int32,  # moves made
    limit=np.int32,
    side=np.int32,
    stride=np.int32,
    mines=np.int32,
    mines_changed=np.int32,  # the turn after the last move in which a mine changed hands
    given_size=np.int32,  # these three may be `DRAWN`
    wall_percent=np.int32,
    mine_percent=np.int32,
    rounds=np.bool_,
    training=np.bool_,  # a time-out ends the game
    finished=np.bool_,
)
HERO = record(
    gold=np.int32,
    earned=np.int16,  # in the last play
    mines=np.int16,
    mines_before=np.int16,  # the last play
    cell=np.uint16,
    spawn=np.uint16,
    start=np.uint16,  # on a text map
    life=np.int16,
    last_direction=np.int8,
    order=np.int8,
    crashed=np.bool_,
)


@stored_as("games heroes tiles opening")
class State(NamedTuple):
    games: Array
    heroes: Array
    tiles: Array
    """By game and cell."""
    opening: Array
    """A text map's tiles before the first move. Empty where boards are generated."""


def new_state(config: Config, games: int, slots: int = 1) -> State:
    stride = config.largest_size + 2
    status = np.zeros(games, GAME)
    status["limit"], status["stride"], status["rounds"] = config.turns, stride, config.rounds
    for field, given in zip(
        ("given_size", "wall_percent", "mine_percent"),
        (config.size, config.wall_percent, config.mine_percent),
        strict=True,
    ):
        status[field] = DRAWN if given is None else given
    tiles = np.full((games, stride * stride), WALL, np.uint8)
    state = State(status, np.zeros((games, HEROES), HERO), tiles, np.zeros((games, 0), np.uint8))
    return state if config.board is None else with_map(state, config.board)


def with_map(state: State, board: Board) -> State:
    """The state whose games all start from this text map."""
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
    """The next cell in a direction, or for `STAY` the cell itself."""
    return as_index(signed(cell) + _DY[unsigned(direction)] * stride + _DX[unsigned(direction)])


@kernel
def mover(state: State, game: int) -> int:
    return as_index(state.games[game].turn & (HEROES - 1))


@kernel
def after(hero: int, places: int) -> int:
    """The hero that moves so many places later."""
    return as_index((hero + places) & (HEROES - 1))


@kernel
def is_target(tile: int, hero: int) -> bool:
    """Whether the tile is a mine that this hero does not own."""
    return tile >= MINE and tile != OWNED + hero


def as_grid(state: State, game: int, values: Array) -> Array:
    """A view by y and x of some values by cell."""
    stride, size = int(state.games[game].stride), int(state.games[game].side)
    return values[: stride * stride].reshape(stride, stride)[1 : size + 1, 1 : size + 1]


def tiles_of(state: State, game: int) -> Array:
    return as_grid(state, game, state.tiles[game])


def places(state: State, game: int, cells: Sequence[int] | Array) -> list[tuple[int, int]]:
    stride = int(state.games[game].stride)
    return [(cell % stride - 1, cell // stride - 1) for cell in np.asarray(cells).tolist()]


def board_of(state: State, game: int) -> Board:
    return Board(tiles_of(state, game), places(state, game, state.heroes["cell"][game]))
