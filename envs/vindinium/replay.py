"""Reads the original's replays: streams of server-sent events, each with the game after one move."""

import hashlib
from collections.abc import Iterator
from pathlib import Path

import msgspec
import numpy as np

from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.ranks import ranks_of
from envs.core.recording import NO_ORDER, RefereedRecording
from envs.core.settings.files import numbered_lines, read_text
from envs.vindinium import boards, protocol
from envs.vindinium.boards import HEROES, MINE
from envs.vindinium.referee import Referee
from envs.vindinium.state import State, tiles_of

SUFFIX = ".events"
MAX_BYTES = 64 * 2**20
"""The largest replay that is read. An arena game on the largest board has about 3 MB."""


class VindiniumRecording(RefereedRecording):
    """The game in an event stream, as `read` returns it. It begins after the first move."""

    def __init__(self, path: Path, events: list[tuple[int, protocol.GameMessage]]) -> None:
        self.path, self._events, games = path, events, [game for _, game in events]
        self.digest = hashlib.sha256(msgspec.json.encode(games)).digest()
        self.config = protocol.config_of(games[0])
        self.names = [hero.name for hero in games[-1].heroes]
        self.scores = [hero.gold for hero in games[-1].heroes]
        self.ranks = ranks_of(self.scores)

    def _start(self) -> Referee:
        """Load the first event. With a map file a hero may hide a tile, which a later event shows."""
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

    def _play_again(self, referee: Referee) -> Iterator[tuple[Array, Array]]:
        """Check every event. A crashed hero's moves are no orders."""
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
            yield orders, np.zeros(HEROES, np.bool_)


def read(path: Path) -> VindiniumRecording:
    """Read an event stream, plain or gzipped. Raises `InputError` if it is damaged or incomplete."""
    text = read_text(path := Path(path), "replay", MAX_BYTES)
    with naming(path):
        return VindiniumRecording(path, _parse(text))


def _parse(text: str) -> list[tuple[int, protocol.GameMessage]]:
    """Return each event with its line number. The server sometimes sends one twice, which counts once."""
    events: list[tuple[int, protocol.GameMessage]] = []
    for number, line in numbered_lines(text):
        if line.startswith("data:"):
            with naming(f"line {number}"):
                event = protocol.decode(line.removeprefix("data:"), protocol.GameMessage)
            if not events or event != events[-1][1]:
                events.append((number, event))
    if not events:
        raise InputError("not a Vindinium replay: no line begins with 'data:'")
    if not events[-1][1].finished:
        raise InputError(f"it stops after move {events[-1][1].turn}, before the end of the game")
    return events


def _check(line: int, event: protocol.GameMessage, state: State) -> None:
    """Raise `InputError` with the first difference between an event and our own state."""
    players = [protocol.Player(hero.name, hero.user_id, hero.elo) for hero in event.heroes]
    ours = protocol.from_state(state, 0, event.id, players)
    if ours == event:
        return
    parts: list[tuple[str, msgspec.Struct, msgspec.Struct]] = [("", event, ours)]
    parts += [(f"hero {b.id}'s ", a, b) for a, b in zip(event.heroes, ours.heroes, strict=True)]
    for whose, recorded, played in parts:
        for field in msgspec.structs.fields(recorded):
            theirs, own = getattr(recorded, field.name), getattr(played, field.name)
            if theirs != own and field.name not in ("heroes", "board"):
                what = f"{whose}{field.encode_name}"
                raise InputError(f"line {line}: it records {what} as {theirs}, but the move leads to {own}")
    raise InputError(f"line {line}: its board is not the one that the move leads to")
