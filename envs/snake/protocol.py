"""The original server's JSON messages, and how a state is written in them."""

from typing import Annotated, Literal

import msgspec
import numpy as np

from envs.core.errors import InputError
from envs.core.settings import between
from envs.core.settings.decoding import decoded
from envs.snake.config import MAX_SIDE
from envs.snake.state import BODY, DEAD, EMPTY, FOOD, HEAD, WALL, State, as_grid, body, listed_slots, place_of

PATH = "/game/"
COMMANDS = "lrud/"
"""The character that stands for each action."""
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
_FIRST_VALUE = -2
_JSON_VALUES = np.zeros(256, np.int8)
_JSON_VALUES[_MARKS] = np.arange(len(_MARKS)) + _FIRST_VALUE

_Side = msgspec.Meta(min_length=3, max_length=MAX_SIDE)
_Area = Annotated[list[Annotated[list[Literal[-2, -1, 0, 1, 2]], _Side]], _Side]


class Cell(msgspec.Struct, gc=False):
    x: int
    y: int


class Snake(msgspec.Struct, gc=False):
    """One entry of a player's list of snakes. The fields are spelt as the original spells them."""

    num: int
    body: list[Cell]
    """The snake's cells, from the head to the tail."""
    energe: Annotated[int, between(-1, 10_000)]
    dead: bool


class Data(msgspec.Struct):
    """What a player is told of the game."""

    area: msgspec.Raw
    """The board, by x and then y. It is the same for all players, so it is encoded only once."""
    snakes: list[Snake] | None


class Reply(msgspec.Struct, omit_defaults=True):
    answer: str
    session: str = ""
    data: Data | None = None


def encode(*replies: Reply) -> bytes:
    """Write replies as lines of JSON."""
    return msgspec.json.Encoder().encode_lines(replies)


def decode(text: bytes) -> Reply:
    """Read the last line of an answer. Any lines before it are complaints about commands."""
    return decoded(text.strip().rpartition(b"\n")[2], Reply, "a Snake Master reply")


def area(state: State) -> msgspec.Raw:
    """Encode the board of game 0."""
    return msgspec.Raw(msgspec.json.encode(_JSON_VALUES[as_grid(state.rules[0], state.board[0]).T].tolist()))


def snakes(state: State, player: int) -> list[Snake]:
    """List a player's snakes in game 0."""

    def written(slot: int) -> Snake:
        snake = state.snakes[0, player, slot]
        x, y = place_of(state.rules[0], body(state, 0, snake))
        cells = list(map(Cell, x.tolist(), y.tolist()))
        return Snake(0, cells, int(snake.energy), bool(snake.status == DEAD))

    return list(map(written, listed_slots(state, 0, player)))


def marks(data: Data) -> np.ndarray:
    """Decode a reply's board into marks, as an int8 array of shape (height, width)."""
    columns = decoded(data.area, _Area, "a Snake Master area")
    if len(set(map(len, columns))) > 1:
        raise InputError("the area's columns differ in length")
    board = _MARKS[np.array(columns).T - _FIRST_VALUE]
    if (board[[0, -1]] != WALL).any() or (board[:, [0, -1]] != WALL).any():
        raise InputError("the area has no ring of walls")
    return board
