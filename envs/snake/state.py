"""The arrays that hold Snake Master games.

A cell is an index into a flat board that is padded with walls, so that a view's window never leaves it.
"""

from collections.abc import Iterator
from dataclasses import asdict
from typing import Any, NamedTuple

import numpy as np

from envs.core.kernel import Array, Record, kernel, record
from envs.core.stored import stored_as
from envs.snake.config import Config

# A cell's mark is the article's value for it, in hundredths. A snake can enter the positive ones.
EMPTY, FOOD, WALL, BODY, HEAD = 1, 99, -50, -55, -60
MARK_SCALE = 0.01

# A snake's command. The first five are the actions.
LEFT, RIGHT, UP, DOWN, SPLIT, NO_COMMAND = range(6)
MOVES = 4

# A snake's slot. A dead snake keeps its slot until the sweep takes it from its player's list.
FREE, ALIVE, DEAD = range(3)

# What a snake did that a bonus may pay for.
NOTHING, ATE, HALVED = range(3)

END = -1
"""The end of a linked list."""
LEAST_MARGIN = 7

RULES = record(
    stride=np.int32,  # from a cell to the one below
    origin=np.int32,  # the cell (0, 0)
    width=np.int32,
    height=np.int32,
    turns=np.int32,
    energy=np.int32,
    balance=np.int32,
    radius=np.int32,
    walls=np.int32,
    snakes=np.int32,
    start_length=np.int32,
    pool=np.int32,  # the segments that there is room for with no slots
    split_bonus=np.float32,
    raid_bonus=np.float32,
    mortal=np.bool_,
    eat_restores_energy=np.bool_,
)
GAME = record(
    key=np.uint64,
    draws=np.int64,
    born=np.int64,
    tick=np.int32,
    food=np.int32,  # marks on the board
    length=np.int32,  # of all snakes that are not dead
    slots_needed=np.int32,
    segments=np.int32,  # in use; the others are untouched or on the list `spare`
    spare=np.int32,
)
PLAYER = record(
    score=np.int32,
    alive=np.int32,
    listed=np.int32,  # the living, and the dead that the sweep has missed
    first=np.int32,  # the slots at the ends of its list
    last=np.int32,
    lowest=np.int32,  # the slots before it are free, and were before the last tick
    slots=np.int32,  # so are the slots from this one on
    left=np.bool_,
)
SNAKE = record(
    id=np.int64,
    cell=np.int32,  # of the head
    head=np.int32,  # its segment
    length=np.int32,
    energy=np.int32,
    next=np.int32,  # the slot after it in its player's list
    status=np.int8,
    command=np.int8,
    gain=np.int8,  # segments eaten less segments lost to hunger, in the last tick
    event=np.int8,  # in the last tick
)
# A snake's segments form a ring from the tail to the head, whose `next` is the tail again.
SEGMENT = record(cell=np.int32, next=np.int32)


@stored_as("rules board players snakes segments games starts")
class State(NamedTuple):
    """Each array's first axis is the game."""

    rules: Array
    board: Array
    """The marks by cell. They are state in their own right, and often disagree with the snakes."""
    players: Array
    snakes: Array
    """By player and slot."""
    segments: Array
    games: Array
    starts: Array
    """Empty, or for a trace the cells at which the next searches begin, in place of chance."""


class Sight(NamedTuple):
    """The server tells a player the board and its own snakes. Views and bots read no other player's."""

    rules: Array
    board: Array
    players: Array
    snakes: Array
    segments: Array


def margin(config: Config) -> int:
    """How far from a head the padding reaches. One row's right padding is the next row's left."""
    return max(config.radius, LEAST_MARGIN)


def board_cells(config: Config) -> int:
    return (config.height + 2 * margin(config)) * (config.width - 2 + margin(config))


def new_state(config: Config, games: int, slots: int, seats: int | None = None) -> State:
    players = seats or config.players
    stride = config.width - 2 + margin(config)
    pool = config.balance + players * config.snakes * config.start_length
    values = asdict(config) | {"stride": stride, "origin": margin(config) * stride, "pool": pool}
    state = State(
        rules=np.array([tuple(values[name] for name in RULES.names or ())], RULES).repeat(games),
        board=np.full((games, board_cells(config)), WALL, np.int8),
        players=np.zeros((games, players), PLAYER),
        snakes=np.zeros((games, players, slots), SNAKE),
        segments=np.zeros((games, pool + players * slots), SEGMENT),
        games=np.zeros(games, GAME),
        starts=np.zeros((games, 0), np.int32),
    )
    state.games["slots_needed"], state.games["spare"] = 2 * config.snakes, END
    state.players["first"] = END
    return state


def sight(state: State) -> Sight:
    return Sight(state.rules, state.board, state.players, state.snakes, state.segments)


@kernel
def cell_at(rules: Record, x: Any, y: Any) -> Any:
    return rules.origin + y * rules.stride + x


@kernel
def step(rules: Record, move: int) -> int:
    """From a cell to its neighbour. Moves are hard to predict, so this has no branch."""
    return (2 * (move & 1) - 1) * (1 + (move >> 1) * (rules.stride - 1))


def place_of(rules: Record, cell: Any) -> tuple[Any, Any]:
    """The x and y of a cell, or of an array of them."""
    y, x = divmod(cell - rules.origin, rules.stride)
    return x, y


def as_grid(rules: Record, cells: Array) -> Array:
    """A view by y and x, without the padding, of an array by cell such as one game's board."""
    return cells[rules.origin :].reshape(-1, rules.stride)[: rules.height, : rules.width]


def listed_slots(state: State | Sight, game: int, player: int) -> Iterator[int]:
    """A player's list of snakes in order, with the dead that it still holds."""
    slot = state.players[game, player].first
    while slot != END:
        yield int(slot)
        slot = state.snakes[game, player, slot].next


def body(state: State | Sight, game: int, snake: Record) -> Array:
    """A snake's cells, head first."""
    segments = state.segments[game]
    following, ring = segments["next"], [snake.head]
    for _ in range(snake.length):
        ring.append(following[ring[-1]])
    return segments["cell"][ring[:0:-1]]
