"""A file of finished games, so that work which was interrupted plays only the games that it still lacks.

The first line is a JSON header. Each further line holds a CRC-32 and the JSON of some games of one list.
Lines are only ever appended, so a killed process can damage the last one at most.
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
from typing import Any, NamedTuple

import msgspec
import numpy as np
from rich.console import Console

from agents.store.atomic import append, write_atomically
from envs.core.errors import naming
from envs.core.kernel import Array
from envs.core.scenario import Scenario
from envs.core.settings.decoding import decoded
from envs.core.wire import Failure
from eval.cli import folders
from eval.cli.resuming import JOURNAL, Journaled, JournalHeader
from eval.games import faults
from eval.games.agent_specs import Origin, code_checksum
from eval.games.stored_scenario import stored_files


class FinishedGames(NamedTuple):
    """The results of some games of a list."""

    games: Array
    """Their indices in the list."""
    columns: Sequence[Array]
    """Arrays of results, such as scores and ranks. The first axis of each follows `games`."""
    failures: list[Failure]
    """The faults of contest bots in these games."""


class _Line(msgspec.Struct):
    key: str = msgspec.field(name="shelf")
    games: list[int]
    columns: list[list[Any]]
    failures: list[Failure]
    checksums: str = msgspec.field(name="code", default="")
    """Of the list's seeds and of its agents' programs. The first release stored none."""


@dataclass(frozen=True)
class ResultCache:
    """The part of a journal that holds one list of games. Without a `path` it keeps nothing."""

    path: Path | None = None
    key: str = ""
    checksums: str = ""
    finished: Sequence[FinishedGames] = ()
    """The games that the file held when it was opened."""

    def add(self, finished: FinishedGames) -> None:
        if self.path:
            columns = [column.tolist() for column in finished.columns]
            line = _Line(self.key, finished.games.tolist(), columns, finished.failures, self.checksums)
            content = msgspec.json.encode(line)
            append(self.path, b"\n" + _crc(content) + b" " + content)


class Journal:
    """Keeps games in the file at `path`, which is made if it is missing. The caller holds its folder.

    Pass it as `journal` to `comparison.compare`, `trial.run` or `run_ladder`. They add games as those end,
    and take a game from the file instead of playing it if its scenario, seeds and agents are still the same.
    """

    def __init__(self, path: Path) -> None:
        self.path, self.folder = path, path.parent
        self.lines: dict[str, list[_Line]] = defaultdict(list)
        self._code_checksum = cache(code_checksum)  # a program that is edited later is not the one that plays
        if not path.exists():
            write_atomically(path, msgspec.json.encode(JournalHeader()))
        JournalHeader.read(path)
        with naming(path), path.open("rb") as file:
            for text in file:
                crc, _, content = text.strip().partition(b" ")
                if crc == _crc(content):  # the games on a damaged line are played again
                    line = decoded(content, _Line, "a journal")
                    self.lines[line.key].append(line)

    def cache(self, scenario: Scenario, seeds: Array, identity: tuple[Any, ...]) -> ResultCache:
        """Look up one list of games.

        Args:
            scenario: What they play. Games on a map file that has changed since do not count.
            seeds: The seed of each game.
            identity: Values that tell this list from the journal's others. They must include the `Origin` of
                every agent, so that the games of weights or programs that have changed do not count either.
        """
        named = msgspec.json.encode((scenario.spec, stored_files(scenario), identity), enc_hook=os.fspath)
        key = hashlib.sha256(named).hexdigest()[:16]
        programs = map(self._code_checksum, _agents_in(identity))
        checksums = _crc(seeds.astype("<i8").tobytes()).decode() + "".join(programs)
        finished = [
            FinishedGames(np.array(line.games), list(map(np.array, line.columns)), line.failures)
            for line in self.lines[key]
            if line.checksums in (checksums, "")
        ]
        return ResultCache(self.path, key, checksums, finished)


@contextmanager
def opened(config: Journaled, label: str, console: Console) -> Iterator[Journal]:
    """Hold a command's folder, and keep a journal in it while the block runs.

    The journal is deleted at the end, unless the block is interrupted after it has finished a game.

    Args:
        config: The command's settings, whose `resume` or `out` names the folder.
        label: How the name of a new folder under `runs/` begins.
        console: Where to say how to resume.
    """
    resume, out = vars(config)["resume"], vars(config)["out"]
    with folders.held(resume) if resume else folders.claim(out, label, has_agents=False) as folder:
        path = folder / JOURNAL
        if resume:
            (folder / faults.LOG).unlink(missing_ok=True)  # the journal has each fault, to be logged once
        else:
            write_atomically(path, msgspec.json.encode(config.header()))
        first_size = path.stat().st_size
        try:
            yield Journal(path)
        except BaseException:
            if resume or path.stat().st_size > first_size:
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


def _crc(content: bytes) -> bytes:
    return b"%08x" % zlib.crc32(content)
