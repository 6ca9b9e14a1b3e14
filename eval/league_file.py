"""A league's SQLite file. Every write is one transaction, so a killed process leaves it whole."""

import contextlib
import os
import sqlite3
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

from agents.files import write_atomically
from envs.core.errors import InputError, check_format
from eval.lineup import Origin
from eval.terminal import NOT_TEXT

NAME = "league.sqlite"
FORMAT = 1

_SCHEMA = f"""
BEGIN;
CREATE TABLE league (scenario TEXT NOT NULL, kinds TEXT NOT NULL, seeds TEXT NOT NULL, maps TEXT NOT NULL);
CREATE TABLE entrants (name TEXT PRIMARY KEY, origin TEXT NOT NULL);
CREATE TABLE games (
    id INTEGER PRIMARY KEY, kind TEXT NOT NULL, seed INTEGER NOT NULL, turns INTEGER NOT NULL
);
CREATE TABLE seats (
    game INTEGER NOT NULL REFERENCES games, seat INTEGER NOT NULL, entrant TEXT NOT NULL REFERENCES entrants,
    score INTEGER NOT NULL, rank INTEGER NOT NULL, fault TEXT, stderr TEXT, PRIMARY KEY (game, seat)
);
PRAGMA user_version = {FORMAT};
"""

_Kinds = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class Charter:
    """What a league plays."""

    scenario: str
    kinds: _Kinds
    """The settings of each kind of map."""
    seeds: str
    entrants: dict[str, Origin]
    maps: str = ""
    """A checksum of the map files that the kinds read."""


class Fixture(NamedTuple):
    kind: str
    seed: int
    seating: tuple[str, ...]


class Place(NamedTuple):
    """How one seat did in one game."""

    score: int
    rank: int
    fault: str | None = None
    stderr: str | None = None


class Result(NamedTuple):
    turns: int
    places: tuple[Place, ...]


class LeagueFile:
    def __init__(self, path: Path, is_new: bool) -> None:
        """A new league is in memory until it has a charter, so that its file is whole from the start."""
        self._path, self._database = path, _connect(":memory:" if is_new else path)

    def close(self) -> None:
        self._database.close()

    @property
    def version(self) -> int:
        """0 until the first charter is set."""
        return self._database.execute("PRAGMA user_version").fetchone()[0]

    def charter(self) -> Charter:
        row = self._database.execute("SELECT scenario, kinds, seeds, maps FROM league").fetchone()
        if row is None:
            raise sqlite3.DatabaseError("it names no scenario")
        scenario, kinds, seeds, maps = msgspec.convert(row, tuple[str, str, str, str])
        entrants = self._rows("SELECT name, origin FROM entrants ORDER BY name", tuple[str, str])
        origins = {name: msgspec.json.decode(origin, type=Origin) for name, origin in entrants}
        charter = Charter(scenario, msgspec.json.decode(kinds, type=_Kinds), seeds, origins, maps)
        if len(origins) < 2 or not charter.kinds:
            raise sqlite3.DatabaseError("it lacks entrants or kinds of map")
        if any(map(NOT_TEXT.search, [scenario, *charter.kinds, *origins])):
            raise sqlite3.DatabaseError("a name in it is not printable text")
        return charter

    def set_charter(self, charter: Charter) -> None:
        is_new = not self.version
        with self._database as database:
            if is_new:
                database.executescript(_SCHEMA)
            database.execute("DELETE FROM league")
            row = charter.scenario, _json(charter.kinds), charter.seeds, charter.maps
            database.execute("INSERT INTO league VALUES (?, ?, ?, ?)", row)
            origins = [(name, _json(origin)) for name, origin in charter.entrants.items()]
            database.executemany("REPLACE INTO entrants VALUES (?, ?)", origins)
        if is_new:
            write_atomically(self._path, self._database.serialize())
            self.close()
            self._database = _connect(self._path)

    def withdraw(self, names: Collection[str]) -> None:
        """Delete entrants, and every game in which they had a seat."""
        with self._database as database:
            for name in names:
                database.execute(
                    "DELETE FROM games WHERE id IN (SELECT game FROM seats WHERE entrant = ?)", [name]
                )
                database.execute("DELETE FROM entrants WHERE name = ?", [name])
                database.execute("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")

    def results(self) -> dict[Fixture, Result]:
        seats: dict[int, list[tuple[str, Place]]] = {}
        query = "SELECT game, entrant, score, rank, fault, stderr FROM seats ORDER BY game, seat"
        for game, entrant, *place in self._rows(query, tuple[int, str, int, int, str | None, str | None]):
            seats.setdefault(game, []).append((entrant, Place(*place)))
        results = {}
        query = "SELECT id, kind, seed, turns FROM games"
        for game, kind, seed, turns in self._rows(query, tuple[int, str, int, int]):
            if game in seats:
                seating, places = zip(*seats[game], strict=True)
                results[Fixture(kind, seed, seating)] = Result(turns, places)
        return results

    def add(self, results: Mapping[Fixture, Result]) -> None:
        with self._database as database:
            for (kind, seed, seating), (turns, places) in results.items():
                game = database.execute("INSERT INTO games VALUES (NULL, ?, ?, ?)", (kind, seed, turns))
                seats: Iterable[Any] = (
                    (game.lastrowid, seat, seating[seat], *place) for seat, place in enumerate(places)
                )
                database.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?)", seats)

    def _rows(self, query: str, row: Any) -> list[Any]:
        """SQLite lets any column hold any type, so each is checked."""
        return [msgspec.convert(found, row) for found in self._database.execute(query)]


@contextlib.contextmanager
def opened(folder: str | os.PathLike[str], *, is_new: bool = False) -> Iterator[LeagueFile]:
    """Hold a folder's league for this process alone, until the block ends or the process dies."""
    folder = Path(folder)
    path = folder / NAME
    if not (path.is_file() and path.stat().st_size):
        if not is_new:
            raise InputError(f"{folder} holds no league: it has no {NAME}")
    elif is_new:
        raise InputError(f"{folder} holds a league already")
    try:
        with contextlib.closing(LeagueFile(path, is_new)) as file:
            if not is_new:
                check_format(path, file.version, FORMAT)
            yield file
    except (sqlite3.DatabaseError, msgspec.DecodeError, RecursionError) as error:
        is_busy = getattr(error, "sqlite_errorcode", None) == sqlite3.SQLITE_BUSY
        raise InputError(
            f"{path} {'is in use by another process' if is_busy else f'failed: {error}'}"
        ) from None


def _connect(path: Path | str) -> sqlite3.Connection:
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(contextlib.closing(sqlite3.connect(path, timeout=1)))
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
        stack.pop_all()
    return database


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
