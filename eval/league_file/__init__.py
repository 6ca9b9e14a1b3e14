"""A league's SQLite file. Every write is one transaction, so a killed process leaves it whole."""

import contextlib
import os
import sqlite3
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import msgspec

import envs
from agents.store.atomic import DRAFT
from envs.core.errors import InputError, check_format
from envs.core.seeds import LAST_SEED
from eval.cli.terminal import NOT_TEXT
from eval.games.agent_specs import Origin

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
        rows = self._rows("SELECT scenario, kinds, seeds, maps FROM league", tuple[str, str, str, str])
        if len(rows) != 1:
            raise sqlite3.DatabaseError(f"it names {len(rows) or 'no'} scenarios")
        ((scenario, kinds, seeds, maps),) = rows
        entrants = self._rows("SELECT name, origin FROM entrants ORDER BY name", tuple[str, str])
        origins = {name: msgspec.json.decode(origin, type=Origin) for name, origin in entrants}
        charter = Charter(scenario, msgspec.json.decode(kinds, type=_Kinds), seeds, origins, maps)
        if not origins or not charter.kinds:
            raise sqlite3.DatabaseError("it lacks entrants or kinds of map")
        if any(map(NOT_TEXT.search, [scenario, *charter.kinds, *origins])):
            raise sqlite3.DatabaseError("a name in it is not printable text")
        return charter

    def set_charter(self, charter: Charter) -> None:
        is_new = not self.version
        with self._database as database:
            if is_new:
                database.executescript(_SCHEMA)
            # Where rows were deleted by hand, a new game or entrant must not inherit what is left of them.
            known = {name for (name,) in database.execute("SELECT name FROM entrants")}
            self._delete_games_of(charter.entrants.keys() - known)
            database.execute("DELETE FROM league")
            row = charter.scenario, _json(charter.kinds), charter.seeds, charter.maps
            database.execute("INSERT INTO league VALUES (?, ?, ?, ?)", row)
            origins = [(name, _json(origin)) for name, origin in charter.entrants.items()]
            database.executemany("REPLACE INTO entrants VALUES (?, ?)", origins)
        if is_new:
            self._move_to_disk()

    def _move_to_disk(self) -> None:
        draft = self._path.with_name(f".{NAME}{DRAFT}")
        try:
            draft.unlink(missing_ok=True)
            with contextlib.closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")  # a killed process leaves the draft alone
                self._database.backup(copy)
            draft.replace(self._path)
        finally:
            draft.unlink(missing_ok=True)
        self.close()
        self._database = _connect(self._path)

    def withdraw(self, names: Collection[str]) -> None:
        """Delete entrants, and every game in which they had a seat."""
        with self._database as database:
            self._delete_games_of(names)
            database.executemany("DELETE FROM entrants WHERE name = ?", zip(names))

    def _delete_games_of(self, names: Iterable[str]) -> None:
        """Also the seats of any other game that is gone, since SQLite gives its number to a new one."""
        query = "DELETE FROM games WHERE id IN (SELECT game FROM seats WHERE entrant = ?)"
        self._database.executemany(query, zip(names))
        self._database.execute("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")

    def results(self) -> dict[Fixture, Result]:
        """A game counts as unplayed if its own row has been deleted, or that of a seat or an entrant."""
        charter, seats = self.charter(), defaultdict(list)
        count = envs.scenario(charter.scenario).seats
        query = "SELECT game, seat, entrant, score, rank, fault, stderr FROM seats"
        query += " WHERE game IN (SELECT id FROM games) ORDER BY game, seat"
        row = tuple[int, int, str, int, int, str | None, str | None]
        for game, seat, entrant, *place in self._rows(query, row):
            _check(0 <= seat < count, game, "seat")
            if entrant in charter.entrants:
                seats[game].append((entrant, Place(*place)))
        results: dict[Fixture, Result] = {}
        query = "SELECT id, kind, seed, turns FROM games"
        for game, kind, seed, turns in self._rows(query, tuple[int, str, int, int]):
            if len(seats[game]) == count:
                seating, places = zip(*seats[game], strict=True)
                ranks, result = sorted(place.rank for place in places), Result(turns, places)
                _check(all(rank == 1 + bisect_left(ranks, rank) for rank in ranks), game, "rank")
                _check(kind in charter.kinds, game, "kind of map")
                _check(0 <= seed <= LAST_SEED, game, "seed")
                _check(turns >= 0, game, "number of turns")
                first = results.setdefault(Fixture(kind, seed, seating), result)
                _check(first == result, game, "second result for its seed and seating")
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


def _check(is_possible: bool, game: int, what: str) -> None:
    if not is_possible:
        raise sqlite3.DatabaseError(f"game {game} has an impossible {what}: delete it to play it again")


def _connect(path: Path | str) -> sqlite3.Connection:
    with contextlib.ExitStack() as stack:
        database = stack.enter_context(contextlib.closing(sqlite3.connect(path, timeout=1)))
        database.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; ROLLBACK;")
        stack.pop_all()
    return database


def _json(value: Any) -> str:
    return msgspec.json.encode(value).decode()
