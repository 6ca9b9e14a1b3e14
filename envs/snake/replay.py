"""Replays of a server's game, for which the original has no format.

A file is JSON lines: a header, and then the board and the snakes after each tick. The game goes on after the
file ends, so it holds no seed, which would tell where the next food appears.
"""

import hashlib
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Annotated

import msgspec
import numpy as np

from envs.core.errors import InputError, naming
from envs.core.ranks import ranks_of
from envs.core.recording import Turn
from envs.core.settings import between
from envs.core.settings.decoding import decoded, versioned
from envs.core.settings.files import numbered_lines, read_text
from envs.snake.config import MAX_PLAYERS, MAX_SIDE, Config, Side
from envs.snake.render import SYMBOLS
from envs.snake.state import ALIVE, SEGMENT, State, as_grid, body, cell_at, new_state

FORMAT = 1
SUFFIX = ".snake"
MAX_BYTES = 64 * 2**20
MAX_SLOTS = 2**22
"""The most slots for snakes, in all seats together."""

_LETTERS = bytes.maketrans(np.array([*SYMBOLS], np.int8).tobytes(), "".join(SYMBOLS.values()).encode())
_MARKS = bytes.maketrans("".join(SYMBOLS.values()).encode(), np.array([*SYMBOLS], np.int8).tobytes())


class Header(msgspec.Struct):
    format: int
    width: Side
    height: Side
    names: Annotated[list[str], msgspec.Meta(min_length=1, max_length=MAX_PLAYERS)]

    @property
    def config(self) -> Config:
        return Config(players=len(self.names), width=self.width, height=self.height, walls=0, balance=0)


class _Snake(msgspec.Struct, array_like=True):
    seat: Annotated[int, between(0, MAX_PLAYERS - 1)]
    slot: Annotated[int, between(0, MAX_SLOTS)]
    id: Annotated[int, between(0, 2**31 - 1)]
    cells: Annotated[list[Annotated[int, between(0, MAX_SIDE**2)]], msgspec.Meta(min_length=1)]
    """Each is `y * width + x`, from the tail to the head."""


class _Position(msgspec.Struct):
    tick: Annotated[int, between(0, 2**31 - 1)]
    board: str
    """The rows in `SYMBOLS`, one after another."""
    snakes: list[_Snake]


def header_line(header: Header) -> bytes:
    return msgspec.json.encode(header) + b"\n"


def position_line(state: State) -> bytes:
    """Write what can be seen of game 0."""
    rules, table = state.rules[0], state.snakes[0]
    numbers = np.zeros(state.board.shape[1], np.int32)
    as_grid(rules, numbers)[:] = np.arange(rules.height * rules.width).reshape(rules.height, rules.width)
    snakes = []
    for seat, slot in np.argwhere(table["status"] == ALIVE).tolist():
        snake = table[seat, slot]
        snakes.append(_Snake(seat, slot, int(snake.id), numbers[body(state, 0, snake)[::-1]].tolist()))
    board = as_grid(rules, state.board[0]).tobytes().translate(_LETTERS).decode()
    return msgspec.json.encode(_Position(int(state.games[0].tick), board, snakes)) + b"\n"


def state_of(line: bytes | str, config: Config) -> State:
    """Read a line of `position_line`. The state can be drawn and scored, but not played on."""
    position = decoded(line, _Position, "a Snake Master position")
    snakes, area, symbols = position.snakes, config.width * config.height, "".join(SYMBOLS.values())
    columns = [(snake.seat, snake.slot, snake.id, len(snake.cells)) for snake in snakes]
    seats, slots, ids, lengths = np.array(columns, int).reshape(-1, 4).T
    cells, room = np.array([cell for snake in snakes for cell in snake.cells], int), slots.max(initial=0) + 1
    if len(position.board) != area or not set(position.board) <= set(symbols):
        raise InputError(f"its board is not {area:,} of the characters {symbols}")
    if (seats >= config.players).any() or (cells >= area).any() or room * config.players > MAX_SLOTS:
        raise InputError("its snakes do not fit the board and the players")

    state = new_state(config, 1, int(room))._replace(segments=np.zeros((1, len(cells)), SEGMENT))
    rules, players, segments, heads = (
        state.rules[0],
        state.players[0],
        state.segments[0],
        lengths.cumsum() - 1,
    )
    grid = as_grid(rules, state.board[0])
    grid[:] = np.frombuffer(position.board.encode().translate(_MARKS), np.int8).reshape(grid.shape)
    segments["cell"] = cell_at(rules, cells % config.width, cells // config.width)
    segments["next"] = np.arange(len(cells)) + 1
    segments["next"][heads] = heads + 1 - lengths
    fields = {"id": ids, "cell": segments["cell"][heads], "head": heads, "length": lengths, "status": ALIVE}
    for name, values in fields.items():
        state.snakes[name][0, seats, slots] = values
    players["slots"], players["alive"] = room, np.bincount(seats, minlength=config.players)
    players["score"] = np.bincount(seats, lengths, config.players)
    state.games["tick"], state.rules["turns"] = position.tick, 0
    return state


class SnakeRecording:
    """An `envs.core.recording.Recording` of some ticks of a server's game, as `read` returns it."""

    def __init__(self, path: Path, header: Header, lines: Sequence[tuple[int, str]]) -> None:
        self.path, self.config, self.names, self._lines = path, header.config, header.names, lines
        self.digest = hashlib.sha256("".join(line for _, line in lines).encode()).digest()
        self.scores = self._state(*lines[-1]).players["score"][0].tolist()
        self.ranks = ranks_of(self.scores)

    def turns(self) -> Iterator[Turn]:
        raise InputError(f"{self.path}: a Snake Master replay holds no orders to learn from")

    def states(self) -> Iterator[State]:
        with naming(self.path):
            for number, line in self._lines:
                yield self._state(number, line)

    def _state(self, number: int, line: str) -> State:
        with naming(f"line {number}"):
            return state_of(line, self.config)


def read(path: Path) -> SnakeRecording:
    """Read a replay, plain or compressed. Raises `InputError` if it is damaged."""
    text = read_text(path := Path(path), "replay", MAX_BYTES)
    with naming(path):
        lines = [(number, line) for number, line in numbered_lines(text) if line.strip()]
        if len(lines) < 2:
            raise InputError("not a Snake Master replay: it needs a header and a position")
        return SnakeRecording(
            path, versioned(lines[0][1], Header, "a Snake Master replay", FORMAT), lines[1:]
        )
