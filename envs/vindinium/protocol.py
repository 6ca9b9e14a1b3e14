"""The original server's JSON, from a state and into one. In it, x is the row and y is the column."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, NamedTuple, TypeVar

import msgspec

from envs.core.errors import InputError
from envs.core.settings import between
from envs.core.settings.decoding import decoded
from envs.vindinium import boards
from envs.vindinium.boards import HEROES, MAX_SIZE, MINE
from envs.vindinium.config import MAX_TURNS, GivenConfig
from envs.vindinium.rules.turn import MAX_LIFE
from envs.vindinium.state import NO_DIRECTION, STAY, State, board_of, cell_at, new_state, places, tiles_of

T = TypeVar("T")

Direction = Literal["North", "South", "East", "West", "Stay"]
DIRECTIONS: tuple[Direction, ...] = ("North", "South", "East", "West", "Stay")
"""The server's name for each action."""

_ACTIONS = {name.lower(): action for action, name in enumerate(DIRECTIONS)}
_TRIMMED = "".join(map(chr, range(33)))  # what Java's trim() takes away

_Turn = Annotated[int, between(0, MAX_TURNS)]
_Coordinate = Annotated[int, between(0, MAX_SIZE - 1)]


class _Part(msgspec.Struct, rename="camel", omit_defaults=True, gc=False):
    pass


class Point(_Part):
    x: _Coordinate
    y: _Coordinate


class Hero(_Part, kw_only=True):
    id: Annotated[int, between(1, HEROES)]
    name: str
    user_id: str | None = None
    elo: int | None = None
    pos: Point
    last_dir: Direction | None = None
    life: Annotated[int, between(1, MAX_LIFE)]
    gold: Annotated[int, between(0, 10**9)]
    mine_count: Annotated[int, between(0, MAX_SIZE**2)]
    spawn_pos: Point
    crashed: bool


class BoardMessage(_Part):
    size: Annotated[int, between(2, MAX_SIZE)]
    tiles: str


class GameMessage(_Part):
    """A whole position. It is an event of a replay, and the `game` of an `Answer`."""

    id: str
    turn: _Turn
    max_turns: _Turn
    heroes: tuple[Hero, Hero, Hero, Hero]
    board: BoardMessage
    finished: bool


class Answer(_Part):
    """What the server tells a player."""

    game: GameMessage
    hero: Hero
    token: str
    view_url: str
    play_url: str


class Player(NamedTuple):
    """Who plays a hero. The server's own bots have only a name."""

    name: str
    user_id: str | None = None
    elo: int | None = None


def direction_of(command: str) -> int:
    """Return the action that the server reads in a command. Any unknown text means to stay."""
    return _ACTIONS.get(command.strip(_TRIMMED).lower(), STAY)


def decode(text: str | bytes, kind: type[T]) -> T:
    """Read a `GameMessage` or an `Answer`. `msgspec.json.encode` writes them as the original does."""
    return decoded(text, kind, f"a Vindinium {kind.__name__.removesuffix('Message').lower()}")


def from_state(state: State, game: int, game_id: str, players: Sequence[Player]) -> GameMessage:
    """Return the message for one game of a state, given the game's id and its four players."""
    status, board = state.games[game], board_of(state, game)
    heroes: list[Any] = []
    spawns = places(state, game, state.heroes["spawn"][game])
    fields = ("last_direction", "life", "gold", "mines", "crashed")
    columns = [state.heroes[name][game].tolist() for name in fields]
    for index, (direction, life, gold, mines, crashed) in enumerate(zip(*columns, strict=True)):
        hero = Hero(
            id=index + 1,
            **players[index]._asdict(),
            pos=Point(*board.heroes[index][::-1]),
            last_dir=None if direction == NO_DIRECTION else DIRECTIONS[direction],
            life=life,
            gold=gold,
            mine_count=mines,
            spawn_pos=Point(*spawns[index][::-1]),
            crashed=crashed,
        )
        heroes.append(hero)
    tiles = BoardMessage(len(board.tiles), boards.to_line(board))
    turn, limit, finished = int(status.turn), int(status.limit), bool(status.finished)
    return GameMessage(game_id, turn, limit, tuple(heroes), tiles, finished)


def config_of(message: GameMessage) -> GivenConfig:
    """Return the settings of the state that `to_state` makes from this message."""
    return GivenConfig(turns=message.max_turns, staged_size=message.board.size)


def to_state(message: GameMessage) -> State:
    """Return a state with the message's position as game 0. The tile under a hero is hidden, so it is air."""
    state, size = new_state(config_of(message), 1), message.board.size
    status = state.games[0]
    status.side, status.finished = size, message.finished
    status.turn = status.mines_changed = message.turn
    tiles_of(state, 0)[:] = boards.from_line(message.board.tiles, size)
    status.mines = (state.tiles >= MINE).sum()
    if [hero.id for hero in message.heroes] != list(range(1, HEROES + 1)):
        raise InputError("the heroes are not numbered from 1 to 4")
    for hero, given in zip(state.heroes[0], message.heroes, strict=True):
        if max(given.pos.x, given.pos.y, given.spawn_pos.x, given.spawn_pos.y) >= size:
            raise InputError(f"hero {given.id} or its spawn cell is off the board of size {size}")
        hero.cell = cell_at(int(status.stride), given.pos.y, given.pos.x)
        hero.spawn = cell_at(int(status.stride), given.spawn_pos.y, given.spawn_pos.x)
        hero.life, hero.gold, hero.crashed, hero.order = given.life, given.gold, given.crashed, STAY
        hero.mines = hero.mines_before = given.mine_count
        hero.last_direction = NO_DIRECTION if given.last_dir is None else direction_of(given.last_dir)
    return state
