"""Reads the contest's replay JSON, and checks it by playing the game again."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Iterator, Sized
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from envs.ants.config import MAX_TURNS, RADII, GivenConfig, Rules
from envs.ants.export import MOVES, REVISION
from envs.ants.fixed_map import ANT, ANT_ON_HILL, FOOD, HILL, LAND, MAX_HILLS, MAX_SIDE, WATER, FixedMap
from envs.ants.referee import RecordedDraws, Referee
from envs.ants.rules.orders import give_order
from envs.ants.state import ALIVE, STAY, State
from envs.core.errors import InputError, naming
from envs.core.kernel import Array, Compiled
from envs.core.ranks import ranks_of
from envs.core.recording import NO_ORDER, RefereedRecording, expect
from envs.core.settings import between, build
from envs.core.settings.decoding import decoded
from envs.core.settings.files import read_json

SUFFIX = ".replay"
MAX_BYTES = 64 * 2**20
"""The largest replay that is read. A game of the finals has under 2 MiB of JSON."""

_Coordinate = Annotated[int, between(0, MAX_SIDE - 1)]
_Turn = Annotated[int, between(0, MAX_TURNS + 1)]
_Owner = Annotated[int, between(0, 9)]


class _Thing(msgspec.Struct, array_like=True):
    y: _Coordinate
    x: _Coordinate


class _Ant(_Thing):
    born: _Turn
    end: _Turn
    owner: _Owner
    moves: Annotated[str, msgspec.Meta(pattern=rf"\A[{MOVES}]*\Z")]


class _Food(_Thing):
    appeared: _Turn


class _Hill(_Thing):
    owner: _Owner


class _Map(msgspec.Struct):
    data: Annotated[list[str], msgspec.Meta(max_length=MAX_SIDE)]


class _Data(msgspec.Struct):
    revision: int
    players: int
    turns: _Turn
    viewradius2: int
    attackradius2: int
    spawnradius2: int
    map: _Map
    ants: list[_Ant]
    food: list[_Food]
    hills: Annotated[list[_Hill], msgspec.Meta(max_length=MAX_HILLS)]
    scores: list[Annotated[list[int], msgspec.Meta(min_length=1)]]
    bonus: list[int] = []


class _File(msgspec.Struct):
    challenge: Literal["ants"]
    replaydata: _Data
    playernames: list[str] = []
    status: list[str] = []
    playerturns: list[int] = []
    score: list[int] = []
    game_length: _Turn | None = None


class AntsRecording(RefereedRecording):
    """The game in a replay file, as `read` returns it. A `Turn.sight` has every player's sight."""

    def __init__(self, path: Path, file: _File) -> None:
        self.path, self._file, data = path, file, file.replaydata
        if data.revision != REVISION:
            raise InputError(f"it has revision {data.revision}, and only {REVISION} can be read")
        given = asdict(build(Rules, {name: getattr(data, name) for name in RADII}))
        # The file lists the food as it landed, so none is dealt. It has no cut-off settings, so the cut-off
        # is put out of reach and the file's own length ends the game.
        given |= {"turns": data.turns, "food": False, "staged": True, "cutoff_turn": MAX_TURNS + 1}
        self.config = GivenConfig(**given, given=_starting_map(data))
        optional: list[Sized] = [data.bonus, file.playernames, file.status, file.playerturns, file.score]
        if len(data.scores) != data.players or set(map(len, optional)) - {0, data.players}:
            raise InputError(f"its results are not those of {data.players} players")
        self.digest = hashlib.sha256(msgspec.json.encode(data)).digest()
        self.names = file.playernames or [f"player {player}" for player in range(data.players)]
        bonus = data.bonus or [0] * data.players
        self.scores = file.score or [past[-1] + more for past, more in zip(data.scores, bonus, strict=True)]
        self.ranks = ranks_of(self.scores)
        played = (ant.born + len(ant.moves) for ant in data.ants)
        self.length = max(played, default=0) if file.game_length is None else file.game_length

    def _start(self) -> Referee:
        return Referee(self.config, faults=self._faults(0), draws=RecordedDraws())

    def _play_again(self, referee: Referee) -> Iterator[tuple[Array, Array]]:
        """Check the ants and the scores after every turn."""
        births, food = defaultdict(list), defaultdict(list)
        for ant in self._file.replaydata.ants:
            births[ant.born].append(ant)
        for item in self._file.replaydata.food:
            food[item.appeared].append((item.y, item.x))
        living = self._follow(referee.state, 0, {}, births[0])
        for turn in range(self.length):
            if referee.finished:
                raise InputError(f"it goes on after turn {turn}, where the rules end the game")
            orders = np.full(referee.state.ants.shape[1:], NO_ORDER)
            for unit, ant in living.items():
                move = ant.moves[turn - ant.born : turn - ant.born + 1]
                orders[unit] = MOVES.index(move) if move else STAY
            referee.begin_turn(self._faults(turn + 1))
            _give_orders(referee.state, orders)
            favoured = [(ant.y, ant.x) for ant in births[turn + 1]]
            referee.end_turn(RecordedDraws(hills=favoured, food=food[turn + 1]))
            living = self._follow(referee.state, turn + 1, living, births[turn + 1])
            yield orders, np.zeros(self.config.players, np.bool_)
        players = referee.state.players[0]
        expect("final scores", self.scores, (players["score"] + players["bonus"]).tolist())

    def _faults(self, turn: int) -> dict[int, str]:
        """Replays use more statuses than the engine does. All failures have the same penalty."""
        ends = enumerate(zip(self._file.status, self._file.playerturns))  # noqa: B905
        return {
            player: "timeout" if status == "timeout" else "crashed"
            for player, (status, last) in ends
            if last == turn and status not in ("survived", "eliminated")
        }

    def _follow(
        self, state: State, turn: int, living: dict[tuple[int, int], _Ant], born: list[_Ant]
    ) -> dict[tuple[int, int], _Ant]:
        """Match the file's ants to the state's slots, and compare the two."""
        ants = state.ants[0]
        living = {unit: ant for unit, ant in living.items() if ant.end > turn}
        for ant in born:
            cell = state.cells[0, ant.y, ant.x]
            if not cell.ants or cell.owner != ant.owner or (ant.owner, int(cell.slot)) in living:
                raise InputError(f"the rules give no new ant at ({ant.y}, {ant.x}) in turn {turn}")
            living[ant.owner, int(cell.slot)] = ant
        if set(living) != set(map(tuple, np.argwhere(ants["status"] == ALIVE).tolist())):
            raise InputError(f"its living ants after turn {turn} are not those that the rules give")
        if turn:
            recorded = [scores[min(turn, len(scores) - 1)] for scores in self._file.replaydata.scores]
            expect(f"scores after turn {turn}", recorded, state.players["score"][0].tolist())
        return living


def read(path: Path) -> AntsRecording:
    """Read a replay file, plain or gzipped. A damaged one raises an `InputError` that names the file."""
    path = Path(path)
    text = read_json(path, "replay", MAX_BYTES)
    with naming(path):
        return AntsRecording(path, decoded(text, _File, "an Ants replay"))


@Compiled
def _give_orders(state: State, orders: Array) -> None:
    for player in range(orders.shape[0]):
        for slot in range(orders.shape[1]):
            if orders[player, slot] != NO_ORDER:
                give_order(state, 0, player, slot, orders[player, slot])


def _starting_map(data: _Data) -> FixedMap:
    """The file holds the map of the last turn, so only its water is used."""
    rows = tuple(re.sub("[^%]", ".", row[: MAX_SIDE + 1]) for row in data.map.data)
    glyphs = FixedMap(rows, data.players).glyphs.copy()
    for thing in (*data.hills, *data.food, *data.ants):
        if thing.y >= glyphs.shape[0] or thing.x >= glyphs.shape[1] or glyphs[thing.y, thing.x] == WATER:
            raise InputError(f"it has something at ({thing.y}, {thing.x}), which is no land")
    for hill in data.hills:
        glyphs[hill.y, hill.x] = HILL + hill.owner
    for item in data.food:
        if item.appeared == 0:
            glyphs[item.y, item.x] = FOOD
    for ant in data.ants:
        if ant.born == 0:
            glyphs[ant.y, ant.x] = (ANT if glyphs[ant.y, ant.x] == LAND else ANT_ON_HILL) + ant.owner
    return FixedMap(tuple(row.tobytes().decode() for row in glyphs), data.players)
