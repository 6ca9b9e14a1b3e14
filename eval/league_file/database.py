"""A league's SQLite file. Every write is one transaction, so a killed process leaves it whole."""

import contextlib
import os
import sqlite3
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

import msgspec

import envs
from agents.store.atomic import drafting
from envs.core.errors import InputError, check_format
from envs.core.seeds import LAST_SEED
from eval.cli.terminal import NOT_TEXT
from eval.games.agent_specs import Origin
from eval.league_file.records import (
    CpuTime,
    GameResult,
    LeagueResults,
    LeagueSetup,
    MapKinds,
    ScheduledGame,
    SeatResult,
)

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
# Times differ from run to run, and results do not. A league is whole without this table.
_TIMES = """
CREATE TABLE IF NOT EXISTS times (
    game INTEGER NOT NULL REFERENCES games, seat INTEGER NOT NULL, seconds REAL NOT NULL,
    turns INTEGER NOT NULL, PRIMARY KEY (game, seat)
)
"""


class LeagueFile:
    """An open league, as `opened` yields it."""

    def __init__(self, path: Path, is_new: bool) -> None:
        """A new league stays in memory until it has a setup, so that its file is whole from the start."""
        self._path, self._database = path, _connect(":memory:" if is_new else path)

    def close(self) -> None:
        self._database.close()

    @property
    def version(self) -> int:
        """The file's format, or 0 until a setup has been written."""
        return self._database.execute("PRAGMA user_version").fetchone()[0]

    def read_setup(self) -> LeagueSetup:
        rows = self._rows("SELECT scenario, kinds, seeds, maps FROM league", tuple[str, str, str, str])
        if len(rows) != 1:
            raise sqlite3.DatabaseError(f"it names {len(rows) or 'no'} scenarios")
        ((scenario, kinds, seeds, maps),) = rows
        entrants = self._rows("SELECT name, origin FROM entrants ORDER BY name", tuple[str, str])
        origins = {name: msgspec.json.decode(origin, type=Origin) for name, origin in entrants}
        setup = LeagueSetup(scenario, msgspec.json.decode(kinds, type=MapKinds), seeds, origins, maps)
        if not origins or not setup.kinds:
            raise sqlite3.DatabaseError("it lacks entrants or kinds of map")
        if any(map(NOT_TEXT.search, [scenario, *setup.kinds, *origins])):
            raise sqlite3.DatabaseError("a name in it is not printable text")
        return setup

    def write_setup(self, setup: LeagueSetup) -> None:
        """Store the setup in place of the last one. Entrants that it lacks stay until they are withdrawn."""
        is_new = not self.version
        with self._database as database:
            if is_new:
                database.executescript(_SCHEMA)
            database.execute(_TIMES)
            # Where rows were deleted by hand, a new game or entrant must not inherit what is left of them.
            known = {name for (name,) in database.execute("SELECT name FROM entrants")}
            self._delete_games_of(setup.entrants.keys() - known)
            database.execute("DELETE FROM league")
            row = setup.scenario, _json(setup.kinds), setup.seeds, setup.map_checksum
            database.execute("INSERT INTO league VALUES (?, ?, ?, ?)", row)
            origins = [(name, _json(origin)) for name, origin in setup.entrants.items()]
            database.executemany("REPLACE INTO entrants VALUES (?, ?)", origins)
        if is_new:
            self._move_to_disk()

    def _move_to_disk(self) -> None:
        with drafting(self._path) as draft:
            draft.unlink(missing_ok=True)
            with contextlib.closing(sqlite3.connect(draft)) as copy:
                copy.execute("PRAGMA journal_mode = OFF")  # a killed process leaves the draft alone
                self._database.backup(copy)
        self.close()
        self._database = _connect(self._path)

    def withdraw(self, names: Collection[str]) -> None:
        """Delete entrants, and every game in which they had a seat."""
        with self._database as database:
            self._delete_games_of(names)
            database.executemany("DELETE FROM entrants WHERE name = ?", zip(names))

    def _delete_games_of(self, names: Iterable[str]) -> None:
        """Also delete the seats of any other game that is gone, since SQLite reuses its number."""
        query = "DELETE FROM games WHERE id IN (SELECT game FROM seats WHERE entrant = ?)"
        self._database.executemany(query, zip(names))
        self._database.execute("DELETE FROM seats WHERE game NOT IN (SELECT id FROM games)")

    def results(self) -> dict[ScheduledGame, GameResult]:
        """Read and check all games. One whose row, seat or entrant was deleted counts as unplayed."""
        setup, seats_of = self.read_setup(), defaultdict(list)
        scenario = envs.scenario(setup.scenario)
        query = "SELECT game, seat, entrant, score, rank, fault, stderr FROM seats"
        query += " WHERE game IN (SELECT id FROM games) ORDER BY game, seat"
        row = tuple[int, int, str, int, int, str | None, str | None]
        for game, seat, entrant, *seat_result in self._rows(query, row):
            _check(0 <= seat < scenario.seats, game, "seat")
            if entrant in setup.entrants:
                seats_of[game].append((entrant, SeatResult(*seat_result)))
        results: dict[ScheduledGame, GameResult] = {}
        query = "SELECT id, kind, seed, turns FROM games"
        for game, kind, seed, turns in self._rows(query, tuple[int, str, int, int]):
            if len(seats_of[game]) == scenario.seats:
                seating, seats = zip(*seats_of[game], strict=True)
                ranks, result = [seat.rank for seat in seats], GameResult(turns, seats)
                # Where a game ranks by more than the scores, the ranks must at least fit each other.
                merits = [seat.score if scenario.game.ranks_by_score else -seat.rank for seat in seats]
                _check(ranks == [1 + sum(other > own for other in merits) for own in merits], game, "rank")
                _check(kind in setup.kinds, game, "kind of map")
                _check(0 <= seed <= LAST_SEED, game, "seed")
                _check(turns >= 0, game, "number of turns")
                first = results.setdefault(ScheduledGame(kind, seed, seating), result)
                _check(first == result, game, "second result for its seed and seating")
        return results

    def cpu_times(self) -> list[CpuTime]:
        """Return the entrants' CPU time in all stored games that were timed."""
        self._database.execute(_TIMES)
        query = "SELECT entrant, kind, total(seconds), sum(times.turns) FROM times"
        query += " JOIN seats USING (game, seat) JOIN games ON id = game"
        return self._rows(query + " WHERE times.turns > 0 GROUP BY entrant, kind", CpuTime)

    def add(self, results: LeagueResults, times: Sequence[Sequence[Sequence[float]]]) -> None:
        """Store finished games. `times` holds the CPU seconds and the timed turns of each game's seats."""
        with self._database as database:
            for ((kind, seed, seating), (turns, seats)), timed in zip(results.items(), times, strict=True):
                game = database.execute("INSERT INTO games VALUES (NULL, ?, ?, ?)", (kind, seed, turns))
                rows = [(game.lastrowid, seat, seating[seat], *own) for seat, own in enumerate(seats)]
                database.executemany("INSERT INTO seats VALUES (?, ?, ?, ?, ?, ?, ?)", rows)
                spent = [(game.lastrowid, seat, *own) for seat, own in enumerate(timed)]
                database.executemany("REPLACE INTO times VALUES (?, ?, ?, ?)", spent)

    def _rows(self, query: str, row: Any) -> list[Any]:
        """SQLite lets any column hold any type, so each is checked."""
        return [msgspec.convert(found, row) for found in self._database.execute(query)]


@contextlib.contextmanager
def opened(folder: str | os.PathLike[str], *, is_new: bool = False) -> Iterator[LeagueFile]:
    """Open a folder's league, and keep other processes out of it until the block ends or this one dies.

    Args:
        folder: The folder of `league.sqlite`.
        is_new: Whether to start a league there. The file appears when `league.play` begins.

    Raises:
        InputError: If the file is missing, damaged or in use, or exists although `is_new` is set.
    """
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
        cause = "is in use by another process" if is_busy else f"failed: {error}"
        raise InputError(f"{path} {cause}") from None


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
