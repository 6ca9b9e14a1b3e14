"""Both ends of the contest's protocol: one JSON object on each line, and an answer in every tick."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Annotated, Any, Literal

import msgspec
import numpy as np

from envs.agario import orders
from envs.agario.config import CONTEST_NAMES, MAX_FRAGMENTS, MAX_PLAYERS, MAX_TICKS, Config
from envs.agario.state import COAST, EJECT, MOVE, ROOM, SPLIT, START_MASS, START_RADIUS, State, new_state
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings import between, build
from envs.core.settings.decoding import decoded
from envs.core.wire import NO_ANSWER, Fault, Limits, Wire

MAX_ANSWER_BYTES = 3000
MAX_OBJECTS = 20_000

_PAUSE_SECONDS, _TICK_SECONDS = 20.0, 5.0
_GAME_SECONDS, _MEAN_TICK_SECONDS = 150.0, 0.02


def _limits(config: Config) -> Limits:
    total = max(_GAME_SECONDS, _MEAN_TICK_SECONDS * config.ticks)
    return Limits(_PAUSE_SECONDS + _TICK_SECONDS, _TICK_SECONDS, total, config.ticks)


def _line(message: Any) -> str:
    return msgspec.json.encode(message, order="sorted").decode() + "\n"


def _entry(**fields: Any) -> dict[str, Any]:
    """Whole numbers have no decimal point, and some bots read them as integers."""
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in fields.items()
    }


def _name(owner: int, number: int) -> str:
    return f"{owner + 1}.{number}" if number else f"{owner + 1}"


def read_command(line: str) -> tuple[float, float, int]:
    """The target and the command of an answer, as the contest's server reads it."""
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


class Host:
    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self.limits = _limits(config)
        self._game, self._player, self._knows_constants = game, player, False

    def openings(self, state: State) -> list[str]:
        return []

    def prompt(self, state: State) -> str:
        """The constants get no answer, so they come with the first tick."""
        if self._knows_constants:
            return self._view(state)
        self._knows_constants, rules = True, state.rules[self._game]
        constants = _entry(**{key: rules[name].item() for key, name in CONTEST_NAMES.items()})
        return _line(constants) + self._view(state)

    def ends_answer(self, line: str) -> bool:
        return True

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        x, y, command = read_command(lines[0])
        if command == COAST:
            return np.array([NO_ANSWER])
        controls = np.zeros((1, len(orders.CONTROLS)))
        orders.write_control(state, self._game, self._player, x, y, command, controls[0])
        return controls

    def farewell(self, state: State) -> str | None:
        is_playing = state.counts["own"][self._game, self._player] and not state.games["over"][self._game]
        return None if is_playing else ""

    def _view(self, state: State) -> str:
        seat, counts = (self._game, self._player), state.counts[self._game, self._player]
        mine = [
            _entry(Id=_name(self._player, number), X=x, Y=y, M=mass, R=radius, SX=vx, SY=vy)
            | ({"TTF": timer} if timer else {})
            for x, y, mass, radius, vx, vy, number, timer in state.own[seat][: counts.own].tolist()
        ]
        objects = [_entry(T="F", X=x, Y=y) for x, y in state.seen_food[seat][: counts.food].tolist()]
        objects += [
            _entry(T="E", Id=str(number), X=x, Y=y, pId=owner + 1)
            for x, y, number, owner in state.seen_ejections[seat][: counts.ejections].tolist()
        ]
        objects += [
            _entry(T="P", Id=_name(owner, number), X=x, Y=y, M=mass, R=radius)
            for x, y, mass, radius, owner, number in state.enemies[seat][: counts.enemies].tolist()
        ]
        objects += [
            _entry(T="V", Id=str(number), X=x, Y=y, M=mass)
            for x, y, mass, number in state.seen_viruses[self._game, : counts.viruses].tolist()
        ]
        return _line({"Mine": mine, "Objects": objects})


_Size = Annotated[float, between(1, 1e6)]
_Speed = Annotated[float, between(-1e4, 1e4)]
_FragmentId = Annotated[str, msgspec.Meta(pattern=r"\A[1-4](\.[0-9]{1,9})?\Z")]
_ObjectId = Annotated[str, msgspec.Meta(pattern=r"\A[0-9]{1,9}\Z")]


class _Placed(msgspec.Struct, gc=False):
    X: float
    Y: float


class _Own(_Placed):
    Id: _FragmentId
    M: _Size
    R: _Size
    SX: _Speed
    SY: _Speed
    TTF: Annotated[int, between(0, MAX_TICKS)] = 0


class _Food(_Placed, tag_field="T", tag="F"):
    pass


class _Ejection(_Placed, tag_field="T", tag="E"):
    Id: _ObjectId
    pId: Literal[1, 2, 3, 4]


class _Enemy(_Placed, tag_field="T", tag="P"):
    Id: _FragmentId
    M: _Size
    R: _Size


class _Virus(_Placed, tag_field="T", tag="V"):
    Id: _ObjectId
    M: _Size


class View(msgspec.Struct):
    Mine: Annotated[list[_Own], msgspec.Meta(max_length=MAX_FRAGMENTS)]
    Objects: Annotated[list[_Food | _Ejection | _Enemy | _Virus], msgspec.Meta(max_length=MAX_OBJECTS)]


class Client:
    """The agent decides in every `repeat`-th tick, and its target holds in between, as in our engine.

    Only the first view names the bot's player, so owners are counted round from the bot's own.
    """

    player = seed = 0

    def __init__(self, config: Config, lines: Iterator[str]) -> None:
        told = decoded(next(lines), dict[str, Any], "the engine's constants")
        if missing := CONTEST_NAMES.keys() - told.keys():
            raise InputError(f"the engine's constants lack {min(missing)}")
        settings = {name: told[key] for key, name in CONTEST_NAMES.items()}
        with naming("the engine's game does not fit the scenario"):
            fixed = {"players": MAX_PLAYERS, "turns": None, "size": None}
            self.config = build(Config, asdict(config) | settings | fixed)
        self.limits = _limits(self.config)._replace(setup=_PAUSE_SECONDS)
        self._state = new_state(self.config, 1, 1)
        self._tick, self._held = -1, ""

    def hello(self, name: str) -> str:
        return ""

    def read(self, lines: Iterator[str]) -> View:
        return decoded(next(lines), View, "a view from the engine")

    def idle(self, message: View) -> str:
        first = message.Mine[0] if message.Mine else _Placed(0, 0)
        return self._held or _line({"X": first.X, "Y": first.Y})

    def rehearsal(self) -> View:
        return View([_Own(START_RADIUS, START_RADIUS, "1", START_MASS, START_RADIUS, 0, 0)], [])

    def show(self, message: View, heard: bool) -> State | None:
        self._tick += 1
        if not message.Mine or self._tick % self.config.repeat:
            return None
        me = int(message.Mine[0].Id[0])
        own = [
            (*self._place(it), it.M, it.R, it.SX, it.SY, int(it.Id[2:] or 0), it.TTF) for it in message.Mine
        ]
        food, ejections, enemies, viruses = [], [], [], []
        for it in message.Objects:
            if isinstance(it, _Food):
                food.append(self._place(it))
            elif isinstance(it, _Ejection):  # a new one can be just outside the world
                ejections.append((*self._place(it, 1.0), int(it.Id), (it.pId - me) % MAX_PLAYERS))
            elif isinstance(it, _Enemy):
                owner = (int(it.Id[0]) - me) % MAX_PLAYERS
                enemies.append((*self._place(it), it.M, it.R, owner, int(it.Id[2:] or 0)))
            else:
                viruses.append((*self._place(it), it.M, int(it.Id)))
        owners = Counter(owner for *_, owner, _ in enemies)
        if owners[0] or max(owners.values(), default=0) > MAX_FRAGMENTS:
            raise InputError(f"an enemy has the bot's id, or over {MAX_FRAGMENTS} fragments")
        if (most := max(len(ejections), len(viruses))) > self._state.seen_viruses.shape[1]:
            self._state = new_state(self.config, 1, most // ROOM + 1)
        state, counts = self._state, self._state.counts[0, 0]
        for name, rows, table in (
            ("own", own, state.own[0, 0]),
            ("food", food, state.seen_food[0, 0]),
            ("ejections", ejections, state.seen_ejections[0, 0]),
            ("enemies", enemies, state.enemies[0, 0]),
            ("viruses", viruses, state.seen_viruses[0]),
        ):
            if len(rows) > len(table):
                raise InputError(f"the engine shows {len(rows)} {name}, and the rules allow {len(table)}")
            table[: len(rows)], counts[name] = np.array(rows, table.dtype), len(rows)
        state.counts["tick"] = state.games["tick"] = min(self._tick, self.config.ticks)
        return state

    def answer(self, slots: Array, actions: Array) -> str:
        decode: Any = orders.command_of_control if actions.ndim == 2 else orders.command_of_action
        x, y, command = decode(self._state, 0, 0, actions[0])
        target = {"Debug": "coasting"} if command == COAST else {"X": float(x), "Y": float(y)}
        self._held = _line(target)
        return _line(target | {SPLIT: {"Split": True}, EJECT: {"Eject": True}}.get(command, {}))

    def _place(self, it: _Placed, margin: float = 0.0) -> tuple[float, float]:
        width, height = self.config.width, self.config.height
        return min(max(it.X, -margin), width + margin), min(max(it.Y, -margin), height + margin)


WIRE = Wire(Host, Client, needs={"repeat": 1})
