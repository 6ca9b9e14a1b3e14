"""One turn of Halite III. `play_turn` lists its phases, which follow in the same order."""

import numpy as np

from envs.core.grid import DX, DY
from envs.core.kernel import Record, kernel, rare_kernel
from envs.core.kernel.indices import around, as_index
from envs.halite.rules.costs import extraction, move_cost, spare_bank
from envs.halite.rules.ending import end_turn
from envs.halite.rules.inspiration import inspire
from envs.halite.state import (
    AFLOAT,
    CONSTRUCT,
    CONVERTED,
    FORFEITED,
    FREE,
    NOBODY,
    STAY,
    SUNK,
    State,
    cell_of,
)

_DX, _DY = np.array(DX), np.array(DY)  # Numba indexes an array directly, but a tuple by branching


@kernel
def play_turn(state: State, game: int) -> None:
    """Advance one game by a turn, carrying out the orders in its state as the official engine does."""
    begin_turn(state, game)
    has_rare_orders = _has_rare_orders(state, game)
    if has_rare_orders:
        terminate_faulty_players(state, game)
        build_dropoffs(state, game)
    if move_ships(state, game):
        sink_collisions(state, game)
    unload_cargo(state, game)
    if has_rare_orders:
        spawn_ships(state, game)
    mine(state, game)
    end_turn(state, game)
    inspire(state, game)


@kernel
def slots_needed(state: State, game: int) -> int:
    """Return the slots that each player needs if, next turn, all spawn and all ships become dropoffs."""
    status, players = state.games[game], state.players.shape[1]
    needed = (status.dropoffs + status.ships + players - 1) // players
    for owner in range(players):
        needed = max(needed, state.players[game, owner].ships + 1)
    return needed


@kernel
def begin_turn(state: State, game: int) -> None:
    """Count the turn, and free the slots of the ships that the last turn removed."""
    state.games[game].turn += 1
    state.games[game].touched = 0
    for owner in range(state.players.shape[1]):
        player, used = state.players[game, owner], 0
        for slot in range(player.slots):
            ship = state.ships[game, owner, slot]
            if ship.status == AFLOAT:
                ship.delivered, ship.busy, used = 0, False, slot + 1
            else:
                ship.status = FREE
        player.slots, player.has_ordered = used, False


@kernel
def _has_rare_orders(state: State, game: int) -> bool:
    """Whether any player is at fault, builds or spawns. Most turns can skip those phases."""
    found = False
    for player in state.players[game]:
        found |= player.at_fault | player.spawns | (player.constructs > 0)
    return found


@rare_kernel
def terminate_faulty_players(state: State, game: int) -> None:
    """Remove each player that gave a faulty answer, overspends or builds on a structure, and its ships."""
    for owner in range(state.players.shape[1]):
        player = state.players[game, owner]
        spends = player.spawns or player.constructs > 0
        if player.at_fault or (spends and _orders_are_illegal(state, game, owner)):
            player.terminated, player.at_fault, player.spawns = True, False, False
            player.bank = player.constructs = 0
            for ship in state.ships[game, owner, : player.slots]:
                if ship.status == AFLOAT:
                    _remove(state, game, owner, ship, FORFEITED)


@kernel
def _orders_are_illegal(state: State, game: int, owner: int) -> bool:
    for ship in state.ships[game, owner, : state.players[game, owner].slots]:
        if ship.status == AFLOAT and ship.order == CONSTRUCT and cell_of(state, game, ship).owner != NOBODY:
            return True
    return spare_bank(state, game, owner) < 0


@rare_kernel
def build_dropoffs(state: State, game: int) -> None:
    """Turn ships into dropoffs. The cargo and the cell's halite go to the bank, which pays the price."""
    # The official engine numbers new dropoffs and ships from the last player to the first.
    for owner in range(state.players.shape[1] - 1, -1, -1):
        player, status = state.players[game, owner], state.games[game]
        if not player.constructs:
            continue
        for ship in state.ships[game, owner, : player.slots]:
            if ship.status == AFLOAT and ship.order == CONSTRUCT:
                cell = cell_of(state, game, ship)
                _deposit(player, ship.cargo + cell.halite)
                player.bank -= state.rules[game].dropoff_cost
                status.halite -= cell.halite
                ship.delivered = ship.cargo + cell.halite - state.rules[game].dropoff_cost
                cell.halite, cell.owner = 0, owner
                dropoff = state.dropoffs[game, status.dropoffs + ship.sequence]
                dropoff.x, dropoff.y = ship.x, ship.y
                _touch(state, game, ship)
                _remove(state, game, owner, ship, CONVERTED)
        status.dropoffs += player.constructs
        player.constructs = 0


@kernel
def move_ships(state: State, game: int) -> bool:
    """Move every ship that can pay for its move. Return whether any ships may now share a cell."""
    rules, crowded = state.rules[game], False
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, slot]
            order, ship.order = ship.order, STAY
            if ship.status != AFLOAT or order == STAY:
                continue
            cell = cell_of(state, game, ship)
            cost = move_cost(rules, cell.halite, ship.inspired)
            if ship.cargo < cost:
                continue
            ship.cargo -= cost
            ship.busy = True
            cell.ships -= 1
            ship.x = around(ship.x + _DX[as_index(order)], rules.width)
            ship.y = around(ship.y + _DY[as_index(order)], rules.height)
            cell = cell_of(state, game, ship)
            cell.ships += 1
            crowded |= cell.ships > 1
    return crowded


@rare_kernel
def sink_collisions(state: State, game: int) -> None:
    """Sink all ships that share a cell, whoever owns them."""
    for owner in range(state.players.shape[1]):
        for ship in state.ships[game, owner, : state.players[game, owner].slots]:
            if ship.status == AFLOAT and cell_of(state, game, ship).ships > 1:
                ship.status = SUNK
    for owner in range(state.players.shape[1]):
        for ship in state.ships[game, owner, : state.players[game, owner].slots]:
            if ship.status == SUNK:
                _touch(state, game, ship)
                _wreck(state, game, owner, ship)


@kernel
def unload_cargo(state: State, game: int) -> None:
    """Bank the cargo of each ship that is on a structure of its own player."""
    for owner in range(state.players.shape[1]):
        player = state.players[game, owner]
        for slot in range(player.slots):
            ship = state.ships[game, owner, slot]
            if ship.status == AFLOAT and cell_of(state, game, ship).owner == owner:
                _deposit(player, ship.cargo)
                ship.delivered, ship.cargo = ship.cargo, 0
                _touch(state, game, ship)


@rare_kernel
def spawn_ships(state: State, game: int) -> None:
    """Put new ships on the shipyards. A ship that is there already sinks together with the new one."""
    for owner in range(state.players.shape[1] - 1, -1, -1):
        player = state.players[game, owner]
        if player.spawns:
            player.spawns = False
            player.bank -= state.rules[game].ship_cost
            launch(state, game, owner, player.x, player.y)
            if state.cells[game, player.y, player.x].ships > 1:
                _wreck_all_at(state, game, player.x, player.y)


@kernel
def launch(state: State, game: int, owner: int, x: int, y: int) -> int:
    """Put an empty ship with the next id on a cell, and return its slot."""
    player, status = state.players[game, owner], state.games[game]
    slot = 0
    while state.ships[game, owner, slot].status != FREE:
        slot += 1
    ship = state.ships[game, owner, slot]
    ship.id, ship.x, ship.y, ship.cargo, ship.delivered = status.next_ship, x, y, 0, 0
    ship.status, ship.order, ship.inspired, ship.busy = AFLOAT, STAY, False, True
    status.next_ship += 1
    status.ships += 1
    player.ships += 1
    player.slots = max(player.slots, slot + 1)
    state.cells[game, y, x].ships += 1
    return slot


@kernel
def mine(state: State, game: int) -> None:
    """Let each ship that stayed mine its cell, and note on each occupied cell who owns the ship."""
    rules = state.rules[game]
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots):
            ship = state.ships[game, owner, slot]
            if ship.status != AFLOAT:
                continue
            cell = cell_of(state, game, ship)
            cell.ship_owner = owner
            if not ship.busy and cell.owner != owner and ship.cargo < rules.max_cargo:
                loss, gain = extraction(rules, cell.halite, ship.cargo, ship.inspired)
                cell.halite -= loss
                state.games[game].halite -= loss
                ship.cargo += gain
                _touch(state, game, ship)


@kernel
def _wreck_all_at(state: State, game: int, x: int, y: int) -> None:
    for owner in range(state.players.shape[1]):
        for ship in state.ships[game, owner, : state.players[game, owner].slots]:
            if ship.status == AFLOAT and ship.x == x and ship.y == y:
                _wreck(state, game, owner, ship)


@kernel
def _wreck(state: State, game: int, owner: int, ship: Record) -> None:
    """Sink a ship. Its cargo falls on the cell, or goes to the owner of a structure there."""
    cell = cell_of(state, game, ship)
    if cell.owner == NOBODY:
        cell.halite += ship.cargo
        state.games[game].halite += ship.cargo
    else:
        _deposit(state.players[game, cell.owner], ship.cargo)
        if cell.owner == owner:
            ship.delivered += ship.cargo
    _remove(state, game, owner, ship, SUNK)


@kernel
def _remove(state: State, game: int, owner: int, ship: Record, status: int) -> None:
    ship.status, ship.cargo = status, 0
    cell_of(state, game, ship).ships -= 1
    state.players[game, owner].ships -= 1
    state.games[game].ships -= 1


@kernel
def _deposit(player: Record, amount: int) -> None:
    player.bank += amount
    player.deposited += amount


@kernel
def _touch(state: State, game: int, ship: Record) -> None:
    """List a ship's cell as touched. No ship does this twice in a turn, so the list cannot overflow."""
    status = state.games[game]
    position = state.touched[game, as_index(status.touched)]
    position.x, position.y = ship.x, ship.y
    status.touched += 1
