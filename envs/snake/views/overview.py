"""A whole Snake Master game as planes, as `envs.core.game.Boards`."""

import numpy as np

from envs.core.grid.drawing import (
    Drawing,
    add,
    as_floats,
    fill,
    mark,
    named_planes,
    owners,
    put_row,
    seats_after,
)
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index, signed
from envs.core.view import Layout
from envs.snake.config import Config
from envs.snake.state import ALIVE, BODY, FOOD, HEAD, WALL, Sight, State, cell_at

FOODS, WALLS, PROGRESS, FIRST_PLAYER = range(4)
SEGMENTS, HEADS, ENERGY = range(3)
OWN_PLANES = 3

OWN_SNAKES, BODY_MARKS, HEAD_MARKS = 2, 5, 6  # where a player's board differs from the state

_TOP_SEGMENTS = 3.0
_SHARED, _OWN = ("food", "walls"), ("segments", "heads", "energy")


def overview(state: State, game: int) -> Array:
    """Return one whole game as float32 planes of shape (3 + 3 * players, height, width).

    The planes are:

    - 0: 1 on food.
    - 1: 1 on walls.
    - 2: everywhere the share of the tick limit that has been played.
    - 3 + 3p: the number of segments of player p on each cell.
    - 4 + 3p: 1 on the heads of player p.
    - 5 + 3p: on those heads, the snake's energy as a share of the full amount.
    """
    rules, planes = state.rules[game], FIRST_PLAYER + state.players.shape[1] * OWN_PLANES
    return as_floats(draw_state, state, game, (planes, rules.height, rules.width))


def state_layout(config: Config) -> Layout:
    own = [f"{who} {what}" for who in owners(config.players) for what in _OWN]
    return named_planes([*_SHARED, "progress", *own], config.height, config.width, ("progress",))


def board_layout(config: Config) -> Layout:
    names = [*_SHARED, *(f"own {what}" for what in _OWN), "all bodies", "all heads"]
    return named_planes(names, config.height, config.width)


@kernel
def draw_state(state: State, game: int, player: int, out: Drawing, follows: bool) -> None:
    players = state.players.shape[1]
    _put_marks(state, game, out, FOODS, FOOD)
    if not follows:
        _put_marks(state, game, out, WALLS, WALL)
    fill(out, PROGRESS, state.games[game].tick / state.rules[game].turns)
    for owner in range(players):
        _mark_snakes(state, game, owner, out, FIRST_PLAYER + OWN_PLANES * seats_after(player, owner, players))


@kernel
def draw_board(sight: Sight, game: int, player: int, out: Drawing, follows: bool) -> None:
    """The server tells a player the marks and its own snakes, but not the time or who owns the others."""
    if not follows:
        _put_marks(sight, game, out, WALLS, WALL)
    for plane, kind in ((FOODS, FOOD), (BODY_MARKS, BODY), (HEAD_MARKS, HEAD)):
        _put_marks(sight, game, out, plane, kind)
    _mark_snakes(sight, game, player, out, OWN_SNAKES)


@kernel
def _put_marks(sight: Sight | State, game: int, out: Drawing, plane: int, kind: int) -> None:
    for y in range(out.height):
        put_row(out, plane, y, sight.board[game, cell_at(sight.rules[game], 0, y) :], kind)


@kernel
def _mark_snakes(sight: Sight | State, game: int, owner: int, out: Drawing, first: int) -> None:
    rules, segments = sight.rules[game], sight.segments[game]
    for slot in range(sight.players[game, owner].lowest, sight.players[game, owner].slots):
        snake = sight.snakes[game, owner, as_index(slot)]
        if snake.status == ALIVE:
            segment = segments[as_index(snake.head)]
            y, x = _place(rules, segment.cell)
            mark(out, first + HEADS, y, x, 1.0)
            mark(out, first + ENERGY, y, x, snake.energy / rules.energy)
            for _ in range(snake.length):
                y, x = _place(rules, segment.cell)
                add(out, first + SEGMENTS, y, x, 1.0, _TOP_SEGMENTS)
                segment = segments[as_index(segment.next)]


@kernel
def _place(rules: Record, cell: int) -> tuple[int, int]:
    y = signed(np.uint32(cell - rules.origin) // np.uint32(rules.stride))
    return y, cell - rules.origin - y * rules.stride


@kernel
def cell(sight: Sight, game: int, player: int, slot: int) -> tuple[int, int]:
    return _place(sight.rules[game], sight.snakes[game, player, slot].cell)
