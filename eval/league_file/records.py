"""What a league stores: its setup, and the result of each game."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from eval.games.agent_specs import Origin

MapKinds = dict[str, dict[str, Any]]


@dataclass(frozen=True)
class LeagueSetup:
    """What a league plays. `league.found` makes one."""

    scenario: str
    """The scenario with its settings, such as "halite:players=4"."""
    kinds: MapKinds
    """For each kind of map, by name, the settings that select it."""
    seeds: str
    """Seeds and ranges, such as "1-50"."""
    entrants: dict[str, Origin]
    """The agents by name."""
    map_checksum: str = ""
    """A checksum of the map files that the kinds read."""


class ScheduledGame(NamedTuple):
    """One game of a league."""

    kind: str
    """The name of its kind of map."""
    seed: int
    seating: tuple[str, ...]
    """The entrant in each seat."""


class SeatResult(NamedTuple):
    """How one seat did in one game."""

    score: int
    rank: int
    fault: str | None = None
    """What put a contest bot out of the game, if anything did."""
    stderr: str | None = None
    """The end of that bot's standard error."""


class GameResult(NamedTuple):
    """The number of turns that a game took, and how each seat did."""

    turns: int
    seats: tuple[SeatResult, ...]


class CpuTime(NamedTuple):
    """The CPU time that one entrant took on one kind of map."""

    entrant: str
    kind: str
    seconds: float
    turns: int
    """The number of its turns that were timed."""


LeagueResults = Mapping[ScheduledGame, GameResult]


def faulty_seats(results: LeagueResults) -> Iterator[tuple[ScheduledGame, int, str, SeatResult]]:
    """Yield the game, seat, entrant and result of each fault."""
    for game, result in results.items():
        for seat, own in enumerate(result.seats):
            if own.fault:
                yield game, seat, game.seating[seat], own
