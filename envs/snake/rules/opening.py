"""The start of a game: the board is laid out, and each player joins with its first snakes."""

import numpy as np

from envs.core.kernel import kernel, rare_kernel
from envs.core.rng import derive
from envs.snake.rules.lists import add_snake, new_segment
from envs.snake.rules.maps import NOWHERE, find, lay_out
from envs.snake.rules.turn import add_to_score
from envs.snake.state import EMPTY, END, HEAD, State

_BOARD_STREAM = np.uint64(0x5AAE)


@kernel
def new_game(state: State, game: int, seed: int) -> None:
    """Start a game. It depends only on the config and the seed."""
    set_up(state, game, seed)
    for player in range(state.players.shape[1]):
        for _ in range(state.rules[game].snakes):
            join(state, game, player)


@kernel
def set_up(state: State, game: int, seed: int) -> None:
    """Lay out a board that nobody has joined yet."""
    totals = state.games[game]
    totals.key, totals.slots_needed, totals.spare = derive(_BOARD_STREAM, seed), 0, END
    totals.draws = totals.born = totals.tick = totals.length = totals.segments = 0
    for player in range(state.players.shape[1]):
        owner = state.players[game, player]
        owner.score = owner.alive = owner.listed = owner.lowest = owner.slots = 0
        owner.first, owner.left = END, False
    lay_out(state, game)


@rare_kernel
def join(state: State, game: int, player: int) -> bool:
    """Give a player a snake whose segments all lie on one empty cell, and return whether there was one."""
    rules, cell = state.rules[game], find(state, game, EMPTY)
    if cell == NOWHERE:
        return False
    head = END
    for _ in range(rules.start_length):
        head = new_segment(state, game, cell, head)
    add_snake(state, game, player, head, rules.start_length, rules.energy)
    add_to_score(state, game, player, rules.start_length)
    state.board[game, cell] = HEAD
    return True
