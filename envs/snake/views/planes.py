"""The view `planes`: eight planes of the 15x15 cells around the head, for convolutional networks."""

import numpy as np

from envs.core.grid.layouts import planes_layout
from envs.core.kernel import Array, Record, kernel
from envs.core.kernel.indices import as_index
from envs.core.view import Layout
from envs.snake.config import Config
from envs.snake.state import ALIVE, BODY, FOOD, HEAD, LEAST_MARGIN, WALL, Sight
from envs.snake.views import compact

FOODS, WALLS, BODIES, HEADS, OWN_HEADS, OWN_BODY, LENGTH, ENERGY = PLANES = range(8)
RADIUS = LEAST_MARGIN
SIDE = 2 * RADIUS + 1
AREA = SIDE * SIDE
FULL = 255
PER_SEGMENT = 8

_NAMES = ("food", "walls", "bodies", "heads", "own heads", "own body", "length", "energy")

new_canvas = compact.new_canvas
refresh = compact.refresh


def layout(config: Config) -> Layout:
    return planes_layout(_NAMES, SIDE, compact.ACTIONS, FOODS * AREA + compact.nearest_first(RADIUS)[1:])


@kernel
def observe(sight: Sight, canvas: compact.Canvas, game: int, player: int, slot: int, out: Array) -> None:
    rules, snakes = sight.rules[game], sight.snakes[game, player]
    snake, marks = snakes[slot], out[ENERGY * AREA :].view(np.int8)
    compact.crop(rules, sight.board[game], snake.cell, RADIUS, marks)
    for at in range(AREA):
        out[FOODS * AREA + at] = FULL if marks[at] == FOOD else 0
        out[WALLS * AREA + at] = FULL if marks[at] == WALL else 0
        out[BODIES * AREA + at] = FULL if marks[at] == BODY else 0
        out[HEADS * AREA + at] = FULL if marks[at] == HEAD else 0
    out[OWN_HEADS * AREA : LENGTH * AREA] = 0
    out[LENGTH * AREA : ENERGY * AREA] = min(snake.length * PER_SEGMENT, FULL)
    out[ENERGY * AREA :] = snake.energy * FULL // rules.energy

    for other in range(sight.players[game, player].slots):
        if snakes[other].status == ALIVE:
            _mark_cell(rules, snakes[other].cell - snake.cell, OWN_HEADS, out)
    index = snake.head
    for _ in range(snake.length):
        segment = sight.segments[game, as_index(index)]
        _mark_cell(rules, segment.cell - snake.cell, OWN_BODY, out)
        index = segment.next


@kernel
def _mark_cell(rules: Record, offset: int, plane: int, out: Array) -> None:
    """Mark the cell that lies `offset` cells from the head in a plane, if it is inside the window."""
    corner = offset + RADIUS * (rules.stride + 1)
    if 0 <= corner < SIDE * rules.stride:
        y, x = divmod(corner, rules.stride)
        if x < SIDE:
            out[plane * AREA + y * SIDE + x] = FULL
