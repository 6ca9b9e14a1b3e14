"""The JSON of the original server, from a state and into one."""

from collections.abc import Sequence
from typing import Annotated, Literal, NamedTuple

import msgspec
import numpy as np

from envs.core.errors import InputError
from envs.core.settings import between
from envs.core.settings.decoding import decoded
from envs.snake.config import MAX_SIDE, Config
from envs.snake.referee import COMMANDS
from envs.snake.rules.lists import enlist, new_segment
from envs.snake.state import (
    BODY,
    DEAD,
    EMPTY,
    END,
    FOOD,
    HEAD,
    WALL,
    State,
    body,
    by_place,
    cell_at,
    listed_slots,
    new_state,
    place_of,
)

PATH = "/game/"
KEEP = "_"
"""The character that leaves a snake's command as it was."""
TICK_SECONDS, PAUSE_SECONDS, SILENCE_SECONDS = 0.15, 0.05, 60

NOT_GET = "Only GET method handled."
NO_USER = "Request must contain user."
FULL = "Too many connection, log in later."
ADDRESS_FULL = "Too many connection from one ip, log in later."
BAD_LENGTH = "Name must consist 3-16 char."
BAD_LETTER = "Name must consist a-z, A-Z, 0-9 char."
BUSY = "Name is busy."
WELCOME = "Hellow, {}!"
BAD_COMMAND = 'You must enter: "l", "r", "u", "d", "/" or "_".'
TOO_SOON = "Between request must be pause 10 ms."
SENT = "Sent game data."

_MARKS = np.array([WALL, FOOD, EMPTY, BODY, HEAD], np.int8)
_FIRST_CODE = -2
_CODES = np.zeros(256, np.int8)
_CODES[_MARKS] = np.arange(len(_MARKS)) + _FIRST_CODE

_Side = msgspec.Meta(min_length=3, max_length=MAX_SIDE)
_Area = Annotated[list[Annotated[list[Literal[-2, -1, 0, 1, 2]], _Side]], _Side]


class Cell(msgspec.Struct, gc=False):
    x: int
    y: int


class Snake(msgspec.Struct, gc=False):
    num: int
    body: list[Cell]
    """Head first."""
    energe: Annotated[int, between(-1, 10_000)]
    dead: bool


class Data(msgspec.Struct):
    area: msgspec.Raw
    """By x and y. It is the same for all players, so it is encoded once."""
    snakes: list[Snake] | None


class Reply(msgspec.Struct, omit_defaults=True):
    answer: str
    session: str = ""
    data: Data | None = None


def encode(*replies: Reply) -> bytes:
    return msgspec.json.Encoder().encode_lines(replies)


def decode(text: bytes) -> Reply:
    """The last of an answer's lines; any before it are complaints about commands."""
    return decoded(text.strip().rpartition(b"\n")[2], Reply, "a Snake Master reply")


def area(state: State) -> msgspec.Raw:
    return msgspec.Raw(msgspec.json.encode(_CODES[by_place(state.rules[0], state.board[0]).T].tolist()))


def snakes(state: State, player: int) -> list[Snake]:
    def written(slot: int) -> Snake:
        snake = state.snakes[0, player, slot]
        x, y = place_of(state.rules[0], body(state, 0, snake))
        return Snake(
            0, list(map(Cell, x.tolist(), y.tolist())), int(snake.energy), bool(snake.status == DEAD)
        )

    return list(map(written, listed_slots(state, 0, player)))


def marks(data: Data) -> np.ndarray:
    """The board by y and x."""
    columns = decoded(data.area, _Area, "a Snake Master area")
    if len(set(map(len, columns))) > 1:
        raise InputError("the area's columns differ in length")
    board = _MARKS[np.array(columns).T - _FIRST_CODE]
    if (board[[0, -1]] != WALL).any() or (board[:, [0, -1]] != WALL).any():
        raise InputError("the area has no ring of walls")
    return board


class Entry(NamedTuple):
    snake: Snake
    slot: int
    id: int


class Tracker:
    """One player's sight, tick after tick. The wire gives snakes no identity, so it follows their heads."""

    def __init__(self, config: Config) -> None:
        self._config, self._born = config, 0
        self._board = np.zeros((config.height, config.width), np.int8)
        self.entries: list[Entry] = []
        """The last list that it was shown."""

    def show(self, data: Data) -> State:
        """The position as game 0 and player 0."""
        board, listed, config = marks(data), data.snakes or [], self._config
        if board.shape != (config.height, config.width):
            raise InputError(f"the area is no longer {config.width}x{config.height}")
        cells = [cell for snake in listed for cell in snake.body]
        is_inside = all(0 < cell.x < config.width - 1 and 0 < cell.y < config.height - 1 for cell in cells)
        if not is_inside or not all(snake.body for snake in listed) or len(cells) > 2 * board.size:
            raise InputError("the snakes do not fit inside the area")
        self.entries, self._board = self._identified(listed), board
        living = sorted((slot, unit, snake) for snake, slot, unit in self.entries if not snake.dead)
        state = new_state(config, 1, max([1, len(cells), *(slot + 1 for slot, _, _ in living)]))
        by_place(state.rules[0], state.board[0])[:] = board
        for place, (_, unit, snake) in enumerate(living):
            head = END
            for cell in reversed(snake.body):
                head = new_segment(state, 0, cell_at(state.rules[0], cell.x, cell.y), head)
            enlist(state, 0, 0, head, len(snake.body), min(snake.energe, config.energy))
            state.snakes[0, 0, place].id = unit
        _move_to_slots(state, [slot for slot, _, _ in living])
        state.players["score"] = sum(len(snake.body) for _, _, snake in living)
        return state

    def commands(self, slots: Sequence[int], actions: Sequence[int]) -> str:
        """The actions of the snakes in `slots`, as a character for each entry of the last list."""
        chosen = dict(zip(slots, actions, strict=True))
        return "".join(KEEP if snake.dead else COMMANDS[chosen[slot]] for snake, slot, _ in self.entries)

    def _identified(self, listed: Sequence[Snake]) -> list[Entry]:
        """Survivors keep their order, and new halves come last."""
        before = self.entries
        known: list[Entry] = []
        taken = {slot for _, slot, _ in before}
        free = (slot for slot in range(len(before) + len(listed)) if slot not in taken)
        for snake in listed:
            while before and self._has_gone(before[0].snake, snake) and (known or len(before) > 1):
                before = before[1:]
            if before:
                known.append(before[0]._replace(snake=snake))
                before = before[1:]
            else:
                known.append(Entry(snake, next(free), self._born))
                self._born += 1
        return known

    def _has_gone(self, before: Snake, now: Snake) -> bool:
        """Whether an entry has left the list, given the one that stands in its place."""
        if before.dead:
            return before != now
        if before.energe > 1 or len(before.body) > 3:  # it cannot starve, even after a split
            return False
        head, was = now.body[0], before.body[0]
        lives = now.energe == self._config.energy and (
            len(before.body) > 1 or self._board[head.y, head.x] == FOOD
        )
        return abs(head.x - was.x) + abs(head.y - was.y) > 1 or not (lives or now.dead)


def _move_to_slots(state: State, slots: list[int]) -> None:
    """Spread a list that fills the first slots over these, which are in order."""
    owner, table = state.players[0, 0], state.snakes[0, 0]
    packed = table[: len(slots)].copy()
    table[: len(slots)] = 0
    if slots:
        packed["next"] = [*slots[1:], END]
        table[slots] = packed
        owner.first, owner.last, owner.slots = slots[0], slots[-1], slots[-1] + 1
