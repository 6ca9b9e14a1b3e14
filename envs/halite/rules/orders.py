"""A fleet's orders, taken one unit at a time so that together they are always legal."""

import numpy as np

from envs.core.kernel import Array, Record, kernel
from envs.halite.rules import turn
from envs.halite.state import AFLOAT, CONSTRUCT, FIRST_SHIP, NOBODY, SHIPYARD, SPAWN, STAY, State


@kernel
def spare_bank(state: State, game: int, owner: int) -> int:
    """The bank, less the price of the orders that are already given."""
    player = state.players[game, owner]
    spare = player.bank - (state.rules[game].ship_cost if player.spawns else 0)
    if player.constructs:
        for slot in range(player.slots):
            ship = state.ships[game, owner, slot]
            if ship.status == AFLOAT and ship.order == CONSTRUCT:
                spare -= turn.dropoff_price(state, game, ship)
    return spare


@kernel
def can_move(state: State, game: int, ship: Record) -> bool:
    halite = state.cells[game, ship.y, ship.x].halite
    return ship.cargo >= turn.move_cost(state.rules[game], halite, ship.inspired)


@kernel
def can_construct(state: State, game: int, owner: int, ship: Record) -> bool:
    is_free = state.cells[game, ship.y, ship.x].owner == NOBODY
    return is_free and turn.dropoff_price(state, game, ship) <= spare_bank(state, game, owner)


@kernel
def can_spawn(state: State, game: int, owner: int) -> bool:
    return state.rules[game].ship_cost <= spare_bank(state, game, owner)


@kernel
def order_shipyard(state: State, game: int, owner: int, action: int) -> None:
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
        for slot in range(player.slots):
            other = state.ships[game, owner, slot]
            other.sequence -= other.order == CONSTRUCT and other.sequence > ship.sequence
    ship.order = min(action, STAY)
    if action == CONSTRUCT and can_construct(state, game, owner, ship):
        ship.order, ship.sequence = CONSTRUCT, player.constructs
        player.constructs += 1


def refused_rows(state: State, game: int, owner: int, slots: Array, actions: Array) -> list[int]:
    """The rows whose spawns and constructs the rules do not allow after those of the rows before them."""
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
