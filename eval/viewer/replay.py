"""Our replay file: what it takes to play a game again, and a checksum of how it went."""

import os
from pathlib import Path
from typing import Annotated, Any

import msgspec
import zstandard

import envs
from agents.store.atomic import write_atomically
from envs.core.errors import InputError, check_format, naming
from envs.core.scenario import Scenario
from envs.core.seeds import LAST_SEED
from envs.core.settings import between, files
from envs.core.settings.decoding import decoded

FORMAT = 1
SUFFIX = ".cgr"
MAX_BYTES = 512 * 2**20
"""Once decompressed. The longest games come to under a tenth of this."""
MAX_STEPS = 10_000_000
MAX_SETTINGS_BYTES = 2**20

# A byte of MessagePack can stand for an object of a hundred. The lengths are checked before those are made.
_Few = msgspec.Meta(max_length=4096)
_Keyframe = Annotated[dict[str, bytes], msgspec.Meta(max_length=256)]


class Replay(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    game: str
    """The scenario's name."""
    settings: dict[str, Any]
    """The whole config, and the options that were named."""
    files: Annotated[dict[str, str], _Few] = {}
    """By name without its folder: the text of any file that the settings name, such as a map."""
    seed: Annotated[int, between(0, LAST_SEED)]
    names: Annotated[list[str], _Few]
    """By seat, as are the agents, the scores and the ranks."""
    agents: Annotated[list[str], _Few]
    """The names that load the agents; empty for one that has none."""
    steps: Annotated[int, between(0, MAX_STEPS)]
    scores: Annotated[list[int], _Few]
    ranks: Annotated[list[int], _Few]
    checksum: str
    actions: bytes
    """A little-endian int32 for each row of each step. `STEER` stands for the next line of `controls`."""
    controls: bytes
    """Little-endian float64."""
    keyframes: Annotated[dict[int, _Keyframe], msgspec.Meta(max_length=10_000)]
    """By the number of steps played."""

    def __repr__(self) -> str:
        return f"Replay({self.game}, seed {self.seed}, {self.steps} steps, {self.names} scored {self.scores})"

    @property
    def scenario(self) -> Scenario:
        """It reads nothing from the disk."""

        def held(path: Path, kind: str, limit: int) -> str:
            if path.name not in self.files:
                raise InputError(f"it names the {kind} {path.name!r}, but does not hold it")
            return self.files[path.name]

        with files.read_by(held):
            return envs.scenario(self.game, **self.settings)

    def encoded(self) -> bytes:
        return zstandard.ZstdCompressor(level=12, write_checksum=True).compress(msgspec.msgpack.encode(self))

    def save(self, path: str | os.PathLike[str]) -> None:
        write_atomically(Path(path), self.encoded())

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Replay":
        """Read a file, play its actions again, and refuse it unless they lead to its result."""
        from eval.viewer.playback import Playback

        content = files.read_bytes(path := Path(path), "replay", MAX_BYTES)
        with naming(path):
            replay = _parse(content)
            Playback.of(replay).finish()
        return replay


class _Head(msgspec.Struct):
    format: int
    settings: msgspec.Raw = msgspec.Raw()


def _parse(content: bytes) -> Replay:
    head = decoded(content, _Head, "a contestgym replay", msgspec.msgpack.decode)
    check_format("it", head.format, FORMAT)
    if len(head.settings) > MAX_SETTINGS_BYTES:
        raise InputError(f"its settings are too large: the limit is {MAX_SETTINGS_BYTES >> 20} MiB")
    replay = decoded(content, Replay, "a contestgym replay", msgspec.msgpack.decode)
    seats = replay.scenario.seats
    if any(len(listed) != seats for listed in (replay.names, replay.agents, replay.scores, replay.ranks)):
        raise InputError(f"its names, agents, scores and ranks are not all for {seats} seats")
    return replay
