"""Turns the values of the moves into orders under which no two own ants meet."""

import numpy as np

from agents.ants.colony.scratch import UNDECIDED, Scratch, decide, destination
from envs.ants.features.distances import DistanceMaps
from envs.ants.state import STAY
from envs.core.kernel import Array, kernel


@kernel
def resolve_moves(maps: DistanceMaps, scratch: Scratch, ants: Array, gives_way: bool) -> None:
    """Give every undecided ant its best move that is still free.

    An ant that wants a friend's cell waits until that friend has decided, so that whole columns move at once.
    When all the remaining ants wait for each other, the first one takes its next best move.
    """
    waiting, is_stuck, backwards = len(ants), False, False
    while waiting:
        before, waiting = waiting, 0
        for index in range(len(ants)):
            ant = ants[len(ants) - 1 - index if backwards else index]
            if scratch.cells[ant].order != UNDECIDED:
                continue
            best, top, must_wait = STAY, -np.inf, False
            for order in range(STAY + 1):
                entry = scratch.cells[destination(maps, ant, order)]
                is_held = gives_way and order != STAY and entry.has_friend and entry.order == UNDECIDED
                is_closed = entry.blocked or (gives_way and entry.taken) or (is_held and is_stuck)
                if not is_closed and scratch.values[ant, order] > top:
                    best, top, must_wait = order, scratch.values[ant, order], is_held
            if must_wait:
                waiting += 1
            else:
                decide(scratch, maps, ant, best)
                is_stuck = False
        is_stuck, backwards = waiting == before, not backwards
