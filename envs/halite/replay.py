"""Read the official engine's `.hlt` replays, and play them again with our rules."""

import hashlib
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.recording import RefereedRecording, expect
from envs.core.settings import between, build, files
from envs.core.settings.decoding import decoded
from envs.halite.config import MAX_SIDE, MAX_TURNS, Amount, Config
from envs.halite.protocol import DIRECTIONS, Commands, settings_from_constants
from envs.halite.referee import Referee
from envs.halite.state import CONSTRUCT

VERSION = 3
MAX_BYTES = 128 * 2**20
"""The size limit of a replay's JSON. The largest games of the contest are about a tenth of this."""

_Id = Annotated[int, between(0, 2**31 - 1)]


class _Part(msgspec.Struct, gc=False):
    """A part of the replay's JSON. Each subclass lists only the keys that are read."""


class _Move(_Part, tag="m"):
    id: _Id
    direction: Literal["n", "s", "e", "w", "o"]


class _Construct(_Part, tag="c"):
    id: _Id


class _Spawn(_Part, tag="g"):
    """The command to spawn has no arguments."""


class _Event(_Part):
    type: str
    owner_id: int = -1
    id: int = -1


class _Frame(_Part):
    moves: dict[int, list[_Move | _Construct | _Spawn]]
    events: list[_Event]
    energy: dict[int, int]


class _Cell(_Part):
    energy: Amount


class _Map(_Part):
    width: int
    height: int
    grid: Annotated[list[list[_Cell]], msgspec.Meta(max_length=MAX_SIDE)]


class _Location(_Part):
    x: int
    y: int


class _Player(_Part):
    player_id: int
    name: str
    energy: Amount
    factory_location: _Location


class _Result(_Part):
    player_id: int
    rank: int
    final_production: int


class _Statistics(_Part):
    player_statistics: list[_Result]


class _File(_Part):
    GAME_CONSTANTS: dict[str, bool | int | float | str | None]
    map_generator_seed: int
    production_map: _Map
    players: list[_Player]
    full_frames: Annotated[list[_Frame], msgspec.Meta(min_length=3, max_length=MAX_TURNS + 2)]
    game_statistics: _Statistics


class _Version(_Part):
    REPLAY_FILE_VERSION: int


class HaliteRecording(RefereedRecording):
    """The game in an `.hlt` file, as `read` returns it."""

    def __init__(self, path: Path, file: _File) -> None:
        self.path, self._file = path, file
        self._players = sorted(file.players, key=lambda player: player.player_id)
        results = sorted(file.game_statistics.player_statistics, key=lambda result: result.player_id)
        for listed in (self._players, results):
            if [entry.player_id for entry in listed] != list(range(len(self._players))):
                raise InputError("its players and their results are not numbered alike from 0")
        board = file.production_map
        size = {"width": board.width, "height": board.height, "players": len(self._players)}
        self.config = build(Config, settings_from_constants(file.GAME_CONSTANTS) | size)
        if [len(row) for row in board.grid] != [board.width] * board.height:
            raise InputError(f"its map does not have {board.height} rows of {board.width} cells")
        self.digest = hashlib.sha256(msgspec.json.encode(file)).digest()
        self.names = [player.name for player in self._players]
        self.scores = [result.final_production for result in results]
        self.ranks = [result.rank for result in results]

    def _start(self) -> Referee:
        referee = Referee(self.config, self._file.map_generator_seed)
        referee.stage(
            np.array([[cell.energy for cell in row] for row in self._file.production_map.grid]),
            [(player.factory_location.x, player.factory_location.y) for player in self._players],
            [player.energy for player in self._players],
        )
        return referee

    def _play_again(self, referee: Referee) -> Iterator[tuple[Array, Array]]:
        """Check the banks after each turn, and the scores and ranks at the end."""
        owners = range(self.config.players)
        for number, frame in enumerate(self._file.full_frames[1:-1], 1):
            if referee.finished:
                raise InputError(f"it goes on after turn {number - 1}, where the rules end the game")
            orders, spawns = referee.take([_commands(frame.moves.get(owner)) for owner in owners])
            launched = sorted((event.id, event.owner_id) for event in frame.events if event.type == "spawn")
            referee.advance([owner for _, owner in launched])
            banks = [frame.energy.get(owner) for owner in owners]
            expect(f"banks after turn {number}", banks, referee.state.players["bank"][0].tolist())
            yield orders, spawns
        if not referee.finished:
            raise InputError(f"it stops after turn {number}, before the end of the game")
        scores, ranks = zip(*referee.standings(), strict=True)
        expect("scores", self.scores, list(scores))
        expect("ranks", self.ranks, list(ranks))


def read(path: Path) -> HaliteRecording:
    """Read an `.hlt` file, which may be compressed.

    Raises:
        InputError: If the file is not a complete Halite III replay. The message names the file.
    """
    path = Path(path)
    text = read_json(path)
    with naming(path):
        return HaliteRecording(path, _parse(text))


def read_json(path: Path) -> bytes:
    """Return the JSON of a replay file, decompressed if need be."""
    return files.read_json(path, "replay", MAX_BYTES)


def _parse(text: bytes) -> _File:
    if not re.match(rb"\s*\{", text):
        cause = "it holds no JSON object, plain or compressed" if text else "it is empty"
        raise InputError(f"not a Halite III replay: {cause}")
    if (version := decoded(text, _Version, "a Halite III replay").REPLAY_FILE_VERSION) != VERSION:
        raise InputError(f"its replay version is {version}, and Halite III's is {VERSION}")
    return decoded(text, _File, "a Halite III replay")


def _commands(moves: list[_Move | _Construct | _Spawn] | None) -> Commands | None:
    """Return `None` for a fault. The engine records no commands for a player from its fault on."""
    if moves is None:
        return None
    spawn, orders = False, {}
    for move in moves:
        if isinstance(move, _Spawn):
            spawn = True
        else:
            orders[move.id] = DIRECTIONS.index(move.direction) if isinstance(move, _Move) else CONSTRUCT
    has_repeats = spawn + len(orders) < len(moves)
    return None if has_repeats else Commands(spawn, orders)
