"""The actions of a fleet's units. They are taken one unit at a time, so together they are always legal."""

import numpy as np

from envs.core.kernel import Array, Record, kernel
from envs.halite.rules.costs import dropoff_price, move_cost, spare_bank
from envs.halite.state import (
    CONSTRUCT,
    FIRST_SHIP,
    NOBODY,
    SHIPYARD,
    SPAWN,
    STAY,
    State,
    cell_of,
)


@kernel
def can_move(state: State, game: int, ship: Record) -> bool:
    """Whether a ship's cargo pays for leaving its cell."""
    return ship.cargo >= move_cost(state.rules[game], cell_of(state, game, ship).halite, ship.inspired)


@kernel
def can_construct(state: State, game: int, owner: int, ship: Record) -> bool:
    """Whether a ship's cell has no structure, and the bank can still pay for a dropoff there."""
    is_free = cell_of(state, game, ship).owner == NOBODY
    return is_free and dropoff_price(state, game, ship) <= spare_bank(state, game, owner)


@kernel
def can_spawn(state: State, game: int, owner: int) -> bool:
    """Whether the bank can still pay for a ship."""
    return state.rules[game].ship_cost <= spare_bank(state, game, owner)


@kernel
def order_shipyard(state: State, game: int, owner: int, action: int) -> None:
    """Replace a shipyard's order. Any action but a `SPAWN` that the bank pays for counts as staying."""
    player = state.players[game, owner]
    player.has_ordered = True
    player.spawns = action == SPAWN and (player.spawns or can_spawn(state, game, owner))


@kernel
def order_ship(state: State, game: int, owner: int, ship: Record, action: int) -> None:
    """Replace a ship's order. An illegal one counts as staying."""
    player = state.players[game, owner]
    player.has_ordered = True
    if ship.order == CONSTRUCT:
        player.constructs -= 1
        for other in state.ships[game, owner, : player.slots]:
            other.sequence -= other.order == CONSTRUCT and other.sequence > ship.sequence
    ship.order = min(action, STAY)
    if action == CONSTRUCT and can_construct(state, game, owner, ship):
        ship.order, ship.sequence = CONSTRUCT, player.constructs
        player.constructs += 1


def refused_rows(state: State, game: int, owner: int, slots: Array, actions: Array) -> list[int]:
    """Find the spawns and constructs of a player that the rules refuse when they are given in this order.

    Args:
        state: The games, which are not changed.
        game: The index of the game.
        owner: The player.
        slots: The slots of the player's units, as integers of shape (rows,).
        actions: The action of each of those units, in the same shape.

    Returns:
        The indices of the refused actions.
    """
    paid = np.flatnonzero(actions >= CONSTRUCT).tolist()
    trial = State(*(array[game : game + 1].copy() for array in state)) if paid else state
    refused = []
    for row in paid:
        if slots[row] == SHIPYARD:
            order_shipyard(trial, 0, owner, actions[row])
            is_taken = trial.players[0, owner].spawns
        else:
            ship = trial.ships[0, owner, slots[row] - FIRST_SHIP]
            order_ship(trial, 0, owner, ship, actions[row])
            is_taken = ship.order == CONSTRUCT
        if not is_taken:
            refused.append(row)
    return refused
