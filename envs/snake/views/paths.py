"""The view `paths`: the marks near the head, and for each move the food, room and rivals that way."""

import numpy as np

from envs.core.grid.layouts import grid_layout
from envs.core.kernel import Array, kernel
from envs.core.kernel.indices import as_index
from envs.core.view import Layout, in_a_row
from envs.snake.config import FIT_TO_SPLIT, Config
from envs.snake.features.distances import (
    CLAIMS,
    DistanceMaps,
    find_foes,
    find_heads,
    new_distance_maps,
    search_from_head,
    steps_of,
)
from envs.snake.state import FOOD, HEAD, MOVES, SPLIT, Sight, step
from envs.snake.views import compact

UNIT, HIGH = 64, 127
"""The byte that a network reads as 1, and the largest byte in an observation."""
OBSTACLE, OWN_HEAD, FOE_HEAD = -20, -40, -UNIT
REACH = 20
RADIUS = 3
SIDE = 2 * RADIUS + 1

# After the square of marks, a block for each move. Its last three parts have a byte for each claim.
OPEN, DEPTH, GROUND, FRONT, FOE, NEAREST = range(6)
PLENTY, DISPUTED, PER_MOVE = (NEAREST + part * CLAIMS for part in (1, 2, 3))
FIRST_MOVE = SIDE * SIDE
LENGTH = FIRST_MOVE + MOVES * PER_MOVE
SINGLE, ENERGY, FOODS, SEARCHED, SPLITS, SIZE = range(LENGTH + 1, LENGTH + 7)

_NEARNESS = np.rint(100 * 0.8 ** np.arange(-1, REACH)).clip(1).astype(np.int64)

new_canvas = new_distance_maps


def layout(config: Config) -> Layout:
    numbers = dict.fromkeys(("length", "one segment", "energy", "foods found", "searched", "may split"), ())
    parts = in_a_row({"marks": (SIDE, SIDE), "by move": (MOVES, PER_MOVE)} | numbers)
    blocks = parts["by move"][:, 0]
    compass = np.concatenate([blocks + PLENTY, blocks + GROUND, compact.nearest_first(RADIUS)[1:]])
    advice = dict(enumerate((blocks + OPEN).tolist())) | {SPLIT: SPLITS}
    note = "the way is blocked, or the snake is too short to split"
    return grid_layout(
        parts,
        compact.ACTIONS,
        compass,
        scale=1 / UNIT,
        dtype=np.int8,
        high=HIGH,
        low=FOE_HEAD,
        advice=advice,
        advice_note=note,
    )


@kernel
def refresh(sight: Sight, canvas: DistanceMaps, game: int, new_game: bool) -> None:
    find_heads(sight, game, canvas, game)


@kernel
def observe(sight: Sight, canvas: DistanceMaps, game: int, player: int, slot: int, out: Array) -> None:
    rules, board, snake = sight.rules[game], sight.board[game], sight.snakes[game, player, slot]
    find_foes(sight, game, player, canvas, game)
    foes = canvas.foes[game]
    for y in range(SIDE):
        for x in range(SIDE):
            cell = as_index(snake.cell + (y - RADIUS) * rules.stride + x - RADIUS)
            head = FOE_HEAD if steps_of(foes[cell]) == 0 else OWN_HEAD
            blocked = head if board[cell] == HEAD else OBSTACLE
            out[y * SIDE + x] = UNIT if board[cell] == FOOD else 0 if board[cell] > 0 else blocked

    count, searched = search_from_head(rules, board, canvas, game, snake.cell, REACH)
    deepest = 0
    for move in range(MOVES):
        way, at = canvas.ways[game, move], FIRST_MOVE + move * PER_MOVE
        out[at : at + PER_MOVE] = 0
        out[at + OPEN] = UNIT if way.depth else 0
        out[at + DEPTH] = UNIT * way.depth // searched
        out[at + GROUND], out[at + FRONT] = min(3 * way.ground, HIGH), min(6 * way.front, HIGH)
        out[at + FOE] = max(UNIT - 6 * steps_of(foes[snake.cell + step(rules, move)]), 0)
        deepest = max(deepest, way.depth)
    for index in range(count):
        food = canvas.foods[game, index]
        for move in range(MOVES):
            nearness = _NEARNESS[as_index(food.distance)] if food.moves >> move & 1 else 0
            at = as_index(FIRST_MOVE + move * PER_MOVE + food.claim)
            out[at + NEAREST] = max(out[at + NEAREST], nearness)
            out[at + PLENTY] = min(out[at + PLENTY] + nearness // 2, HIGH)
            out[at + DISPUTED] = min(out[at + DISPUTED] + (nearness // 2 if food.disputed else 0), HIGH)

    out[LENGTH], out[SINGLE] = min(6 * snake.length, HIGH), UNIT if snake.length == 1 else 0
    out[ENERGY] = UNIT * snake.energy // rules.energy
    out[FOODS], out[SEARCHED] = min(8 * count, HIGH), 6 * searched
    out[SPLITS] = UNIT if snake.length >= FIT_TO_SPLIT or deepest == 0 else 0
