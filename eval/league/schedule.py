"""Who plays whom in a league.

On every seed, each entrant has each seat equally often. A seed's games depend on the entrants' names alone,
not on their order or on when they joined, and a newcomer leaves most of them as they were.
"""

import hashlib
import itertools
import math
from collections.abc import Collection

MOST_TABLES = 70
"""With three seats or more, a seed has every possible table as long as there are at most this many."""


def seatings(names: Collection[str], seats: int, seed: int) -> list[tuple[str, ...]]:
    """The games of one seed, each as the entrant in every seat.

    The seed puts the entrants in a ring, which decides who sits next to whom. A table is any choice of them,
    or failing that a run of neighbours, and it is played once from each of its rotations.
    """
    ring = sorted(names, key=lambda name: hashlib.sha256(f"{seed} {name}".encode()).digest())
    if seats <= 2 or 0 < math.comb(len(ring), seats) <= MOST_TABLES:
        tables = list(itertools.combinations(ring, seats))
    else:
        tables = [tuple(ring[(at + seat) % len(ring)] for seat in range(seats)) for at in range(len(ring))]
    return list(dict.fromkeys(table[seat:] + table[:seat] for table in tables for seat in range(seats)))
