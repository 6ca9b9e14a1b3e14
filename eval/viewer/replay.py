"""Our replay format, `.cgr`, and the recorder that makes and checks replays."""

import hashlib
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import msgspec
import numpy as np
import zstandard

import envs
from agents.store.atomic import write_atomically
from envs.core.batch import Batch, keyframes
from envs.core.batch.episodes import STEER
from envs.core.errors import InputError, check_format, naming
from envs.core.game import State
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.seeds import LAST_SEED
from envs.core.settings import between, files
from envs.core.settings.decoding import decoded
from eval.games.stored_scenario import stored_files, stored_settings
from eval.viewer.players import Occupant, PlayerSpec, reload_players

FORMAT = 1
SUFFIX = ".cgr"
MAX_BYTES = 512 * 2**20
"""The largest decompressed file. The longest games come to under a tenth of this."""
MAX_STEPS = 10_000_000
MAX_SETTINGS_BYTES = 2**20

# One byte of MessagePack can become a Python object of a hundred bytes, so lengths are checked first.
_Few = msgspec.Meta(max_length=4096)
_Keyframe = Annotated[dict[str, bytes], msgspec.Meta(max_length=256)]


class Replay(msgspec.Struct, frozen=True, kw_only=True):
    """A recorded game: its settings, its seed, every action, and a checksum of how it went.

    It holds no states and no agent's memory. Both come from playing the actions again.
    """

    format: int = FORMAT
    """The version of the file format."""
    game: str
    """The scenario's name."""
    settings: dict[str, Any]
    """Every field of the game's config, and the options that the user named."""
    files: Annotated[dict[str, str], _Few] = {}
    """The text of each file that the settings name, such as a map, by its name without the folder."""
    seed: Annotated[int, between(0, LAST_SEED)]
    """The game's seed."""
    names: Annotated[list[str], _Few]
    """The name that is shown for each seat."""
    agents: Annotated[list[str], _Few]
    """For each seat, the name that loads its agent, or an empty string if it has none."""
    steps: Annotated[int, between(0, MAX_STEPS)]
    """The number of steps that were played."""
    scores: Annotated[list[int], _Few]
    """Each seat's final score."""
    ranks: Annotated[list[int], _Few]
    """Each seat's final rank, where 1 is the best."""
    checksum: str
    """The SHA-256 of the scores and of the deciding units' ids at every step."""
    actions: bytes
    """A little-endian int32 for each row of each step. `STEER` stands for the next row of `controls`."""
    controls: bytes
    """The continuous actions, as little-endian float64."""
    keyframes: Annotated[dict[int, _Keyframe], msgspec.Meta(max_length=10_000)]
    """The state's floats, by the number of steps played. They correct another machine's rounding."""

    def __repr__(self) -> str:
        return f"Replay({self.game}, seed {self.seed}, {self.steps} steps, {self.names} scored {self.scores})"

    @property
    def scenario(self) -> Scenario:
        """The game's scenario. Any map comes from `files`, and nothing is read from the disk."""

        def read_stored(path: Path, kind: str, limit: int) -> str:
            if path.name not in self.files:
                raise InputError(f"it names the {kind} {path.name!r}, but does not hold it")
            return self.files[path.name]

        with files.read_by(read_stored):
            return envs.scenario(self.game, **self.settings)

    @property
    def players(self) -> list[Occupant]:
        """The player in each seat, without its agent."""
        return [Occupant(name, None, source) for name, source in zip(self.names, self.agents, strict=True)]

    def load_players(self, agents: Sequence[PlayerSpec] = ()) -> list[Occupant]:
        """Return the player in each seat, with its agent if that is a built-in or a run on this machine.

        Args:
            agents: Agents or their names, which stand in for the recorded ones from seat 0 on.
        """
        return reload_players(self.scenario, self.players, agents)

    def encoded(self) -> bytes:
        """Return the bytes of the `.cgr` file."""
        return zstandard.ZstdCompressor(level=12, write_checksum=True).compress(msgspec.msgpack.encode(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the replay to `path`, and replace any file that is there."""
        write_atomically(path, self.encoded())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        """Read a `.cgr` file, and check it by playing its actions again.

        Raises:
            InputError: The file is damaged, or its actions do not lead to the result that it records.
        """
        content = files.read_bytes(path := Path(path), "replay", MAX_BYTES)
        with naming(path):
            replay = _parse(content)
            scenario = replay.scenario
            batch = Batch(scenario, 1, threads=1, autoreset=False, observe=False)
            recorder = Recorder(scenario, [batch], replay.players, replay.seed, replay)
            while not recorder.is_over:
                recorder.step(recorder.scripted())
        return replay


class Moves(NamedTuple):
    """The actions of some rows, of which each may be numbered or continuous."""

    numbers: Array
    """int64, (rows,): an action's number, `STEER` for a continuous action, or `NO_ANSWER`."""
    controls: Array
    """float64, (rows, controls): the continuous action of each row whose number is `STEER`."""

    def of(self, rows: Array) -> "Moves":
        """Return the actions of the rows with these indices."""
        return Moves(self.numbers[rows], self.controls[rows])

    def equal(self, other: "Moves") -> Array:
        """Return for each row whether both actions are the same."""
        return (self.numbers == other.numbers) & np.isclose(self.controls, other.controls).all(axis=1)


class Recorder:
    """Steps one game by the actions that it is given, and records them. `Playback` adds the agents.

    Args:
        scenario: The game's scenario.
        batches: Batches of one game each, which are stepped together and differ only in their view.
        players: The player in each seat.
        seed: The game's seed.
        script: A replay that this game repeats. The game ends where the replay does, and must then have
            the replay's result.
        files: The text of the scenario's files, if they were read earlier and may have changed since.
    """

    def __init__(
        self,
        scenario: Scenario,
        batches: Sequence[Batch],
        players: Sequence[Occupant],
        seed: int,
        script: Replay | None = None,
        files: dict[str, str] | None = None,
    ) -> None:
        self.scenario, self.players, self.seed, self.script = scenario, list(players), seed, script
        self.batches, self.batch, self.steps = batches, batches[0], 0
        self._files = script.files if script else files or stored_files(scenario)
        self._actions, self._controls = bytearray(), bytearray()
        self._keyframes: dict[int, dict[str, bytes]] = {}
        self._checksum = hashlib.sha256()
        for batch in batches:
            batch.reset([seed])
        self._record_state()

    @property
    def state(self) -> State:
        """The game's state, as game 0 of a batch. The next step overwrites it."""
        return self.batch.state

    @property
    def turn(self) -> int:
        """The game's own number for the present turn."""
        return int(self.scenario.engine.turns(self.state, 0))

    @property
    def is_over(self) -> bool:
        """Whether the game or its script has ended."""
        return not self.batch.live[0] or (self.script is not None and self.steps == self.script.steps)

    def scripted(self) -> Moves:
        """Return the script's actions for the present rows."""
        assert self.script is not None
        count, width = len(self.batch.rows), self.batch.actions.controls
        numbers = self._unpack(self.script.actions, "<i4", len(self._actions), count).astype(np.int64)
        controls, steers = np.zeros((count, width)), numbers == STEER
        if steered := int(steers.sum()):
            flat = self._unpack(self.script.controls, "<f8", len(self._controls), steered * width)
            controls[steers] = flat.reshape(steered, width)
        return Moves(numbers, controls)

    def step(self, moves: Moves) -> None:
        """Play and record one step, with an action for each of the present rows."""
        for batch in self.batches:
            batch.step_mixed(*moves)
        self._actions += moves.numbers.astype("<i4").tobytes()
        self._controls += moves.controls[moves.numbers == STEER].astype("<f8").tobytes()
        self.steps += 1
        self._record_state()

    def replay(self) -> Replay:
        """Return the replay of the game so far."""
        return Replay(
            game=self.scenario.name,
            settings=stored_settings(self.scenario),
            files=self._files,
            seed=int(self.seed),
            names=[player.name for player in self.players],
            agents=[player.source for player in self.players],
            steps=self.steps,
            scores=self.scores,
            ranks=[int(self.scenario.engine.rank(self.state, 0, seat)) for seat in range(len(self.players))],
            checksum=self._checksum.hexdigest(),
            actions=bytes(self._actions),
            controls=bytes(self._controls),
            keyframes=dict(self._keyframes),
        )

    def _record_state(self) -> None:
        """Bring the keyframes, the scores and the checksum up to date, and check a script at its end."""
        every, script = self.scenario.game.keyframes, self.script
        if script and self.steps in script.keyframes:
            for batch in self.batches:
                keyframes.apply(batch, script.keyframes[self.steps])
        if every and self.steps % every == 0:
            self._keyframes[self.steps] = keyframes.take(self.batch)
        self.scores = scores_of(self.scenario, self.state)
        self._checksum.update(np.array([*self.scores, *self.batch.rows.id], "<i8").tobytes())
        if script and self.is_over:
            _check_same_result(script, self.replay())

    def _unpack(self, content: bytes, dtype: str, offset: int, count: int) -> Array:
        if len(content) < offset + count * np.dtype(dtype).itemsize:
            raise InputError(f"its actions run out in turn {self.turn}")
        return np.frombuffer(content, dtype, count, offset)


def scores_of(scenario: Scenario, state: State) -> list[int]:
    """Return each seat's score in game 0 of `state`."""
    return [int(scenario.engine.score(state, 0, seat)) for seat in range(scenario.seats)]


def _check_same_result(script: Replay, played: Replay) -> None:
    for name in ("steps", "scores", "ranks", "checksum"):
        if (recorded := getattr(script, name)) != (found := getattr(played, name)):
            raise InputError(f"it records the {name} as {recorded!r}, but its actions lead to {found!r}")


class _Header(msgspec.Struct):
    """The fields that are checked before the rest of a file is decoded."""

    format: int
    settings: msgspec.Raw = msgspec.Raw()


def _parse(content: bytes) -> Replay:
    header = decoded(content, _Header, "a contestgym replay", msgspec.msgpack.decode)
    check_format("it", header.format, FORMAT)
    if len(header.settings) > MAX_SETTINGS_BYTES:
        raise InputError(f"its settings are too large: the limit is {MAX_SETTINGS_BYTES >> 20} MiB")
    replay = decoded(content, Replay, "a contestgym replay", msgspec.msgpack.decode)
    seats = replay.scenario.seats
    if any(len(listed) != seats for listed in (replay.names, replay.agents, replay.scores, replay.ranks)):
        raise InputError(f"its names, agents, scores and ranks are not all for {seats} seats")
    return replay
