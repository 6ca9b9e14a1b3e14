"""What a collision with a rival ship is worth: both ships and both cargoes, and who will mine the wreck."""

from envs.core.kernel import Record, kernel
from envs.halite.features.control import edge
from envs.halite.state import NOBODY


@kernel
def wreck_share(cell: Record, own_weight: float, rival_weight: float, params: Record) -> float:
    """Return the fleet's share of a wreck, once the two ships with these weights have sunk."""
    friends, rivals = max(cell.friends - own_weight, 0.0), max(cell.rivals - rival_weight, 0.0)
    return 0.5 + 0.5 * edge(friends, rivals, params.control_gain, params.control_doubt)


@kernel
def worth(fleet: Record, cell: Record, cargo: float, prize: float, share: float, params: Record) -> float:
    """Return what the fleet's lead gains if a ship with `cargo` and a rival with `prize` sink on a cell."""
    wreck = (cargo + prize + params.cell_stake * cell.halite) * fleet.salvage
    if cell.owner != NOBODY:  # the cargo goes straight to its bank
        wreck, share = cargo + prize, 1.0 if cell.owner == fleet.player else 0.0
    ship = params.ship_stake * fleet.ship_worth
    own, theirs = share * wreck - cargo - ship, (1 - share) * wreck - prize - ship
    gain = own - fleet.rivalry * theirs - params.reluctance * fleet.ship_worth
    # A rival that waits on a structure would otherwise shut it for good.
    return max(gain, 0.0) if cell.owner == fleet.player else gain


@kernel
def risk(fleet: Record, cell: Record, cargo: float, own_weight: float, params: Record) -> float:
    """Return what a ship can expect from collisions by ending this turn on a cell. A loss is negative."""
    if cell.odds == 0:
        return 0.0
    share = wreck_share(cell, own_weight, cell.rival_weight / cell.odds, params)
    gain = worth(fleet, cell, cargo, cell.prize / cell.odds, share, params)
    return min(cell.odds, 1.0) * gain * (params.aggression if gain > 0 else params.caution)
