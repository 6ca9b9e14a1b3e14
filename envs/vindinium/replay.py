"""The original's replays: a stream of server-sent events, each with the game after a move."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec
import numpy as np

from envs.core.errors import InputError, naming
from envs.core.ranks import ranks_of
from envs.core.recording import NO_ORDER, ReplayFormat, Turn, kept
from envs.core.settings.files import numbered_lines, read_text
from envs.vindinium import boards, protocol
from envs.vindinium.boards import HEROES, MINE
from envs.vindinium.config import Config
from envs.vindinium.referee import Referee
from envs.vindinium.state import State, tiles_of

SUFFIX = ".events"
MAX_BYTES = 64 * 2**20
"""An arena game on the largest board has about 3 MB."""


class Replay:
    """One stream, as an `envs.core.recording.Recording`. It begins after the first move."""

    def __init__(self, path: Path) -> None:
        self.path = path = Path(path)
        text = read_text(path, "replay", MAX_BYTES)
        with naming(self.path):
            self._events = _parse(text)
        last = self._events[-1][1]
        self.config = protocol.config_of(self._events[0][1])
        self.digest = hashlib.sha256(msgspec.json.encode([event for _, event in self._events])).digest()
        self.names = [hero.name for hero in last.heroes]
        self.scores = [hero.gold for hero in last.heroes]
        self.ranks = ranks_of(self.scores)

    def turns(self) -> Iterator[Turn]:
        """Play the game again, checking every event. A crashed hero's moves are no orders."""
        before = None
        for state, orders in self._replayed():
            if before is not None:
                yield Turn(before, orders, np.zeros(HEROES, np.bool_))
            before = kept(state)

    def states(self) -> Iterator[State]:
        return (state for state, _ in self._replayed())

    def _replayed(self) -> Iterator[tuple[State, np.ndarray]]:
        """Each event's state, and the order that led to it."""
        with naming(self.path):
            referee = self._start()
            yield referee.state, np.full((HEROES, 1), NO_ORDER)
            for line, event in self._events[1:]:
                hero, orders = event.heroes[referee.mover], np.full((HEROES, 1), NO_ORDER)
                if referee.finished:
                    raise InputError(f"line {line}: it goes on after the end of the game")
                if not hero.crashed:
                    orders[referee.mover] = protocol.direction_of(hero.last_dir or "")
                timed_out = hero.crashed and not referee.crashed[referee.mover]
                referee.state.games["training"] = event.turn == referee.turn  # the stream does not say
                referee.play(None if timed_out else hero.last_dir or "")
                _check(line, event, referee.state)
                yield referee.state, orders

    def _start(self) -> Referee:
        """On a text map a hero may hide a wall, tavern or mine, which shows when it has left."""
        line, first = self._events[0]
        with naming(f"line {line}"):
            referee = Referee.from_message(first)
            tiles, size = tiles_of(referee.state, 0), first.board.size
            for hero in first.heroes:
                at = 2 * (hero.pos.x * size + hero.pos.y)
                shown = (event.board.tiles[at : at + 2] for _, event in self._events)
                if hidden := next((tile for tile in shown if not tile.startswith("@")), ""):
                    tiles[hero.pos.x, hero.pos.y] = boards.from_line(hidden, 1)[0, 0]
        referee.state.games["mines"] = (tiles >= MINE).sum()
        return referee


FORMAT = ReplayFormat(SUFFIX, Replay)


def _parse(text: str) -> list[tuple[int, protocol.Game]]:
    """Each event with its line. The server sometimes sends one twice."""
    events: list[tuple[int, protocol.Game]] = []
    for number, line in numbered_lines(text):
        if line.startswith("data:"):
            with naming(f"line {number}"):
                event = protocol.decode(line.removeprefix("data:"), protocol.Game)
            if not events or event != events[-1][1]:
                events.append((number, event))
    if not events:
        raise InputError("not a Vindinium replay: no line begins with 'data:'")
    if not events[-1][1].finished:
        raise InputError(f"it stops after move {events[-1][1].turn}, before the end of the game")
    return events


def _check(line: int, event: protocol.Game, state: State) -> None:
    players = [protocol.Player(hero.name, hero.user_id, hero.elo) for hero in event.heroes]
    ours = protocol.from_state(state, 0, event.id, players)
    if ours == event:
        return
    parts = [("", event, ours)] + [
        (f"hero {b.id}'s ", a, b) for a, b in zip(event.heroes, ours.heroes, strict=True)
    ]
    for whose, recorded, played in parts:
        for field in msgspec.structs.fields(recorded):
            theirs, own = getattr(recorded, field.name), getattr(played, field.name)
            if theirs != own and field.name not in ("heroes", "board"):
                what = f"{whose}{field.encode_name}"
                raise InputError(f"line {line}: it records {what} as {theirs}, but the move leads to {own}")
    raise InputError(f"line {line}: its board is not the one that the move leads to")


def event(game: protocol.Game) -> bytes:
    return b"data: " + msgspec.json.encode(game) + b"\n\n"


def write(config: Config, seed: int, names: Sequence[str], states: Iterable[State]) -> bytes:
    """The stream of a game, given its opening and the state after each step, be that a move or a round."""
    players, events, referee = [protocol.Player(name) for name in names], [], None
    for state in states:
        referee = referee or Referee(config, State(*(array[:1].copy() for array in state)), training=False)
        while referee.turn < state.games[0].turn:
            referee.play(protocol.DIRECTIONS[state.heroes[0, referee.mover].last_direction])
            events.append(event(protocol.from_state(referee.state, 0, f"{seed:08x}", players)))
    return b"".join(events)
