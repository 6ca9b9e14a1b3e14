"""Decisions to learn from: a teacher's, played now, or a player's, from a replay."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from agents import loading
from envs.core.agent import Agent
from envs.core.batch import Batch
from envs.core.errors import InputError
from envs.core.game import Sight
from envs.core.kernel import Array
from envs.core.recording import NO_ORDER, Recording
from envs.core.rows import ROW
from envs.core.scenario import Scenario

_NAMES_SHOWN = 12


class Decisions(NamedTuple):
    """One turn of one or more games. The next turn may overwrite these arrays."""

    turn: int
    """From 1."""
    sight: Sight
    units: Array
    """Records with each unit's game, player and slot."""
    actions: Array


def load_teacher(name: str, scenario: Scenario) -> Agent:
    if loading.is_command(name):
        raise InputError("a contest bot cannot be the --teacher: learn from its --replays")
    return loading.load(name, scenario)


def played(scenario: Scenario, teacher: Agent, seeds: Array) -> Iterator[Decisions]:
    """Let a teacher play these seeds side by side."""
    batch = Batch(scenario.seen_by(teacher.options), len(seeds), threads=1, autoreset=False)
    rows = batch.reset(seeds)[0]
    teacher.start(batch.games)
    unfinished = batch.games
    while unfinished:
        actions = _checked(teacher.act(batch.sight, rows), len(rows))
        if len(rows):
            turn = int(scenario.engine.turns(batch.state, rows.game[0])) + 1
            yield Decisions(turn, batch.sight, rows.info, actions)
        rows, _, finished = batch.step(actions)
        unfinished -= len(finished)


def _checked(actions: Array, rows: int) -> Array:
    """The step checks the actions' type and range, but only after they are shown."""
    if np.shape(actions) != (rows,):
        raise InputError(f"the teacher gave actions of shape {np.shape(actions)} for {rows} rows")
    return np.asarray(actions)


def recorded(recording: Recording, player: int) -> Iterator[Decisions]:
    """Play a replay again, and follow one of its players."""
    for number, turn in enumerate(recording.turns(), 1):
        slots = np.flatnonzero(turn.orders[player] != NO_ORDER)
        units = np.zeros(len(slots), ROW)
        units["player"], units["slot"] = player, slots
        yield Decisions(number, turn.sight, units, turn.orders[player, slots].astype(np.int64))


def followed(
    read: Callable[[Path], Recording], files: Iterable[Path], player: str | None
) -> Iterator[tuple[Recording, int]]:
    """The replays that have `player`, or all with their winners. A copy of a game is passed over."""
    names: set[str] = set()
    seen: set[bytes] = set()
    for file in files:
        recording = read(file)
        names.update(recording.names)
        seat = find_player(recording, player)
        if seat is not None and recording.digest not in seen:
            seen.add(recording.digest)
            yield recording, seat
    if not seen:
        listed = ", ".join(map(repr, sorted(names)[:_NAMES_SHOWN]))
        more = f" and {len(names) - _NAMES_SHOWN} more" if len(names) > _NAMES_SHOWN else ""
        raise InputError(f"no replay has the player {player!r}; there are {listed}{more}")


def is_held_out(game: int, one_in: int) -> bool:
    """One game in `one_in` is held out, beginning with the second; none with 0."""
    return one_in > 0 and game % one_in == 1


def find_player(recording: Recording, wanted: str | None) -> int | None:
    """The winner, or the best-ranked player of this id or name, if there is one.

    A name may leave out its last word, which on a ladder is the bot's version. Case does not matter.
    """
    wanted = wanted and wanted.strip().casefold()
    players = sorted(range(len(recording.names)), key=recording.ranks.__getitem__)
    names = {player: recording.names[player].strip().casefold() for player in players}
    by_id = [player for player in players if wanted in (None, str(player))]
    by_name = [player for player, name in names.items() if wanted in (name, name.rsplit(" ", 1)[0])]
    return next(iter(by_id + by_name), None)
