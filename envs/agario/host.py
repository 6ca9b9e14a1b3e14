"""The server's end of the protocol, which lets a contest bot play in our engine."""

from typing import Any

import numpy as np

from envs.agario import orders
from envs.agario.config import CONTEST_NAMES, Config
from envs.agario.protocol import encode_line, read_command, time_limits
from envs.agario.state import COAST, State
from envs.core import wire
from envs.core.kernel import Array


class Host(wire.Host):
    """Speaks to the bot of one player in one game of a batch."""

    def __init__(self, config: Config, game: int, player: int, seed: int) -> None:
        self.limits = time_limits(config)
        self._game, self._player, self._knows_constants = game, player, False

    def prompt(self, state: State) -> str:
        """Return the tick's message. The constants need no answer, so they are sent with the first one."""
        if self._knows_constants:
            return self._tick_message(state)
        self._knows_constants, rules = True, state.rules[self._game]
        constants = _entry(**{key: rules[name].item() for key, name in CONTEST_NAMES.items()})
        return encode_line(constants) + self._tick_message(state)

    def actions(self, state: State, lines: list[str], slots: Array) -> Array:
        x, y, command = read_command(lines[0])
        if command == COAST:
            return np.array([wire.NO_ANSWER])
        controls = np.zeros((1, len(orders.CONTROLS)))
        orders.write_control(state, self._game, self._player, x, y, command, controls[0])
        return controls

    def farewell(self, state: State) -> str | None:
        is_playing = state.counts["own"][self._game, self._player] and not state.games["over"][self._game]
        return None if is_playing else ""

    def _tick_message(self, state: State) -> str:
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
        return encode_line({"Mine": mine, "Objects": objects})


def _entry(**fields: Any) -> dict[str, Any]:
    """Write whole numbers without a decimal point, as the original does: some bots read them as integers."""
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in fields.items()
    }


def _name(owner: int, number: int) -> str:
    return f"{owner + 1}.{number}" if number else f"{owner + 1}"
