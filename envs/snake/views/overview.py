"""A whole Snake Master game as planes, for centralised critics."""

import numpy as np

from envs.core.kernel import Array
from envs.snake.state import ALIVE, FOOD, WALL, State, as_grid, body, place_of

FOODS, WALLS, PROGRESS, FIRST_PLAYER = range(4)
SEGMENTS, HEADS, ENERGY = OWN_PLANES = range(3)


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
    rules = state.rules[game]
    marks = as_grid(rules, state.board[game])
    out = np.zeros((FIRST_PLAYER + state.players.shape[1] * len(OWN_PLANES), *marks.shape), np.float32)
    out[FOODS], out[WALLS], out[PROGRESS] = marks == FOOD, marks == WALL, state.games[game].tick / rules.turns
    for player, own in enumerate(np.split(out[FIRST_PLAYER:], state.players.shape[1])):
        snakes = state.snakes[game, player, : state.players[game, player].slots]
        for snake in snakes[snakes["status"] == ALIVE]:
            x, y = place_of(rules, body(state, game, snake))
            np.add.at(own[SEGMENTS], (y, x), 1)
            own[[HEADS, ENERGY], y[0], x[0]] = 1, snake.energy / rules.energy
    return out
