"""The bot's end of the protocol, which lets an agent play on the contest's server."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from envs.agario import orders, protocol
from envs.agario.config import CONTEST_NAMES, MAX_FRAGMENTS, MAX_PLAYERS, START_MASS, START_RADIUS, Config
from envs.agario.protocol import PAUSE_SECONDS, TickMessage, encode_line, time_limits
from envs.agario.state import COAST, EJECT, OBJECTS_PER_SLOT, SPLIT, State, new_state
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.settings import build
from envs.core.settings.decoding import decoded


class Client:
    """An `envs.core.wire.Client`. The agent decides in every `repeat`-th tick, as in our engine.

    Its target holds in between. The bot learns its player's number only from the first tick's message, so it
    always sits in seat 0, and the other owners are counted on from its own number.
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
        self.limits = time_limits(self.config)._replace(setup=PAUSE_SECONDS)
        self._state = new_state(self.config, 1, 1)
        self._tick, self._held = -1, ""

    def hello(self, name: str) -> str:
        return ""

    def read(self, lines: Iterator[str]) -> TickMessage:
        return decoded(next(lines), TickMessage, "a view from the engine")

    def idle(self, message: TickMessage) -> str:
        first = message.Mine[0] if message.Mine else protocol.Point(0, 0)
        return self._held or encode_line({"X": first.X, "Y": first.Y})

    def rehearsal(self) -> TickMessage:
        fragment = protocol.Own(START_RADIUS, START_RADIUS, "1", START_MASS, START_RADIUS, 0, 0)
        return TickMessage([fragment], [])

    def show(self, message: TickMessage, heard: bool) -> State | None:
        self._tick += 1
        if not message.Mine or self._tick % self.config.repeat:
            return None
        me = int(message.Mine[0].Id[0])
        own, food, ejections, enemies, viruses = [], [], [], [], []
        for mine in message.Mine:
            number = int(mine.Id[2:] or 0)
            own.append((*self._position(mine), mine.M, mine.R, mine.SX, mine.SY, number, mine.TTF))
        for it in message.Objects:
            if isinstance(it, protocol.Food):
                food.append(self._position(it))
            elif isinstance(it, protocol.Ejection):  # a new one can be just outside the world
                ejections.append((*self._position(it, 1.0), int(it.Id), (it.pId - me) % MAX_PLAYERS))
            elif isinstance(it, protocol.Enemy):
                owner = (int(it.Id[0]) - me) % MAX_PLAYERS
                enemies.append((*self._position(it), it.M, it.R, owner, int(it.Id[2:] or 0)))
            else:
                viruses.append((*self._position(it), it.M, int(it.Id)))
        owners = Counter(owner for *_, owner, _ in enemies)
        if owners[0] or max(owners.values(), default=0) > MAX_FRAGMENTS:
            raise InputError(f"an enemy has the bot's id, or over {MAX_FRAGMENTS} fragments")
        if (most := max(len(ejections), len(viruses))) > self._state.seen_viruses.shape[1]:
            self._state = new_state(self.config, 1, most // OBJECTS_PER_SLOT + 1)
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
        self._held = encode_line(target)
        return encode_line(target | {SPLIT: {"Split": True}, EJECT: {"Eject": True}}.get(command, {}))

    def _position(self, it: protocol.Point, margin: float = 0.0) -> tuple[float, float]:
        width, height = self.config.width, self.config.height
        return min(max(it.X, -margin), width + margin), min(max(it.Y, -margin), height + margin)
