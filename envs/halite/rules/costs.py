"""What moves and dropoffs cost, and what mining yields."""

from envs.core.kernel import Record, kernel
from envs.core.kernel.indices import as_index
from envs.halite.state import AFLOAT, CONSTRUCT, State, cell_of


@kernel
def move_cost(rules: Record, halite: int, inspired: bool) -> int:
    """Return the cargo that a ship pays to leave a cell that holds `halite`."""
    return as_index(halite) // as_index(rules.inspired_move_cost_ratio if inspired else rules.move_cost_ratio)


@kernel
def extraction(rules: Record, halite: int, cargo: int, inspired: bool) -> tuple[int, int]:
    """Return what a cell loses and what the ship gains in one turn of mining."""
    ratio = rules.inspired_extract_ratio if inspired else rules.extract_ratio
    take = as_index(halite + ratio - 1) // as_index(ratio)
    room = rules.max_cargo - cargo
    gain = int(take + rules.inspired_bonus * take) if inspired else take
    return min(take, room), min(gain, room)


@kernel
def dropoff_price(state: State, game: int, ship: Record) -> int:
    """Return what the bank must hold for this ship to become a dropoff."""
    credit = ship.cargo + cell_of(state, game, ship).halite
    return max(0, state.rules[game].dropoff_cost - credit)


@kernel
def spare_bank(state: State, game: int, owner: int) -> int:
    """Return a player's bank, less the price of the orders that it has given for this turn."""
    player = state.players[game, owner]
    spare = player.bank - (state.rules[game].ship_cost if player.spawns else 0)
    if player.constructs:
        for ship in state.ships[game, owner, : player.slots]:
            if ship.status == AFLOAT and ship.order == CONSTRUCT:
                spare -= dropoff_price(state, game, ship)
    return spare
