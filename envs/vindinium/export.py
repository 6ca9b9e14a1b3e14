"""Writes a game as the original server's event stream, which its viewer reads."""

from collections.abc import Iterable, Sequence

import msgspec

from envs.vindinium import protocol
from envs.vindinium.config import Config
from envs.vindinium.referee import Referee
from envs.vindinium.state import State


def write(config: Config, seed: int, names: Sequence[str], states: Iterable[State]) -> bytes:
    """Return a game's event stream, given its first state and the state after each move or round."""
    players, events, referee = [protocol.Player(name) for name in names], [], None
    for state in states:
        referee = referee or Referee(config, State(*(array[:1].copy() for array in state)), training=False)
        while referee.turn < state.games[0].turn:
            referee.play(protocol.DIRECTIONS[state.heroes[0, referee.mover].last_direction])
            events.append(event(protocol.from_state(referee.state, 0, f"{seed:08x}", players)))
    return b"".join(events)


def event(game: protocol.GameMessage) -> bytes:
    """Return one server-sent event."""
    return b"data: " + msgspec.json.encode(game) + b"\n\n"
