"""Who plays whom in a league.

On every seed, each entrant has each seat equally often. A seed's games depend on the entrants' names alone,
not on their order or on when they joined, and a newcomer leaves most of them as they were.
"""

import hashlib
import itertools
import math
from collections.abc import Collection

import numpy as np

import envs
from envs.core import seeds as seed_ranges
from envs.core.errors import InputError
from eval.league_file.records import LeagueSetup, ScheduledGame

MAX_GAMES = 500_000
MOST_TABLES = 70
"""With three seats or more, a seed has every possible table as long as there are at most this many."""


def scheduled_games(setup: LeagueSetup) -> list[ScheduledGame]:
    """Return all games of a league, ordered by kind of map and then by seed."""
    seats, seeds = envs.scenario(setup.scenario).seats, np.sort(seed_ranges.parse(setup.seeds)).tolist()
    total = len(setup.kinds) * len(seeds) * len(seatings(setup.entrants, seats, seeds[0]))
    if total > MAX_GAMES:
        raise InputError(f"{total:,} games are too many for one league: the limit is {MAX_GAMES:,}")
    games = [(seed, seating) for seed in seeds for seating in seatings(setup.entrants, seats, seed)]
    return [ScheduledGame(kind, *game) for kind in setup.kinds for game in games]


def seatings(names: Collection[str], seats: int, seed: int) -> list[tuple[str, ...]]:
    """Return the games of one seed, each as the entrant in every seat.

    A table is a set of entrants that play together, once in each rotation of their seats. The seed shuffles
    the entrants into a ring. Every choice of entrants is a table. If those are too many, only each run of
    neighbours in the ring is.
    """
    ring = sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())
    if seats <= 2 or 0 < math.comb(len(ring), seats) <= MOST_TABLES:
        tables = list(itertools.combinations(ring, seats))
    else:
        tables = [tuple(ring[(at + seat) % len(ring)] for seat in range(seats)) for at in range(len(ring))]
    return list(dict.fromkeys(table[seat:] + table[:seat] for table in tables for seat in range(seats)))
