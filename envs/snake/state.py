"""The arrays that hold a batch of Snake Master games, and the part of them that players may see.

A cell is an index into a flat board, which is padded with walls so that a view's window never leaves it.
`cell_at` and `place_of` convert between cells and coordinates.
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

# The status of a snake's slot. A dead snake keeps its slot until it is removed from its player's list.
FREE, ALIVE, DEAD = range(3)

# What a snake did that a bonus may pay for.
NOTHING, ATE, HALVED = range(3)

END = -1
"""The end of a linked list."""
LEAST_MARGIN = 7

RULES = record(
    stride=np.int32,  # what is added to a cell to get the one below it
    origin=np.int32,  # the cell at x = 0 and y = 0
    width=np.int32,  # the width of the board, with the ring of walls
    height=np.int32,  # the height of the board, with the ring of walls
    turns=np.int32,  # the tick limit
    energy=np.int32,  # the ticks between two losses of a segment
    balance=np.int32,  # the total of food and segments that the engine keeps
    radius=np.int32,  # how far the view `compact` sees
    walls=np.int32,  # the number of single walls inside the ring
    snakes=np.int32,  # the number of snakes that each player starts with
    start_length=np.int32,  # the segments of a starting snake
    pool=np.int32,  # the length of `segments`, less the one that each slot adds
    split_bonus=np.float32,  # the training bonus for a split of six segments or more
    raid_bonus=np.float32,  # the training bonus for eating where the nearest other snake is a foe
    mortal=np.bool_,  # whether a player's last snake can die
    eat_restores_energy=np.bool_,  # whether eating restores a snake's energy
)
GAME = record(
    key=np.uint64,  # the key of the game's random numbers
    draws=np.int64,  # how many random numbers it has drawn
    born=np.int64,  # the number of snakes that there have been, which is the next snake's id
    tick=np.int32,  # the number of ticks played
    food=np.int32,  # the number of food marks on the board
    length=np.int32,  # the total length of all living snakes
    slots_needed=np.int32,  # how many slots a player may need in the next tick
    segments=np.int32,  # the number of segments in use
    spare=np.int32,  # the first segment in the linked list of freed ones, or END (-1)
)
PLAYER = record(
    score=np.int32,  # the total length of the player's living snakes
    alive=np.int32,  # the number of its living snakes
    listed=np.int32,  # the length of its list of snakes, which may still hold dead ones
    first=np.int32,  # the slot of the first snake in that list, or END (-1)
    last=np.int32,  # the slot of the last snake in that list
    lowest=np.int32,  # the slots before this one are free, and were free before the last tick
    slots=np.int32,  # the slots from this one on are free, and were free before the last tick
    left=np.bool_,  # whether the player has left a server's game
)
SNAKE = record(
    id=np.int64,  # the snake's unit id, which is never used again in the game
    cell=np.int32,  # the cell of its head
    head=np.int32,  # the index of its head in `segments`
    length=np.int32,  # the number of its segments
    energy=np.int32,  # the ticks until it loses a segment
    next=np.int32,  # the slot of the next snake in its player's list, or END (-1)
    status=np.int8,  # FREE (0) if the slot has no snake, ALIVE (1) or DEAD (2)
    command=np.int8,  # the action that it takes in the next tick, or NO_COMMAND (5)
    gain=np.int8,  # the segments that it ate in the last tick, less those that it lost to hunger
    event=np.int8,  # what it did in the last tick: NOTHING (0), ATE (1) or HALVED (2)
)
SEGMENT = record(
    cell=np.int32,  # the cell that the segment lies on
    next=np.int32,  # the index of the next segment towards the head, and for the head that of the tail
)


@stored_as("rules board players snakes segments games starts")
class State(NamedTuple):
    """A batch of Snake Master games. The first five arrays are the `Sight`."""

    rules: Array
    """`RULES` records of shape (games,): the settings and the geometry of the board."""
    board: Array
    """int8 of shape (games, cells): the mark on each cell, which `as_grid` arranges by y and x.

    The marks are `EMPTY`, `FOOD`, `WALL`, `BODY` and `HEAD`. As in the original, they are kept apart from the
    snakes, and often disagree with them.
    """
    players: Array
    """`PLAYER` records of shape (games, players): each player's score and its list of snakes."""
    snakes: Array
    """`SNAKE` records of shape (games, players, slots): each player's snakes."""
    segments: Array
    """`SEGMENT` records of shape (games, segments): the bodies of all snakes, each as a linked ring."""
    games: Array
    """`GAME` records of shape (games,): the tick, the random numbers and the totals."""
    starts: Array
    """int32 of shape (games, draws): recorded cells that replace the next random draws. Usually empty."""


class Sight(NamedTuple):
    """What views and agents may read.

    The server tells a player only the board and its own snakes. The sight holds every player's snakes, but
    the built-in views and bots read no other player's.
    """

    rules: Array
    """`RULES` records of shape (games,): the settings and the geometry of the board."""
    board: Array
    """int8 of shape (games, cells): `EMPTY`, `FOOD`, `WALL`, `BODY` or `HEAD` for each cell.

    `as_grid` arranges one game's marks by y and x.
    """
    players: Array
    """`PLAYER` records of shape (games, players): each player's score and its list of snakes."""
    snakes: Array
    """`SNAKE` records of shape (games, players, slots): each player's snakes."""
    segments: Array
    """`SEGMENT` records of shape (games, segments): the snakes' bodies, which `body` turns into cells."""


def margin(config: Config) -> int:
    """Return how far the padding reaches from a head. One row's right padding is the next row's left one."""
    return max(config.radius, LEAST_MARGIN)


def board_cells(config: Config) -> int:
    """Return the length of the flat board, with its padding."""
    return (config.height + 2 * margin(config)) * (config.width - 2 + margin(config))


def new_state(config: Config, games: int, slots: int, seats: int | None = None) -> State:
    """Allocate `games` games with room for `slots` snakes a player. `seats` overrides `config.players`."""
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
    """Select the arrays that views and agents may read. Nothing is copied."""
    return Sight(*state[: len(Sight._fields)])


@kernel
def cell_at(rules: Record, x: Any, y: Any) -> Any:
    """Return the cell at (x, y). The coordinates may be integers or arrays."""
    return rules.origin + y * rules.stride + x


@kernel
def step(rules: Record, move: int) -> int:
    """Return what a move adds to a cell. It has no branch, because the CPU cannot predict moves."""
    return (2 * (move & 1) - 1) * (1 + (move >> 1) * (rules.stride - 1))


def place_of(rules: Record, cell: Any) -> tuple[Any, Any]:
    """Convert cells to coordinates.

    Args:
        rules: The game's record in `sight.rules`.
        cell: A cell, such as that of a snake's head, or an integer array of cells.

    Returns:
        The x and the y, each of the same shape as `cell`.
    """
    y, x = divmod(cell - rules.origin, rules.stride)
    return x, y


def as_grid(rules: Record, cells: Array) -> Array:
    """Return a (height, width) view, without the padding, of an array by cell such as one game's board."""
    return cells[rules.origin :].reshape(-1, rules.stride)[: rules.height, : rules.width]


def listed_slots(state: State | Sight, game: int, player: int) -> Iterator[int]:
    """Yield the slots in a player's list of snakes, in order, with the dead that the list still holds."""
    slot = state.players[game, player].first
    while slot != END:
        yield int(slot)
        slot = state.snakes[game, player, slot].next


def body(state: State | Sight, game: int, snake: Record) -> Array:
    """Return the cells of a snake, from its head to its tail."""
    segments = state.segments[game]
    following, ring = segments["next"], [snake.head]
    for _ in range(snake.length):
        ring.append(following[ring[-1]])
    return segments["cell"][ring[:0:-1]]
