"""The training bonus `combat`, which pays a ship for what its collision takes from a rival.

Under the engine's own bonuses a ship is paid only for its own cargo, so that no collision is ever worth its
while. A network that has learnt to fight from a teacher then unlearns it.
"""

from envs.core.grid import DX, DY, wrap
from envs.core.kernel import Record, kernel, rare_kernel
from envs.halite import engine
from envs.halite.features import control
from envs.halite.state import FIRST_SHIP, NOBODY, SHIPYARD, STAY, SUNK, State, cell_of

EARNINGS = 4.0
"""What sinking a rival ship pays, in mean cells of halite. It must be less than a ship expects to earn. Both
ships are paid, so with twice as much the fleets of self-play agree to sink each other."""
GAMMA = 0.98
"""The learner's discount factor, by which those earnings shrink towards the end of a game."""

own_gain, own_potential = engine.own_gain, engine.own_potential


@kernel
def bonus(state: State, game: int, player: int, slot: int) -> float:
    if slot != SHIPYARD:
        ship = state.ships[game, player, slot - FIRST_SHIP]
        if ship.status == SUNK and _has_sunk_rival(state, game, player, ship):
            return _collision_bonus(state, game, player, ship)
    return engine.bonus(state, game, player, slot)


@rare_kernel
def _has_sunk_rival(state: State, game: int, player: int, ship: Record) -> bool:
    for owner in range(state.players.shape[1]):
        for slot in range(state.players[game, owner].slots * (owner != player)):
            other = state.ships[game, owner, slot]
            if other.status == SUNK and other.x == ship.x and other.y == ship.y:
                return True
    return False


@rare_kernel
def _collision_bonus(state: State, game: int, player: int, ship: Record) -> float:
    """The ship gets a part of what the rival ship would have earned, and its player's share of the wreck."""
    rules, status, cell = state.rules[game], state.games[game], cell_of(state, game, ship)
    mean = status.halite / (rules.width * rules.height)
    earnings = EARNINGS * mean * (1 - GAMMA ** (rules.turn_limit - status.turn))
    # The state does not say what the cell held before, so the cells beside it stand in for that.
    wreck = float(cell.halite)
    for way in range(STAY if cell.owner == NOBODY else 0):
        x, y = wrap(ship.x + DX[way], rules.width), wrap(ship.y + DY[way], rules.height)
        wreck -= state.cells[game, y, x].halite / STAY
    friends, rivals = control.control(state, game, player, ship.x, ship.y)
    share = control.wreck_share(state, game, player, cell, friends, rivals)
    return earnings / (state.players.shape[1] - 1) + share * wreck
