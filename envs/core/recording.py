"""Games that a contest's own engine recorded, as trainers and the viewer see them in any game."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from envs.core.errors import InputError
from envs.core.kernel import Array
from envs.core.kernel.arrays import read_only

NO_ORDER = -1


class Turn(NamedTuple):
    """A position and what the players did in it. Later turns leave these arrays alone."""

    sight: Any
    """The position before the turn, as game 0. It shows no orders."""
    orders: Array
    """By player and slot: the action that was sent, legal or not, or `NO_ORDER` where no unit decided."""
    spawns: Array
    """By player: whether it ordered a new unit."""


def kept(state: Any) -> Any:
    """A read-only copy of a state, for a `Turn`."""
    return read_only(type(state)(*(array.copy() for array in state)))


def expect(what: str, recorded: Sequence[Any], ours: Sequence[int]) -> None:
    """Refuse a replay whose numbers differ from those of playing it again."""
    if recorded != ours:
        raise InputError(f"it records the {what} as {recorded}, but its moves lead to {ours}")


class Recording(Protocol):
    path: Path
    digest: bytes
    """The same for copies of one replay, compressed or not."""
    config: Any
    """The settings of the recorded game, which may differ from any scenario's."""
    names: list[str]
    """By player, as are the scores and the ranks."""
    scores: list[int]
    ranks: list[int]

    def turns(self) -> Iterator[Turn]:
        """Play the game again on our engine. Raises `InputError` where that departs from the file."""

    def states(self) -> Iterator[Any]:
        """The whole state as game 0, before the first turn and after each. The next may overwrite it."""


@dataclass(frozen=True)
class ReplayFormat:
    suffix: str
    read: Callable[[Path], Recording]

    def files(self, path: str | os.PathLike[str]) -> list[Path]:
        """The file itself, or the replays in a folder and its subfolders, by name."""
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
    suffix: str
    write: Callable[[Any, int, Sequence[str], Iterable[Any]], bytes]
    """From the config, the seed, the players' names, and game 0 after `reset` and after every `play`.

    Each of those states may overwrite the one before.
    """
