"""What the replay files of all contests have in common, for trainers and the viewer."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.kernel.arrays import read_only

NO_ORDER = -1


class Turn(NamedTuple):
    """A position and what the players did in it. Later turns do not overwrite these arrays."""

    sight: Any
    """The position before the turn, as a sight of one game. It shows no orders."""
    orders: Array
    """By player and slot: the action that was sent, legal or not, or `NO_ORDER` where no unit decided."""
    spawns: Array
    """By player: whether it ordered a new unit."""


def read_only_copy(state: Any) -> Any:
    """Return a read-only copy of a state, for a `Turn`."""
    return read_only(type(state)(*(array.copy() for array in state)))


def expect(what: str, recorded: Sequence[Any], ours: Sequence[int]) -> None:
    """Refuse a replay whose recorded numbers differ from those that our engine gets."""
    if recorded != ours:
        raise InputError(f"it records the {what} as {recorded}, but its moves lead to {ours}")


class Recording(Protocol):
    """A game that a contest's own engine recorded."""

    path: Path
    digest: bytes
    """A hash that is the same for all copies of a replay, compressed or not."""
    config: Any
    """The settings of the recorded game, which may differ from any scenario's."""
    names: list[str]
    """The players' names by seat. `scores` and `ranks` are by seat too."""
    scores: list[int]
    ranks: list[int]

    def turns(self) -> Iterator[Turn]:
        """Yield each position with its orders. Raises `InputError` where the file is damaged."""

    def states(self) -> Iterator[Any]:
        """Yield the whole state before the first turn and after each turn. Each may overwrite the last."""


class RefereedRecording(Recording):
    """A recording that the game's `Referee` plays again. It is refused where that departs from the file."""

    @abstractmethod
    def _start(self) -> Any:
        """Return a referee whose `state` holds the first position."""

    @abstractmethod
    def _play_again(self, referee: Any) -> Iterator[tuple[Array, Array]]:
        """Play and check each turn, and yield the `orders` and `spawns` of its `Turn` after it."""

    def turns(self) -> Iterator[Turn]:
        with naming(self.path):
            referee = self._start()
            sight = read_only_copy(referee.state)
            for orders, spawns in self._play_again(referee):
                yield Turn(sight, orders, spawns)
                sight = read_only_copy(referee.state)

    def states(self) -> Iterator[Any]:
        with naming(self.path):
            referee = self._start()
            yield referee.state
            for _ in self._play_again(referee):
                yield referee.state


@dataclass(frozen=True)
class ReplayFormat:
    """How to find and read a contest's replay files."""

    suffix: str
    """The files' suffix, with its dot. They may also be compressed with gzip or zstd."""
    read: Callable[[Path], Recording]
    """Reads one file."""

    def files(self, path: str | os.PathLike[str]) -> list[Path]:
        """Return the file itself, or the replays in a folder and its subfolders, sorted by name."""
        if not (path := Path(path)).exists():
            raise InputError(f"{path}: no such replay file or folder")
        if not path.is_dir():
            return [path]
        found = sorted(
            file
            for file in path.rglob("*")
            if file.name.lower().endswith((self.suffix, f"{self.suffix}.gz", f"{self.suffix}.zst"))
            and not file.name.startswith(".")
            and file.is_file()
        )
        if not found:
            raise InputError(f"{path} holds no {self.suffix} files")
        return found


@dataclass(frozen=True)
class Export:
    """How to write a game in the format of the contest's own viewer."""

    suffix: str
    write: Callable[[Any, int, Sequence[str], Iterable[Any]], bytes]
    """Returns the file's content, given the config, the seed, the players' names and the states.

    Those are states of one game, after `reset` and after every `play`. Each may overwrite the one before.
    """
