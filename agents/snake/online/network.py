"""The article's network, which is one layer of sigmoids over the 9x9 marks, and its update after a move."""

import math

import numpy as np

from envs.core.kernel import Array, Record, kernel, record
from envs.core.kernel.arrays import copy_items
from envs.snake.state import MARK_SCALE
from envs.snake.views.compact import ARTICLE_RADIUS

INPUTS = (2 * ARTICLE_RADIUS + 1) ** 2
DEPTH = 8

_depths = np.arange(DEPTH)
RATES = {
    "none": np.where(_depths == 0, 0.2, 0.0),
    "constant": np.full(DEPTH, 0.2),
    "linear": 0.05 + 0.25 * (DEPTH - _depths) / DEPTH,
    "halving": 0.5 / 2.0**_depths,
}
"""For each value of `credit`, the learning rates of the moves that were made 0 to 7 moves ago."""

HISTORY = record(
    moves=np.int64,  # the number of moves that the snake has made; move n is kept at index n % DEPTH
    views=(np.int8, (DEPTH, INPUTS)),  # the marks that it saw before each of its last moves
    actions=(np.int8, DEPTH),  # the action that it took each time
)


@kernel
def activation(weights: Array, view: Array) -> float:
    """Return an output before its sigmoid. Four sums in a fixed order are fast, and equal on all machines."""
    first = second = third = fourth = 0.0
    for at in range(0, INPUTS - 1, 4):
        first += weights[at] * view[at]
        second += weights[at + 1] * view[at + 1]
        third += weights[at + 2] * view[at + 2]
        fourth += weights[at + 3] * view[at + 3]
    return MARK_SCALE * (first + second + third + fourth + weights[INPUTS - 1] * view[INPUTS - 1])


@kernel
def sigmoid(value: float) -> float:
    return 1 / (1 + math.exp(min(-value, 700.0)))


@kernel
def choose(weights: Array, view: Array, outputs: Array) -> int:
    """Fill `outputs`, and return the first action with the largest one. `weights` is by action and input."""
    best = 0
    for action in range(len(weights)):
        outputs[action] = sigmoid(activation(weights[action], view))
        if outputs[action] > outputs[best]:
            best = action
    return best


@kernel
def remember(history: Record, view: Array, action: int) -> None:
    """Add a move to a snake's history."""
    copy_items(history.views[history.moves % DEPTH], 0, view, 0, INPUTS)
    history.actions[history.moves % DEPTH] = action
    history.moves += 1


@kernel
def correct(weights: Array, history: Record, rates: Array, target: float) -> None:
    """Take a gradient step towards `target` on the output of each remembered move, from the latest back."""
    for depth in range(min(history.moves, DEPTH)):
        if rates[depth] == 0:
            continue
        index = (history.moves - 1 - depth) % DEPTH
        view, own = history.views[index], weights[history.actions[index]]
        output = sigmoid(activation(own, view))
        change = MARK_SCALE * rates[depth] * (target - output) * output * (1 - output)
        for at in range(INPUTS):
            own[at] += change * view[at]
