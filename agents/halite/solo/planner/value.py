"""The value of a state in the planner's search, measured in halite.

A turn has a price, which is the yield of the least rewarding mining that is still worth doing, travel
included. Mining that yields more has a surplus, but a later trip could have had most of that surplus as well.
The value counts it against the state, so the search does not skim the rich cells and waste turns later.
"""

from typing import NamedTuple

from envs.core.kernel import Array, Record, kernel
from envs.halite.rules.costs import extraction

# Tuned on validation seeds.
_TURNS_PER_TAKE = 1.2  # the turns that one turn of mining takes, counting the moves between cells
_KEEPS = 0.65  # the share of a surplus that would have kept for later
_FADES_IN = 60  # in these last turns, that share falls to nothing
_PROMISE = 0.6  # the weight of the surplus that the ship could mine next

_BISECTIONS = 24


class Prices(NamedTuple):
    turn: float
    """The price of one turn."""
    haul: float
    """The price of carrying one halite home, for each step of the way."""
    reach: int
    """The distance from home of the farthest cell worth mining."""


@kernel
def price_of_a_turn(rules: Record, halite: Array, cells: Array, turns: int) -> Prices:
    """Find the price at which the mining that pays for its turns just fills the turns that are left."""
    low, high, reach = 0.0, float(rules.max_cargo), 0
    for _ in range(_BISECTIONS):
        price = (low + high) / 2
        if _fills(rules, halite, cells, turns, price):
            low = price
        else:
            high = price
    prices = Prices(low, 2 * low / rules.max_cargo, 0)
    for cell in range(len(halite)):
        take = extraction(rules, int(halite[cell]), 0, False)[0]
        if surplus(prices, take, cells[cell].way_home) > 0:
            reach = max(reach, int(cells[cell].way_home))
    return Prices(prices.turn, prices.haul, reach)


@kernel
def _fills(rules: Record, halite: Array, cells: Array, turns: int, price: float) -> bool:
    """Whether the mining that pays this price for its turns would take more than `turns`."""
    needed = 0.0
    for cell in range(len(halite)):
        left = int(halite[cell])
        while left > 0:
            take = extraction(rules, left, 0, False)[0]
            duration = _TURNS_PER_TAKE + 2 * cells[cell].way_home * take / rules.max_cargo
            if take < price * duration:
                break
            left, needed = left - take, needed + duration
            if needed > turns:
                return True
    return False


@kernel
def surplus(prices: Prices, take: int, way_home: int) -> float:
    """What one turn of mining brings beyond the price of that turn and of the haul."""
    return max(0.0, take * (1 - prices.haul * way_home) - prices.turn)


@kernel
def worth(
    rules: Record, prices: Prices, cargo: int, halite: int, way_home: int, spent: float, turns_left: int
) -> float:
    """The worth of a ship on a cell that holds `halite`, after mining a surplus of `spent`."""
    value = cargo - way_home * prices.turn - spent * (_KEEPS / _FADES_IN * min(turns_left, _FADES_IN))
    if turns_left > way_home:
        # Empty room has its way out and back already paid for, by half beyond reach.
        value += (rules.max_cargo - cargo) * prices.haul * min(way_home, (way_home + prices.reach) / 2)
        value += _PROMISE * surplus(prices, extraction(rules, halite, cargo, False)[1], way_home)
    return value
