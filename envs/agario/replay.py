"""Reads the original server's game logs, `visio_*.log`, plain or gzipped.

A log rounds its numbers, so playing its commands again would drift away from it. Each position is rebuilt
from the records instead, and what they leave out is worked out by the rules.
"""

import hashlib
import math
import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from operator import attrgetter
from pathlib import Path
from typing import Any

import numpy as np

from envs.agario.config import (
    CONTEST_NAMES,
    CONTEST_RANGES,
    EJECT_ABOVE,
    EJECTION_MASS,
    EJECTION_RADIUS,
    MAX_FRAGMENTS,
    MAX_PLAYERS,
    SPLIT_SPEED,
    THROW_SPEED,
    VIRUS_MASS,
    Config,
)
from envs.agario.orders import nearest_action
from envs.agario.position import COLUMNS, MAX_OBJECTS, Position
from envs.agario.rules.bodies import covers, top_speed
from envs.agario.state import EJECT, MOVE, SPLIT, State
from envs.core.errors import InputError, naming
from envs.core.kernel.arrays import read_only
from envs.core.ranks import ranks_of
from envs.core.recording import NO_ORDER, Recording, Turn
from envs.core.settings import build
from envs.core.settings.files import numbered_lines, read_text

MAX_BYTES = 256 * 2**20
"""The largest log that is read. A final's 25,000 ticks come to about a fifth of this."""

_HEAD = 10_000  # characters that hold the options, and after them the start
_TAG = re.compile(r"(\+[PEV]|[AK][PEVF]|[TCP])([\d.]+)")
_FIELDS = {"X": "x", "Y": "y", "R": "radius", "M": "mass", "A": "angle", "S": "speed"}
_ROUNDING = 1 + 1e-9
# One record may search all fragments or viruses. Within a tick, pieces are added before the eaten go.
_MOST = {"P": 4 * MAX_PLAYERS * MAX_FRAGMENTS, "V": 1000, "E": MAX_OBJECTS, "F": MAX_OBJECTS}


@dataclass(slots=True, eq=False)
class _Body:
    id: int = 0
    owner: int = 0
    number: int = 0
    x: float = 0.0
    y: float = 0.0
    mass: float = VIRUS_MASS
    radius: float = 0.0
    speed: float = 0.0
    angle: float = 0.0
    feed_angle: float = 0.0
    flying: bool = False
    timer: int = 0


class _World:
    """The objects that a log has described so far, by the log's letters: P, E, V and F."""

    def __init__(self, config: Config) -> None:
        self.config: Any = config
        self.tick, self.next_id, self.scores = 0, 1 + MAX_PLAYERS, [0] * MAX_PLAYERS
        self.bodies: dict[str, dict[str, _Body]] = {kind: {} for kind in "PEVF"}
        self.commands: dict[int, tuple[float, float, int]] = {}
        """Each player's target and command for the next tick."""
        self._newborn: list[_Body] = []
        self._throwers: dict[int, list[_Body]] = defaultdict(list)
        self._pieces: list[_Body] = []
        """The fragments of the latest split or burst, with the parent last."""

    def position(self) -> Position:
        for fragment in self.bodies["P"].values():
            if not fragment.flying:
                fragment.speed = min(fragment.speed, top_speed(self.config, fragment.mass))
        fragments, ejections, viruses, food = (
            list(map(attrgetter(*columns), bodies.values()))
            for columns, bodies in zip(COLUMNS.values(), self.bodies.values(), strict=True)
        )
        return Position(fragments, ejections, viruses, food, tuple(self.scores), self.tick, self.next_id)

    def begin_tick(self) -> None:
        self.tick += 1
        self.commands = {}
        self._throwers.clear()
        for fragment in self.bodies["P"].values():
            fragment.timer = max(fragment.timer - 1, 0)

    def apply(self, tag: str, name: str, fields: dict[str, str]) -> None:
        if tag == "C":
            command = SPLIT if "S" in fields else EJECT if "E" in fields else MOVE
            x, y = _number(fields["X"]), _number(fields["Y"])
            self.commands[self.bodies["P"][name].owner - 1] = x, y, command
        elif tag == "P":
            self.scores[_player(name)] = _whole(fields["C"])
        elif tag[0] == "K":
            self._remove(tag[1], self.bodies[tag[1]].pop(name))
        elif tag[0] == "+" or name in self.bodies[tag[1]]:  # every 50th tick adds everything again
            self._change(tag[1], name, fields)
        else:
            self._add(tag[1], name, fields)

    def _add(self, kind: str, name: str, fields: dict[str, str]) -> None:
        if len(self.bodies[kind]) == _MOST[kind]:
            raise ValueError
        body = self.bodies[kind][name] = _Body(x=_number(fields["X"]), y=_number(fields["Y"]))
        if kind == "P":
            body.owner, body.number = _fragment_name(name)
            body.mass, body.radius = _number(fields["M"]), _number(fields["R"])
            _check_mass(body)
            self._newborn += [body] if self.tick else []
            return
        body.id = _whole(name)
        self.next_id = max(self.next_id, body.id + 1)
        if kind == "E":
            body.owner = _player(fields["P"]) + 1
            self._throw(body)
        elif kind == "V":
            for parent in self.bodies["V"].values():
                if (parent.x, parent.y) == (body.x, body.y) and parent.mass > self.config.virus_split_mass:
                    parent.mass, body.speed, body.angle = VIRUS_MASS, THROW_SPEED, parent.feed_angle
                    break

    def _throw(self, ejection: _Body) -> None:
        """The log tells neither which fragment ejected, nor its loss of mass."""
        throwers = self._throwers[ejection.owner]
        for fragment in self.bodies["P"].values():
            if fragment.owner == ejection.owner and fragment.mass > EJECT_ABOVE and fragment not in throwers:
                throwers.append(fragment)
                fragment.mass -= EJECTION_MASS
                fragment.radius = 2 * math.sqrt(fragment.mass)
                ejection.speed, ejection.angle = THROW_SPEED, fragment.angle
                break

    def _change(self, kind: str, name: str, fields: dict[str, str]) -> None:
        body = self.bodies[kind][name]
        for letter in fields.keys() & _FIELDS.keys():
            setattr(body, _FIELDS[letter], _number(fields[letter]))
        _check_mass(body)
        if kind == "P" and "S" in fields and body.flying:
            body.flying = body.speed > top_speed(self.config, body.mass) * _ROUNDING
        if kind == "P" and "I" in fields:
            body.number = _fragment_name(fields["I"])[1]
            self.bodies["P"] = {
                fields["I"] if key == name else key: each for key, each in self.bodies["P"].items()
            }
        if kind == "P" and "I" in fields and self._newborn:
            for piece in self._newborn:
                piece.speed, piece.angle, piece.flying = SPLIT_SPEED, body.angle, True
                piece.timer = body.timer = self.config.fusion_ticks
            self._pieces, self._newborn = [*self._newborn, body], []

    def _remove(self, kind: str, body: _Body) -> None:
        radius = self.config.virus_radius
        if kind == "E" and self.bodies["V"]:
            virus = min(self.bodies["V"].values(), key=lambda each: _distance(each, body))
            if covers(radius, EJECTION_RADIUS, _distance(virus, body)):
                virus.mass, virus.feed_angle = virus.mass + EJECTION_MASS, body.angle
        elif kind == "V" and len(self._pieces) > 1:  # so the last pieces were those of a burst
            away = math.atan2(self._pieces[-1].y - body.y, self._pieces[-1].x - body.x)
            for index, piece in enumerate(self._pieces):
                piece.angle = away - math.pi / 2 + index * math.pi / (len(self._pieces) - 1)
                piece.speed, piece.flying = THROW_SPEED, True


class AgarioRecording(Recording):
    """The game in a log, as `read` returns it. Its `config.ticks` is the number of ticks played."""

    def __init__(self, path: Path, text: str) -> None:
        self.path, self._text, self.config = path, text, _config(text[:_HEAD])
        if not re.search(rf"^T{self.config.ticks}\s*$", text, re.MULTILINE):
            raise InputError(f"truncated: it has no tick {self.config.ticks}, which it names as its last")
        named = dict(re.findall(r"^OI([1-4]) S(.*?)\s*$", text[:_HEAD], re.MULTILINE))
        scored = dict(re.findall(r"^P([1-4]) C(\d{1,9})\s*$", text, re.MULTILINE))
        self.digest = hashlib.sha256(text.encode()).digest()
        self.names = [named.get(player) or f"player {player}" for player in "1234"]
        self.scores = [int(scored.get(player, 0)) for player in "1234"]
        self.ranks = ranks_of(self.scores)

    def states(self) -> Iterator[State]:
        """Yield the state after each tick, from tick 0. Each may overwrite the one before."""
        state = None
        with naming(self.path):
            for world in self._worlds():
                yield (state := world.position().state(self.config, state))

    def turns(self) -> Iterator[Turn]:
        """Yield each tick's position and orders. An order is the numbered action nearest to the command."""
        with naming(self.path):
            for world in self._worlds():
                if world.tick < self.config.ticks:
                    state, orders = world.position().state(self.config), np.full((MAX_PLAYERS, 1), NO_ORDER)
                    for player, command in world.commands.items():
                        orders[player] = nearest_action(state, 0, player, *command)
                    yield Turn(read_only(state), orders, np.zeros(MAX_PLAYERS, np.bool_))

    def _worlds(self) -> Iterator[_World]:
        """Yield the world at the end of each tick from 0, with the commands for the next tick."""
        world = _World(self.config)
        for number, line in numbered_lines(self._text):
            if not (words := line.split()) or words[0][0] in "#O":
                continue
            try:
                if (match := _TAG.fullmatch(words[0])) is None:
                    raise ValueError
                if match[1] != "T":
                    world.apply(match[1], match[2], {word[0]: word[1:] for word in words[1:]})
                    continue
                if int(match[2]) != world.tick + 1:
                    raise ValueError
            except (KeyError, ValueError):
                raise InputError(f"line {number} is damaged or out of place: {line.strip()[:60]!r}") from None
            yield world
            world.begin_tick()
        yield world


def read(path: Path) -> AgarioRecording:
    """Read a game log, plain or gzipped. Raises `InputError` if it is no complete log."""
    text = read_text(path := Path(path), "game log", MAX_BYTES)
    with naming(path):
        return AgarioRecording(path, text)


def _config(head: str) -> Config:
    constants, ticks, size = (
        re.search(pattern, head, re.MULTILINE)
        for pattern in (r"^# Dynamic params (.*)", r"^OD .*\bG(\d+)", r"^OW W(\d+) H(\d+)")
    )
    if not (constants and ticks and size):
        raise InputError("not an Agario game log: it does not begin with the game's constants")
    given = dict(re.findall(r"(\w+)=(\S+)", constants[1]))
    needed = {key: name for key, name in CONTEST_NAMES.items() if name in CONTEST_RANGES}
    if missing := [key for key in needed if key not in given]:
        raise InputError(f"its constants lack {missing[0]}")
    settings = {name: given[key] for key, name in needed.items()}
    return build(Config, settings | {"width": size[1], "height": size[2], "ticks": ticks[1], "repeat": 1})


def _number(text: str) -> float:
    if not abs(number := float(text)) < 1e9:
        raise ValueError
    return number


def _check_mass(body: _Body) -> None:
    if body.mass <= 0:
        raise ValueError


def _whole(text: str) -> int:
    return int(_number(text))


def _player(text: str) -> int:
    """The player that the log names, counted from 0."""
    return ["1", "2", "3", "4"].index(text)


def _fragment_name(name: str) -> tuple[int, int]:
    owner, _, number = name.partition(".")
    return _player(owner) + 1, _whole(number or "0")


def _distance(one: _Body, other: _Body) -> float:
    return math.hypot(one.x - other.x, one.y - other.y)
