"""The marks on the board, and the placing of walls and food. All of the game's random draws are here."""

import numpy as np

from envs.core.kernel import Array, Record, kernel, rare_kernel
from envs.core.kernel.arrays import find_byte
from envs.core.kernel.indices import as_index
from envs.core.rng import below, derive
from envs.snake.state import EMPTY, FOOD, WALL, State, cell_at

NOWHERE = -1


@kernel
def mark(board: Array, totals: Record, cell: int, value: int) -> None:
    """Write a mark, and keep the count of food right."""
    totals.food += (1 if value == FOOD else 0) - (1 if board[as_index(cell)] == FOOD else 0)
    board[as_index(cell)] = value


@kernel
def draw_start(state: State, game: int) -> int:
    """Draw a cell inside the ring of walls uniformly, unless a recorded draw is waiting."""
    rules, totals = state.rules[game], state.games[game]
    draw = totals.draws
    totals.draws += 1
    if draw < state.starts.shape[1]:
        return state.starts[game, draw]
    key = derive(totals.key, draw)
    return cell_at(rules, 1 + below(key, rules.width - 2), 1 + below(key << np.uint64(32), rules.height - 2))


@kernel
def find(state: State, game: int, value: int) -> int:
    """Return the first cell with this mark after a random cell, in reading order, or `NOWHERE`.

    This is how the original picks a cell, and it favours cells that follow a long run of other marks.
    """
    board, start = state.board[game], draw_start(state, game)
    cell = find_byte(board, start, len(board), value)
    return cell if cell != NOWHERE else find_byte(board, 0, start, value)


@kernel
def replace(state: State, game: int, old: int, new: int, count: int) -> None:
    """Change `count` random marks. If there are too few, all are changed; the original hangs in that case."""
    for _ in range(count):
        cell = find(state, game, old)
        if cell == NOWHERE:
            break
        mark(state.board[game], state.games[game], cell, new)


@kernel
def balance(state: State, game: int) -> None:
    """Add or remove food until the food and the snakes' segments add up to the setting `balance`."""
    totals = state.games[game]
    surplus = totals.food + totals.length - state.rules[game].balance
    if surplus:
        old, new = (FOOD, EMPTY) if surplus > 0 else (EMPTY, FOOD)
        replace(state, game, old, new, min(surplus, totals.food) if surplus > 0 else -surplus)


@rare_kernel
def lay_out(state: State, game: int) -> None:
    """Clear the inside of the board, and scatter walls and food."""
    rules, board = state.rules[game], state.board[game]
    for y in range(1, rules.height - 1):
        board[cell_at(rules, 1, y) : cell_at(rules, rules.width - 1, y)] = EMPTY
    state.games[game].food = 0
    for value, count in ((WALL, rules.walls), (FOOD, rules.balance)):
        replace(state, game, EMPTY, value, count)
