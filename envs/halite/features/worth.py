"""Estimates of what a ship or a dropoff will add to the bank, which the training bonuses pay at once.

Both cost halite now and earn it over hundreds of turns, far beyond the horizon of a learner's discount. The
estimates assume that each ship mines at a rate in proportion to the map's richness, and that the players
share the haul by their numbers of ships.
"""

import math

from envs.core import grid
from envs.core.kernel import Record, kernel, rare_kernel
from envs.halite.state import CONVERTED, FIRST_SHIP, FREE, SHIPYARD, SUNK, State

MINING_RATE = 0.1
"""What a ship takes from the map in a turn, travel included, as a share of the mean cell's halite."""
YIELD, INSPIRED_YIELD = 0.85, 1.5
"""What reaches the bank for each halite that leaves the map, without and with inspiration."""
MAX_WORTH = 2.0
"""A ship is worth at most this many times its price, so that the first ships do not dwarf other rewards."""
SITE_RADIUS, FULL_DISTANCE, SAVING = 7, 16, 0.4
"""A dropoff serves the cells within the radius. At the full distance from the player's other structures, the
shorter trips are worth this share of what those cells yield."""


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    """A shipyard gets the worth of its new ship, and a ship gets that of its dropoff but loses its own."""
    if slot == SHIPYARD:
        home = state.players[game, player]
        cell = state.cells[game, home.y, home.x]
        has_launched = cell.ships and cell.ship_owner == player and spent(state, game, player) > 0
        return ship_worth(state, game, player) if has_launched else 0.0
    ship = state.ships[game, player, slot - FIRST_SHIP]
    if ship.status == CONVERTED:
        return dropoff_worth(state, game, player, ship) - ship_worth(state, game, player)
    return -ship_worth(state, game, player) / 2 if ship.status == SUNK else 0.0


@kernel
def spent(state: State, game: int, player: int) -> int:
    """Return the last turn's fall in the bank that no ship accounts for, which is the price of a new ship."""
    home = state.players[game, player]
    if home.out or home.terminated:
        return 0
    delivered = 0
    for ship in state.ships[game, player, : home.slots]:
        delivered += ship.delivered * (ship.status != FREE)
    return home.before + delivered - home.bank


@rare_kernel
def ship_worth(state: State, game: int, player: int) -> float:
    """A ship takes halite from the rivals' haul, and halite that nobody would have had time to mine."""
    ships = max(state.games[game].ships, 1)
    own_share, effort = state.players[game, player].ships / ships, _effort(state, game, ships)
    from_rivals, from_map = (1 - own_share) * -math.expm1(-effort), own_share * effort * math.exp(-effort)
    worth = _yield(state, game) * state.games[game].halite * (from_rivals + from_map) / ships
    return min(worth, MAX_WORTH * state.rules[game].ship_cost)


@rare_kernel
def dropoff_worth(state: State, game: int, player: int, site: Record) -> float:
    _, height, width = state.cells.shape
    halite, distance = 0, FULL_DISTANCE
    for y in range(height):
        for x in range(width):
            steps, cell = grid.distance(site.x, site.y, x, y, width, height), state.cells[game, y, x]
            halite += cell.halite * (steps <= SITE_RADIUS)
            if steps and cell.owner == player:
                distance = min(distance, steps)
    mined = -math.expm1(-_effort(state, game, state.players[game, player].ships))
    return SAVING * _yield(state, game) * halite * mined * distance / FULL_DISTANCE


@kernel
def _effort(state: State, game: int, ships: int) -> float:
    """So many ships will leave `exp(-effort)` of the map's halite when the game ends."""
    rules = state.rules[game]
    return MINING_RATE * ships * (rules.turn_limit - state.games[game].turn) / (rules.width * rules.height)


@kernel
def _yield(state: State, game: int) -> float:
    return INSPIRED_YIELD if state.rules[game].inspiration and state.players.shape[1] > 1 else YIELD
