"""Who controls a cell, and so what a collision there is worth.

A collision sinks a ship of each side, which leaves their lead as it was. What it changes is the cargo, which
falls on the cell for the side with more ships around to mine.
"""

import numpy as np

from envs.core import grid
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import as_index
from envs.core.kernel.scalars import clamp
from envs.halite.state import AFLOAT, NOBODY, State

RADIUS = 6
"""The steps within which a ship counts towards the control of a cell."""
LADEN_WEAKNESS = 0.7
"""The share of its control that a full ship lacks, since it has no room for a wreck."""
SALVAGE_TURNS = 25
"""The turns that it takes to mine a wreck and bring it home."""

_FADING = np.append(0.83 ** np.arange(RADIUS + 1), 0.0)
_DOUBT, _GAIN = 0.9, 1.8


@kernel
def control_of(rules: Record, cargo: int, steps: int) -> float:
    """Return what a ship with this cargo adds to the control of a cell so many steps away."""
    return (1 - LADEN_WEAKNESS * cargo / rules.max_cargo) * _FADING[as_index(min(steps, RADIUS + 1))]


@rare_kernel
def control(state: State, game: int, player: int, x: int, y: int) -> tuple[float, float]:
    """Return the control of a cell by a player's ships, and that by all others."""
    rules, friends, rivals = state.rules[game], 0.0, 0.0
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, slot]
            if ship.status == AFLOAT:
                steps = grid.distance(x, y, ship.x, ship.y, rules.width, rules.height)
                part = control_of(rules, ship.cargo, steps)
                friends, rivals = friends + part * (owner == player), rivals + part * (owner != player)
    return friends, rivals


@kernel
def edge(friends: float, rivals: float, gain: float, doubt: float) -> float:
    """Return a player's lead in the control of a cell, from -1 to 1. `doubt` is control that nobody has."""
    return clamp(gain * (friends - rivals) / (friends + rivals + doubt), -1.0, 1.0)


@kernel
def wreck_share(state: State, game: int, player: int, cell: Record, friends: float, rivals: float) -> float:
    """Return a player's share of a wreck on a cell, given the control of the ships that stay afloat."""
    if cell.owner != NOBODY:  # the cargo goes straight to its bank
        return 1.0 if cell.owner == player else 0.0
    turns_left = state.rules[game].turn_limit - state.games[game].turn
    return 0.5 + 0.5 * edge(friends, rivals, _GAIN, _DOUBT) * min(turns_left / SALVAGE_TURNS, 1.0)
