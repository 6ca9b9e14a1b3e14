"""The games that a command has finished, kept in its folder so that `--resume` plays only the others.

The file's first line holds the command's settings. Each further line holds a CRC-32 and some games.
"""

import hashlib
import os
import shlex
import zlib
from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

import msgspec
import numpy as np
from rich.console import Console

from agents.store.atomic import append, write_atomically
from envs.core.errors import InputError, naming
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings import build
from envs.core.settings.decoding import decoded, versioned
from envs.core.wire import Failure
from eval.cli import folders
from eval.cli.resuming import Journaled
from eval.games import faults
from eval.games.agent_specs import Origin, code_checksum
from eval.games.stored_scenario import stored_files

FILE, FORMAT = "unfinished.journal", 1

J = TypeVar("J", bound=Journaled)


class Part(NamedTuple):
    """Some games of a list."""

    games: Array
    """Their places in the list."""
    columns: Sequence[Array]
    """Their results."""
    failures: list[Failure]


class _Header(msgspec.Struct):
    format: int
    command: str = ""
    config: dict[str, Any] = {}


class _Line(msgspec.Struct):
    shelf: str
    games: list[int]
    columns: list[list[Any]]
    failures: list[Failure]
    code: str = ""
    """A checksum of the programs among the agents."""


@dataclass(frozen=True)
class Shelf:
    """The place in a journal of one list of games. By default it keeps nothing."""

    path: Path | None = None
    name: str = ""
    kept: Sequence[Part] = ()
    """What earlier processes have played."""
    code: str = ""

    def is_missing(self, games: int) -> Array:
        missing = np.ones(games, np.bool_)
        for part in self.kept:
            missing[part.games] = False
        return missing

    def add(self, part: Part) -> None:
        if self.path:
            columns = [column.tolist() for column in part.columns]
            line = msgspec.json.encode(
                _Line(self.name, part.games.tolist(), columns, part.failures, self.code)
            )
            append(self.path, b"\n" + _checksum(line) + b" " + line)


class Journal:
    def __init__(self, folder: Path) -> None:
        self.folder, self.path = folder, folder / FILE
        self._kept: dict[str, list[Part]] = defaultdict(list)
        self._played_by: dict[str, list[str]] = defaultdict(list)
        self._code_of = cache(code_checksum)  # an edit after the first look is not the code that plays
        with self.path.open("rb") as file:
            for text in file:
                checksum, _, content = text.strip().partition(b" ")
                if checksum == _checksum(content):  # games on a line that was cut short are played again
                    with naming(self.path):
                        line = decoded(content, _Line, "a journal")
                    part = Part(np.array(line.games), list(map(np.array, line.columns)), line.failures)
                    self._kept[line.shelf].append(part)
                    self._played_by[line.shelf].append(line.code)

    def shelf(self, scenario: Scenario, *identity: Any) -> Shelf:
        """`identity` tells the list from the command's others, and holds the `Origin`s of its agents.

        So the games of weights, a program or a map file that have changed since are played again.
        """
        terms = msgspec.json.encode((scenario.spec, stored_files(scenario), identity), enc_hook=os.fspath)
        name = hashlib.sha256(terms).hexdigest()[:16]
        code = "".join(map(self._code_of, _agents_in(identity)))
        parts = zip(self._played_by.pop(name, []), self._kept.pop(name, []), strict=True)
        kept = [part for played_by, part in parts if played_by in (code, "")]
        return Shelf(self.path, name, kept, code)


def saved_config(given: J) -> J:
    """The settings of the command in the folder `given.resume`."""
    folder = vars(given)["resume"]
    if not (path := folder / FILE).is_file():
        raise InputError(f"{folder} has no {FILE}: its command has ended, or had not begun")
    with naming(path), path.open("rb") as file:
        header = versioned(file.readline(), _Header, "a journal", FORMAT)
    if header.command != given.COMMAND:
        raise InputError(f"{path} belongs to {header.command}, not to {given.COMMAND}")
    with naming(path):
        return build(type(given), header.config | {"out": folder})


def resumed(given: J) -> J:
    """With `resume`, the config that was stored there."""
    folder = vars(given)["resume"]
    return given.resuming(saved_config(given), folder) if folder else given


@contextmanager
def opened(config: Journaled, label: str, console: Console) -> Iterator[Journal]:
    """Hold the command's folder. The journal stays if the block is broken off after any game."""
    settings = vars(config)
    resume = settings["resume"]
    with (
        folders.held(resume) if resume else folders.claim(settings["out"], label, has_agents=False)
    ) as folder:
        chosen = {name: value for name, value in settings.items() if name not in ("out", *config.FREE)}
        header, path = msgspec.json.encode(_Header(FORMAT, config.COMMAND, chosen)), folder / FILE
        if resume:
            (folder / faults.LOG).unlink(missing_ok=True)  # the journal has each fault, to be logged once
        else:
            write_atomically(path, header)
        try:
            yield Journal(folder)
        except BaseException:
            if resume or path.stat().st_size > len(header):
                command = shlex.join(["python", "-m", config.COMMAND, "--resume", str(folder)])
                console.print("The games so far are kept. Go on with:", command)
            else:
                path.unlink()
            raise
        path.unlink()


def _agents_in(identity: object) -> Iterator[str]:
    if isinstance(identity, Origin):
        yield identity.agent
    elif isinstance(identity, tuple | list):
        for item in identity:
            yield from _agents_in(item)


def _checksum(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)
