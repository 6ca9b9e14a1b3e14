"""The contest's messages: one JSON object on each line, and an answer to every tick."""

from typing import Annotated, Any, Literal

import msgspec

from envs.agario.config import MAX_FRAGMENTS, MAX_TICKS, Config
from envs.agario.state import COAST, EJECT, MOVE, SPLIT
from envs.core.settings import between
from envs.core.wire import Fault, Limits

MAX_ANSWER_BYTES = 3000
MAX_OBJECTS = 20_000

PAUSE_SECONDS, _TICK_SECONDS = 20.0, 5.0
_GAME_SECONDS, _MEAN_TICK_SECONDS = 150.0, 0.02


def time_limits(config: Config) -> Limits:
    """Return the time that the contest gives a bot in a game of this length."""
    total = max(_GAME_SECONDS, _MEAN_TICK_SECONDS * config.ticks)
    return Limits(PAUSE_SECONDS + _TICK_SECONDS, _TICK_SECONDS, total, config.ticks)


def encode_line(message: Any) -> str:
    """Write a message as the original server does, with sorted keys."""
    return msgspec.json.encode(message, order="sorted").decode() + "\n"


def read_command(line: str) -> tuple[float, float, int]:
    """Return the target and the command of a bot's answer, as the contest's server reads it."""
    try:
        answer = msgspec.json.decode(line.encode()[:MAX_ANSWER_BYTES], type=dict[str, Any])
        x, y = (float(answer[key]) if type(answer.get(key)) in (int, float) else 0.0 for key in "XY")
    except (msgspec.MsgspecError, UnicodeError, RecursionError, OverflowError):
        answer = {}
    if not answer:  # on the server such a text spoils all later answers
        raise Fault(f"sent no JSON object with a key: {line[:60]!r}")
    if "error" in answer or not {"X", "Y"} <= answer.keys():
        return 0.0, 0.0, COAST
    return x, y, SPLIT if answer.get("Split") is True else EJECT if answer.get("Eject") is True else MOVE


_Size = Annotated[float, between(1, 1e6)]
_Speed = Annotated[float, between(-1e4, 1e4)]
_FragmentId = Annotated[str, msgspec.Meta(pattern=r"\A[1-4](\.[0-9]{1,9})?\Z")]
_ObjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{1,9}\Z")]


class Point(msgspec.Struct, gc=False):
    """The position that every object of a message has. Field names are the contest's."""

    X: float
    Y: float


class Own(Point):
    Id: _FragmentId
    M: _Size
    R: _Size
    SX: _Speed
    SY: _Speed
    TTF: Annotated[int, between(0, MAX_TICKS)] = 0


class Food(Point, tag_field="T", tag="F"):
    """Food has only a position."""


class Ejection(Point, tag_field="T", tag="E"):
    Id: _ObjectId
    pId: Literal[1, 2, 3, 4]


class Enemy(Point, tag_field="T", tag="P"):
    Id: _FragmentId
    M: _Size
    R: _Size


class Virus(Point, tag_field="T", tag="V"):
    Id: _ObjectId
    M: _Size


class TickMessage(msgspec.Struct):
    """What the server tells a bot in each tick: its own fragments, and all else that it sees."""

    Mine: Annotated[list[Own], msgspec.Meta(max_length=MAX_FRAGMENTS)]
    Objects: Annotated[list[Food | Ejection | Enemy | Virus], msgspec.Meta(max_length=MAX_OBJECTS)]
